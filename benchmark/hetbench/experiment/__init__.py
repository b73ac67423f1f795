"""Suites, trials, the processes that run them, and the run folder."""
