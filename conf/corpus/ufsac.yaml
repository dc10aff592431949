_target_: lmms_pl.corpora.ufsac.Ufsac
path: ???
