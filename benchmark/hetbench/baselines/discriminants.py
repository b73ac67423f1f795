"""Two-class linear discriminant analysis, on subspaces and on projections."""

import math
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.kernels.jit import allocating_kernel

DEPENDENT = 1e-10  # a variable is dropped when those before it leave less than this share of its variance


class Moments(NamedTuple):
    scatter: Array  # W, pooled within the classes
    difference: Array  # δ = μ₁ − μ₀
    midpoint: Array
    log_prior_odds: float
    n: int

    @classmethod
    def of(cls, X: Array, y: Array) -> "Moments":
        means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
        within = X - means[y]
        return cls(
            within.T @ within, means[1] - means[0], means.mean(axis=0), math.log(y.sum() / (1 - y).sum()), len(y)
        )

    def say_one(self, X: Array, directions: Array) -> Array:
        """Rules × rows, for rules given by their W⁻¹δ in input space."""
        thresholds = directions @ self.midpoint - self.log_prior_odds / (self.n - 2)
        return np.asarray(directions @ X.T > thresholds[:, None])


@allocating_kernel
def separation(W: Array, difference: Array, variables: Array, L: Array, whitened: Array, kept: Array) -> int:
    """Factorises W = LLᵀ on `variables`, dropping dependent ones. Returns how many are left.

    They are listed in `kept`, and `whitened` gets L⁻¹δ, whose squared length is δᵀW⁻¹δ.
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
        if variance > DEPENDENT * W[variable, variable]:
            L[size, size] = math.sqrt(variance)
            whitened[size], kept[size] = shift / L[size, size], variable
            size += 1
    return size


@allocating_kernel
def best_subspace(moments: Moments, candidates: Array, sizes: Array, cost: float) -> tuple[int, Array]:
    """The first candidate with the lowest −δᵀΣ⁻¹δ + cost·(size + 1), and its independent features."""
    most = candidates.shape[1]
    L, whitened, kept = np.empty((most, most)), np.empty(most), np.empty(most, np.int64)
    winner, lowest = 0, np.inf
    for c in range(len(candidates)):
        size = separation(moments.scatter, moments.difference, candidates[c, : sizes[c]], L, whitened, kept)
        score = cost * (size + 1)
        for i in range(size):
            score -= moments.n * whitened[i] ** 2
        # The same features drawn in another order are a tie, whatever the rounding says.
        if score + 1e-11 * abs(score) < lowest:
            winner, lowest = c, score
    size = separation(moments.scatter, moments.difference, candidates[winner, : sizes[winner]], L, whitened, kept)
    return winner, kept[:size]


@allocating_kernel
def solve_each(W: Array, difference: Array) -> Array:
    """W⁻¹δ for a stack of small systems, with zero for dependent variables."""
    count, most = difference.shape
    L, whitened, kept = np.empty((most, most)), np.empty(most), np.empty(most, np.int64)
    solutions, variables = np.zeros((count, most)), np.arange(most)
    for c in range(count):
        size = separation(W[c], difference[c], variables, L, whitened, kept)
        for i in range(size - 1, -1, -1):
            for j in range(i + 1, size):
                whitened[i] -= L[j, i] * solutions[c, kept[j]]
            solutions[c, kept[i]] = whitened[i] / L[i, i]
    return solutions
