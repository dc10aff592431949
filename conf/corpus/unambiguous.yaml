_target_: lmms_pl.tagging.unambiguous.Unambiguous
path: ???  # a text, CSV or JSON Lines file, or a folder
per_sense: 10  # the most annotations of one sense
column: null  # of CSV and JSON Lines; null is `text`
encoding: utf-8
