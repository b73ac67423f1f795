"""k-nearest-neighbour votes for two classes, and a search for the subspace with the fewest leave-one-out errors.

No distances are sorted. Class 1 has the majority among the k = 2m − 1 nearest rows exactly when the m-th nearest row of
class 1 is nearer than the m-th nearest row of class 0. So it is enough to keep the few smallest distances to each
class, which a sequence of min and max operations does for many queries at once. A tie in distance goes to class 0.
"""

from typing import Any, NamedTuple

import numpy as np

from hetbench.baselines.lanes import WIDTH, load, maximum, minimum, repeat, store
from hetbench.core.arrays import Array
from hetbench.kernels.jit import allocating_kernel, inlined, kernel

NEIGHBOURS = (3, 5, 7, 9, 11)
_KEPT = 7  # the distances kept for each class: six for a majority of k = 11, and one for the query itself
_CHUNK = 256  # the number of points whose distances are held at once
SCRATCH_ROWS = _KEPT + _CHUNK


def _padded(columns: Array, multiple: int, value: float) -> Array:
    result = np.full((len(columns), -(-columns.shape[1] // multiple) * multiple), value, np.float32)
    result[:, : columns.shape[1]] = columns
    return result


class RowsByClass(NamedTuple):
    """The training rows of each class as features × rows, padded with rows that are infinitely far away."""

    zero: Array
    one: Array

    @classmethod
    def of(cls, columns: Array, y: Array) -> "RowsByClass":
        return cls(_padded(columns[:, y == 0], 4, np.inf), _padded(columns[:, y == 1], 4, np.inf))


@inlined
def _ordered(a: Any, b: Any) -> tuple[Any, Any]:
    return minimum(a, b), maximum(a, b)


@inlined
def _keep_smallest(nearest: Array, p: Any, q: Any, r: Any, s: Any) -> None:
    """Merge four new distances into the seven sorted ones in each lane, with a sorting network."""
    (p, q), (r, s) = _ordered(p, q), _ordered(r, s)
    (p, r), (q, s) = _ordered(p, r), _ordered(q, s)
    q, r = _ordered(q, r)
    # Pairing the largest old values with the smallest new ones leaves the seven smallest, first rising and then
    # falling.
    a, b, c = load(nearest, 0, 0), load(nearest, 1, 0), load(nearest, 2, 0)
    d, e = minimum(load(nearest, 3, 0), s), minimum(load(nearest, 4, 0), r)
    f, g = minimum(load(nearest, 5, 0), q), minimum(load(nearest, 6, 0), p)
    # This is a bitonic merge of eight values, of which the first is an imaginary −∞.
    (a, e), (b, f), (c, g) = _ordered(a, e), _ordered(b, f), _ordered(c, g)
    (a, c), (d, f), (e, g) = _ordered(a, c), _ordered(d, f), _ordered(e, g)
    (b, c), (d, e), (f, g) = _ordered(b, c), _ordered(d, e), _ordered(f, g)
    for m, distance in enumerate((a, b, c, d, e, f, g)):
        store(nearest, m, 0, distance)


@inlined
def _squared_distances(points: Array, start: int, stop: int, queries: Array, first: int, used: Array, D: Array) -> None:
    """Set D[i, q] to the squared distance between point start + i and query first + q, over the features `used`."""
    for i in range(stop - start):
        store(D, i, 0, repeat(0))
    for j in range(len(used) // 4):
        f0, f1, f2, f3 = used[4 * j], used[4 * j + 1], used[4 * j + 2], used[4 * j + 3]
        q0, q1 = load(queries, f0, first), load(queries, f1, first)
        q2, q3 = load(queries, f2, first), load(queries, f3, first)
        x0, x1, x2, x3 = points[f0, start:], points[f1, start:], points[f2, start:], points[f3, start:]
        for i in range(stop - start):
            g0, g1, g2, g3 = q0 - repeat(x0[i]), q1 - repeat(x1[i]), q2 - repeat(x2[i]), q3 - repeat(x3[i])
            store(D, i, 0, load(D, i, 0) + g0 * g0 + g1 * g1 + g2 * g2 + g3 * g3)
    for f0 in used[len(used) // 4 * 4 :]:
        q0, x0 = load(queries, f0, first), points[f0, start:]
        for i in range(stop - start):
            g0 = q0 - repeat(x0[i])
            store(D, i, 0, load(D, i, 0) + g0 * g0)


@kernel
def smallest_distances(points: Array, queries: Array, first: int, used: Array, nearest: Array) -> None:
    """Set nearest[m, q] to the (m + 1)-th smallest squared distance from query first + q to the points.

    The rows of `nearest` after the first `_KEPT` are working space.
    """
    D = nearest[_KEPT:]
    for m in range(_KEPT):
        store(nearest, m, 0, repeat(np.inf))
    for start in range(0, points.shape[1], _CHUNK):
        stop = min(start + _CHUNK, points.shape[1])
        _squared_distances(points, start, stop, queries, first, used, D)
        for i in range(0, stop - start, 4):
            _keep_smallest(nearest, load(D, i, 0), load(D, i + 1, 0), load(D, i + 2, 0), load(D, i + 3, 0))


@allocating_kernel
def _predicts_one(
    classes: RowsByClass, queries: Array, features: Array, k: int, in_zero: Array, in_one: Array
) -> Array:
    """Return whether class 1 wins each query's vote.

    `in_zero` and `in_one` are 1 for a query that is itself a training row of that class, and must not vote for itself.
    """
    zero, one = np.empty((SCRATCH_ROWS, WIDTH), np.float32), np.empty((SCRATCH_ROWS, WIDTH), np.float32)
    predictions = np.empty(len(in_one), np.bool_)
    for first in range(0, len(predictions), WIDTH):
        smallest_distances(classes.zero, queries, first, features, zero)
        smallest_distances(classes.one, queries, first, features, one)
        for q in range(first, min(first + WIDTH, len(predictions))):
            predictions[q] = one[k // 2 + in_one[q], q - first] < zero[k // 2 + in_zero[q], q - first]
    return predictions


def predicts_one(columns: Array, y: Array, k: int, queries: Array | None = None) -> Array:
    """Return whether class 1 wins the vote for each query or, with no queries, for each left-out training row.

    `columns` holds the training rows. Both it and `queries` are features × rows.
    """
    if queries is None:
        queries, in_zero, in_one = columns, 1 - y, y
    else:
        in_zero = in_one = np.zeros(queries.shape[1], y.dtype)
    features = np.arange(len(columns), dtype=np.uint32)
    return _predicts_one(RowsByClass.of(columns, y), _padded(queries, WIDTH, 0), features, k, in_zero, in_one)


@allocating_kernel
def _best(
    classes: RowsByClass, queries: Array, y: Array, candidates: Array, sizes: Array, wrong: Array, visits: Array
) -> tuple[int, int]:
    """Return the first candidate with the fewest leave-one-out errors, and its best k.

    The search raises an allowance of errors one at a time. A candidate is tested on more rows only while it is within
    the allowance, so most candidates are never tested on all of them.
    """
    zero, one = np.empty((SCRATCH_ROWS, WIDTH), np.float32), np.empty((SCRATCH_ROWS, WIDTH), np.float32)
    errors = np.zeros((len(candidates), len(NEIGHBOURS)), np.int64)
    fewest, seen = np.zeros(len(candidates), np.int64), np.zeros(len(candidates), np.int64)
    allowance = 0
    while True:
        for c in range(len(candidates)):
            while fewest[c] <= allowance:
                first = seen[c]
                if first == len(y):
                    return c, NEIGHBOURS[errors[c].argmin()]
                smallest_distances(classes.zero, queries, first, candidates[c, : sizes[c]], zero)
                smallest_distances(classes.one, queries, first, candidates[c, : sizes[c]], one)
                seen[c] = min(first + WIDTH, len(y))
                fewest[c] = _tally(zero, one, y[first : seen[c]], errors[c], wrong[first:], visits[first:])
        allowance += 1


@kernel
def _tally(zero: Array, one: Array, y: Array, errors: Array, wrong: Array, visits: Array) -> int:
    """Add these training rows' leave-one-out errors to the total of each k, and return the smallest total."""
    fewest = np.iinfo(np.int64).max
    for which in range(len(NEIGHBOURS)):
        m, total = NEIGHBOURS[which] // 2, errors[which]
        for q in range(len(y)):
            is_one = one[m + y[q], q] < zero[m + 1 - y[q], q]
            total += is_one != y[q]
            wrong[q] += is_one != y[q]
            visits[q] += 1
        errors[which], fewest = total, min(fewest, total)
    return fewest


class LeaveOneOutSearch:
    """A search for the best candidate of each block.

    It tests the rows that were often misclassified first, which rejects bad candidates sooner and changes no result.
    """

    def __init__(self, y: Array) -> None:
        self._y = y
        self._wrong, self._visits = np.zeros(len(y)), np.ones(len(y))

    def best(self, columns: Array, candidates: Array, sizes: Array) -> tuple[int, int]:
        """Return the first candidate with the fewest errors, and its k.

        Candidate c uses the features `candidates[c, :sizes[c]]` of `columns`, which is features × rows.
        """
        order = np.argsort(-self._wrong / self._visits, kind="stable")
        wrong, visits = np.zeros((2, len(order)), np.int64)
        data = RowsByClass.of(columns, self._y), _padded(columns[:, order], WIDTH, 0), self._y[order]
        winner, k = _best(*data, candidates.astype(np.uint32), sizes, wrong, visits)
        self._wrong[order] += wrong
        self._visits[order] += visits
        return winner, k
