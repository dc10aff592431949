_target_: lmms_pl.corpora.all_words.SemCorUwa
path: null  # semcor+uwa10.data.xml; null looks for it in the data folder
