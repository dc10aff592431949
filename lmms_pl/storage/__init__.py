"""The cache, whole-or-nothing writes, and the table of downloads."""
