"""The number parser: how one file writes numbers and missing values, and the values of its columns."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hetbench.core.messages import Message, Option, Text
from hetbench.core.text import quoted
from hetbench.data.columns.cell_kinds import (
    DEFAULT_MARKERS,
    CellKind,
    cell_kind,
    censored_side,
    is_number,
    kind_of_shape,
    shape_of,
)
from hetbench.data.formats.cells import Cells, NumberCells, Numbers, TextCells

_UNITS = "%$€£¥"
_PLAIN_CHARACTERS = "0123456789.eE+-"
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
_LEADING_ZERO = {mark: re.compile(rf"0(?<![\d.,]0)[{mark}]\d") for mark in ".,"}
_KIND_OF_MARK = {".": CellKind.POINT, ",": CellKind.COMMA}


class CellError(ValueError):
    """A cell that cannot be parsed. The caller adds the file and the column to the message."""

    def __init__(self, message: Message, row: int) -> None:
        super().__init__(message.code)
        self.message, self.row = message, row


@dataclass(frozen=True)
class Notation:
    """The way in which one file writes numbers and missing values."""

    missing: tuple[str, ...] | None = None  # the user's markers of missing values, or None for the default ones
    given_mark: str | None = None  # the decimal mark that the user gave
    separator: str = ","  # the character between cells, which is empty for a workbook
    shown_mark: str | None = None  # the decimal mark that the file's own columns show

    @property
    def expects_point(self) -> bool:
        """Whether 1.234 is read with a decimal point, unless the file shows otherwise."""
        return self.separator in (",", " ")

    def is_missing(self, cell: str) -> bool:
        if self.missing is None:
            return cell.lower() in DEFAULT_MARKERS
        return not cell or cell in self.missing

    def kind(self, cell: str) -> CellKind:
        return CellKind.MISSING if self.is_missing(cell) else cell_kind(cell, default_markers=self.missing is None)

    def kinds(self, cells: Cells) -> dict[str, CellKind]:
        """Return the kind of each distinct cell that is not missing."""
        kinds = {cell: self.kind(cell) for cell in dict.fromkeys(cells.texts())}
        return {cell: kind for cell, kind in kinds.items() if kind is not CellKind.MISSING}

    def settled(self, columns: Iterable[Cells]) -> Self:
        """Return the notation with the decimal mark that these columns agree on, ignoring codes such as 1,2."""
        texts = [cells for cells in columns if isinstance(cells, TextCells)]
        shown = [mark for mark in ".," if mark == self.shown_mark or any(self._shows(cells, mark) for cells in texts)]
        return replace(self, shown_mark=shown[0] if len(shown) == 1 else None)

    def has_ambiguous_comma(self, cells: TextCells) -> bool:
        """Return whether a column has a cell such as 1,2 although the file has not shown a decimal comma."""
        if not cells.any_holds(",") or "," in (self.given_mark, self.shown_mark):
            return False
        return self._marks(self._blanked(cells)) == {","}

    def hides_censored_values(self, cells: TextCells) -> bool:
        """Return whether a column may have a censored value, such as <LOD, that the user gave as a missing value."""
        return any(censored_side(marker) and cells.any_holds(marker) for marker in self.missing or ())

    def numbers_if_sure(self, cells: Cells) -> Cells:
        """Return the column as numbers if it parses without any ambiguity, and otherwise unchanged.

        If an unchanged column becomes a feature, `NumberColumn` says what is wrong with it.
        """
        if isinstance(cells, TextCells) and not (self.has_ambiguous_comma(cells) or self.hides_censored_values(cells)):
            with suppress(CellError):
                values = self.parse(cells)
                return cells if values is None else NumberCells(values, cells.any_holds("%"))
        return cells

    def parse(self, cells: TextCells) -> Numbers | None:
        """Return the column's values, or None if it has a word in it. Raise CellError if its notation is unclear."""
        cells = self._blanked(cells)
        markers = ["", "NA", "?"] if self.missing is None else [""]
        if self._reads_points_in(cells) and cells.hold_only(_PLAIN_CHARACTERS + "".join(markers)):
            # This fast path suits most columns, and halves the time. Cells such as 2024-01-05 fail it and go on below.
            with suppress(ValueError):
                return self.with_markers_as_nan(_floats(cells, markers))
        kind_by_shape = self._kind_by_shape(cells)
        kinds = set(kind_by_shape.values())
        if CellKind.WORD in kinds:
            return None
        rewrite = partial(_in_python_notation, self._decimal_mark(cells, kinds))
        if any(map(cells.any_holds, _UNITS)):
            _check_units(cells.texts())
        markers = [rewrite(shape) for shape, kind in kind_by_shape.items() if kind is CellKind.MISSING]
        return _floats(cells.rewritten(rewrite), markers)

    def with_markers_as_nan(self, values: Numbers) -> Numbers:
        """Return the values with NaN for those that equal a numeric marker of missing values.

        The marker -999 then also covers −999.0, and works for files that store numbers and not text.
        """
        for marker in self.missing or ():
            if _PLAIN_NUMBER.fullmatch(marker):
                values = np.where(values == float(marker), np.nan, values)
        return values

    def _reads_points_in(self, cells: TextCells) -> bool:
        """Return whether every point in these cells is a decimal point."""
        mark = self.given_mark or self.shown_mark
        return mark == "." or (mark is None and self.expects_point) or not cells.any_holds(".")

    def _shows(self, cells: TextCells, mark: str) -> bool:
        """Return whether this is a column of decimals with that mark. An unexpected mark needs more evidence."""
        if not cells.any_holds(mark):
            return False
        cells = self._blanked(cells)
        if self._marks(cells) != {mark}:
            return False
        if self.expects_point and mark == ".":
            return True
        numbers = [cell for cell in cells.texts() if cell[-1:].isdigit() or is_number(cell)]
        marked = [cell for cell in numbers if mark in cell]
        least_share = 0.5 if self.expects_point else 0.1
        return len(set(marked)) > 1 and len(marked) >= least_share * len(numbers)

    def _blanked(self, cells: TextCells) -> TextCells:
        """Return the cells with the user's markers of missing values replaced by empty text."""
        if not self.missing or not any(marker and cells.any_holds(marker) for marker in self.missing):
            return cells
        return TextCells.of(["" if self.is_missing(cell) else cell for cell in cells.texts()])

    def _kind_by_shape(self, cells: TextCells) -> dict[str, CellKind]:
        return {shape: kind_of_shape(shape, self.missing is None) for shape in set(cells.rewritten(shape_of).texts())}

    def _marks(self, cells: TextCells) -> set[str]:
        return _known_marks(cells, set(self._kind_by_shape(cells).values()))

    def _decimal_mark(self, cells: TextCells, kinds: set[CellKind]) -> str:
        """Return the column's decimal mark: its own, which must agree with the user's, or else the file's."""
        own = _known_marks(cells, kinds)
        marks = own | {self.given_mark} if self.given_mark else own
        if len(marks) > 1:
            raise self._two_marks(cells.texts(), own)
        if marks:
            return marks.pop()
        if self.shown_mark:
            return self.shown_mark
        if CellKind.EITHER not in kinds or (self.expects_point and not cells.any_holds(",")):
            return "."
        row, cell = next((row, cell) for row, cell in enumerate(cells.texts()) if cell_kind(cell) is CellKind.EITHER)
        problem = f"{quoted(cell)} may have a decimal mark or a thousands separator, and the file does not settle which"
        remedy = Text("Give ", Option("decimal", "point"), " or ", Option("decimal", "comma"), ".")
        raise CellError(Message("ambiguous-decimal-mark", f"{problem}.", (remedy,)), row)

    def _two_marks(self, texts: list[str], marks: set[str]) -> CellError:
        def first_row_with(mark: str) -> int:
            return next(row for row, cell in enumerate(texts) if mark in self._marks(TextCells.of([cell])))

        rows = sorted(first_row_with(mark) for mark in marks if mark != self.given_mark)
        other = "the one that was given" if self.given_mark else f"{quoted(texts[rows[0]])} above it"
        problem = f"{quoted(texts[rows[-1]])} has another decimal mark than {other}."
        remedies = "Use one decimal mark.", Text("If the column holds codes, name it with ", Option("categorical"), ".")
        return CellError(Message("two-decimal-marks", problem, remedies), rows[-1])


def plain_values(texts: list[str]) -> Numbers:
    """Return the value of each text that Python's `float` accepts, and NaN for the others."""
    values = np.full(len(texts), np.nan)
    for at, text in enumerate(texts):
        with suppress(ValueError):
            values[at] = float(text)
    return values


def _known_marks(cells: TextCells, kinds: set[CellKind]) -> set[str]:
    """Return the decimal marks that a column is known to use. 1.234 shows none, but 0.234 shows a point."""
    if CellKind.WORD in kinds:
        return set()
    marks = {mark for mark, kind in _KIND_OF_MARK.items() if kind in kinds}
    if CellKind.EITHER in kinds:
        marks |= {
            mark for mark in {".", ","} - marks if cells.any_holds(mark) and cells.any_matches(_LEADING_ZERO[mark])
        }
    return marks


def _in_python_notation(decimal_mark: str, text: str) -> str:
    """Rewrite numbers so that `float` accepts them, removing currency signs and thousands separators."""
    thousands_separator = "," if decimal_mark == "." else "."
    for character in "$€£¥ '’)" + thousands_separator:
        text = text.replace(character, "")
    for old, new in (",", "."), ("−", "-"), ("(", "-"), ("%", "e-2"), ("∞", "inf"):
        text = text.replace(old, new)
    return text


def _floats(cells: TextCells, markers: list[str]) -> Numbers:
    return np.fromiter(map(float, cells.replaced(markers, "nan").texts()), np.float64, cells.n_rows)


def _check_units(texts: list[str]) -> None:
    """Raise CellError unless all the numbers have the same currency or percent sign, or all have none."""
    last_row_with = {}
    for row, cell in enumerate(texts):
        if is_number(cell):
            unit = "".join(character for character in cell if character in _UNITS)
            last_row_with[unit] = row
    if len(last_row_with) > 1:
        one, other = sorted(last_row_with.values())[:2]
        problem = f"{quoted(texts[one])} and {quoted(texts[other])} differ in unit."
        raise CellError(Message("mixed-units", problem, ("Use one unit.",)), one)
