"""Forward selection for ridge regression: each step adds the feature that most lowers the penalised squared error.

With no penalty this is ordinary forward selection, which on few rows chases the noise in the residuals. With an
infinite penalty it ranks the features one by one, and takes many that say the same thing. A fixed penalty moves from
the second to the first as the rows grow in number.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from hetbench.core.arrays import Array, Indices

_NEGLIGIBLE = 1e-9


class Candidates(NamedTuple):
    """The columns to select from, and the targets. A categorical feature has an indicator column for each category."""

    X: Array  # standardised
    Y: Array  # rows × outputs, centred
    features: Indices  # the feature of each column, as a code from 0
    weights: Array  # each column's share of its feature's degrees of freedom

    @classmethod
    def of(cls, X: Array, Y: Array, features: Indices, is_indicator: Array, batches: Array, clip_at: float) -> Self:
        """Standardise columns that vary, limit them to `clip_at` standard deviations, and remove the batches' means."""
        # With these weights, the indicators' gains add up to the sum of squares between the categories.
        weights = np.where(is_indicator, 1 - X.mean(axis=0), 1)
        weights /= np.bincount(features, weights).clip(max=1)[features]
        X, Y = _standardised(X), Y - Y.mean(axis=0)
        if np.isfinite(clip_at):
            X = _standardised(X.clip(-clip_at, clip_at, out=X))
        # If the target never varies within a batch, there is nothing to select by but the differences between them.
        if batches.any() and np.sum((within := _less_means(Y, batches)) ** 2) > _NEGLIGIBLE * np.sum(Y**2):
            X, Y = _less_means(X, batches), within
        return cls(X, Y, features, weights)


def _standardised(X: Array) -> Array:
    X = X - X.mean(axis=0)
    X /= np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
    return X


def _less_means(values: Array, batches: Array) -> Array:
    members = sparse.csr_array((np.ones(len(batches)), (batches, np.arange(len(batches)))))
    return values - (members @ values / np.bincount(batches)[:, None])[batches]


class _RidgeFit:
    """A ridge regression to which columns are added one at a time, by Gram–Schmidt orthogonalisation."""

    def __init__(self, X: Array, Y: Array) -> None:
        self.X, self.Y = X, Y
        self.basis = np.empty((0, len(X)))
        self.products = X.T @ Y  # of each column with the residuals
        self.squares = np.einsum("ij,ij->j", X, X)  # the part of each column's sum of squares that is unexplained
        self.error = float(np.sum(Y**2))
        self._inverse_lengths = (self.squares + _NEGLIGIBLE) ** -0.5

    def gains(self, penalty: float) -> Array:
        """Return how much each column would lower the penalised squared error."""
        return np.einsum("ij,ij->i", self.products, self.products) / (self.squares + penalty)

    def add(self, column: int, penalty: float) -> None:
        values = self.X[:, column]
        direction = (values - (self.basis @ values) @ self.basis) / np.sqrt(self.squares[column] + penalty)
        along_X, along_Y = direction @ self.X, direction @ self.Y
        self.basis = np.vstack([self.basis, direction])
        self.products -= along_X[:, None] * along_Y
        self.squares = np.maximum(self.squares - along_X**2, 0)
        self.error -= along_Y @ along_Y

    def correlations(self, column: int) -> Array:
        return np.abs(self.X[:, column] @ self.X) * self._inverse_lengths * self._inverse_lengths[column]


def selected(candidates: Candidates, n_features: int, given: Indices, penalty: float, copy_above: float) -> list[int]:
    """Return up to `n_features` features in the order of their selection, to go with the features `given`.

    A feature whose correlation with a selected one is above `copy_above` is taken only when no other is left.
    """
    X, Y, features, weights = candidates
    fit, extra_degrees = _RidgeFit(X, Y), np.bincount(features, weights) - 1
    is_free, is_new = np.ones(len(extra_degrees), bool), np.ones(len(features), bool)
    is_free[given] = False
    for column in np.flatnonzero(~is_free[features]).tolist():
        fit.add(column, _NEGLIGIBLE * len(X))
    chosen: list[int] = []
    for _ in range(min(n_features, is_free.sum())):
        # As in Akaike's criterion, each further category must explain twice what noise would.
        gains = np.bincount(features, weights * fit.gains(penalty)) - 2 * extra_degrees * fit.error / (len(X) + penalty)
        is_preferred = is_free & (np.bincount(features, is_new) > 0)
        best = int(np.where(is_preferred if is_preferred.any() else is_free, gains, -np.inf).argmax())
        chosen.append(best)
        is_free[best] = False
        for column in np.flatnonzero(features == best).tolist():
            fit.add(column, penalty)
            if copy_above < 1:
                is_new &= fit.correlations(column) <= copy_above
    return chosen
