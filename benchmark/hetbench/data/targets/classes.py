"""A target of two or more classes."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.tasks import Binary, MultiClass, Task
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.forms import MAY_BE_A_NAME
from hetbench.data.columns.spellings import (
    KEEP_OR_MERGE,
    UNSEEN,
    Codes,
    listed_families,
    without_case_or_punctuation,
)
from hetbench.data.names import clean_text
from hetbench.data.options import DataOptions
from hetbench.data.table import Table
from hetbench.data.targets.base import SortedColumns, Target, listed_sizes, with_a_target
from hetbench.data.targets.numbers import looks_like_a_score


@dataclass(frozen=True)
class ClassTarget(Target):
    column: CategoryColumn
    own_values: tuple[Any, ...] | None = None  # of each class, in the user's DataFrame

    @classmethod
    def fit(cls, tables: list[Table], names: list[str], options: DataOptions) -> tuple[Self, list[Table]]:
        (name,) = names
        filled = []
        for table in tables:
            _refuse_gaps_that_may_be_classes(table, name)
            filled.append(with_a_target(table, names))
        column = CategoryColumn.fit(filled[0], name, options.spellings)
        is_lone = np.bincount(column.codes(filled[0])) == 1
        _check_classes(filled[0], column)
        if options.task is None and looks_like_a_score(filled[0], column):
            done = f"Each of the {len(is_lone):,} numbers in {quoted(name)} is taken for a class, in no order."
            remedy = (
                "If it is a score or a count, give --task regression; if not, --task classification ends this warning."
            )
            filled[0].report("numbers-as-classes", f"{done} {remedy}", [name])
        if is_lone.any():
            filled = _without_lone_classes(filled, column, is_lone)
            column = CategoryColumn.fit(filled[0], name, options.spellings)
        return cls(column), filled

    @property
    def _names(self) -> tuple[str, ...]:
        return self.column.categories.names

    @property
    def task(self) -> Task:
        return Binary(self._names) if len(self._names) == 2 else MultiClass(self._names)

    @property
    def values(self) -> tuple[Any, ...]:
        if self.own_values is not None:
            return self.own_values
        are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in self._names)
        return tuple(map(int, self._names)) if are_whole else self._names

    @property
    def category_columns(self) -> list[CategoryColumn]:
        return [self.column]

    def with_values_of(self, frame: pd.DataFrame) -> Self:
        names = [clean_text(str(name)) for name in frame.columns]
        if self.column.name not in names:
            return self
        counts = frame.iloc[:, names.index(self.column.name)].dropna().value_counts()
        commonest_first = counts[counts > 0].index.tolist()
        codes = self.column.categories.codes([clean_text(str(value)) for value in commonest_first], lambda _: False)
        value_of: dict[int, Any] = {}
        for code, value in zip(codes.tolist(), commonest_first, strict=True):
            value_of.setdefault(code, value)
        return replace(self, own_values=tuple(value_of.get(code, value) for code, value in enumerate(self.values)))

    def read(self, tables: list[Table], groups: Codes | None) -> Array:
        train = tables[0]
        codes = [self._codes(table, train.path.name) for table in tables]
        if groups is not None:
            self._check_classes_span_groups(train, codes[0], groups[: len(train)])
        return np.concatenate(codes)

    def _codes(self, table: Table, trained_on: str) -> Codes:
        name, y = self.column.name, self.column.codes(table)
        if not (y == UNSEEN).any():
            return y
        cells = np.array(table.texts(name), object)
        for cell in dict.fromkeys(cells[y == UNSEEN]):
            rows = cells == cell
            # UCI's test files often end each class with a full stop.
            twins = [code for code, known in enumerate(self._names) if known.rstrip(".") == cell.rstrip(".")]
            if len(twins) != 1:
                is_alike = without_case_or_punctuation(cell) in map(without_case_or_punctuation, self._names)
                merging_helps = is_alike and self.column.categories.spellings is None
                remedy = f"Correct it, or {'give --spellings merge' if merging_helps else 'delete its rows'}."
                raise table.error(
                    f"the class {quoted(cell)} is not in {trained_on}. {remedy}", name, int(rows.argmax())
                )
            y[rows] = twins[0]
            message = f"Took the class {quoted(cell)} for {quoted(self._names[twins[0]])} of {trained_on}."
            table.report("respelt-class", message, [name], rows)
        return y

    def _check_classes_span_groups(self, table: Table, y: Codes, groups: Codes) -> None:
        pairs = np.unique(np.column_stack([y, groups]), axis=0)
        is_in_one_group = (np.bincount(pairs[:, 0]) < 2)[y]
        if is_in_one_group.any():
            row = int(is_in_one_group.argmax())
            problem = f"the class {quoted(self._names[y[row]])} is in 1 group, too few to split."
            remedy = "Correct it, merge it with another class, or delete it."
            raise table.error(f"{problem} {remedy}", self.column.name, row)

    def describe(self, y: Array) -> Finding:
        name = self.column.name
        return Finding.of(
            "classes", f"Classes of {quoted(name)}: {listed_sizes(self._names, np.bincount(y))}.", columns=[name]
        )

    def may_be_copied_by(self, columns: SortedColumns, y: Array) -> NDArray[np.bool_]:
        """Values recur, and never with another class."""
        class_changes = np.diff(y[columns.rows], axis=1) != 0
        return np.logical_and(columns.is_tie.any(axis=1), ~(columns.is_tie & class_changes).any(axis=1))

    def agreement_is_telling(self, levels: Codes, y: Array, n_tried: int) -> bool:
        """Among thousands of columns and a few rows, one may agree by chance."""
        two_rows_agree = np.square(np.bincount(y) / len(y)).sum()
        n_recurrences = len(levels) - (levels.max() + 1)
        return bool(n_tried * two_rows_agree**n_recurrences <= 0.05)


def _refuse_gaps_that_may_be_classes(table: Table, name: str) -> None:
    if table.notation.missing is not None:
        return
    cells = table.texts(name)
    if doubtful := [cell for cell in set(cells) if cell.lower() in MAY_BE_A_NAME and table.is_gap(name, cell)]:
        word = min(doubtful)
        problem = f"{quoted(word)} ({count(cells.count(word), 'row')}) may be a class or a missing value."
        remedy = f"If it is a class, give --missing ''. To leave those rows out, give --missing {quoted(word)}."
        raise table.error(f"{problem} {remedy}", name, cells.index(word))


def _check_classes(table: Table, column: CategoryColumn) -> None:
    """That the column holds classes at all."""
    name, classes = column.name, column.categories
    if classes.doubtful:
        raise table.error(f"{listed_families(classes.doubtful)} may be one class or several. {KEEP_OR_MERGE}", name)
    twins = classes.near_twins()
    if twins and classes.spellings is None:
        problem = f"The classes {listed_families(twins)} are nearly alike, and are kept apart."
        table.report("similar-classes", f"{problem} If they are the same, give --spellings merge.", [name])
    if len(classes.names) == 1:
        problem = f"every row has the class {quoted(classes.names[0])}."
        or_keep = ", or give --spellings keep" if classes.merged else ""
        raise table.error(f"{problem} Choose a --target with two classes or more{or_keep}.", name)


def _without_lone_classes(tables: list[Table], column: CategoryColumn, is_lone: NDArray[np.bool_]) -> list[Table]:
    """A class with one training row cannot be split."""
    train, names, lone = tables[0], column.categories.names, np.flatnonzero(is_lone)
    if len(names) - len(lone) < 2 or len(lone) > len(train) / 4:
        y = column.codes(train)
        row = int(is_lone[y].argmax())
        others = f", as {len(lone) - 1:,} others do" if len(lone) > 1 else ""
        problem = f"the class {quoted(names[y[row]])} has 1 row{others}, too few to split."
        or_number = " If it is a number, give --task regression." if len(column.categories.numbers) > 2 else ""
        raise train.error(f"{problem} Correct it, or choose another --target.{or_number}", column.name, row)
    why = f"as a class with 1 training row cannot be learnt and tested: {listed(quoted(names[code]) for code in lone)}"
    kept = []
    for table in tables:
        rows = np.isin(column.codes(table), lone)
        if rows.any():
            message = f"Left out {count(rows.sum(), 'row')} ({table.places(rows)}), {why}."
            table.report("lone-classes", message, [column.name], rows)
        kept.append(table.take(~rows))
    return kept
