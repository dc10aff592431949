"""Storing and searching the vectors of senses, in NumPy."""
