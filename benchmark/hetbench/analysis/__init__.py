"""Analyses, which turn a run into numbers: the verdict, features, ranks, the gate and the paper's theory."""
