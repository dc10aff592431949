_target_: lmms_pl.corpora.ufsac.Ufsac
path: ???
encoding: utf-8
