"""Pair features: ratios, differences and products of two numeric columns, which a tree cannot form by itself."""

from typing import NamedTuple

import numpy as np

from hetbench.auto.feature_views import MidRanks
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.kernels.layout import blocks

_MOST_PAIRS = 150
_MOST_COLUMNS = 64  # Pairs are drawn from this many of the columns with the largest gains.
_FEWEST_VALUES = 6


def _ratio(left: Doubles, right: Doubles) -> Doubles:
    """Return the angle whose tangent is left / right, which is defined even if `right` is zero."""
    return np.arctan2(left, right)


_OPERATIONS = _ratio, np.subtract, np.multiply


class Pairs(NamedTuple):
    """Some pair features, and what is needed to compute their ranks."""

    terms: Indices  # Each row has the positions of two columns, and the number of an operation.
    medians: Doubles  # one for each column of the table, to replace missing values
    ranking: MidRanks

    @classmethod
    def of(cls, table: Array, numeric: Indices, gains: Doubles, rng: np.random.Generator) -> "Pairs":
        """Draw pairs of the numeric columns of a features × samples table, favouring those with large gains."""
        best_first = numeric[np.argsort(-gains[numeric], kind="stable")][:_MOST_COLUMNS]
        usable = [at for at in best_first if np.count_nonzero(~np.isnan(np.unique(table[at]))) >= _FEWEST_VALUES]
        medians = np.zeros(len(table))
        medians[usable] = [np.nanmedian(table[at]) for at in usable]
        every = [(a, b, operation) for a in usable for b in usable if a < b for operation in range(len(_OPERATIONS))]
        terms = np.array(every, int).reshape(-1, 3)
        if len(terms) > _MOST_PAIRS:
            odds = np.sqrt(gains[terms[:, :2]].prod(axis=1)) + 1e-9
            terms = rng.choice(terms, _MOST_PAIRS, replace=False, p=odds / odds.sum())
        sample = rng.permutation(table.shape[1])[:10_000]  # This many rows are enough to find the quantiles.
        return cls(terms, medians, MidRanks.of(_values(terms, medians, table[:, sample])))

    def apply(self, table: Array) -> Floats:
        """Return the ranks of the pair features, as features × samples."""
        ranks = np.empty((len(self.terms), table.shape[1]), np.float32)
        for rows in blocks(table.shape[1], _MOST_PAIRS):
            ranks[:, rows] = self.ranking.apply(_values(self.terms, self.medians, table[:, rows]))
        return ranks

    def shares(self, gains: Doubles) -> Doubles:
        """Return each pair's share of the splits that are offered on pairs, given the gain of each column."""
        odds = gains[self.terms[:, :2]].prod(axis=1) ** 0.25 + 1e-9
        return odds / odds.sum()


def _values(terms: Indices, medians: Doubles, table: Array) -> Doubles:
    """Return the pair features, as samples × features."""
    filled = np.where(np.isnan(table), medians[:, None], table).clip(-1e100, 1e100)  # No product then overflows.
    values = [_OPERATIONS[operation](filled[a], filled[b]) for a, b, operation in terms]
    return np.reshape(values, (len(terms), table.shape[1])).T
