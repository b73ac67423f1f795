"""The scores of a run, side by side: means, ranks and comparisons between methods."""
