"""Tokens, lemmas and parts of speech, for English and for other languages."""
