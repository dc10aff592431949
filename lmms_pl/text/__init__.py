"""From documents to mentions: the words and expressions that may have a sense."""
