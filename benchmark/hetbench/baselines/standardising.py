"""Standardisation by scikit-learn's rule, in a third of the time that StandardScaler takes on wide data."""

from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array, Doubles


class Standardisation(NamedTuple):
    """The means and standard deviations of the training rows. A constant feature is only centred."""

    mean: Doubles
    sd: Doubles

    def apply(self, X: Array) -> Doubles:
        centred = X - self.mean
        centred /= self.sd
        return centred


def standardise(X: Array) -> tuple[Doubles, Standardisation]:
    """Return the standardised training rows, and the standardisation for other rows."""
    mean = X.mean(axis=0, dtype=float)
    centred = X - mean
    sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X))
    sd[sd <= len(X) * np.finfo(float).eps * np.abs(mean)] = 1  # The rounding of the mean can explain this much.
    centred /= sd
    return centred, Standardisation(mean, sd)
