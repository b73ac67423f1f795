"""Ranks and quantiles of a numeric target, by which its splits are stratified."""

import numpy as np

from hetbench.core.arrays import Array

_MOST_STRATA, _ROWS_PER_STRATUM = 10, 10


def fractional_ranks(numbers: Array) -> Array:
    """Return each number's rank on a scale from 0 to 1. Equal numbers share the mean of their ranks."""
    from scipy.stats import rankdata  # slow to import, and commands that only read a run do not need it

    return (rankdata(numbers) - 0.5) / len(numbers)


def quantile_strata(numbers: Array) -> Array:
    """Return the quantile bin of each number, counted from 0. There are up to ten, and equal numbers share one."""
    n_strata = np.clip(len(numbers) // _ROWS_PER_STRATUM, 2, _MOST_STRATA)
    return np.unique(np.floor(n_strata * fractional_ranks(numbers)), return_inverse=True)[1]
