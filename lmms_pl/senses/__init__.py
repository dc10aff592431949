"""From vectors of words to vectors of senses: plain tensor code."""
