"""A column of numbers, and how one with a stray word in it is told from a column of categories."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data.columns.cell_kinds import CellKind, censored_side
from hetbench.data.columns.censoring import Substitutes, censored_sides, stated_limits
from hetbench.data.columns.column import Coded
from hetbench.data.columns.missing_codes import extremes, far_codes, missing_codes
from hetbench.data.columns.notation import CellError
from hetbench.data.formats.cells import NumberCells, Numbers, TextCells, number_text
from hetbench.data.table import DataTable

LARGEST = float(np.finfo(np.float32).max)  # Trees and the boosters compute in single precision.

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?(\D+)")
_FEW_LEVELS = 10


@dataclass(frozen=True)
class NumberColumn:
    name: str
    is_empty: bool
    is_percent: bool
    is_flag: bool  # whether its only values are 0 and 1
    measured_range: tuple[float, float]  # the lowest and the highest training value
    substitutes: Substitutes
    has_censored: bool  # whether a training value was beyond a limit
    codes: frozenset[float]  # the numbers that marked a missing value in this column's training rows
    table_codes: frozenset[float] | None  # those of the whole training table, or None if the user gave the markers

    @classmethod
    def fit(cls, table: DataTable, name: str, table_codes: frozenset[float] | None) -> Self | None:
        """Return the fitted column, or None if it has a word in it or has only censored values."""
        values, sides = _measured_values(table, name)
        if values is None:
            return None
        if codes := missing_codes(values, table_codes):
            values = np.where(np.isin(values, list(codes)), np.nan, values)
        low, high = extremes(values)
        cells, limits = table.columns[name], []
        if sides is not None and isinstance(cells, TextCells):
            if math.isnan(low):
                return None
            limits = stated_limits(cells, table.notation)
        substitutes = Substitutes.around(min([low, *limits]), max([high, *limits]))
        is_flag = low >= 0 and high <= 1 and bool(((values == 0) | (values == 1) | np.isnan(values)).all())
        return cls(
            name,
            math.isnan(low),
            table.is_percent(name),
            is_flag,
            (low, high),
            substitutes,
            sides is not None,
            codes,
            table_codes,
        )

    def transform(self, table: DataTable) -> Coded:
        values, sides = _measured_values(table, self.name)
        if values is None:
            raise _stray_word(table, self.name)
        if codes := self._codes_among(values):
            values = np.where(np.isin(values, list(codes)), np.nan, values)
        if sides is None:
            return Coded(values, codes=codes)
        values = np.select([sides < 0, sides > 0], list(self.substitutes), values)
        return Coded(values, is_censored=sides != 0, codes=codes)

    def _codes_among(self, values: Numbers) -> frozenset[float]:
        """Return the codes for missing values that occur here. A later table may have some that training lacked."""
        if self.table_codes is None:
            return frozenset()
        far = far_codes(values, self.measured_range)
        new = [code for code, n in far.items() if n > 1 or code < 0 or code in self.table_codes]
        return frozenset([*new, *(code for code in self.codes if code in values)])


def report_replacements(table: DataTable, coded: Mapping[str, Coded]) -> None:
    """Add notes on the codes that were read as missing values, and on the substitutes for censored values."""
    if codes_in := {name: column.codes for name, column in coded.items() if column.codes}:
        codes = listed(map(number_text, sorted(set().union(*codes_in.values()))))
        table.report(
            "missing-codes",
            f"Read {codes} as missing where it lies far outside the other values: {listed(map(quoted, codes_in))}.",
            Text(
                "If it is a real value, list all the markers of missing values yourself, as in ",
                Option("missing", "NA", command="run"),
                ".",
            ),
            columns=codes_in,
        )
    examples = {}
    for name, column in coded.items():
        if column.is_censored is not None:
            row, n_rows = int(column.is_censored.argmax()), count(column.is_censored.sum(), "row")
            examples[name] = (
                f"{quoted(name)} ({n_rows}, such as {quoted(table.texts(name)[row])} as {column.values[row]:.4g})"
            )
    if examples:
        done = "Placed values beyond a limit just below or above all the measured values"
        remedy = "If such a cell means that nothing was measured, leave it empty."
        table.report("censored-values", f"{done}: {listed(examples.values(), 4)}.", remedy, columns=examples)


def _measured_values(table: DataTable, name: str) -> tuple[Numbers | None, Numbers | None]:
    """Return a column's numbers, with NaN for missing and censored ones, and the side of each censored one."""
    cells = table.columns[name]
    hides_censored = isinstance(cells, TextCells) and table.notation.hides_censored_values(cells)
    values, sides = None if hides_censored else column_values(table, name), None
    if values is None and isinstance(cells, TextCells):
        sides = censored_sides(cells)
        measured = (
            cells if sides is None else TextCells.of(np.where(sides, "", np.array(cells.texts(), object)).tolist())
        )
        if sides is not None or hides_censored:
            values = _parsed(table, name, measured)
    return None if values is None else table.notation.with_markers_as_nan(values), sides


def settle_notation(table: DataTable, names: list[str]) -> None:
    """Update the table's decimal mark from those of these columns that are still text, and report a comma."""
    table.notation = table.notation.settled(table.columns[name] for name in names)
    if table.notation.shown_mark != "," or table.notation.given_mark:
        return
    if table.notation.expects_point:
        message = "Read commas in numbers as decimal commas, and 1.234 as 1234."
        table.report("unexpected-decimal-comma", message, Text("If that is wrong, give ", Option("decimal"), "."))
    else:
        table.report("decimal-comma", "Read commas in numbers as decimal commas.")


def column_values(table: DataTable, name: str) -> Numbers | None:
    """Return a column's numbers, or None if it has a word in it. The table keeps them, to parse each cell once."""
    cells = table.columns[name]
    if isinstance(cells, NumberCells):
        return cells.values
    values = _parsed(table, name, cells)
    if values is not None:
        table.columns[name] = NumberCells(values, cells.any_holds("%"))
    return values


def _parsed(table: DataTable, name: str, cells: TextCells) -> Numbers | None:
    try:
        values = table.notation.parse(cells)
    except CellError as error:
        message = error.message
        raise table.error(message.code, message.cause, *message.remedies, column=name, row=error.row) from None
    if values is None:
        return None
    if table.notation.expects_point and table.notation.has_ambiguous_comma(cells):
        row, cell = next((row, cell) for row, cell in enumerate(cells.texts()) if "," in cell)
        done = f"Read {quoted(cell)} in {quoted(name)} as {values[row]:g}."
        remedy = Text("If the column holds codes, name it with ", Option("categorical"), ".")
        table.report("doubtful-comma", done, remedy, columns=[name], rows=[row])
    return values


def check_words(table: DataTable, name: str) -> None:
    """Refuse a column whose words look like strays among measurements. Categories such as 2, 3 and 'more' pass."""
    kinds = table.notation.kinds(table.columns[name])
    words = [cell for cell, kind in kinds.items() if kind is CellKind.WORD]
    if all(map(censored_side, words)):  # The column has no numbers, or else it would have been read as numbers.
        return
    if name in table.declared.numeric or _have_one_unit(words):
        raise _stray_word(table, name)
    n_numbers = len(kinds) - len(words)
    if not n_numbers:
        return
    n_rows_with = Counter(table.texts(name))
    n_word_rows = sum(n_rows_with[cell] for cell in words)
    n_filled_rows = sum(n_rows_with[cell] for cell in kinds)
    words_are_rare = n_word_rows < max(3, 0.05 * n_filled_rows) and 2 * n_word_rows <= n_filled_rows
    has_fractions = not set(kinds.values()) <= {CellKind.WHOLE, CellKind.WORD}
    looks_measured = n_numbers > _FEW_LEVELS or has_fractions
    has_no_letters = not any(map(str.isalpha, "".join(words)))  # such as ~0.1 or 0.4-, however many there are
    if words_are_rare or (looks_measured and (n_numbers >= len(words) or has_no_letters)):
        raise _stray_word(table, name)
    message = f"{quoted(name)} mixes numbers with words such as {quoted(words[0])}, and is read as categories."
    table.report("numbers-and-words", message, columns=[name])


def _have_one_unit(words: list[str]) -> bool:
    """Return whether many words are all numbers with the same unit, such as 5 mg and 12 mg."""
    if len(words) <= _FEW_LEVELS:
        return False
    units = {match[1] if match else None for match in map(_WITH_UNIT.fullmatch, words)}
    return len(units) == 1 and None not in units


def _stray_word(table: DataTable, name: str) -> InputError:
    """Return the error for a word in a column of numbers, with the markers that would make it a missing value."""
    texts, kinds = table.texts(name), table.notation.kinds(table.columns[name])
    words = [cell for cell, kind in kinds.items() if kind is CellKind.WORD and not censored_side(cell)]
    # The user's markers replace the default ones, so the remedy must also list those that the column relies on.
    in_use = [cell for cell in dict.fromkeys(texts) if cell and cell not in kinds]
    to_type = [*words, *in_use, *(table.notation.missing or ())] if len(words) < 5 else ["TEXT"]
    markers = tuple(one_line(word[:60]) for word in dict.fromkeys(to_type))
    return table.error(
        "word-among-numbers",
        f"{quoted(words[0])} is not a number, in a column of numbers.",
        "If it is a mistake, correct it.",
        Text("If it marks a missing value, give ", Option("missing", markers), "."),
        Text("If the column holds codes, give ", Option("categorical", one_line(name)), "."),
        Text("To leave the column out, use ", Option("drop"), "."),
        column=name,
        row=texts.index(words[0]),
    )
