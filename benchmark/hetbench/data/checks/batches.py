"""Detecting a batch that the user has not named: a column that is associated with the target and the features."""

import re

import numpy as np
from scipy import special

from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.designs.permutations import codes

BATCH_NAME = re.compile(
    r"(?i)batch|plate\b|plate[\W_\d]|plex|flow.?cell|hospital|instrument|platform|scanner|operator|laborator"
    r"|(^|[\W_])(site|run|study|cent(re|er)|clinic|lab|cohort|lane|slide|chip|source|dataset|experiment|date)s?($|[\W_\d]|id)"
)
_LEVEL = 0.01
_MOST_ROWS, _MOST_FEATURES = 2000, 2000
# The share of the features that a batch must affect. A biological factor, such as sex, seldom affects as many.
_SHARE_IF_NAMED_SO, _SHARE_OTHERWISE, _MANY_FEATURES = 0.05, 0.35, 20


def looks_like_a_batch(dataset: Dataset, name: str, values: Array) -> bool:
    """Return whether a column looks like a batch. `values` holds its category code for each row."""
    rows = np.unique(np.linspace(0, len(values) - 1, _MOST_ROWS).astype(int))
    batches, classes = codes(values[rows]), codes(dataset.task.strata(dataset.y)[rows])
    if not (1 <= batches.max() < len(rows) / 3 and _go_together(batches, classes)):
        return False
    numeric = np.setdiff1d(np.arange(dataset.X.shape[1]), dataset.categorical)
    X = dataset.X[np.ix_(rows, numeric[:: len(numeric) // _MOST_FEATURES + 1])]
    cells = codes(batches, classes)
    if BATCH_NAME.search(name):
        is_the_target_again = cells.max() == classes.max()
        within = np.zeros_like(classes) if is_the_target_again else classes
        return _share_moved(X, cells, within) > _SHARE_IF_NAMED_SO
    cuts_across_classes = cells.max() > batches.max()  # unlike a subtype, or a patient
    return cuts_across_classes and X.shape[1] >= _MANY_FEATURES and _share_moved(X, cells, classes) > _SHARE_OTHERWISE


def _go_together(one: Array, other: Array) -> bool:
    """Return whether two columns of codes are associated, by Pearson's χ² test."""
    counts = np.zeros((one.max() + 1, other.max() + 1))
    np.add.at(counts, (one, other), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(one)
    return bool(special.chdtrc(one.max() * other.max(), np.sum((counts - expected) ** 2 / expected)) < _LEVEL)


def _share_moved(X: Array, cells: Array, within: Array) -> float:
    """Return the share of X's columns whose means differ between `cells`, allowing for `within`, by an F test."""
    added, left = cells.max() - within.max(), len(X) - cells.max() - 1
    if not (added and left and X.size):
        return 0.0
    coarse, fine = _squares_left(X, within), _squares_left(X, cells)
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(np.mean(special.fdtrc(added, left, (coarse - fine) / added / (fine / left)) < _LEVEL))


def _squares_left(X: Array, parts: Array) -> Array:
    """Return each column's sum of squares about the means of the parts, ignoring missing values."""
    members, is_given = (parts == np.arange(parts.max() + 1)[:, None]).astype(float), ~np.isnan(X)
    means = members @ np.nan_to_num(X) / (members @ is_given).clip(1)
    return np.nansum((X - means[parts]) ** 2, axis=0)
