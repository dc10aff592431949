_target_: lmms_pl.corpora.unambiguous.Unambiguous
path: ???  # any file or folder that task=tag reads
per_sense: 10  # the most annotations of one sense
column: null  # of CSV and JSON Lines; null is `text`
encoding: utf-8
unit: auto  # as for task=tag
