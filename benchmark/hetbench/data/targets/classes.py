"""A target of two or more classes."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text, Words
from hetbench.core.tasks import Binary, MultiClass, Task
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.cell_kinds import MAY_BE_A_NAME
from hetbench.data.columns.missing_codes import codes_in_use, missing_codes
from hetbench.data.columns.spellings import (
    KEEP_OR_MERGE,
    UNSEEN,
    Codes,
    listed_families,
    without_case_or_punctuation,
)
from hetbench.data.formats.cells import number_text
from hetbench.data.names import clean_text
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable
from hetbench.data.targets.base import Target, listed_sizes, with_a_target
from hetbench.data.targets.inference import numbers_among

_DIGITS = 10


@dataclass(frozen=True)
class ClassTarget(Target):
    column: CategoryColumn
    own_values: tuple[Any, ...] | None = None  # each class as it appears in the user's DataFrame

    @classmethod
    def fit(cls, tables: list[DataTable], names: list[str], options: DataOptions) -> tuple[Self, list[DataTable]]:
        (name,) = names
        _refuse_codes_that_may_be_classes(tables[0], name)
        filled = []
        for table in tables:
            _refuse_markers_that_may_be_classes(table, name)
            filled.append(with_a_target(table, names))
        column = CategoryColumn.fit(filled[0], name, options.spellings)
        is_lone = np.bincount(column.codes(filled[0])) == 1
        _check_classes(filled[0], column)
        if options.task is None and len(column.categories.numbers) > _DIGITS and name not in filled[0].declared.nominal:
            done = f"Each of the {len(is_lone):,} numbers in {quoted(name)} is taken for a class, in no order."
            filled[0].report(
                "numbers-as-classes",
                done,
                Text("If it is a score or a count, give ", Option("task", "regression"), "."),
                Text("If they are classes, ", Option("task", "classification"), " ends this warning."),
                columns=[name],
            )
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

    def read(self, tables: list[DataTable], groups: Codes | None) -> Array:
        train = tables[0]
        codes = [self._codes(table, train.path.name) for table in tables]
        if groups is not None:
            self._check_classes_span_groups(train, codes[0], groups[: len(train)])
        return np.concatenate(codes)

    def _codes(self, table: DataTable, trained_on: str) -> Codes:
        """Return each row's class code, and refuse a class that the training table lacks."""
        name, y = self.column.name, self.column.codes(table)
        if not (y == UNSEEN).any():
            return y
        cells = np.array(table.texts(name), object)
        for cell in dict.fromkeys(cells[y == UNSEEN]):
            rows = cells == cell
            # UCI's test files often end each class with a full stop.
            alike = [code for code, known in enumerate(self._names) if known.rstrip(".") == cell.rstrip(".")]
            if len(alike) != 1:
                remedies: list[Words] = ["Correct it, or delete its rows."]
                is_similar = without_case_or_punctuation(cell) in map(without_case_or_punctuation, self._names)
                if is_similar and self.column.categories.spellings is None:
                    remedies.append(Text("If it is only spelt differently, give ", Option("spellings", "merge"), "."))
                problem = f"the class {quoted(cell)} is not in {trained_on}."
                raise table.error("unseen-class", problem, *remedies, column=name, row=int(rows.argmax()))
            y[rows] = alike[0]
            message = f"Took the class {quoted(cell)} for {quoted(self._names[alike[0]])} of {trained_on}."
            table.report("respelt-class", message, columns=[name], rows=rows)
        return y

    def _check_classes_span_groups(self, table: DataTable, y: Codes, groups: Codes) -> None:
        pairs = np.unique(np.column_stack([y, groups]), axis=0)
        is_in_one_group = (np.bincount(pairs[:, 0]) < 2)[y]
        if is_in_one_group.any():
            row = int(is_in_one_group.argmax())
            problem = f"the class {quoted(self._names[y[row]])} is in 1 group, too few to split."
            remedy = "Correct it, merge it with another class, or delete it."
            raise table.error("class-in-one-group", problem, remedy, column=self.column.name, row=row)

    def describe(self, y: Array) -> Finding:
        name = self.column.name
        return Finding.of(
            "classes", f"Classes of {quoted(name)}: {listed_sizes(self._names, np.bincount(y))}.", columns=[name]
        )


def _refuse_markers_that_may_be_classes(table: DataTable, name: str) -> None:
    """Refuse a target such as NA or null, which may be a class, unless the user has said what is missing."""
    if table.notation.missing is not None:
        return
    cells = table.texts(name)
    if ambiguous := [cell for cell in set(cells) if cell.lower() in MAY_BE_A_NAME and table.is_missing(name, cell)]:
        word = min(ambiguous)
        problem = f"{quoted(word)} ({count(cells.count(word), 'row')}) may be a class or a missing value."
        raise table.error(
            "ambiguous-missing-class",
            problem,
            Text("If it is a class, give ", Option("missing", ""), "."),
            Text("To leave those rows out, give ", Option("missing", word), "."),
            column=name,
            row=cells.index(word),
        )


def _refuse_codes_that_may_be_classes(table: DataTable, name: str) -> None:
    """Refuse a class such as −999, which may mark a missing value, unless the user has said what is missing."""
    numbers = numbers_among(table, name)
    if len(numbers) and (codes := missing_codes(numbers, codes_in_use(table))):
        code = number_text(min(codes))
        raise table.error(
            "ambiguous-missing-class",
            f"{code} ({count(np.count_nonzero(numbers == min(codes)), 'row')}) may be a class or a missing value.",
            Text("If it is a class, give ", Option("missing", ""), "."),
            Text("To leave those rows out, give ", Option("missing", code), "."),
            column=name,
        )


def _check_classes(table: DataTable, column: CategoryColumn) -> None:
    """Refuse a target with ambiguous spellings or only one class, and warn about classes that are nearly alike."""
    name, classes = column.name, column.categories
    if classes.ambiguous:
        problem = f"{listed_families(classes.ambiguous)} may be one class or several."
        raise table.error("ambiguous-spellings", problem, KEEP_OR_MERGE, column=name)
    similar = classes.similar_names()
    if similar and classes.spellings is None:
        problem = f"The classes {listed_families(similar)} are nearly alike, and are kept apart."
        remedy = Text("If they are the same, give ", Option("spellings", "merge"), ".")
        table.report("similar-classes", problem, remedy, columns=[name])
    if len(classes.names) == 1:
        problem = f"every row has the class {quoted(classes.names[0])}."
        remedies: list[Words] = ["Choose a target with two classes or more."]
        if classes.merged:
            remedies.append(Text("If its spellings are different classes, give ", Option("spellings", "keep"), "."))
        raise table.error("constant-target", problem, *remedies, column=name)


def _without_lone_classes(
    tables: list[DataTable], column: CategoryColumn, is_lone: NDArray[np.bool_]
) -> list[DataTable]:
    """Return the tables without the classes that have one training row, or refuse them if there are too many."""
    train, names, lone = tables[0], column.categories.names, np.flatnonzero(is_lone)
    if len(names) - len(lone) < 2 or len(lone) > len(train) / 4:
        y = column.codes(train)
        row = int(is_lone[y].argmax())
        others = f", as {len(lone) - 1:,} others do" if len(lone) > 1 else ""
        problem = f"the class {quoted(names[y[row]])} has 1 row{others}, too few to split."
        remedies: list[Words] = ["Correct it, or choose another target."]
        if len(column.categories.numbers) > 2:
            remedies.append(Text("If it is a quantity, give ", Option("task", "regression"), "."))
        raise train.error("too-many-lone-classes", problem, *remedies, column=column.name, row=row)
    why = f"as a class with 1 training row cannot be learnt and tested: {listed(quoted(names[code]) for code in lone)}"
    kept = []
    for table in tables:
        rows = np.isin(column.codes(table), lone)
        if rows.any():
            message = f"Left out {count(rows.sum(), 'row')} ({table.places(rows)}), {why}."
            table.report("lone-classes", message, columns=[column.name], rows=rows)
        kept.append(table.take(~rows))
    return kept
