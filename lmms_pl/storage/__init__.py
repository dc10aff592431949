"""Files, the cache and downloads, and the plumbing that every package uses."""
