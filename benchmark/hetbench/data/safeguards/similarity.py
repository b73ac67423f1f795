"""Finding the rows that are far closer to each other than to the rest, as technical replicates are."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array, Floats, Indices

LARGEST_CLUSTER = 12  # rows

_NEIGHBOURS = 2 * LARGEST_CLUSTER + 1
_LEAF, _TREES = 600, 3  # rows that are compared all with all, and how often the rows are divided into such leaves
_FARTHEST = 4  # standard deviations, so that one wild value does not decide a distance
_CHANCE = 1e-4  # that a cluster stands out so far in data without replicates
_LEAST_RATIO = 1.05


class Neighbours(NamedTuple):
    """Each row's nearest other rows, the nearest first. Both arrays are rows × neighbours."""

    rows: Indices
    distances: Array


class Clusters(NamedTuple):
    labels: Indices  # a code for each row; a row in no cluster has a code of its own
    ratios: Array  # for each row, how many times farther the nearest outsider is than its cluster's farthest member
    is_isolated: Array  # for each row, whether that gap is beyond chance

    @property
    def sizes(self) -> Indices:
        """The number of rows in each row's cluster."""
        return np.bincount(self.labels)[self.labels]


def standardised(X: Array) -> Floats:
    """Return the columns that vary, with mean 0 and standard deviation 1. A missing value gets the mean."""
    is_given = ~np.isnan(X)
    centred = np.where(is_given, X - np.nansum(X, axis=0) / is_given.sum(axis=0).clip(1), 0)
    largest = np.abs(centred).max(axis=0)
    scaled = (centred[:, largest > 0] / largest[largest > 0]).astype(np.float32)
    return (scaled / scaled.std(axis=0).clip(1e-6)).clip(-_FARTHEST, _FARTHEST)


def nearest(Z: Floats) -> Neighbours:
    """Find each row's neighbours. With many rows the search is approximate, so that its time grows linearly."""
    n_rows, k = len(Z), min(_NEIGHBOURS, len(Z) - 1)
    rng, n_trees = np.random.default_rng(0), 1 if n_rows <= 2 * _LEAF else _TREES
    rows, distances = np.empty((n_rows, n_trees, k), int), np.empty((n_rows, n_trees, k))
    for tree in range(n_trees):
        for leaf in _leaves(Z, np.arange(n_rows), rng):
            own = Z[leaf].astype(float)
            products = own @ own.T
            squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
            np.fill_diagonal(squares, np.inf)
            closest = np.argpartition(squares, k - 1, axis=1)[:, :k]
            rows[leaf, tree] = leaf[closest]
            distances[leaf, tree] = np.sqrt(np.take_along_axis(squares, closest, axis=1).clip(1e-12))
    found = _sorted_by(Neighbours(rows.reshape(n_rows, -1), distances.reshape(n_rows, -1)), 0)
    found.distances[:, 1:][np.diff(found.rows, axis=1) == 0] = np.inf  # found in more than one tree
    return Neighbours(*(part[:, :k] for part in _sorted_by(found, 1)))


def _sorted_by(found: Neighbours, field: int) -> Neighbours:
    order = found[field].argsort(axis=1, kind="stable")
    return Neighbours(*(np.take_along_axis(part, order, axis=1) for part in found))


def _leaves(Z: Floats, rows: Indices, rng: np.random.Generator) -> Iterator[Indices]:
    """Halve the rows along the line between two random ones, until few are left."""
    if len(rows) <= 2 * _LEAF:
        yield rows
        return
    one, other = rng.choice(rows, 2, replace=False)
    order = np.argsort(Z[rows] @ (Z[one] - Z[other]))
    for half in np.array_split(rows[order], 2):
        yield from _leaves(Z, half, rng)


def closed_clusters(found: Neighbours) -> Clusters:
    """Find the small sets of rows that are all each other's nearest neighbours, with a gap to any other row.

    Among rows that are scattered in m dimensions, the next neighbour after the k-th is t times as far with probability
    t^(−k·m). So a small gap is telling in data with many dimensions, and only a huge one in data with few.
    """
    rows, distances = found
    n_rows, largest = len(rows), min(LARGEST_CLUSTER, distances.shape[1] // 2 + 1)
    log_gaps = np.diff(np.log(distances), axis=1) * np.arange(1, distances.shape[1])  # each has the mean 1/m
    dimension = 1 / max(np.median(log_gaps[:, largest - 1 :].mean(axis=1)), 1e-6)
    own_hash = np.random.default_rng(0).integers(2**55, size=n_rows)
    labels, ratios, is_isolated = np.arange(n_rows), np.ones(n_rows), np.zeros(n_rows, bool)
    for k in range(1, largest):
        members = np.column_stack([np.arange(n_rows), rows[:, :k]])
        set_hash = own_hash[members].sum(axis=1)
        is_closed = (set_hash[members] == set_hash[:, None]).all(axis=1)
        ratio = np.exp(np.log(distances[:, k] / distances[:, k - 1])[members].mean(axis=1))
        # A cluster takes the place of the smaller ones within it, unless those stand out far more.
        is_better = is_closed & (ratio >= _LEAST_RATIO) & (ratio**2 > np.exp(np.log(ratios[members]).mean(axis=1)))
        labels[is_better], ratios[is_better] = members.min(axis=1)[is_better], ratio[is_better]
        is_isolated |= is_better & (k * dimension * np.log(ratio) > -np.log(_CHANCE))
    return Clusters(labels, ratios, is_isolated)
