"""Finding replicates that are too noisy to form clusters. They show in that only the nearest rows share a target.

No distance can tell which of those rows are the replicates, so each row is linked to its nearest row with the same
target. A link that is missed makes the scores too good. A false link hides a helpful neighbour, and makes them too bad.
False links outweigh missed ones, so the scores and the tests of signal err on the safe side.
"""

import numpy as np
from scipy import special

from hetbench.core.arrays import Array, Indices
from hetbench.data import row_sets
from hetbench.data.safeguards.similarity import Neighbours

_NEAR_WEIGHTS = 2 / 3, 1 / 3  # of the nearest two rows
_FAR, _LEAST_FAR = 8, 3  # The farther rows are those after this rank, and up to twice it.
_EVEN = 0.25  # the standard deviation of the log distance to the nearest row
# A weak real signal often gives a small gap between near and far rows, so a small gap must be more significant.
_LARGE_GAP, _LEVEL_IF_LARGE, _LEVEL = 0.4, 0.01, 0.001


def links_by_target(
    found: Neighbours, targets: Array, known: Indices, is_test: Array, class_size: int
) -> Indices | None:
    """Return a code for each row, equal for linked ones, or nothing if the `known` groups leave no replicates.

    No link joins a training row to a test row.
    """
    rank = min(_FAR, class_size // 3)  # Beyond a row's own class, no signal could make rows agree.
    if rank < _LEAST_FAR or not np.ptp(targets, axis=0).any():
        return None
    # A row in the middle of the data is near to many, which says little. So it counts as farther than it is.
    rows, squares = np.arange(len(targets)), found.distances**2
    costs = squares - squares.mean(axis=1)[found.rows] / 2
    order = np.lexsort((costs, known[found.rows] == known[:, None]))
    neighbours, costs = (np.take_along_axis(part, order, axis=1) for part in (found.rows, costs))
    agreement = _agreement(targets, neighbours)
    nearest, far = agreement[:, 0].mean(), agreement[:, rank : 2 * rank].mean(axis=1)
    if far.mean() > max(nearest / 3, nearest - 0.5):
        return None

    def outside(labels: Indices) -> float:
        """Return the mean agreement with the nearest two rows that have another label."""
        places = np.argsort(labels[neighbours] == labels[:, None], axis=1, kind="stable")[:, :2]
        return float(np.take_along_axis(agreement, places, axis=1).mean())

    # A real signal can be as local. But it fades gradually, and its rows lie closer where the data is dense.
    chains = row_sets.joined(known, row_sets.linked(len(rows), rows, neighbours[:, 0]))
    p = _p_of_positive_mean(agreement[:, :2] @ _NEAR_WEIGHTS - far, chains)
    is_even = np.log(found.distances[:, 0]).std() <= _EVEN
    gap = nearest - far.mean()
    is_abrupt = outside(chains) - far.mean() < gap / 4
    level = _LEVEL_IF_LARGE if is_even and gap >= _LARGE_GAP else _LEVEL
    if p > level or not (is_even or is_abrupt):
        return None

    costs = np.where(_are_same(agreement) & (is_test[neighbours] == is_test[:, None]), costs, np.inf)
    labels = _joined_to_nearest(known, neighbours, costs)
    # Many replicates of one sample are now in pieces, which still tell each other's target.
    if outside(labels) > max(nearest / 3, 3 * far.mean()):
        labels = _joined_to_nearest(labels, neighbours, costs)
    return labels


def _are_same(agreement: Array) -> Array:
    """Return whether classes are equal, or numbers as close as those of replicates, which the closest pairs show."""
    squares = 1 - agreement
    return squares <= min(4**2 * np.quantile(squares[:, 0], 0.25), 0.5**2)


def _agreement(targets: Array, neighbours: Indices) -> Array:
    """Return how alike the targets of each row and each of its neighbours are: 1 if equal, and 0 by chance."""
    squares = np.column_stack([((targets - targets[own]) ** 2).sum(axis=1) for own in neighbours.T])
    return 1 - squares / (2 * targets.var(axis=0).sum())


def _p_of_positive_mean(values: Array, units: Indices) -> float:
    """Return the p-value of a one-sided t-test, in which only the rows of different units count as independent."""
    n_units, residuals = units.max() + 1, np.bincount(units, values - values.mean())
    if n_units < 3:
        return 1
    error = np.sqrt((residuals**2).sum() * n_units / (n_units - 1)).clip(1e-9)
    return float(special.stdtr(n_units - 1, -values.sum() / error))


def _joined_to_nearest(labels: Indices, neighbours: Indices, costs: Array) -> Indices:
    """Join each group to the one that it has the cheapest link to."""
    costs = np.where(labels[neighbours] == labels[:, None], np.inf, costs)
    lined_up = np.argsort(costs.min(axis=1), kind="stable")
    rows = lined_up[np.unique(labels[lined_up], return_index=True)[1]]
    rows = rows[np.isfinite(costs[rows].min(axis=1))]
    return row_sets.joined(labels, row_sets.linked(len(labels), rows, neighbours[rows, costs[rows].argmin(axis=1)]))
