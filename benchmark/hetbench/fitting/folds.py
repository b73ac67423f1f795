"""The inner cross-validation folds of every method that tunes itself on its training rows."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

FoldRows = list[tuple[NDArray[Any], NDArray[Any]]]

N_FOLDS = 5


def shuffled_folds(n_folds: int, y: NDArray[Any], groups: NDArray[Any] | None, seed: int) -> FoldRows:
    """Return the training rows and the validation rows of each shuffled fold.

    Folds are stratified by y, unless it is a matrix of labels or every class has fewer rows than there are folds. A
    group is never split, so data with very few rows or groups gets fewer folds.
    """
    largest_class = len(y) if y.ndim == 2 else np.unique(y, return_counts=True)[1].max()
    stratify = y.ndim == 1 and largest_class >= n_folds
    n_units = len(y) if groups is None else len(np.unique(groups))
    if n_units < 2:
        raise ValueError("Cross-validation needs at least two groups among the training rows.")
    if groups is None:
        splitter = StratifiedKFold if stratify else KFold
    else:
        splitter = StratifiedGroupKFold if stratify else GroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter(min(n_folds, n_units), shuffle=True, random_state=seed).split(y, y, groups)
        return [(train, validation) for train, validation in folds if len(train) and len(validation)]
