"""One module for each task. A task returns its metrics, tables and figures, and prints nothing."""
