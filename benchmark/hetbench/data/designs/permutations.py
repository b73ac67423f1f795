"""Shuffling the targets so that they lose their tie to the features, and nothing else."""

from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.data.designs.splits import Rows


def codes(*columns: Array) -> Rows:
    """0, 1, … for the rows' different combinations of these values, in their order."""
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()


class PermutationScheme(NamedTuple):
    """Whose targets may change places if there is no signal. Each array has a code for each row."""

    units: Rows  # a unit's targets move together
    strata: Rows  # and only to a unit that lies in the same strata, such as batches
    order: Array | None = None  # of a unit's rows, if they must keep it

    def sources(self, n_shuffles: int, rng: np.random.Generator) -> Rows:
        """Shuffles × rows: the row whose target each row takes.

        Each unit takes the targets of another, in a random order, stretched or thinned to its own size. So groups of
        one class swap their classes, pairs are shuffled within themselves, and what lies between gets both.
        """
        n_rows, sizes, n_strata = len(self.units), np.bincount(self.units), self.strata.max() + 1
        lies_in = np.zeros((len(sizes), n_strata), bool)
        lies_in[self.units, self.strata] = True
        kinds = codes(lies_in)
        donors = np.empty((n_shuffles, len(sizes)), int)
        donors[:, np.argsort(kinds)] = np.argsort(kinds + rng.random(donors.shape))

        takers, starts = np.sort(self.units), np.cumsum(sizes) - sizes
        givers, places = donors[:, takers], np.arange(n_rows) - starts[takers]
        taken = starts[givers] + places * sizes[givers] // sizes[takers]
        sources = np.empty((n_shuffles, n_rows), int)
        sources[:, self._lined_up(1, rng)[0]] = np.take_along_axis(self._lined_up(n_shuffles, rng), taken, axis=1)
        return sources

    def _lined_up(self, n_times: int, rng: np.random.Generator) -> Rows:
        """The rows, unit by unit and within each by stratum. Rows that keep no order get a new one each time."""
        if self.order is not None:
            return np.tile(np.lexsort((self.order, self.units)), (n_times, 1))
        return np.argsort(codes(self.units, self.strata) + rng.random((n_times, len(self.units))))
