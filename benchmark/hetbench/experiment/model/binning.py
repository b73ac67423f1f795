"""Quicker bins for scikit-learn's gradient boosting on few rows. The trees are the same, split for split.

With no more rows than bins, the library cuts each feature between every two of its values. It finds those cuts a
feature at a time, in Python, and then scans them all at every node. On wide data that is nearly all of its time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import sklearn
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from hetbench.core.arrays import Array

BinnedTrees = HistGradientBoostingClassifier | HistGradientBoostingRegressor

# This stands in for a private method. A scikit-learn that it has not been tried on bins in its own, slower way.
_IS_TRIED = tuple(map(int, sklearn.__version__.split(".")[:2])) <= (1, 9)


@contextmanager
def quick_bins(estimator: Any, X: Array) -> Iterator[None]:
    """Around `estimator.fit(X, y)`. It does nothing for another kind of estimator."""
    if not (isinstance(estimator, BinnedTrees) and isinstance(X, np.ndarray) and 2 <= len(X) < estimator.max_bins):
        yield
        return
    usual_bins, estimator.max_bins = estimator.max_bins, len(X)  # no feature has more values
    if _IS_TRIED and _bins_plainly(estimator, X):
        cuts = _usable_cuts(X, estimator.min_samples_leaf)
        estimator.max_bins = max(2, 1 + max(map(len, cuts)))
        estimator._bin_data = lambda rows, *_, **__: _binned(estimator._bin_mapper, rows, cuts)
    try:
        yield
    finally:
        estimator.max_bins = usual_bins
        vars(estimator).pop("_bin_data", None)


def _bins_plainly(estimator: Any, X: Array) -> bool:
    """Every row counts, and every column is of numbers."""
    has_categories = not isinstance(estimator.categorical_features, str | None)
    sets_rows_aside = estimator.early_stopping not in (False, "auto") or getattr(estimator, "class_weight", None)
    leaf = estimator.min_samples_leaf
    is_sound = isinstance(leaf, int) and leaf >= 1 and X.dtype.kind == "f" and float(np.abs(X).max()) < 1e300
    return type(estimator) in BinnedTrees.__args__ and is_sound and not (has_categories or sets_rows_aside)


def _usable_cuts(X: Array, leaf: int) -> list[Array]:
    """Of each feature. One with under `leaf` of all the rows on a side has no more than that in any node."""
    ordered = np.sort(np.asarray(X.T, float, order="C"))[:, leaf - 1 : max(len(X) - leaf + 1, 0)]
    below, above = ordered[:, :-1], ordered[:, 1:]
    return [midpoints[differ] for midpoints, differ in zip((below + above) / 2, below < above, strict=True)]


def _binned(mapper: Any, X: Array, cuts: list[Array]) -> Array:
    """Leaves the library's mapper as its `fit` would, had it found these cuts."""
    mapper.bin_thresholds_ = cuts
    mapper.n_bins_non_missing_ = np.array([len(own) + 1 for own in cuts], np.uint32)
    mapper.is_categorical_ = np.zeros(len(cuts), np.uint8)
    mapper.missing_values_bin_idx_ = mapper.n_bins - 1
    return mapper.transform(X)
