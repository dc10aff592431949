"""A reader for each format of text to tag. Each gives prose, and where it is in the file."""
