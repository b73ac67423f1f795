"""The schema: what each column holds and how its values are written.

It is decided once, on the training table, and then applied unchanged to test rows and new rows.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hetbench.core.messages import Option, Text
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.column import Column
from hetbench.data.columns.date import DateColumn, holds_dates, is_named_for_birth
from hetbench.data.columns.missing_codes import codes_in_use
from hetbench.data.columns.notation import Notation
from hetbench.data.columns.number import LARGEST, NumberColumn, check_words, report_replacements, settle_notation
from hetbench.data.columns.spellings import KEEP_OR_MERGE, Spellings, listed_families
from hetbench.data.formats.cells import Numbers
from hetbench.data.options import DataOptions
from hetbench.data.roles import Roles
from hetbench.data.table import DataTable
from hetbench.data.targets import Target


@dataclass(frozen=True)
class TrainingLayout:
    """The layout of the training file, before a sample sheet added columns to it or any row was left out.

    New rows are expected to be laid out in the same way.
    """

    columns: tuple[str, ...]
    repeated: dict[str, str]  # the original name of each column that was renamed, such as {"x.1": "x"}
    is_transposed: bool
    descriptions: frozenset[str]  # the columns of a transposed file that describe the features
    unused_rows: frozenset[str]  # the other columns of a transposed file that were not trained on
    ids_have_digits: bool = False  # whether most training samples have a digit in their name
    id_columns: tuple[str, ...] = ()  # the columns that name the rows, in order of preference

    @classmethod
    def of(cls, table: DataTable) -> Self:
        described = [name for found in table.findings if found.code == "feature-descriptions" for name in found.columns]
        ids = table.ids.tolist() if table.is_transposed and table.ids is not None else []
        return cls(tuple(table.columns), table.repeated, table.is_transposed, frozenset(described), frozenset(ids))

    def after_fitting(self, train: DataTable, roles: Roles) -> Self:
        """Return the layout completed from `train`, which holds only the rows that were trained on."""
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
    """The recipe that turns a table's cells into the numbers that the methods take."""

    columns: tuple[Column, ...]  # one for each feature
    target: Target
    roles: Roles
    options: DataOptions
    source: str  # the name of the training file
    column_names: tuple[str, ...]  # all the columns of the training table, whatever their role
    notation: Notation
    layout: TrainingLayout

    @classmethod
    def fit(cls, table: DataTable, roles: Roles, target: Target, options: DataOptions) -> Self:
        """Decide what each feature column holds, and add the decisions to the table's findings."""
        columns = _feature_columns(table, roles, options)
        layout = TrainingLayout.of(table)
        schema = cls(columns, target, roles, options, table.path.name, tuple(table.columns), table.notation, layout)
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
        """Return a schema with the same categories, but another rule for matching new spellings to them."""
        columns = [
            replace(column, categories=replace(column.categories, spellings=spellings, ambiguous=[]))
            if isinstance(column, CategoryColumn)
            else column
            for column in self.columns
        ]
        return replace(self, columns=tuple(columns))

    def align(self, table: DataTable) -> None:
        """Give another table's columns their training names and decimal mark. Refuse it if it lacks a feature."""
        known = set(self.column_names)
        table.require(self.feature_names, self.source, known)
        known |= {*table.declared.annotations, *table.declared.targets}
        if extra := [name for name in table.columns if name not in known]:
            if table.declared.by_position:
                problem = f"it has more columns than {self.source}."
                raise table.error("wrong-columns", problem, "Save the same ones in both.")
            message = f"Left out, as absent from {self.source}: {listed(map(quoted, extra))}."
            table.report("extra-columns", message, columns=extra)
        settle_notation(table, [column.name for column in self.columns if isinstance(column, NumberColumn)])
        if table.notation.shown_mark is None and table.notation.separator == self.notation.separator:
            table.notation = replace(table.notation, shown_mark=self.notation.shown_mark)

    def transform(self, table: DataTable) -> Numbers:
        """Return the feature matrix of the training table, or of a table that was aligned with it."""
        coded = {column.name: column.transform(table) for column in self.columns}
        report_replacements(table, coded)
        unseen = {
            name: own.is_unseen for name, own in coded.items() if own.is_unseen is not None and own.is_unseen.any()
        }
        if unseen:
            which = listed(_unseen_example(table, name, rows) for name, rows in unseen.items())
            message = f"Categories that {self.source} lacks count as missing: {which}."
            table.report("unseen-categories", message, columns=unseen, rows=np.logical_or.reduce(list(unseen.values())))
        X = np.array([column.values for column in coded.values()]).T.copy()
        # Give every zero and every NaN the same bits, so that equal tables have equal checksums.
        X += 0.0
        X[np.isnan(X)] = np.nan
        self._check_range(table, X)
        return X

    def _check_range(self, table: DataTable, X: Numbers) -> None:
        is_huge = (X > LARGEST) | (X < -LARGEST)
        if is_huge.any():
            row, at = np.argwhere(is_huge)[0].tolist()
            problem = "the value is infinite" if np.isinf(X[row, at]) else f"{X[row, at]:g} is beyond ±{LARGEST:.1e}"
            raise table.error(
                "huge-value",
                f"{problem}, which the methods cannot compute with.",
                "Correct it, leave it empty, or rescale the column.",
                column=self.columns[at].name,
                row=row,
            )


def _feature_columns(table: DataTable, roles: Roles, options: DataOptions) -> tuple[Column, ...]:
    """Fit a column for each feature, leaving out empty columns and the dates that may show the order of collection.

    A column is tried as dates, then as numbers, then as categories, unless it is declared to be categorical.
    """
    nominal = {*table.declared.nominal, *table.select(options.categorical, "categorical")}
    settle_notation(table, [name for name in roles.features if name not in nominal])
    table_codes, kept = codes_in_use(table), set(roles.kept)
    columns: list[Column] = []
    empty, dates = [], []
    for name in roles.features:
        column: Column | None = None
        if name not in nominal:
            if table.holds_text(name) and (name in kept or is_named_for_birth(name)):
                column = DateColumn.fit(table, name)
            elif holds_dates(table, name):
                dates.append(name)
                continue
            column = column or NumberColumn.fit(table, name, table_codes)
            if column is None:
                check_words(table, name)
        column = column or CategoryColumn.fit(table, name, options.spellings)
        if column.is_empty:
            empty.append(name)
        else:
            columns.append(column)
    _report_empty(table, empty)
    _report_dates(table, dates, [column.name for column in columns if isinstance(column, DateColumn)])
    if not columns:
        advice = table.declared.advice
        if not advice or table.declared.by_position:
            advice = (
                "Dates and empty columns do not count.",
                Text("Check ", Option("target"), " and ", Option("drop"), "."),
            )
        raise table.error("no-features", "no column is left to be a feature.", *advice)
    return tuple(columns)


def _report_dates(table: DataTable, left_out: list[str], used: list[str]) -> None:
    if left_out:
        message = (
            f"Left out, as dates or times, which may show the order of collection: {listed(map(quoted, left_out))}."
        )
        remedy = Text("To use such a column as a number, give ", Option("keep", one_line(left_out[0])), ".")
        table.report("date-columns", message, remedy, columns=left_out)
    if used:
        message = f"Read dates as numbers, in years since 1970: {listed(map(quoted, used))}."
        remedy = Text("To leave such a column out, use ", Option("drop"), ".")
        table.report("dates-as-numbers", message, remedy, columns=used)


def _report_empty(table: DataTable, names: list[str]) -> None:
    others = table.without_target
    filled_elsewhere = [name for name in names if others and table.notation.kinds(others.columns[name])]
    if filled_elsewhere:
        problem = f"Left out, as filled only in rows with no target: {listed(map(quoted, filled_elsewhere))}."
        remedy = (
            "To use such a column, copy its values into the rows that have a target, such as each subject's visits."
        )
        table.report("filled-without-target", problem, remedy, columns=filled_elsewhere)
    if empty := [name for name in names if name not in filled_elsewhere]:
        table.report("empty-columns", f"Left out, as empty: {listed(map(quoted, empty))}.", columns=empty)


def _report_similar_spellings(table: DataTable, columns: list[CategoryColumn]) -> None:
    example_in = {}
    for column in columns:
        categories = column.categories
        values_recur = len(categories.names) < len(table) / 2
        if categories.spellings is None and values_recur:
            similar = categories.ambiguous or categories.similar_names()
            if similar:
                example_in[column.name] = listed_families(similar[:1])
    if example_in:
        which = listed((f"{example} in {quoted(name)}" for name, example in example_in.items()), 4)
        table.report("similar-spellings", f"Kept similar spellings apart: {which}.", KEEP_OR_MERGE, columns=example_in)


def _unseen_example(table: DataTable, name: str, rows: np.ndarray) -> str:
    example = table.texts(name)[int(rows.argmax())]
    return f"{quoted(name)} ({count(rows.sum(), 'row')}, such as {quoted(example)})"
