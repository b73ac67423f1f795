"""Censored values, such as <LOD and >100, and the numbers that are substituted for them."""

from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np

from hetbench.data.columns.cell_kinds import censored_side, is_number
from hetbench.data.columns.notation import CellError, Notation
from hetbench.data.formats.cells import Numbers, TextCells


class Substitutes(NamedTuple):
    """The numbers that stand for values below and above the limits of a measurement."""

    below: float
    above: float

    @classmethod
    def around(cls, low: float, high: float) -> Self:
        """Return numbers just outside this range. They stay close to it, as outliers would mislead a linear model."""
        step = (high - low) / 10 or abs(low) / 2 or 1.0
        return cls(max(low - step, low / 2) if low > 0 else low - step, high + step)


def censored_sides(cells: TextCells) -> Numbers | None:
    """Return −1 for each cell below a limit, 1 for each above one and 0 for the rest, or None if none is censored."""
    texts = cells.texts()
    side_of = {cell: censored_side(cell) for cell in set(texts)}
    return np.array([side_of[cell] for cell in texts], float) if any(side_of.values()) else None


def stated_limits(cells: TextCells, notation: Notation) -> list[float]:
    """Return the limits that censored cells state, such as 0.5 for <0.5."""
    limits = [cell.lstrip("<>≤≥= ") for cell in set(cells.texts()) if censored_side(cell)]
    if numbers := list(filter(is_number, limits)):
        with suppress(CellError):  # The measured values alone then decide the substitutes.
            values = notation.parse(TextCells.of(numbers))
            return [] if values is None else values[np.isfinite(values)].tolist()
    return []
