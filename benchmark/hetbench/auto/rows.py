"""The training rows as the learners get them, and their folds."""

from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import TABLE, Views
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.fitting.folds import FoldRows, shuffled_folds

FOLDS = 5
_FOLD_ROWS = 3000  # A fold of this many rows is enough to weight a dozen candidates.
_MOST_FITTED = 70_000  # Long data uses fewer folds, so that a candidate's fits have about this many rows in all.
_MANY_REPEATED, _FEWEST_JUDGED = 1 / 3, 20  # a share of the distinct rows, and a number of them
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
    groups: Array | None
    sources: Indices  # the column of the table that each feature of the views was made from
    categorical: tuple[int, ...]  # the columns of the table that have categories

    @classmethod
    def of(
        cls,
        views: Views,
        truth: Doubles,
        weights: Doubles,
        groups: Array | None,
        sources: Indices,
        categorical: tuple[int, ...],
    ) -> "TrainingRows":
        targets = np.ascontiguousarray(truth - np.average(truth, axis=0, weights=weights), np.float32)
        return cls(views, truth, targets, weights, groups, sources, categorical)

    @property
    def has_groups(self) -> bool:
        return self.groups is not None

    @property
    def n_independent(self) -> int:
        """The number of groups or, without groups, of rows."""
        return len(self.weights if self.groups is None else np.unique(self.groups))

    def by_column(self, gains: Doubles) -> Doubles:
        """Return the sum of the features' gains for each column of the table."""
        return np.bincount(self.sources, gains, len(self.views[TABLE])).astype(float)

    def without(self, fold: Indices) -> "TrainingRows":
        """Return the same rows with the fold's weights set to zero, which leaves the fold out of a fit."""
        weights = self.weights.copy()
        weights[fold] = 0
        return self._replace(weights=weights)


def rows_to_fit(features: Array, labels: Array, weights: Doubles) -> tuple[Indices, Doubles]:
    """Return the positions of the rows to train on, and their weights, in an order independent of the input's.

    Most tables are taken row by row. If a few rows are equal, new rows are likely to equal training rows as often, and
    the held-out scores should show that. There are two exceptions.

    In some tables, such as those with a few categorical columns, independent samples are often equal. A weight is then
    a count, and is expanded into that many rows. And in a table that was resampled, as by a bootstrap or to balance the
    classes, copies are merged into one row with their total weight, so that none is held out while another is fitted.
    """
    present = np.flatnonzero(weights > 0)
    pattern = _codes(features[present])
    labelled = _codes(np.column_stack([pattern, labels[present]]))
    _, first, copy_of = np.unique(labelled, return_index=True, return_inverse=True)
    totals, copies = np.bincount(copy_of, weights[present]), np.bincount(copy_of)
    if np.any(totals != 1) and _repeat_by_chance(features[present[first]], pattern[first]):
        one_row = 1 if (totals % 1 == 0).all() else weights[present].mean()
        copies = np.round(totals / max(one_row, totals.sum() / _MOST_COPIES)).astype(int).clip(1)
    elif _was_resampled(copies > 1, labels[present[first]]):
        copies = np.ones_like(copies)
    shares = np.repeat(totals / copies, copies)
    return np.repeat(present[first], copies), (shares / shares.mean()).clip(_SMALLEST_WEIGHT)


def _was_resampled(is_repeated: Array, labels: Array) -> bool:
    """Return whether many of the distinct rows have copies, in the whole table or among those with one target."""
    target_of = _codes(labels.reshape(len(labels), -1))
    counts, repeated = np.bincount(target_of), np.bincount(target_of, is_repeated)
    in_one_class = (repeated > _MANY_REPEATED * counts) & (counts >= _FEWEST_JUDGED)
    return bool(is_repeated.mean() > _MANY_REPEATED or in_one_class.any())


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
    keys = [row.tobytes() for row in np.where(np.isnan(rows), np.inf, rows + 0.0)]
    code_of = {key: code for code, key in enumerate(sorted(set(keys)))}
    return np.array([code_of[key] for key in keys])


def inner_folds(strata: Array, groups: Array | None, seed: int) -> FoldRows:
    """Return five folds or, for long data with no groups, as many as make each about `_FOLD_ROWS` rows."""
    n_folds = max(FOLDS, len(strata) // _FOLD_ROWS) if groups is None else FOLDS
    return shuffled_folds(n_folds, strata, groups, seed)


def held_out_folds(folds: FoldRows, has_groups: bool) -> list[Indices]:
    """Return the validation rows of the folds that the candidates are fitted without.

    Long data uses only some of the folds. Grouped data uses all, since a few groups would not be representative.
    """
    affordable = int(np.clip(round(_MOST_FITTED / len(folds[0][0])), 2, FOLDS))
    return [fold for _, fold in (folds if has_groups else folds[:affordable])]
