_target_: lmms_pl.corpora.semcor.SemCor
