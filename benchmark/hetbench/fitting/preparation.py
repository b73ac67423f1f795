"""Preparing measurements for the methods. Each preparation is fitted on training rows, and repeated on any others."""

import zlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from hetbench.core.arrays import Array, Indices

MOST_READS = 10**9  # in a row; NumPy cannot thin more
_FAILED_RUN = 0.1  # of the lower quartile of the depths


def count_columns(X: Array, among: Sequence[int] | Indices) -> Indices:
    """Return those of the columns that hold only whole numbers from zero up."""
    is_count = ((X >= 0) & (np.round(X) == X)).all(axis=0)
    return np.intersect1d(np.flatnonzero(is_count), np.asarray(among, int))


class Counts(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Thins each row of sequencing counts to one depth, and takes the logarithm of one plus each count.

    Dividing by the total would not do, because a shallow sample has more zeros, and so would still show its depth. The
    depth is the least among the training rows, not counting failed runs. `columns` are those that may hold counts.
    """

    def __init__(self, columns: Sequence[int]) -> None:
        self.columns = columns

    def fit(self, X: Array, y: Any = None) -> Self:
        X = np.asarray(X, float)
        self.n_features_in_, self.counts_ = X.shape[1], count_columns(np.nan_to_num(X), self.columns)
        totals = np.nansum(X[:, self.counts_], axis=1)
        self.depth_ = int(totals[totals >= _FAILED_RUN * np.quantile(totals, 0.25)].min())
        return self

    def transform(self, X: Array) -> Array:
        X = np.array(X, float)
        counts = np.rint(np.nan_to_num(X[:, self.counts_]).clip(0)).astype(np.int64, order="C")
        X[:, self.counts_] = np.log1p([self._at_depth(row) for row in counts]).reshape(counts.shape)
        return X

    def _at_depth(self, counts: Array) -> Array:
        total = counts.sum()
        if not self.depth_ < total < MOST_READS:
            return counts * (self.depth_ / max(total, 1))
        # The draws depend on the row alone, so it is prepared alike whichever rows it comes with.
        rng = np.random.default_rng(zlib.crc32(counts.astype("<i8").tobytes()))
        return rng.multivariate_hypergeometric(counts, self.depth_)


PREPARATIONS: dict[str, type[Counts]] = {"counts": Counts}
