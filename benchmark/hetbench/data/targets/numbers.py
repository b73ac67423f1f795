"""A regression target, and how it is told from classes that are written as numbers."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.tasks import Regression, Task
from hetbench.core.text import count, listed, one_line, quoted, rounded
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.cell_kinds import CellKind
from hetbench.data.columns.number import LARGEST, column_values, settle_notation
from hetbench.data.columns.spellings import Codes, Spellings
from hetbench.data.formats.cells import NumberCells, number_text
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable
from hetbench.data.targets.base import Target, without_rows

_MANY_CLASSES = 20
_SCORE_NAME = re.compile(r"(?i)(^|[\W_])(score|count|rating|severity|age|days|years|n|num|number)s?($|[\W_\d])")
_FEWEST_TO_TAPER, _MORE_THAN_DIGITS = 5, 11  # numbers of distinct values
_ENOUGH_ROWS, _ROWS_SCREENED = 20, 200
_AS_A_COPY = 0.9995  # the rank correlation above which a feature counts as a copy of the target


@dataclass(frozen=True)
class NumberTarget(Target):
    name: str

    @classmethod
    def fit(cls, tables: list[DataTable], names: list[str], options: DataOptions) -> tuple[Self, list[DataTable]]:
        (name,) = names
        for table in tables:
            _use_codes(table, name)
        settle_notation(tables[0], names)
        return cls(name), [without_rows(table, names, np.isnan(_numbers(table, name))) for table in tables]

    @property
    def task(self) -> Task:
        return Regression((one_line(self.name),))

    @property
    def values(self) -> tuple[Any, ...]:
        return (self.name,)

    def read(self, tables: list[DataTable], groups: Codes | None) -> Array:
        parts = [_numbers(table, self.name) for table in tables]
        if not np.ptp(parts[0]):
            problem = f"every row has the value {parts[0][0]:g}."
            raise tables[0].error("constant-target", problem, "Choose a target that varies.", column=self.name)
        for table, y in zip(tables, parts, strict=True):
            _refuse_total(table, self.name, y)
            _report_extremes(table, self.name, y)
        # Adding zero turns −0.0 into 0.0, so that equal tables have equal checksums.
        return np.concatenate(parts) + 0.0

    def describe(self, y: Array) -> Finding:
        mean, sd = float(y.mean()), float(y.std(ddof=1))
        spread = f"from {y.min():.6g} to {y.max():.6g}, with mean ± sd {rounded(mean, sd)} ± {rounded(sd, sd)}"
        return Finding.of("numbers", f"{quoted(self.name)} is a regression target: {spread}.", columns=[self.name])

    def in_other_units(self, X: Array, y: Array) -> list[int]:
        rows = np.unique(np.linspace(0, len(y) - 1, _ROWS_SCREENED).astype(int))
        # Where a feature is missing, the target is masked too, so that the two are ranked among the same rows.
        is_given = ~np.isnan(X[rows])
        ranks = pd.DataFrame(X[rows]).rank().to_numpy()
        its_ranks = pd.DataFrame(np.where(is_given, y[rows, None], np.nan)).rank().to_numpy()
        n_given = is_given.sum(axis=0)
        one, other = (np.nan_to_num(values - (n_given + 1) / 2) for values in (ranks, its_ranks))
        lengths = np.linalg.norm(one, axis=0) * np.linalg.norm(other, axis=0)
        agrees = np.abs((one * other).sum(axis=0)) > _AS_A_COPY * lengths
        return np.flatnonzero(agrees & (n_given >= max(_ENOUGH_ROWS, len(rows) / 2))).tolist()


def _use_codes(table: DataTable, name: str) -> None:
    """Replace value labels, such as 'poor' and 'good', with the numbers that the file stores for them."""
    code_of = table.declared.codes.get(name)
    if not code_of or CellKind.WORD not in table.notation.kinds(table.columns[name]).values():
        return
    code_of = {label: code for label, code in code_of.items() if not table.is_missing(name, label)}
    table.columns[name] = NumberCells(np.array([code_of.get(cell, np.nan) for cell in table.texts(name)]))
    in_order = sorted(code_of, key=code_of.__getitem__)
    which = listed((f"{number_text(code_of[label])} is {quoted(label)}" for label in in_order), 12)
    remedy = Text("If a code marks a missing answer, give it to ", Option("missing"), ".")
    table.report(
        "codes-as-numbers", f"Read the codes of {quoted(name)} as its numbers: {which}.", remedy, columns=[name]
    )


def _numbers(table: DataTable, name: str) -> Array:
    """Return the target's values, with NaN for the missing ones, and refuse words and huge numbers."""
    values = column_values(table, name)
    if values is None:
        kinds = table.notation.kinds(table.columns[name])
        words = [cell for cell, kind in kinds.items() if kind is CellKind.WORD]
        as_classes = Text("For classes, give ", Option("task", "classification"), ".")
        if len(words) == len(kinds):
            problem = f"it holds no numbers, but words such as {quoted(words[0])}."
            raise table.error("target-not-numeric", problem, "Replace them with numbers.", as_classes, column=name)
        raise table.error(
            "word-among-numbers",
            f"{quoted(words[0])} is not a number, in a target of numbers.",
            "If it is a mistake, correct it.",
            Text("To leave such rows out, give ", Option("missing", one_line(words[0][:60])), "."),
            as_classes,
            column=name,
            row=table.texts(name).index(words[0]),
        )
    values = table.notation.with_markers_as_nan(values)
    if (is_huge := np.abs(values) > LARGEST).any():
        row = int(is_huge.argmax())
        problem = f"the target is {values[row]:g}, which the methods cannot compute with."
        remedy = "Correct it, leave it empty, or rescale the column."
        raise table.error("huge-value", problem, remedy, column=name, row=row)
    return values


def _refuse_total(table: DataTable, name: str, y: Array) -> None:
    """Refuse a first or last row whose target is the sum of the others, as in a spreadsheet's row of totals."""
    for row in (0, len(y) - 1) if len(y) > 3 else ():
        others = np.delete(y, row)
        if abs(y[row]) > 2 * np.abs(others).max() and np.isclose(y[row], others.sum(), rtol=1e-3, atol=0):
            problem = f"{y[row]:g} is the sum of the other rows, so this looks like a total."
            raise table.error("row-of-totals", problem, "Delete the row.", column=name, row=row)


def _report_extremes(table: DataTable, name: str, y: Array) -> None:
    """Warn if a few rows hold most of the variance, which may also reveal a missing-value code such as −999."""
    squares = (y - y.mean()) ** 2
    farthest = np.abs(y - np.median(y))
    is_extreme = farthest >= np.sort(farthest)[-max(len(y) // 100, 1)]
    share = squares[is_extreme].sum() / squares.sum() if squares.any() else 0
    if len(y) >= _ENOUGH_ROWS and share > 0.5 and is_extreme.mean() < 0.2:
        values = listed((f"{value:g}" for value in np.unique(y[is_extreme])), 3)
        problem = f"{share:.0%} of the variance of {quoted(name)} is in {count(is_extreme.sum(), 'row')} ({values})"
        table.report(
            "extreme-targets",
            f"{problem}, so RMSE and R² say little of the rest.",
            Text("If such a number marks a missing value, give it to ", Option("missing"), "."),
            Text("If the values are real, try their logarithm, or ", Option("optimise", "mae", command="run"), "."),
            columns=[name],
            rows=is_extreme,
        )


def is_continuous(table: DataTable, name: str, spellings: Spellings) -> bool:
    """Return whether a column is a regression target, because too many of its numbers occur only once."""
    if name in table.declared.nominal:
        return False
    cells = pd.Series(table.texts(name)).value_counts()
    cells = cells[[not table.is_missing(name, cell) for cell in cells.index]]
    # This holds in any notation, and even with a stray word.
    if (cells == 1).sum() > max(cells.sum() / 2, _MANY_CLASSES):
        kinds = [table.notation.kind(cell) for cell in cells.index[-1000:]]
        return kinds.count(CellKind.WORD) < len(kinds) / 2
    column = CategoryColumn.fit(table, name, spellings)
    numbers, codes = column.categories.numbers, column.codes(table)
    if not len(numbers) == len(column.categories.names) > 2:
        return False
    sizes = np.bincount(codes[codes >= 0])
    n_lone, are_many = np.count_nonzero(sizes == 1), len(sizes) > _MANY_CLASSES
    fractions_scatter = any(value != int(value) for value in numbers) and (are_many or n_lone > 1)
    return bool(fractions_scatter or (are_many and n_lone > 0.02 * sizes.sum()))


def looks_like_a_score(table: DataTable, column: CategoryColumn) -> bool:
    """Return whether numbered classes look like a score or a count.

    Class codes are a few whole numbers whose frequencies follow no pattern, whereas scores and counts thin out.
    """
    kinds = set(table.notation.kinds(table.columns[column.name]).values())
    sizes = np.bincount(column.codes(table))
    if len(sizes) <= 2 or CellKind.WORD in kinds or column.name in table.declared.nominal:
        return False
    has_fractions = any(value != int(value) for value in column.categories.numbers)
    if has_fractions or len(sizes) >= _MORE_THAN_DIGITS or _SCORE_NAME.search(column.name):
        return True
    # The square root of a count has a standard deviation of about 0.5.
    peak, roots = sizes.argmax(), np.sqrt(sizes)
    rises_then_falls = (np.diff(roots[: peak + 1]) > -1).all() and (np.diff(roots[peak:]) < 1).all()
    return bool(
        len(sizes) >= _FEWEST_TO_TAPER and rises_then_falls and np.ptp(roots) > 2 and 3 * sizes.min() < sizes.max()
    )
