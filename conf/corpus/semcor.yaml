_target_: lmms_pl.corpora.all_words.SemCor
