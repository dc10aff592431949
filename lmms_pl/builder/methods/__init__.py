"""The ways to turn features into sense vectors."""
