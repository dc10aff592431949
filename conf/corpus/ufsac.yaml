_target_: lmms_pl.corpora.all_words.Ufsac
path: ???
encoding: utf-8
