"""Results on the console, in the run folder, and in Weights & Biases."""
