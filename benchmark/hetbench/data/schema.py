"""What each column is and how it is spelt. That is decided once, on the training table, and repeated on other rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.column import Column
from hetbench.data.columns.date import DateColumn
from hetbench.data.columns.notation import Notation
from hetbench.data.columns.number import LARGEST, NumberColumn, settle_notation
from hetbench.data.columns.spellings import Spellings, listed_families
from hetbench.data.formats.cells import Numbers
from hetbench.data.options import DataOptions
from hetbench.data.roles import Roles
from hetbench.data.table import Table
from hetbench.data.targets import Target


@dataclass(frozen=True)
class Shape:
    """How the training file itself lay, before a sample sheet added columns to it or any row was left out."""

    columns: tuple[str, ...]
    repeated: dict[str, str]  # x.1 was a second x
    is_turned: bool
    descriptions: frozenset[str]  # columns of a turned file that were plainly no samples
    unused_rows: frozenset[str]  # the names of its other columns that did not train
    ids_have_digits: bool = False  # as most of those did that trained
    id_columns: tuple[str, ...] = ()  # that name the rows, the best first

    @classmethod
    def of(cls, table: Table) -> Self:
        described = [name for found in table.findings if found.code == "feature-descriptions" for name in found.columns]
        ids = table.ids.tolist() if table.is_turned and table.ids is not None else []
        return cls(tuple(table.columns), table.repeated, table.is_turned, frozenset(described), frozenset(ids))

    def as_used(self, train: Table, roles: Roles) -> Self:
        """`train` has just the rows that trained, and the names by which a sample sheet knew them."""
        ids = [] if train.ids is None else train.ids.tolist()
        first = self.columns[0]
        is_key = first not in roles.features and train.texts(first) == ids
        return replace(
            self,
            unused_rows=self.unused_rows - set(ids),
            ids_have_digits=2 * sum(any(map(str.isdigit, name)) for name in ids) > len(ids),
            id_columns=tuple(filter(None, [roles.id, first if is_key else None])),
        )


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]  # one for each feature
    target: Target
    roles: Roles
    options: DataOptions
    source: str  # the name of the training file
    column_names: tuple[str, ...]  # all of its columns
    notation: Notation
    shape: Shape

    @classmethod
    def fit(cls, table: Table, roles: Roles, target: Target, options: DataOptions) -> Self:
        """Adds what it decided to the table's findings."""
        columns = _feature_columns(table, roles.features, options)
        schema = cls(
            columns, target, roles, options, table.path.name, tuple(table.columns), table.notation, Shape.of(table)
        )
        _report_similar_spellings(table, schema.category_columns)
        return schema

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def category_columns(self) -> list[CategoryColumn]:
        return [column for column in self.columns if isinstance(column, CategoryColumn)]

    @property
    def categorical(self) -> tuple[int, ...]:
        return tuple(at for at, column in enumerate(self.columns) if isinstance(column, CategoryColumn))

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.target.values

    def with_spellings(self, spellings: Spellings) -> Self:
        """With the same categories, which other rows' cells are matched to in this way."""
        columns = [
            replace(column, categories=replace(column.categories, spellings=spellings, doubtful=[]))
            if isinstance(column, CategoryColumn)
            else column
            for column in self.columns
        ]
        return replace(self, columns=tuple(columns))

    def align(self, table: Table) -> None:
        """Gives another table's columns the names that they have in training, and refuses one that lacks a feature."""
        known = set(self.column_names)
        table.require(self.feature_names, self.source, known)
        known |= {*table.declared.annotations, *table.declared.targets}
        if extra := [name for name in table.columns if name not in known]:
            if table.declared.by_position:
                raise table.error(f"it has more columns than {self.source}. Save the same ones in both.")
            message = f"Left out, as absent from {self.source}: {listed(map(quoted, extra))}."
            table.report("extra-columns", message, extra)
        settle_notation(table, [column.name for column in self.columns if isinstance(column, NumberColumn)])
        if table.notation.shown_mark is None and table.notation.separator == self.notation.separator:
            table.notation = replace(table.notation, shown_mark=self.notation.shown_mark)

    def transform(self, table: Table) -> Numbers:
        """The features of the training table, or of one that was aligned with it."""
        coded = [column.transform(table) for column in self.columns]
        unseen = {}
        for column, (_, is_unseen) in zip(self.columns, coded, strict=True):
            if is_unseen is not None and is_unseen.any():
                unseen[column.name] = is_unseen
        if unseen:
            which = listed(_unseen_example(table, name, rows) for name, rows in unseen.items())
            message = f"Categories that {self.source} lacks count as missing: {which}."
            table.report("unseen-categories", message, unseen, np.logical_or.reduce(list(unseen.values())))
        X = np.array([values for values, _ in coded]).T.copy()
        X += 0.0  # one zero and one NaN, for the checksum
        X[np.isnan(X)] = np.nan
        self._check_range(table, X)
        return X

    def _check_range(self, table: Table, X: Numbers) -> None:
        is_huge = (X > LARGEST) | (X < -LARGEST)
        if is_huge.any():
            row, at = np.argwhere(is_huge)[0].tolist()
            problem = "the value is infinite" if np.isinf(X[row, at]) else f"{X[row, at]:g} is beyond ±{LARGEST:.1e}"
            remedy = "Correct it, leave it empty, or rescale the column."
            raise table.error(f"{problem}, which the methods cannot compute with. {remedy}", self.columns[at].name, row)


def _feature_columns(table: Table, names: list[str], options: DataOptions) -> tuple[Column, ...]:
    """Each is of the first kind that accepts it, unless it is declared to hold categories."""
    nominal = {*table.declared.nominal, *table.select(options.categorical, "--categorical")}
    settle_notation(table, [name for name in names if name not in nominal])
    columns: list[Column] = []
    empty, dates = [], []
    for name in names:
        accepted = None if name in nominal else DateColumn.fit(table, name) or NumberColumn.fit(table, name)
        column = accepted or CategoryColumn.fit(table, name, options.spellings)
        if isinstance(column, DateColumn):
            dates.append(name)
        elif column.is_empty:
            empty.append(name)
        else:
            columns.append(column)
    _report_empty(table, empty)
    if dates:
        message = f"Left out, as dates or times: {listed(map(quoted, dates))}. To use them, give numbers."
        table.report("date-columns", message, dates)
    if not columns:
        has_advice = table.declared.advice and not table.declared.by_position
        advice = table.declared.advice if has_advice else "Check --target and --drop; dates do not count."
        raise table.error(f"no column is left to be a feature. {advice}")
    return tuple(columns)


def _report_empty(table: Table, names: list[str]) -> None:
    others = table.without_target
    filled_elsewhere = [name for name in names if others and table.notation.forms(others.columns[name])]
    if filled_elsewhere:
        problem = f"Left out, as filled only in rows with no target: {listed(map(quoted, filled_elsewhere))}."
        remedy = (
            "To use such a column, copy its values into the rows that have a target, such as each subject's visits."
        )
        table.report("filled-without-target", f"{problem} {remedy}", filled_elsewhere)
    if empty := [name for name in names if name not in filled_elsewhere]:
        table.report("empty-columns", f"Left out, as empty: {listed(map(quoted, empty))}.", empty)


def _report_similar_spellings(table: Table, columns: list[CategoryColumn]) -> None:
    example_in = {}
    for column in columns:
        categories = column.categories
        values_recur = len(categories.names) < len(table) / 2
        if categories.spellings is None and values_recur:
            similar = categories.doubtful or categories.near_twins()
            if similar:
                example_in[column.name] = listed_families(similar[:1])
    if example_in:
        which = listed((f"{example} in {quoted(name)}" for name, example in example_in.items()), 4)
        remedy = "If they are the same, give --spellings merge; if not, --spellings keep ends this warning."
        table.report("similar-spellings", f"Kept similar spellings apart: {which}. {remedy}", example_in)


def _unseen_example(table: Table, name: str, rows: np.ndarray) -> str:
    example = table.texts(name)[int(rows.argmax())]
    return f"{quoted(name)} ({count(rows.sum(), 'row')}, such as {quoted(example)})"
