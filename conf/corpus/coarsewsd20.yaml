_target_: lmms_pl.corpora.coarsewsd.CoarseWsd
