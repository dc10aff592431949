# A softmax of the USM probe's scores, at a temperature of 0.1 unless one is set.
name: sp-usm
