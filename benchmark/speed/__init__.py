"""This package holds the benchmarks of `make speed`, and a plain NumPy booster to compare with."""
