# Layers -1 to -4, each with a weight of 1.
name: sum-last4
