"""Annotated text."""
