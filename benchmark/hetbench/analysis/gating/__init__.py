"""Checking a run against a baseline or against the paper, as `hetbench compare` does."""
