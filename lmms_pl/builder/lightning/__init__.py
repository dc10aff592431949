"""The pass over a corpus, as Lightning classes that any Trainer can run."""
