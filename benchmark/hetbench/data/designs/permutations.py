"""Permuting the targets so that they lose their link to the features, but keep the structure of the study."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hetbench.core.arrays import Array
from hetbench.data.designs.splits import Rows


def codes(*columns: Array) -> Rows:
    """Return a code from 0 for each row's combination of values in these columns, numbered in sorted order."""
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()


def centred(values: Array, strata: Rows) -> Array:
    """Subtract from each row the mean of its stratum."""
    members = sparse.csr_array((np.ones(len(strata), values.dtype), (strata, np.arange(len(strata)))))
    sizes = np.bincount(strata).clip(1).astype(values.dtype)
    means = members @ values.reshape(len(values), -1) / sizes[:, None]
    return values - means[strata].reshape(values.shape)


class PermutationScheme(NamedTuple):
    """A rule for which rows may exchange their targets if there is no signal. Each array has a value for each row."""

    units: Rows  # the targets of one unit, such as a subject, move together
    strata: Rows  # targets move only between units that lie in the same strata, such as batches
    order: Array | None = None  # if given, the rows of a unit keep this order, such as that of time

    def sources(self, n_permutations: int, rng: np.random.Generator) -> Rows:
        """Return an array of permutations × rows, which gives the row whose target each row receives.

        Targets are permuted between whole units. If two units differ in size, the targets are repeated or cut to fit.
        So groups that each have one class swap their classes, and matched pairs are permuted within each pair.
        """
        n_rows, sizes, n_strata = len(self.units), np.bincount(self.units), self.strata.max() + 1
        lies_in = np.zeros((len(sizes), n_strata), bool)
        lies_in[self.units, self.strata] = True
        kinds = codes(lies_in)
        donors = np.empty((n_permutations, len(sizes)), int)
        donors[:, np.argsort(kinds)] = np.argsort(kinds + rng.random(donors.shape))

        takers, starts = np.sort(self.units), np.cumsum(sizes) - sizes
        givers, places = donors[:, takers], np.arange(n_rows) - starts[takers]
        taken = starts[givers] + places * sizes[givers] // sizes[takers]
        sources = np.empty((n_permutations, n_rows), int)
        sources[:, self._sorted_by_unit(1, rng)[0]] = np.take_along_axis(
            self._sorted_by_unit(n_permutations, rng), taken, axis=1
        )
        return sources

    def _sorted_by_unit(self, n_times: int, rng: np.random.Generator) -> Rows:
        """Return `n_times` orderings of the rows by unit. Within a unit they follow `order`, or else are shuffled."""
        if self.order is not None:
            return np.tile(np.lexsort((self.order, self.units)), (n_times, 1))
        return np.argsort(codes(self.units, self.strata) + rng.random((n_times, len(self.units))))
