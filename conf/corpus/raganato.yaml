_target_: lmms_pl.corpora.all_words.Raganato
path: ???  # X.data.xml, with X.gold.key.txt beside it
encoding: utf-8
