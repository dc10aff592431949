"""Choosing senses: the sense model, its stages, and terms and corrections."""
