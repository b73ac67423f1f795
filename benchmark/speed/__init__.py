"""`make speed`: the plain reference booster, and benchmarks against it."""
