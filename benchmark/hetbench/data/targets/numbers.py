"""A target that is a number, and telling one from classes that are written as numbers."""

import re
import shlex
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.tasks import Regression, Task
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.forms import Form
from hetbench.data.columns.number import LARGEST, column_values, settle_notation
from hetbench.data.columns.spellings import Codes, Spellings
from hetbench.data.formats.cells import NumberCells, number_text
from hetbench.data.options import DataOptions
from hetbench.data.table import Table
from hetbench.data.targets.base import Target, without_rows

_MANY_CLASSES = 20
_SCORE_NAME = re.compile(r"(?i)(^|[\W_])(score|count|rating|severity|age|days|years|n|num|number)s?($|[\W_\d])")
_FEWEST_TO_TAPER, _MORE_THAN_DIGITS = 5, 11  # different numbers
_ENOUGH_ROWS, _ROWS_SCREENED = 20, 200
_AS_A_COPY = 0.9995  # a rank correlation


@dataclass(frozen=True)
class NumberTarget(Target):
    name: str

    @classmethod
    def fit(cls, tables: list[Table], names: list[str], options: DataOptions) -> tuple[Self, list[Table]]:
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

    def read(self, tables: list[Table], groups: Codes | None) -> Array:
        parts = [_numbers(table, self.name) for table in tables]
        if not np.ptp(parts[0]):
            raise tables[0].error(f"every row has the value {parts[0][0]:g}. Choose a --target that varies.", self.name)
        for table, y in zip(tables, parts, strict=True):
            _refuse_total(table, self.name, y)
            _report_extremes(table, self.name, y)
        return np.concatenate(parts) + 0.0  # one zero, for the checksum

    def describe(self, y: Array) -> Finding:
        spread = f"from {y.min():.6g} to {y.max():.6g}, with mean ± sd {self.task.in_brief(self.task.profile(y))}"
        return Finding.of("numbers", f"{quoted(self.name)} is predicted as a number: {spread}.", columns=[self.name])

    def in_other_units(self, X: Array, y: Array) -> list[int]:
        rows = np.unique(np.linspace(0, len(y) - 1, _ROWS_SCREENED).astype(int))
        # A feature's gap is one in the target too, so that the two are ranked among the same rows.
        is_given = ~np.isnan(X[rows])
        ranks = pd.DataFrame(X[rows]).rank().to_numpy()
        its_ranks = pd.DataFrame(np.where(is_given, y[rows, None], np.nan)).rank().to_numpy()
        n_given = is_given.sum(axis=0)
        one, other = (np.nan_to_num(values - (n_given + 1) / 2) for values in (ranks, its_ranks))
        lengths = np.linalg.norm(one, axis=0) * np.linalg.norm(other, axis=0)
        agrees = np.abs((one * other).sum(axis=0)) > _AS_A_COPY * lengths
        return np.flatnonzero(agrees & (n_given >= max(_ENOUGH_ROWS, len(rows) / 2))).tolist()


def _use_codes(table: Table, name: str) -> None:
    """Replace value labels, such as 'poor' and 'good', with the numbers that the file stores for them."""
    code_of = table.declared.codes.get(name)
    if not code_of or Form.WORD not in table.notation.forms(table.columns[name]).values():
        return
    code_of = {label: code for label, code in code_of.items() if not table.is_gap(name, label)}
    table.columns[name] = NumberCells(np.array([code_of.get(cell, np.nan) for cell in table.texts(name)]))
    in_order = sorted(code_of, key=code_of.__getitem__)
    which = listed((f"{number_text(code_of[label])} is {quoted(label)}" for label in in_order), 12)
    remedy = "If a code marks a missing answer, give it to --missing."
    table.report("codes-as-numbers", f"Read the codes of {quoted(name)} as its numbers: {which}. {remedy}", [name])


def _numbers(table: Table, name: str) -> Array:
    """NaN for a gap."""
    values = column_values(table, name)
    if values is None:
        forms = table.notation.forms(table.columns[name])
        words = [cell for cell, form in forms.items() if form is Form.WORD]
        if len(words) == len(forms):
            problem = f"it holds no numbers, but words such as {quoted(words[0])}."
            raise table.error(f"{problem} Replace them with numbers, or give --task classification.", name)
        problem = f"{quoted(words[0])} is not a number, in a target of numbers."
        remedy = f"Correct it; or to leave such rows out, give --missing {shlex.quote(words[0][:60])}."
        raise table.error(
            f"{problem} {remedy} For classes, give --task classification.", name, table.texts(name).index(words[0])
        )
    values = table.notation.without_numeric_gaps(values)
    if (is_huge := np.abs(values) > LARGEST).any():
        row = int(is_huge.argmax())
        problem = f"the target is {values[row]:g}, which the methods cannot compute with."
        raise table.error(f"{problem} Correct it, leave it empty, or rescale the column.", name, row)
    return values


def _refuse_total(table: Table, name: str, y: Array) -> None:
    """A spreadsheet's row of sums. Among classes it has no target, and so is left out; here it would have one."""
    for row in (0, len(y) - 1) if len(y) > 3 else ():
        others = np.delete(y, row)
        if abs(y[row]) > 2 * np.abs(others).max() and np.isclose(y[row], others.sum(), rtol=1e-3, atol=0):
            raise table.error(
                f"{y[row]:g} is the sum of the other rows, so this looks like a total. Delete the row.", name, row
            )


def _report_extremes(table: Table, name: str, y: Array) -> None:
    """Squared errors then judge little else. It is also how a code for a gap, such as −999, shows."""
    squares = (y - y.mean()) ** 2
    farthest = np.abs(y - np.median(y))
    is_extreme = farthest >= np.sort(farthest)[-max(len(y) // 100, 1)]
    share = squares[is_extreme].sum() / squares.sum() if squares.any() else 0
    if len(y) >= _ENOUGH_ROWS and share > 0.5 and is_extreme.mean() < 0.2:
        values = listed((f"{value:g}" for value in np.unique(y[is_extreme])), 3)
        problem = f"{share:.0%} of the variance of {quoted(name)} is in {count(is_extreme.sum(), 'row')} ({values})"
        remedy = "If a value marks a gap, give it to --missing. Otherwise try its logarithm, or --optimise mae."
        table.report(
            "extreme-targets", f"{problem}, so RMSE and R² say little of the rest. {remedy}", [name], is_extreme
        )


def is_continuous(table: Table, name: str, spellings: Spellings) -> bool:
    """Whether too many of its numbers stand alone to be classes."""
    if name in table.declared.nominal:
        return False
    cells = pd.Series(table.texts(name)).value_counts()
    cells = cells[[not table.is_gap(name, cell) for cell in cells.index]]
    if (cells == 1).sum() > max(cells.sum() / 2, _MANY_CLASSES):  # in any notation, and even with a stray word
        forms = [table.notation.form(cell) for cell in cells.index[-1000:]]
        return forms.count(Form.WORD) < len(forms) / 2
    column = CategoryColumn.fit(table, name, spellings)
    numbers, codes = column.categories.numbers, column.codes(table)
    if not len(numbers) == len(column.categories.names) > 2:
        return False
    sizes = np.bincount(codes[codes >= 0])
    n_lone, are_many = np.count_nonzero(sizes == 1), len(sizes) > _MANY_CLASSES
    fractions_scatter = any(value != int(value) for value in numbers) and (are_many or n_lone > 1)
    return bool(fractions_scatter or (are_many and n_lone > 0.02 * sizes.sum()))


def looks_like_a_score(table: Table, column: CategoryColumn) -> bool:
    """Of classes. Codes are few whole numbers, whose sizes follow no pattern; scores and counts thin out."""
    forms = set(table.notation.forms(table.columns[column.name]).values())
    sizes = np.bincount(column.codes(table))
    if len(sizes) <= 2 or Form.WORD in forms or column.name in table.declared.nominal:
        return False
    has_fractions = any(value != int(value) for value in column.categories.numbers)
    if has_fractions or len(sizes) >= _MORE_THAN_DIGITS or _SCORE_NAME.search(column.name):
        return True
    peak, roots = sizes.argmax(), np.sqrt(sizes)  # the luck in the root of a count is about a half
    rises_then_falls = (np.diff(roots[: peak + 1]) > -1).all() and (np.diff(roots[peak:]) < 1).all()
    return bool(
        len(sizes) >= _FEWEST_TO_TAPER and rises_then_falls and np.ptp(roots) > 2 and 3 * sizes.min() < sizes.max()
    )
