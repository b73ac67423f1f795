"""The training rows as the learners get them, with duplicates merged, and their folds."""

from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import Views
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.fitting.folds import FoldRows, shuffled_folds

FOLDS = 5
_ENOUGH_HELD_OUT = 3000  # This many held-out rows are enough to weight a dozen candidates.
_MANY_CONFLICTS = 1 / 3  # a share of the distinct rows
_FEW_DUPLICATES = 0.1  # the expected number of chance duplicates of a row
_MOST_COPIES = 10_000  # about the most rows that weights are expanded into
_SMALLEST_WEIGHT = 1e-6


class TrainingRows(NamedTuple):
    """The features, targets and weights that learners are fitted on."""

    views: Views
    truth: Doubles  # samples × outputs: indicators of the classes or labels, or the standardised target
    targets: Floats  # `truth` minus its weighted mean
    weights: Doubles  # one for each row, with a mean of 1
    has_groups: bool

    @classmethod
    def of(cls, views: Views, truth: Doubles, weights: Doubles, has_groups: bool) -> "TrainingRows":
        targets = np.ascontiguousarray(truth - np.average(truth, axis=0, weights=weights), np.float32)
        return cls(views, truth, targets, weights, has_groups)

    def without(self, fold: Indices) -> "TrainingRows":
        """Return the same rows with the fold's weights set to zero, which leaves the fold out of a fit."""
        weights = self.weights.copy()
        weights[fold] = 0
        return self._replace(weights=weights)


def rows_to_fit(features: Array, labels: Array, weights: Doubles) -> tuple[Indices, Doubles]:
    """Return the positions of the rows to train on, and their weights, in an order independent of the input's.

    Duplicate rows are merged into one with their total weight, so that no row is held out while its copy is trained on.
    But in some tables, such as those with a few categorical columns, independent samples are often equal. Each copy is
    then evidence and is kept, and a weight is expanded into that many rows.
    """
    present = np.flatnonzero(weights > 0)
    pattern = _codes(features[present])
    labelled = _codes(np.column_stack([pattern, labels[present]]))
    _, first, copy_of = np.unique(labelled, return_index=True, return_inverse=True)
    totals, copies = np.bincount(copy_of, weights[present]), np.ones(len(first), int)
    if np.any(totals != 1) and _repeat_by_chance(features[present[first]], pattern[first]):
        one_row = 1 if (totals % 1 == 0).all() else weights[present].mean()
        copies = np.round(totals / max(one_row, totals.sum() / _MOST_COPIES)).astype(int).clip(1)
    shares = np.repeat(totals / copies, copies)
    return np.repeat(present[first], copies), (shares / shares.mean()).clip(_SMALLEST_WEIGHT)


def _repeat_by_chance(features: Array, pattern: Indices) -> bool:
    """Return whether independent samples are likely to have equal features, given the table's distinct rows.

    They are if many rows differ only in their target, or if the columns have so few values that rows coincide by
    chance.
    """
    if np.mean(np.bincount(pattern)[pattern] > 1) > _MANY_CONFLICTS:
        return True
    # This becomes the expected number of a row's duplicates, if columns are independent.
    duplicates = float(len(features))
    for column in features.T:
        duplicates *= np.sum((np.unique(column, return_counts=True)[1] / len(column)) ** 2)
        if duplicates < _FEW_DUPLICATES:
            return False
    return True


def _codes(rows: Array) -> Indices:
    """Return an integer for each row, which is the same for equal rows. Missing values count as equal."""
    cells = np.ascontiguousarray(np.nan_to_num(rows + 0.0, nan=np.inf))
    return np.unique(cells.view(np.dtype((np.void, cells.itemsize * cells.shape[1]))).ravel(), return_inverse=True)[1]


def inner_folds(strata: Array, groups: Array | None, seed: int) -> FoldRows:
    """Return five folds or, for long data with no groups, as many as make each about `_ENOUGH_HELD_OUT` rows."""
    n_folds = max(FOLDS, len(strata) // _ENOUGH_HELD_OUT) if groups is None else FOLDS
    return shuffled_folds(n_folds, strata, groups, seed)


def held_out_folds(folds: FoldRows, has_groups: bool) -> list[Indices]:
    """Return the validation rows of as many folds as are needed to weight the candidates.

    Long data needs only some of the folds. Grouped data uses all, since a few groups would not be representative.
    """
    held_out = [fold for _, fold in folds]
    return held_out if has_groups else held_out[: max(round(_ENOUGH_HELD_OUT / len(held_out[0])), 1)]
