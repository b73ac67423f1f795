"""A column of numbers, and telling one with a stray word in it from a column of categories."""

import math
import re
import shlex
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.text import quoted
from hetbench.data.columns.column import Coded
from hetbench.data.columns.forms import Form
from hetbench.data.columns.notation import CellError
from hetbench.data.formats.cells import NumberCells, Numbers
from hetbench.data.table import Table

LARGEST = float(np.finfo(np.float32).max)  # trees and the boosters compute in single precision

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?(\D+)")
_FEW_LEVELS = 10


@dataclass(frozen=True)
class NumberColumn:
    name: str
    is_empty: bool
    is_percent: bool
    is_flag: bool  # its values are 0 and 1

    @classmethod
    def fit(cls, table: Table, name: str) -> Self | None:
        """Numbers with a stray word among them are an error, since as categories they would mislead."""
        values = column_values(table, name)
        if values is None:
            _check_words(table, name)
            return None
        is_empty = math.isnan(values[0]) and bool(np.isnan(values).all())
        is_flag = bool(((values == 0) | (values == 1) | np.isnan(values)).all())
        return cls(name, is_empty, table.is_percent(name), is_flag)

    def transform(self, table: Table) -> Coded:
        values = column_values(table, self.name)
        if values is None:
            raise _stray_word(table, self.name)
        return Coded(table.notation.without_numeric_gaps(values))


def settle_notation(table: Table, names: list[str]) -> None:
    """Lets the features that are still text have their say on the table's decimal mark."""
    table.notation = table.notation.settled(table.columns[name] for name in names)
    if table.notation.shown_mark != "," or table.notation.given_mark:
        return
    if table.notation.expects_point:
        message = "Read commas in numbers as decimal commas, and 1.234 as 1234. If not, give --decimal."
        table.report("unexpected-decimal-comma", message)
    else:
        table.report("decimal-comma", "Read commas in numbers as decimal commas.")


def column_values(table: Table, name: str) -> Numbers | None:
    """None if the column has a word in it. The table keeps the values, so that no cell is parsed twice."""
    cells = table.columns[name]
    if isinstance(cells, NumberCells):
        return cells.values
    try:
        values = table.notation.parse(cells)
    except CellError as error:
        raise table.error(str(error), name, error.row) from None
    if values is None:
        return None
    if table.notation.expects_point and table.notation.doubts_commas(cells):
        row, cell = next((row, cell) for row, cell in enumerate(cells.texts()) if "," in cell)
        done = f"Read {quoted(cell)} in {quoted(name)} as {values[row]:g}."
        table.report("doubtful-comma", f"{done} If the column holds codes, name it with --categorical.", [name], [row])
    table.columns[name] = NumberCells(values, cells.any_holds("%"))
    return values


def _check_words(table: Table, name: str) -> None:
    """Lets categories pass, even such as 2, 3 and 'more'."""
    forms = table.notation.forms(table.columns[name])
    words = [cell for cell, form in forms.items() if form is Form.WORD]
    if name in table.declared.numeric or _have_one_unit(words):
        raise _stray_word(table, name)
    n_numbers = len(forms) - len(words)
    if not n_numbers:
        return
    n_rows_with = Counter(table.texts(name))
    n_word_rows = sum(n_rows_with[cell] for cell in words)
    n_filled_rows = sum(n_rows_with[cell] for cell in forms)
    words_are_rare = n_word_rows < max(3, 0.05 * n_filled_rows) and 2 * n_word_rows <= n_filled_rows
    has_fractions = not set(forms.values()) <= {Form.WHOLE, Form.WORD}
    looks_measured = n_numbers > _FEW_LEVELS or has_fractions
    has_no_letters = not any(map(str.isalpha, "".join(words)))  # such as <0.1 or 0.4-, however many there are
    if words_are_rare or (looks_measured and (n_numbers >= len(words) or has_no_letters)):
        raise _stray_word(table, name)
    message = f"{quoted(name)} mixes numbers with words such as {quoted(words[0])}, and is read as categories."
    table.report("numbers-and-words", message, [name])


def _have_one_unit(words: list[str]) -> bool:
    """Such as 5 mg, 12 mg and many more."""
    if len(words) <= _FEW_LEVELS:
        return False
    units = {match[1] if match else None for match in map(_WITH_UNIT.fullmatch, words)}
    return len(units) == 1 and None not in units


def _stray_word(table: Table, name: str) -> InputError:
    texts, forms = table.texts(name), table.notation.forms(table.columns[name])
    words = [cell for cell, form in forms.items() if form is Form.WORD]
    gaps = [cell for cell in dict.fromkeys(texts) if cell and cell not in forms]  # --missing replaces the usual ones
    to_type = [*words, *gaps, *(table.notation.missing or ())] if len(words) < 5 else ["TEXT"]
    flags = " ".join(f"--missing {shlex.quote(word[:60])}" for word in dict.fromkeys(to_type))
    problem = f"{quoted(words[0])} is not a number, in a column of numbers."
    remedy = f"If it marks a gap, give {flags}. If the column holds codes, give --categorical {shlex.quote(name)}."
    return table.error(f"{problem} {remedy} Otherwise correct it, or --drop the column.", name, texts.index(words[0]))
