"""Senses, their synsets and glosses, and the candidates for each word."""
