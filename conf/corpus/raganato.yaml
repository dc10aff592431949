_target_: lmms_pl.corpora.raganato.Raganato
path: ???  # X.data.xml, with X.gold.key.txt beside it
encoding: utf-8
