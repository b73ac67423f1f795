"""What every kind of target must know."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.tasks import Task
from hetbench.core.text import count, listed
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.spellings import (
    Codes,
)
from hetbench.data.options import DataOptions
from hetbench.data.table import Table


class SortedColumns(NamedTuple):
    """Some features on a sample of the rows, each sorted on its own. All are features × rows."""

    values: Array
    rows: Array  # where each value is from
    is_tie: Array  # whether a value equals the next


class Target(ABC):
    @classmethod
    @abstractmethod
    def fit(cls, tables: list[Table], names: list[str], options: DataOptions) -> tuple[Self, list[Table]]:
        """On the first table. It comes with the tables as they are without the rows that cannot be used."""

    @abstractmethod
    def read(self, tables: list[Table], groups: Codes | None) -> Array:
        """`y`, of all the tables together."""

    @property
    @abstractmethod
    def task(self) -> Task: ...

    @property
    @abstractmethod
    def values(self) -> tuple[Any, ...]:
        """What a fitted model calls its outputs."""

    @abstractmethod
    def describe(self, y: Array) -> Finding: ...

    def may_be_copied_by(self, columns: SortedColumns, y: Array) -> NDArray[np.bool_]:
        """A quick look for the features that the target might be read off."""
        return np.zeros(len(columns.values), bool)

    def agreement_is_telling(self, levels: Codes, y: Array, n_tried: int) -> bool:
        """Whether it would be more than chance, if a feature with these codes gave the target away."""
        return False

    def in_other_units(self, X: Array, y: Array) -> list[int]:
        """The features that order the rows just as the target does."""
        return []

    @property
    def category_columns(self) -> list[CategoryColumn]:
        """Those whose merged spellings the user is told of."""
        return []

    def with_values_of(self, frame: pd.DataFrame) -> Self:
        """So that a model predicts booleans, or whatever else the user's column holds."""
        return self


def listed_sizes(names: tuple[str, ...], sizes: Array) -> str:
    return listed((f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True)), 12)


def with_a_target(table: Table, names: list[str]) -> Table:
    """Without the rows in which all these columns are missing."""
    is_lacking = np.ones(len(table), bool)
    for name in names:
        cells = table.texts(name)
        gaps = {cell for cell in set(cells) if table.is_gap(name, cell)}
        if not gaps:
            return table
        is_lacking &= np.fromiter(map(gaps.__contains__, cells), bool, len(cells))
    return without_rows(table, names, is_lacking)


def without_rows(table: Table, names: list[str], is_lacking: NDArray[np.bool_]) -> Table:
    """Those that lack the target."""
    if is_lacking.all():
        raise table.error("the target is missing in every row. Fill it in, or choose another --target.", names[0])
    if is_lacking.any():
        code = "many-rows-without-target" if is_lacking.mean() > 0.1 else "rows-without-target"
        left_out = f"Left out {count(is_lacking.sum(), 'row')} of {len(table):,} with no target"
        table.report(code, f"{left_out}: {table.places(is_lacking)}.", names, is_lacking)
        return replace(table.take(~is_lacking), without_target=table.take(is_lacking))
    return table
