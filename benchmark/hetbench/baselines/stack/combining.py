"""Combining the members' held-out predictions: a temperature for each, and then non-negative weights."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import log_softmax

from hetbench.core.arrays import Array

_SHARPNESSES = np.geomspace(0.05, 20, 18)
_PENALTY = 20  # on the squared weights, in units of the best candidate's error on one row


def sharpness(scores: Array, indicators: Array) -> float:
    """Return the factor on the scores whose softmax has the least log loss.

    As in Platt scaling, the target is smoothed by one row, so that the factor is finite for classes that separate.
    """
    n, q = indicators.shape
    smoothed = (n * indicators + 1 / q) / (n + 1)
    factors = _SHARPNESSES / (scores.std(axis=1).mean() + 1e-6)
    return float(factors[(log_softmax(factors[:, None, None] * scores, axis=2) * smoothed).sum(axis=(1, 2)).argmax()])


def weights(residuals: Array, n_rows: int) -> Array:
    """Return the non-negative weights, summing to 1, that minimise the squared error plus a ridge penalty.

    `residuals` has a row for each candidate. With few rows the penalty spreads the weight over all the good ones.
    """
    products = residuals @ residuals.T
    products /= products.diagonal().min() + 1e-12
    system = products + _PENALTY / n_rows * np.eye(len(products))
    # The minimum of wᵀ·system·w / 2 − Σw over w ≥ 0 is proportional to the minimum over the weights that sum to 1.
    lower = np.linalg.cholesky(system)
    found = nnls(lower.T, np.linalg.solve(lower, np.ones(len(system))), maxiter=100 * len(system))[0]
    return found / found.sum()
