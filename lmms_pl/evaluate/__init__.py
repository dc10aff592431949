"""The benchmarks, their measures and their reports."""
