# Loureiro and Jorge (2019).
_target_: lmms_pl.builder.methods.lmms.Lmms
name: lmms-2019
glosses: concat
profile: sum-last4
