_target_: lmms_pl.corpora.user.UserCorpus
path: ???  # rows of text, target and sense
encoding: utf-8
