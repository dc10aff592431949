"""The cached steps from options to a table of sense vectors."""
