"""Conversion of a table with missing values and category codes to the numeric inputs of the learners."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Doubles, Indices
from hetbench.fitting.encoding import MAX_CATEGORIES, Encoder
from hetbench.fitting.folds import FoldRows

_PRIOR_ROWS = 5  # A category's mean is shrunk as if it had this many more rows at the overall mean.


def category_means(codes: Doubles, n_levels: int, targets: Doubles, weights: Doubles) -> Doubles:
    """Return the target encoding of a column: each category's shrunken mean target, minus the overall mean.

    The result is categories × outputs. Missing values count as one more category, which is the last.
    """
    levels = _levels(codes, n_levels)
    deviations = weights[:, None] * (targets - np.average(targets, axis=0, weights=weights))
    sums = np.column_stack([np.bincount(levels, output, n_levels + 1) for output in deviations.T])
    return sums / (np.bincount(levels, weights, n_levels + 1) + _PRIOR_ROWS)[:, None]


def _levels(codes: Doubles, n_levels: int) -> Indices:
    return np.nan_to_num(codes, nan=n_levels).astype(int)


class Inputs(NamedTuple):
    """An encoding of the table, learnt from the training rows.

    The inputs are the encoder's columns, then a missing-value indicator for each numeric column that needs one, and
    then the target encoding of each column that has too many categories for one-hot encoding.
    """

    encoder: Encoder | None  # None if every column is target-encoded
    with_missing: Indices  # the numeric columns that have missing values in training
    means: dict[int, Doubles]  # the result of `category_means`, by the position of the column

    @classmethod
    def of(cls, coded: Doubles, n_levels: dict[int, int], targets: Doubles, weights: Doubles) -> "Inputs":
        # One-hot encoding would lose some of these columns' categories.
        many = [at for at in n_levels if len(np.unique(coded[:, at])) > MAX_CATEGORIES]
        means = {at: category_means(coded[:, at], n_levels[at], targets, weights) for at in many}
        # A column never gets both encodings. Together, a category's indicator and its mean in the other folds would
        # leak the targets of a row's own fold.
        others = [at for at in range(coded.shape[1]) if at not in means]
        if not others:
            return cls(None, np.empty(0, int), means)
        encoder = Encoder(tuple(n_levels), drop_constant=True, only=others if means else None)
        encoder.set_output(transform="default").fit(coded)
        with_missing = np.setdiff1d(np.flatnonzero(np.isnan(coded).any(axis=0)), [*encoder.categorical_, *n_levels])
        return cls(encoder, with_missing, means)

    @property
    def sources(self) -> Indices:
        """The column of the table that each input was made from."""
        of_means = [at for at, table in self.means.items() for _ in table.T]
        return np.array([*(self.encoder.sources_ if self.encoder else ()), *self.with_missing, *of_means], int)

    def spreads(self, inputs: Doubles) -> Doubles:
        """Return the standard deviation to which each input is scaled before distances are computed.

        It is 1, except that an input with two values is treated as 0 and 1. If it were standardised, the rows of a rare
        category would be far from all others. The inputs of a target-encoded column share a total variance of 1.
        """
        low, high = inputs.min(axis=0), inputs.max(axis=0)
        share_high = (inputs == high).mean(axis=0)
        has_two_values = ((inputs == low) | (inputs == high)).all(axis=0)
        spreads = np.where(has_two_values, np.sqrt(share_high * (1 - share_high)), 1)
        for at, table in self.means.items():
            spreads[self.sources == at] = table.shape[1] ** -0.5
        return spreads

    def of_new_rows(self, coded: Doubles) -> Doubles:
        return self._assembled(
            coded, [table[_levels(coded[:, at], len(table) - 1)] for at, table in self.means.items()]
        )

    def of_training_rows(self, coded: Doubles, targets: Doubles, weights: Doubles, folds: FoldRows) -> Doubles:
        """Return the inputs of the training rows, with out-of-fold target encoding.

        Each row gets its category's mean in the other folds, because the overall mean includes the row's own target.
        """
        means = np.zeros((len(self.means), *targets.shape))
        for own, (at, table) in zip(means, self.means.items(), strict=True):
            codes, n_levels = coded[:, at], len(table) - 1
            for rest, fold in folds:
                without_fold = category_means(codes[rest], n_levels, targets[rest], weights[rest])
                own[fold] = without_fold[_levels(codes[fold], n_levels)]
        return self._assembled(coded, list(means))

    def _assembled(self, coded: Doubles, means: Sequence[Doubles]) -> Doubles:
        encoded = self.encoder.transform(coded) if self.encoder else coded[:, :0]
        return (
            np.hstack([encoded, np.isnan(coded[:, self.with_missing]), *means])
            if len(self.with_missing) or means
            else encoded
        )
