_target_: lmms_pl.corpora.own.OwnCorpus
path: ???  # rows of text, target and sense
encoding: utf-8
