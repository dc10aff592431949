"""All that tagging knows of a language: its analysis, its word forms and its function words."""
