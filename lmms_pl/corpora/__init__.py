"""Annotated sentences: one reader per format, and the chunks that they are cut into."""
