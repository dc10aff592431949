_target_: lmms_pl.corpora.uwa.SemCorUwa
path: null  # semcor+uwa10.data.xml; null looks for it in the data folder
