"""The interface of every kind of target, and the removal of rows that have no target."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.tasks import Task
from hetbench.core.text import count, listed
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.spellings import Codes
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable


class Target(ABC):
    """The target columns of a table, and how their cells become `y`."""

    @classmethod
    @abstractmethod
    def fit(cls, tables: list[DataTable], names: list[str], options: DataOptions) -> tuple[Self, list[DataTable]]:
        """Fit the target on the first table, and return it with the tables less the rows that cannot be used."""

    @abstractmethod
    def read(self, tables: list[DataTable], groups: Codes | None) -> Array:
        """Return `y` for the rows of all the tables together."""

    @property
    @abstractmethod
    def task(self) -> Task: ...

    @property
    @abstractmethod
    def values(self) -> tuple[Any, ...]:
        """The names that a fitted model gives its outputs."""

    @abstractmethod
    def describe(self, y: Array) -> Finding:
        """Return a note that summarises the target."""

    @property
    def category_columns(self) -> list[CategoryColumn]:
        """The target's categorical columns, whose merged spellings are reported to the user."""
        return []

    def with_values_of(self, frame: pd.DataFrame) -> Self:
        """Return a target whose predictions have the type of the user's own column, such as booleans."""
        return self


def listed_sizes(names: tuple[str, ...], sizes: Array) -> str:
    return listed((f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True)), 12)


def with_a_target(table: DataTable, names: list[str]) -> DataTable:
    """Return the table without the rows in which all these target columns are missing."""
    is_lacking = np.ones(len(table), bool)
    for name in names:
        cells = table.texts(name)
        markers = {cell for cell in set(cells) if table.is_missing(name, cell)}
        if not markers:
            return table
        is_lacking &= np.fromiter(map(markers.__contains__, cells), bool, len(cells))
    return without_rows(table, names, is_lacking)


def without_rows(table: DataTable, names: list[str], is_lacking: NDArray[np.bool_]) -> DataTable:
    """Return the table without the rows that `is_lacking` marks as having no target, and report them."""
    if is_lacking.all():
        remedies = "Fill it in.", Text("To predict another column, name it with ", Option("target"), ".")
        raise table.error("empty-target", "the target is missing in every row.", *remedies, column=names[0])
    if is_lacking.any():
        code = "many-rows-without-target" if is_lacking.mean() > 0.1 else "rows-without-target"
        left_out = f"Left out {count(is_lacking.sum(), 'row')} of {len(table):,} with no target"
        table.report(code, f"{left_out}: {table.places(is_lacking)}.", columns=names, rows=is_lacking)
        return replace(table.take(~is_lacking), without_target=table.take(is_lacking))
    return table
