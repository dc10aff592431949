# A softmax of the WSD probe's scores, at a temperature of 0.005 unless one is set.
name: sp-wsd
