"""Tagged documents as files, written as they come."""
