"""From sentences to vectors: alignment, batching, and the frozen Transformer under Lightning."""
