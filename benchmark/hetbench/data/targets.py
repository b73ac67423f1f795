"""Reading the target. Each kind of target is one class, and `target_kind` chooses among them."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.tasks import Binary, MultiClass, MultiLabel, Task
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.forms import MAY_BE_A_NAME
from hetbench.data.columns.spellings import (
    GAP,
    KEEP_OR_MERGE,
    TRUTH,
    UNSEEN,
    Categories,
    Codes,
    Spellings,
    listed_families,
    without_case_or_punctuation,
)
from hetbench.data.names import clean_text
from hetbench.data.table import Table

_MANY_CLASSES = 20
_FEWEST_ROWS_A_SIDE = 5  # of a column that is said to copy a label
_NO_TRUTH = 2


class SortedColumns(NamedTuple):
    """Some features on a sample of the rows, each sorted on its own. All are features × rows."""

    values: Array
    rows: Array  # where each value is from
    is_tie: Array  # whether a value equals the next


class Target(ABC):
    @classmethod
    @abstractmethod
    def fit(cls, tables: list[Table], names: list[str], spellings: Spellings) -> tuple[Self, list[Table]]:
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

    @abstractmethod
    def may_be_copied_by(self, columns: SortedColumns, y: Array) -> NDArray[np.bool_]:
        """A quick look for the features that the target might be read off."""

    @abstractmethod
    def agreement_is_telling(self, levels: Codes, y: Array, n_tried: int) -> bool:
        """Whether it would be more than chance, if a feature with these codes gave the target away."""

    @property
    def category_columns(self) -> list[CategoryColumn]:
        """Those whose merged spellings the user is told of."""
        return []

    def with_values_of(self, frame: pd.DataFrame) -> Self:
        """So that a model predicts booleans, or whatever else the user's column holds."""
        return self


def target_kind(names: list[str]) -> type[Target]:
    return ClassTarget if len(names) == 1 else LabelTarget


@dataclass(frozen=True)
class ClassTarget(Target):
    column: CategoryColumn
    own_values: tuple[Any, ...] | None = None  # of each class, in the user's DataFrame

    @classmethod
    def fit(cls, tables: list[Table], names: list[str], spellings: Spellings) -> tuple[Self, list[Table]]:
        (name,) = names
        filled = []
        for table in tables:
            _refuse_gaps_that_may_be_classes(table, name)
            filled.append(_with_a_target(table, names))
        column = CategoryColumn.fit(filled[0], name, spellings)
        is_lone = np.bincount(column.codes(filled[0])) == 1
        _check_classes(filled[0], column, int(is_lone.sum()))
        if is_lone.any():
            filled = _without_lone_classes(filled, column, is_lone)
            column = CategoryColumn.fit(filled[0], name, spellings)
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
        return Finding.of("classes", f"Classes of {quoted(name)}: {_sizes(self._names, np.bincount(y))}.", [name])

    def may_be_copied_by(self, columns: SortedColumns, y: Array) -> NDArray[np.bool_]:
        """Values recur, and never with another class."""
        class_changes = np.diff(y[columns.rows], axis=1) != 0
        return np.logical_and(columns.is_tie.any(axis=1), ~(columns.is_tie & class_changes).any(axis=1))

    def agreement_is_telling(self, levels: Codes, y: Array, n_tried: int) -> bool:
        """Among thousands of columns and a few rows, one may agree by chance."""
        two_rows_agree = np.square(np.bincount(y) / len(y)).sum()
        n_recurrences = len(levels) - (levels.max() + 1)
        return bool(n_tried * two_rows_agree**n_recurrences <= 0.05)


@dataclass(frozen=True)
class LabelTarget(Target):
    names: tuple[str, ...]  # a column of yes and no for each label

    @classmethod
    def fit(cls, tables: list[Table], names: list[str], spellings: Spellings) -> tuple[Self, list[Table]]:
        return cls(tuple(names)), [_with_a_target(table, names) for table in tables]

    @property
    def task(self) -> Task:
        return MultiLabel(tuple(map(one_line, self.names)))

    @property
    def values(self) -> tuple[Any, ...]:
        return self.names

    def read(self, tables: list[Table], groups: Codes | None) -> Array:
        train = tables[0]
        y = np.vstack([np.column_stack([_label(table, name) for name in self.names]) for table in tables])
        varies = np.ptp(y[: len(train)], axis=0) > 0
        if not varies.any():
            problem = "every label is the same in all rows, so there is nothing to learn."
            raise train.error(f"{problem} Choose another --target.")
        if constant := [self.names[at] for at in np.flatnonzero(~varies)]:
            message = f"{count(len(constant), 'label')} cannot be learnt, being constant: {listed(constant)}."
            train.report("constant-labels", message, constant)
        if (y.sum(axis=1) == 1).all():
            message = "Every row has exactly one label. For a multi-class task, give one column of classes."
            train.report("one-label-a-row", message, self.names)
        return y

    def describe(self, y: Array) -> Finding:
        labels = f"{len(self.names):,} labels, {y.sum() / len(y):.3f} a row"
        return Finding.of("labels", f"{labels}: {_sizes(self.task.names, y.sum(axis=0))}.", self.names)

    def may_be_copied_by(self, columns: SortedColumns, y: Array) -> NDArray[np.bool_]:
        """Only a column with two values can be a label or its opposite."""
        is_a_step = ~columns.is_tie & ~np.isnan(columns.values[:, 1:])
        return is_a_step.sum(axis=1) <= 1

    def agreement_is_telling(self, levels: Codes, y: Array, n_tried: int) -> bool:
        sizes = np.bincount(levels)
        return bool(len(sizes) == 2 and sizes.min() >= _FEWEST_ROWS_A_SIDE)


def _sizes(names: tuple[str, ...], sizes: Array) -> str:
    return listed((f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True)), 12)


def _with_a_target(table: Table, names: list[str]) -> Table:
    """Without the rows in which all these columns are missing."""
    is_lacking = np.ones(len(table), bool)
    for name in names:
        cells = table.texts(name)
        gaps = {cell for cell in set(cells) if table.is_gap(name, cell)}
        if not gaps:
            return table
        is_lacking &= np.fromiter(map(gaps.__contains__, cells), bool, len(cells))
    if is_lacking.all():
        raise table.error("the target is missing in every row. Fill it in, or choose another --target.", names[0])
    if is_lacking.any():
        code = "many-rows-without-target" if is_lacking.mean() > 0.1 else "rows-without-target"
        left_out = f"Left out {count(is_lacking.sum(), 'row')} of {len(table):,} with no target"
        table.report(code, f"{left_out}: {table.places(is_lacking)}.", names, is_lacking)
    return table.take(~is_lacking)


def _refuse_gaps_that_may_be_classes(table: Table, name: str) -> None:
    if table.notation.missing is not None:
        return
    cells = table.texts(name)
    if doubtful := [cell for cell in set(cells) if cell.lower() in MAY_BE_A_NAME and table.is_gap(name, cell)]:
        word = min(doubtful)
        problem = f"{quoted(word)} ({count(cells.count(word), 'row')}) may be a class or a missing value."
        remedy = f"If it is a class, give --missing ''. To leave those rows out, give --missing {quoted(word)}."
        raise table.error(f"{problem} {remedy}", name, cells.index(word))


def _check_classes(table: Table, column: CategoryColumn, n_lone: int) -> None:
    """That the column holds classes at all. `n_lone` of them have one row."""
    name, classes = column.name, column.categories
    if classes.doubtful:
        raise table.error(f"{listed_families(classes.doubtful)} may be one class or several. {KEEP_OR_MERGE}", name)
    twins = classes.near_twins()
    if twins and classes.spellings is None:
        problem = f"The classes {listed_families(twins)} are nearly alike, and are kept apart."
        table.report("similar-classes", f"{problem} If they are the same, give --spellings merge.", [name])
    n_classes = len(classes.names)
    if len(classes.numbers) == n_classes > 2 and name not in table.declared.nominal:
        has_fractions = any(value != int(value) for value in classes.numbers)
        are_many = n_classes > _MANY_CLASSES
        fractions_scatter = has_fractions and (are_many or n_lone > 1)
        if fractions_scatter or (are_many and n_lone > 0.02 * len(table)):
            problem = f"the target looks continuous, with {n_classes:,} different numbers, and hetbench classifies."
            raise table.error(f"{problem} Choose another --target, or cut this one into classes.", name)
        if has_fractions or are_many:
            message = f"Each of the {n_classes:,} numbers in {quoted(name)} is taken for a class."
            table.report("numbers-as-classes", message, [name])
    if n_classes == 1:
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
        raise train.error(f"{problem} Correct it, or choose another --target.", column.name, row)
    why = f"as a class with 1 training row cannot be learnt and tested: {listed(quoted(names[code]) for code in lone)}"
    kept = []
    for table in tables:
        rows = np.isin(column.codes(table), lone)
        if rows.any():
            message = f"Left out {count(rows.sum(), 'row')} ({table.places(rows)}), {why}."
            table.report("lone-classes", message, [column.name], rows)
        kept.append(table.take(~rows))
    return kept


def _label(table: Table, name: str) -> Codes:
    cells, is_gap = table.texts(name), partial(table.is_gap, name)
    answers = Categories.fit(cells, is_gap, "merge")
    codes = answers.codes(cells, is_gap)
    if (codes == GAP).any():
        raise table.missing_error("label", name, codes == GAP)
    truth = np.array([TRUTH.get(answer.lower(), _NO_TRUTH) for answer in answers.names])[codes]
    is_wrong = truth == _NO_TRUTH
    if (truth == 0).any():  # −1 means "no" in a column of ±1, but next to 0 it usually means "unknown"
        is_wrong |= truth == -1
    if is_wrong.any():
        row = int(is_wrong.argmax())
        problem = f"{quoted(answers.names[codes[row]])} is not 0/1, true/false or yes/no, as several targets must be."
        raise table.error(f"{problem} Correct it, or give one --target column of classes.", name, row)
    return (truth == 1).astype(np.int64)
