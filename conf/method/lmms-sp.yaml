# Loureiro, Jorge and Camacho-Collados (2022).
_target_: lmms_pl.senses.lmms.Lmms
name: lmms-sp
glosses: average
profile: null
