"""The statistics that safeguards use to ask whether values go with a column."""

import numpy as np
from scipy import special

from hetbench.core.arrays import Array, Indices
from hetbench.data.designs.permutations import centred

_GRADUAL = 0.7  # von Neumann's ratio


def squares_within(values: Array, codes: Indices) -> Array:
    """Return each column's sum of squares about the mean of each code."""
    return (centred(values.astype(float), codes) ** 2).sum(axis=0)


def differs_p(values: Array, codes: Indices, within: Indices | None = None) -> Array:
    """Return, for each column, the p-value of the F test that its mean differs between codes, given `within`."""
    coarse = np.zeros(len(codes), int) if within is None else within
    fine = np.unique(coarse * (codes.max() + 2) + codes, return_inverse=True)[1]
    added, left = fine.max() + 1 - len(np.unique(coarse)), len(codes) - fine.max() - 1
    if not (added and left):
        return np.ones(values.shape[1])
    before, after = squares_within(values, coarse), squares_within(values, fine)
    ratio = (before - after).clip(0) / added / (after / left).clip(1e-12)
    return np.where(before > 1e-9, special.fdtrc(added, left, ratio), 1)


def least_p(p_values: Array) -> float:
    """Return the smallest p-value, with Bonferroni's correction."""
    return min(float(p_values.min(initial=1)) * len(p_values), 1) if len(p_values) else 1


def likeness(values: Array, codes: Indices) -> float:
    """Return the share of the columns' variance that lies between codes, beyond chance: the intraclass correlation."""
    n_rows, n_codes = len(codes), len(np.unique(codes))
    total = values.var(axis=0, ddof=1).sum()
    return (
        float(1 - squares_within(values, codes).sum() / (n_rows - n_codes) / total) if total and n_rows > n_codes else 0
    )


def change_gradually(values: Array, codes: Indices) -> bool:
    """Return whether the columns' means change gradually from each code to the next, as they do along an age.

    This uses von Neumann's ratio, which is near 1 if the order of the codes means nothing, as with numbered subjects.
    """
    _, first_rows, codes = np.unique(codes, return_index=True, return_inverse=True)
    means = (values - centred(values, codes))[first_rows]
    if len(means) < 3:
        return False
    return bool((np.diff(means, axis=0) ** 2).mean(axis=0).sum() < _GRADUAL * 2 * means.var(axis=0, ddof=1).sum())


def in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
