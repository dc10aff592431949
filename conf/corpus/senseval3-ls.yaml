_target_: lmms_pl.corpora.senseval.Senseval3
