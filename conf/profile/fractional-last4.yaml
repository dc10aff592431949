# Layers -1 to -4, with weights of 1/4, 1/3, 1/2 and 1.
name: fractional-last4
