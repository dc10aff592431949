"""From sentences to vectors: the model's files, alignment, batching and the frozen Transformer."""
