"""Stored runs: their contents, their folders, and merging or selecting from them."""
