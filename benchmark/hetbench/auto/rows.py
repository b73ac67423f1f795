"""The training rows, as every learner gets them."""

from typing import NamedTuple

import numpy as np

from hetbench.auto.views import Views
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.fitting.folds import FoldRows, shuffled_folds

FOLDS = 5
_ENOUGH_HELD_OUT = 3000  # rows, to weigh a dozen learners
_MANY, _FEW_TWINS = 1 / 3, 0.1
_MOST_COPIES, _LIGHTEST = 10_000, 1e-6


class TrainingRows(NamedTuple):
    views: Views
    truth: Doubles  # samples × outputs: indicators of the classes or labels, or the standardised number
    targets: Floats  # the same, centred
    weights: Doubles  # with a mean of 1
    has_groups: bool

    @classmethod
    def of(cls, views: Views, truth: Doubles, weights: Doubles, has_groups: bool) -> "TrainingRows":
        targets = np.ascontiguousarray(truth - np.average(truth, axis=0, weights=weights), np.float32)
        return cls(views, truth, targets, weights, has_groups)

    def without(self, fold: Indices) -> "TrainingRows":
        weights = self.weights.copy()
        weights[fold] = 0
        return self._replace(weights=weights)


def rows_to_fit(features: Array, labels: Array, weights: Doubles) -> tuple[Indices, Doubles]:
    """Which rows to train on, and their weights, in an order that does not depend on the one given.

    Equal rows become one with their total weight, so none is held out while its copy trains. But where rows repeat by
    nature, as in a table of a few categories, each is evidence, and a weight is as many rows.
    """
    present = np.flatnonzero(weights > 0)
    cell = _codes(features[present])
    labelled = _codes(np.column_stack([cell, labels[present]]))
    _, first, copy_of = np.unique(labelled, return_index=True, return_inverse=True)
    totals, copies = np.bincount(copy_of, weights[present]), np.ones(len(first), int)
    if np.any(totals != 1) and _repeat_by_nature(features[present[first]], cell[first]):
        one_row = 1 if (totals % 1 == 0).all() else weights[present].mean()
        copies = np.round(totals / max(one_row, totals.sum() / _MOST_COPIES)).astype(int).clip(1)
    shares = np.repeat(totals / copies, copies)
    return np.repeat(present[first], copies), (shares / shares.mean()).clip(_LIGHTEST)


def _repeat_by_nature(features: Array, cell: Indices) -> bool:
    """Of distinct rows: whether many differ only in their labels, or the columns have few enough values to collide."""
    if np.mean(np.bincount(cell)[cell] > 1) > _MANY:
        return True
    twins = float(len(features))  # that a row would have by chance, if the columns were independent
    for column in features.T:
        twins *= np.sum((np.unique(column, return_counts=True)[1] / len(column)) ** 2)
        if twins < _FEW_TWINS:
            return False
    return True


def _codes(rows: Array) -> Indices:
    """Equal for equal rows, gaps included."""
    cells = np.ascontiguousarray(np.nan_to_num(rows + 0.0, nan=np.inf))
    return np.unique(cells.view(np.dtype((np.void, cells.itemsize * cells.shape[1]))).ravel(), return_inverse=True)[1]


def inner_folds(strata: Array, groups: Array | None, seed: int) -> FoldRows:
    n_folds = max(FOLDS, len(strata) // _ENOUGH_HELD_OUT) if groups is None else FOLDS
    return shuffled_folds(n_folds, strata, groups, seed)


def held_out_folds(folds: FoldRows, has_groups: bool) -> list[Indices]:
    """Long data needs only some of them, and in the end one small one. But a few groups would not stand for all."""
    held_out = [fold for _, fold in folds]
    return held_out if has_groups else held_out[: max(round(_ENOUGH_HELD_OUT / len(held_out[0])), 1)]
