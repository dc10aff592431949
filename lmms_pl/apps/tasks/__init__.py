"""The tasks of the command line that are not benchmarks."""
