"""From numbers with gaps, and the codes of categories, to the numbers that learners read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Doubles, Indices
from hetbench.fitting.encoding import MAX_CATEGORIES, Encoder
from hetbench.fitting.folds import FoldRows

_PRIOR_ROWS = 5  # that a category is taken to have at the overall mean


def category_means(codes: Doubles, n_levels: int, targets: Doubles, weights: Doubles) -> Doubles:
    """Levels × outputs, shrunk towards the overall mean and measured from it. A gap is the last level."""
    levels = _levels(codes, n_levels)
    deviations = weights[:, None] * (targets - np.average(targets, axis=0, weights=weights))
    sums = np.column_stack([np.bincount(levels, output, n_levels + 1) for output in deviations.T])
    return sums / (np.bincount(levels, weights, n_levels + 1) + _PRIOR_ROWS)[:, None]


def _levels(codes: Doubles, n_levels: int) -> Indices:
    return np.nan_to_num(codes, nan=n_levels).astype(int)


class Inputs(NamedTuple):
    """The encoder's columns, then whether each of `gappy` is missing, then the means of the many-valued categories."""

    encoder: Encoder | None
    gappy: Indices
    means: dict[int, Doubles]  # by column

    @classmethod
    def of(cls, coded: Doubles, n_levels: dict[int, int], targets: Doubles, weights: Doubles) -> "Inputs":
        many = [at for at in n_levels if len(np.unique(coded[:, at])) > MAX_CATEGORIES]  # the encoder would lose some
        means = {at: category_means(coded[:, at], n_levels[at], targets, weights) for at in many}
        # Not both: a category's indicator beside its mean in the other folds would give away its own fold's targets.
        others = [at for at in range(coded.shape[1]) if at not in means]
        if not others:
            return cls(None, np.empty(0, int), means)
        encoder = Encoder(tuple(n_levels), drop_constant=True, only=others if means else None)
        encoder.set_output(transform="default").fit(coded)
        gappy = np.setdiff1d(np.flatnonzero(np.isnan(coded).any(axis=0)), [*encoder.categorical_, *n_levels])
        return cls(encoder, gappy, means)

    @property
    def sources(self) -> Indices:
        """For each input, the column that it was made from."""
        of_means = [at for at, table in self.means.items() for _ in table.T]
        return np.array([*(self.encoder.sources_ if self.encoder else ()), *self.gappy, *of_means], int)

    def sizes(self, inputs: Doubles) -> Doubles:
        """The standard deviation that each input gets in a distance.

        One with two values counts as 0 and 1: standardised, a rare category would put its rows far from all others.
        """
        low, high = inputs.min(axis=0), inputs.max(axis=0)
        share_high = (inputs == high).mean(axis=0)
        has_two_values = ((inputs == low) | (inputs == high)).all(axis=0)
        sizes = np.where(has_two_values, np.sqrt(share_high * (1 - share_high)), 1)
        for at, table in self.means.items():
            sizes[self.sources == at] = table.shape[1] ** -0.5
        return sizes

    def of_new_rows(self, coded: Doubles) -> Doubles:
        return self._beside(coded, [table[_levels(coded[:, at], len(table) - 1)] for at, table in self.means.items()])

    def of_training_rows(self, coded: Doubles, targets: Doubles, weights: Doubles, folds: FoldRows) -> Doubles:
        """A row gets its category's mean in the other folds, or the mean would hold its own target."""
        means = np.zeros((len(self.means), *targets.shape))
        for own, (at, table) in zip(means, self.means.items(), strict=True):
            codes, n_levels = coded[:, at], len(table) - 1
            for rest, fold in folds:
                without_fold = category_means(codes[rest], n_levels, targets[rest], weights[rest])
                own[fold] = without_fold[_levels(codes[fold], n_levels)]
        return self._beside(coded, list(means))

    def _beside(self, coded: Doubles, means: Sequence[Doubles]) -> Doubles:
        encoded = self.encoder.transform(coded) if self.encoder else coded[:, :0]
        return np.hstack([encoded, np.isnan(coded[:, self.gappy]), *means]) if len(self.gappy) or means else encoded
