"""Preparing measurements for the methods. Each preparation is fitted on training rows, and repeated on any others."""

import zlib
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from hetbench.core.arrays import Array, Indices

MOST_READS = 10**9  # in a row; NumPy cannot thin more
LEAST_PREVALENCE = 0.05  # the share of the training rows in which a feature must be present

_FAILED_RUN = 0.1  # of the lower quartile of the depths
_MOST = 0.8  # of the columns
_LEVEL = 0.1  # of the test that the depth goes with the target
_MOST_CLASSES = 20
_WINDOW, _DEGREE = 15, 2  # of the Savitzky–Golay filter


class Preparation(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A transformer that replaces the values in some of `columns`, and leaves every column in its place."""

    formula: ClassVar[str]  # what a prepared value is
    uses_other_columns: ClassVar[bool] = True  # whether a prepared value depends on the rest of its row

    def __init__(self, columns: Sequence[int]) -> None:
        self.columns = columns

    def fit(self, X: Array, y: Any = None) -> Self:
        X = np.asarray(X, float)
        self.n_features_in_, self.columns_ = X.shape[1], self._suitable(X)
        if not len(self.columns_):
            raise ValueError("no column holds suitable numbers")
        self._fit(X[:, self.columns_], y)
        return self

    def transform(self, X: Array) -> Array:
        X = np.array(X, float)
        X[:, self.columns_] = self._prepared(X[:, self.columns_])
        return X

    def _suitable(self, X: Array) -> Indices:
        return np.asarray(self.columns, int)

    def _fit(self, values: Array, y: Any) -> None:
        raise NotImplementedError

    def _prepared(self, values: Array) -> Array:
        raise NotImplementedError


def abundance_columns(X: Array, among: Sequence[int] | Indices) -> Indices:
    """Return those of the columns that may hold counts or relative abundances.

    They have no negative value, and are like most of the others: a weight among counts, or an age among shares, is not.
    """
    columns = np.asarray(among, int)
    values = np.nan_to_num(X[:, columns])
    highest, is_whole = values.max(axis=0), (np.round(values) == values).all(axis=0)
    is_suitable, is_used = values.min(axis=0) >= 0, highest > 0
    for is_usual in is_whole, highest <= 1:
        if is_used.any() and is_usual[is_used].mean() >= _MOST:
            return columns[is_suitable & is_usual]
    return columns[is_suitable]


def are_shares(abundances: Array) -> bool:
    """Return whether the rows are proportions, percentages or parts per million, perhaps less an unclassified part."""
    totals = abundances.sum(axis=1)
    is_whole = (np.round(abundances) == abundances).all()
    return not is_whole and any(
        totals.max() <= 1.02 * whole and np.median(totals) >= least * whole
        for whole, least in ((1, 0.2), (100, 0.2), (10**6, 0.95))
    )


def _goes_with_target(depths: Array, y: Any) -> bool:
    """Return whether the depth has a trend along the target or any label, or differs between a few classes."""
    from scipy.stats import kruskal, spearmanr  # slow to import

    p_values = []
    for target in np.asarray(y).reshape(len(depths), -1).T:
        values, codes = np.unique(target, return_inverse=True)
        if len(values) > 1 and np.ptp(depths):
            p_values.append(spearmanr(depths, codes).pvalue)
            if len(values) <= _MOST_CLASSES:
                p_values.append(kruskal(*(depths[codes == code] for code in range(len(values)))).pvalue)
    return min(p_values, default=1) < _LEVEL


class Counts(Preparation):
    """Puts sequencing counts or relative abundances on a log scale at one depth, and zeroes the rare features.

    Counts are thinned to that depth. Dividing by the total would not do, because a shallow sample has more zeros, and
    so would still show its depth. The depth is the least among the training rows, not counting failed runs.
    """

    formula = "log(1 + reads at the common depth)"

    def _suitable(self, X: Array) -> Indices:
        return abundance_columns(X, self.columns)

    def _fit(self, values: Array, y: Any) -> None:
        values = np.nan_to_num(values)
        self.are_shares_ = are_shares(values)
        totals = self._reads(values).sum(axis=1)
        # Thinning discards data, and the depth of shares is only estimated. They are spared if it is harmless.
        self.thins_ = not self.are_shares_ or y is None or _goes_with_target(totals, y)
        sound = totals[totals >= _FAILED_RUN * np.quantile(totals, 0.25)]
        self.depth_ = int(sound.min() if self.thins_ else min(np.median(sound), MOST_READS))
        self.is_common_ = (self._at_depth(values) > 0).mean(axis=0) >= LEAST_PREVALENCE

    def _prepared(self, values: Array) -> Array:
        return np.log1p(self._at_depth(np.nan_to_num(values).clip(0))) * self.is_common_

    def _reads(self, values: Array) -> Array:
        """Return the counts. The smallest share in a row stands for one read."""
        return values / values.min(axis=1, where=values > 0, initial=np.inf)[:, None] if self.are_shares_ else values

    def _at_depth(self, values: Array) -> Array:
        return np.array([self._row_at_depth(row) for row in self._reads(values)]).reshape(values.shape)

    def _row_at_depth(self, reads: Array) -> Array:
        counts = np.rint(reads.clip(max=MOST_READS)).astype("<i8")
        if not (self.thins_ and self.depth_ < counts.sum() < MOST_READS):
            return reads * (self.depth_ / (reads.sum() or 1))
        # The draws depend on the row alone, so it is prepared alike whichever rows it comes with.
        return np.random.default_rng(zlib.crc32(counts.tobytes())).multivariate_hypergeometric(counts, self.depth_)


class Log(Preparation):
    """Takes the logarithm of positive intensities. A zero counts as half the column's least positive training value."""

    formula, uses_other_columns = "log2(x)", False

    def _fit(self, values: Array, y: Any) -> None:
        if (values < 0).any():
            raise ValueError("some values are negative, and may be logarithms already")
        least = values.min(axis=0, where=values > 0, initial=np.inf)
        self.floors_ = np.where(np.isfinite(least), least / 2, 1)

    def _prepared(self, values: Array) -> Array:
        return np.log2(np.maximum(values, self.floors_))


class Spectra(Preparation):
    """Standardises each row (the standard normal variate), and takes its Savitzky–Golay first derivative.

    The columns must be in the order of their wavelengths. A missing value is interpolated from its neighbours.
    """

    formula = "the first derivative of the standardised spectrum"

    def _fit(self, values: Array, y: Any) -> None:
        if values.shape[1] < _WINDOW:
            raise ValueError(f"a spectrum needs at least {_WINDOW} columns")

    def _prepared(self, values: Array) -> Array:
        from scipy.signal import savgol_filter  # slow to import

        positions, is_missing = np.arange(values.shape[1]), np.isnan(values)
        for row in np.flatnonzero(is_missing.any(axis=1)):
            given = ~is_missing[row]
            values[row] = np.interp(positions, positions[given], values[row, given]) if given.any() else 0
        spread = values.std(axis=1, keepdims=True)
        standardised = (values - values.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
        return savgol_filter(standardised, _WINDOW, _DEGREE, deriv=1)


PREPARATIONS: dict[str, type[Preparation]] = {"counts": Counts, "log": Log, "spectra": Spectra}
