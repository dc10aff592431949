# Loureiro, Jorge and Camacho-Collados (2022).
_target_: lmms_pl.builder.methods.lmms.Lmms
name: lmms-sp
glosses: average
profile: null
