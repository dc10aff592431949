"""Raw text in, senses out."""
