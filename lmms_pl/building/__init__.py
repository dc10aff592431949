"""The cached steps from a run's options to a scorer of senses."""
