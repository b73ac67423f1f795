"""The networks' first layer, which replaces each cell of a table by a short vector that is learnt.

A column has one vector for each of its slots. Slot 0 is for missing values. A category has a slot of its own, and a
number gets the linear interpolation of the vectors at the two nearest quantiles.
"""

from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.kernels.jit import kernel

SLOTS = 32
SIZE = 4  # the length of a vector
TREND = 1  # This function of a numeric column's basis increases with the number.

_KNOTS = 24
_SMOOTHNESS = 1.5  # The amplitude of a cosine in the basis falls with this power of its frequency.


class Column(NamedTuple):
    """The slots of one column, learnt from the training rows."""

    at: int  # its position in the table
    knots: Doubles  # the sorted values of the slots from 1 on: quantiles, or the codes of the commonest categories
    is_categorical: bool

    @classmethod
    def of(cls, at: int, cells: Doubles, is_categorical: bool) -> "Column":
        given = cells[~np.isnan(cells)]
        values, counts = np.unique(given, return_counts=True)
        if is_categorical:
            values = np.sort(values[np.argsort(-counts, kind="stable")[: SLOTS - 2]])
        elif len(values) > _KNOTS:
            values = np.unique(np.quantile(given, np.linspace(0, 1, _KNOTS), method="nearest"))
        return cls(at, values, is_categorical or len(values) < 2)

    def positions(self, cells: Doubles) -> Doubles:
        """Return each cell's slot, which has a fraction if the cell lies between two knots."""
        if self.is_categorical:
            return np.where(np.isin(cells, self.knots), np.searchsorted(self.knots, cells) + 1.0, 0)
        return np.nan_to_num(np.interp(cells, self.knots, np.arange(1.0, len(self.knots) + 1)))

    def basis(self, cells: Doubles) -> Doubles:
        """Return the functions of which the column's vectors are a weighted sum, as slots × functions.

        Categories are independent of each other. Numbers have a trend and ever weaker cosines of their rank, so that
        weight decay favours a smooth effect.
        """
        basis, count = np.eye(SLOTS), len(self.knots)
        if not self.is_categorical:
            frequencies = np.arange(2.0, count + 1)
            waves = np.cos(np.pi * np.outer(np.linspace(0, 1, count), frequencies)) * frequencies**-_SMOOTHNESS
            basis[1 : count + 1, TREND : count + 1] = np.column_stack([self._trend(cells[~np.isnan(cells)]), waves])
        return basis

    def _trend(self, given: Doubles) -> Doubles:
        """Return, for each knot, the mean of its standardised rank and its standardised, softly clipped value."""
        ordered = np.sort(given)
        ranks = np.searchsorted(ordered, self.knots) + np.searchsorted(ordered, self.knots, "right")
        low, median, high = np.quantile(ordered, [0.1, 0.5, 0.9])
        spread = (high - low) or np.ptp(self.knots)
        values = (self.knots - median).clip(-1e6 * spread, 1e6 * spread) / spread
        parts = ranks, values / np.hypot(values, 1.2)
        of_rows = [np.interp(ordered, self.knots, part) for part in parts]
        return np.mean([(part - rows.mean()) / rows.std() for part, rows in zip(parts, of_rows, strict=True)], axis=0)


def positions(columns: list[Column], table: Array) -> Floats:
    """Return the slots of a features × samples table's cells, as samples × columns."""
    return np.array([column.positions(table[column.at]) for column in columns], np.float32).T.copy()


@kernel
def interpolate_vectors(slots: Floats, vectors: Floats, embedded: Floats) -> None:
    """Fill `embedded` with each cell's vector, for several networks at once.

    `slots` is networks × samples × columns, `vectors` is columns × slots × networks × `SIZE`, and `embedded` is
    networks × samples × columns × `SIZE`.
    """
    for net in range(slots.shape[0]):
        for i in range(slots.shape[1]):
            for j in range(slots.shape[2]):
                slot = np.uint32(slots[net, i, j])
                fraction = slots[net, i, j] - np.float32(slot)
                for k in range(SIZE):
                    left, right = vectors[j, slot, net, k], vectors[j, np.uint32(slot + 1), net, k]
                    embedded[net, i, j, k] = left + fraction * (right - left)


@kernel
def sum_by_slot(slots: Floats, gradients: Floats, sums: Floats) -> None:
    """Add the gradients of the cells' vectors to those of their slots. It is the transpose of `interpolate_vectors`."""
    for net in range(slots.shape[0]):
        for i in range(slots.shape[1]):
            for j in range(slots.shape[2]):
                slot = np.uint32(slots[net, i, j])
                fraction = slots[net, i, j] - np.float32(slot)
                for k in range(SIZE):
                    gradient = gradients[net, i, j, k]
                    sums[j, slot, net, k] += gradient - fraction * gradient
                    sums[j, np.uint32(slot + 1), net, k] += fraction * gradient
