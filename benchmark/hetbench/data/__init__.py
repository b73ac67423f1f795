"""Data sets: the registry, downloads, readers of users' files, and splits."""
