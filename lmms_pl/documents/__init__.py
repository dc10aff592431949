"""The prose of users' files, a document at a time, with where each part of it stands."""
