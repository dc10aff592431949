# Loureiro and Jorge (2019).
_target_: lmms_pl.senses.lmms.Lmms
name: lmms-2019
glosses: concat
profile: sum-last4
