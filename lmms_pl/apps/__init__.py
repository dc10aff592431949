"""What users call: the tagger, the spaCy component, the server and the command line."""
