"""Making sense tables from a frozen Transformer and annotated text."""
