"""The folds of Weka's cross-validation, by which OpenML splits its tasks."""

import math

import numpy as np

from hetbench.data.designs.splits import Rows

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 0xB, 2**48 - 1


class JavaRandom:
    """The linear congruential generator that Java's documentation specifies as `java.util.Random`."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _MASK

    def next_int(self, bound: int) -> int:
        """Return a uniform integer from 0 to `bound` − 1."""
        while True:
            self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
            bits = self._state >> 17
            if bound.bit_count() == 1:
                return bound * bits >> 31
            if bits - bits % bound + bound <= 2**31:  # the last, incomplete range would favour small values
                return bits % bound


def first_fold(rows: Rows, classes: Rows | None, n_folds: int, seed: int) -> tuple[Rows, Rows]:
    """Return the training rows and the test rows of the first fold. `classes`, indexed by row, stratify the folds."""
    order, random = rows.tolist(), JavaRandom(seed)
    for at in range(len(order) - 1, 0, -1):
        other = random.next_int(at + 1)
        order[at], order[other] = order[other], order[at]
    if classes is not None:
        _gather(order, classes.tolist())
        order = [row for start in range(n_folds) for row in order[start::n_folds]]
    n_test = math.ceil(len(order) / n_folds)
    return np.array(order[n_test:]), np.array(order[:n_test])


def _gather(order: list[int], classes: list[int]) -> None:
    """Bring the rows of each class together. A sort would not do, since Weka's swaps also reorder the later classes."""
    n_done = 0
    while n_done < len(order):
        current = classes[order[n_done]]
        for at in range(n_done, len(order)):
            if classes[order[at]] == current:
                order[n_done], order[at] = order[at], order[n_done]
                n_done += 1
