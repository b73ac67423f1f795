"""Filling gaps and encoding categories, from the training rows alone."""

import numpy as np
from numpy.typing import NDArray

from hetbench.data.dataset import Dataset
from hetbench.data.splits import Split

Matrix = NDArray[np.float64]

MAX_CATEGORIES = 100  # indicator columns for one feature; the rarer categories share the all-zero code


def encoded(dataset: Dataset, split: Split) -> tuple[Matrix, Matrix]:
    """Training and test features with no gaps.

    A missing number becomes the training median. A category becomes one indicator column for each value among the
    training rows, so a missing or unseen one is all zeros.
    """
    train, test = dataset.X[split.train], dataset.X[split.test]
    numeric = np.setdiff1d(np.arange(train.shape[1]), dataset.categorical)
    for column in np.intersect1d(numeric, np.flatnonzero(np.isnan(dataset.X).any(axis=0))):
        known = train[~np.isnan(train[:, column]), column]
        for side in train, test:
            side[np.isnan(side[:, column]), column] = np.median(known) if len(known) else 0
    if not dataset.categorical:
        return train, test
    seen = {column: _commonest(train[:, column]) for column in dataset.categorical}
    train, test = (
        np.hstack([side[:, numeric], *(side[:, [column]] == values for column, values in seen.items())])
        for side in (train, test)
    )
    return train, test


def _commonest(codes: Matrix) -> Matrix:
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return np.sort(values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
