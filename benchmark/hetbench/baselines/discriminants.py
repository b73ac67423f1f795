"""Two-class linear discriminant analysis, on subspaces and on projections."""

import math
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.kernels.jit import allocating_kernel

_DEPENDENCE_TOLERANCE = 1e-10  # A variable is dropped if the earlier ones explain all but this share of its variance.


class Moments(NamedTuple):
    """The statistics of two classes from which linear discriminants are computed."""

    scatter: Array  # W, the scatter matrix pooled within the classes
    difference: Array  # δ = μ₁ − μ₀, the difference between the class means
    midpoint: Array  # halfway between the class means
    log_prior_odds: float
    n: int

    @classmethod
    def of(cls, X: Array, y: Array) -> "Moments":
        means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
        within = X - means[y]
        return cls(
            within.T @ within, means[1] - means[0], means.mean(axis=0), math.log(y.sum() / (1 - y).sum()), len(y)
        )

    def predicts_one(self, X: Array, directions: Array) -> Array:
        """Return whether each discriminant predicts class 1 for each row, given each one's W⁻¹δ in input space."""
        thresholds = directions @ self.midpoint - self.log_prior_odds / (self.n - 2)
        return np.asarray(directions @ X.T > thresholds[:, None])


@allocating_kernel
def _factorise(W: Array, difference: Array, variables: Array, L: Array, whitened: Array, kept: Array) -> int:
    """Compute the Cholesky factorisation W = LLᵀ on `variables`, and return how many of them are independent.

    Dependent variables are dropped, and the others are listed in `kept`. `whitened` is set to L⁻¹δ, whose squared
    length δᵀW⁻¹δ measures how well the classes are separated.
    """
    size = 0
    for variable in variables:
        variance, shift = W[variable, variable], difference[variable]
        for i in range(size):
            entry = W[variable, kept[i]]
            for j in range(i):
                entry -= L[size, j] * L[i, j]
            L[size, i] = entry = entry / L[i, i]
            variance -= entry * entry
            shift -= entry * whitened[i]
        if variance > _DEPENDENCE_TOLERANCE * W[variable, variable]:
            L[size, size] = math.sqrt(variance)
            whitened[size], kept[size] = shift / L[size, size], variable
            size += 1
    return size


@allocating_kernel
def best_subspace(moments: Moments, candidates: Array, sizes: Array, cost: float) -> tuple[int, Array]:
    """Return the index of the best candidate subspace, and its linearly independent features.

    The best is the first with the lowest ratio information criterion, −δᵀΣ⁻¹δ + cost·(size + 1).
    """
    most = candidates.shape[1]
    L, whitened, kept = np.empty((most, most)), np.empty(most), np.empty(most, np.int64)
    winner, lowest = 0, np.inf
    for c in range(len(candidates)):
        size = _factorise(moments.scatter, moments.difference, candidates[c, : sizes[c]], L, whitened, kept)
        score = cost * (size + 1)
        for i in range(size):
            score -= moments.n * whitened[i] ** 2
        # The same features in another order must tie, although their scores are rounded differently.
        if score + 1e-11 * abs(score) < lowest:
            winner, lowest = c, score
    size = _factorise(moments.scatter, moments.difference, candidates[winner, : sizes[winner]], L, whitened, kept)
    return winner, kept[:size]


@allocating_kernel
def solve_each(W: Array, difference: Array) -> Array:
    """Return W⁻¹δ for each of a stack of small systems, with zero for dependent variables."""
    count, most = difference.shape
    L, whitened, kept = np.empty((most, most)), np.empty(most), np.empty(most, np.int64)
    solutions, variables = np.zeros((count, most)), np.arange(most)
    for c in range(count):
        size = _factorise(W[c], difference[c], variables, L, whitened, kept)
        for i in range(size - 1, -1, -1):
            for j in range(i + 1, size):
                whitened[i] -= L[j, i] * solutions[c, kept[j]]
            solutions[c, kept[i]] = whitened[i] / L[i, i]
    return solutions
