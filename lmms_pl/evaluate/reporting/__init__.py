"""Results on the console, in run folders, in loggers and in reports."""
