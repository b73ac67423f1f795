"""A regression target."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.tasks import Regression, Task
from hetbench.core.text import count, listed, one_line, quoted, rounded
from hetbench.data.columns.cell_kinds import CellKind, censored_side
from hetbench.data.columns.missing_codes import codes_in_use
from hetbench.data.columns.number import LARGEST, NumberColumn, report_replacements, settle_notation
from hetbench.data.columns.spellings import Codes
from hetbench.data.formats.cells import NumberCells, number_text
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable
from hetbench.data.targets.base import Target, without_rows

_ENOUGH_ROWS = 20


@dataclass(frozen=True)
class NumberTarget(Target):
    name: str

    @classmethod
    def fit(cls, tables: list[DataTable], names: list[str], options: DataOptions) -> tuple[Self, list[DataTable]]:
        (name,) = names
        for table in tables:
            _use_codes(table, name)
        settle_notation(tables[0], names)
        column = NumberColumn.fit(tables[0], name, codes_in_use(tables[0]))
        if column is None:
            raise _not_numeric(tables[0], name)
        for table in tables:
            _parse(table, column)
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


def _parse(table: DataTable, column: NumberColumn) -> None:
    """Replace the target's cells with their numbers, which are NaN where the target is missing."""
    try:
        coded = column.transform(table)
    except InputError as error:
        if error.code != "word-among-numbers":
            raise
        raise _not_numeric(table, column.name) from None
    report_replacements(table, {column.name: coded})
    table.columns[column.name] = NumberCells(coded.values)


def _not_numeric(table: DataTable, name: str) -> InputError:
    """Return the error for a regression target that has words in it."""
    kinds = table.notation.kinds(table.columns[name])
    words = [cell for cell, kind in kinds.items() if kind is CellKind.WORD]
    as_classes = Text("For classes, give ", Option("task", "classification"), ".")
    if len(words) == len(kinds):
        problem = f"it holds no numbers, but words such as {quoted((words or table.texts(name))[0])}."
        return table.error("target-not-numeric", problem, "Replace them with numbers.", as_classes, column=name)
    word = min(words, key=lambda cell: abs(censored_side(cell)))
    return table.error(
        "word-among-numbers",
        f"{quoted(word)} is not a number, in a target of numbers.",
        "If it is a mistake, correct it.",
        Text("To leave such rows out, give ", Option("missing", one_line(word[:60])), "."),
        as_classes,
        column=name,
        row=table.texts(name).index(word),
    )


def _numbers(table: DataTable, name: str) -> Array:
    """Return the values of a target that has been parsed, and refuse huge ones."""
    cells = table.columns[name]
    assert isinstance(cells, NumberCells)
    values = cells.values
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
