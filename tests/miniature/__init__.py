"""A small world in the real file formats: a WordNet, corpora, and random Transformers."""
