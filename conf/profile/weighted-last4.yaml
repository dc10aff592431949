# Layers -1 to -4, with weights of 1, 2, 3 and 4.
name: weighted-last4
