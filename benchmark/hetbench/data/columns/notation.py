"""The number parser: how one file writes numbers and gaps, and the values of a column that is written so."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hetbench.core.text import quoted
from hetbench.data.columns.forms import USUAL_GAPS, Form, form_of, form_of_shape, is_number, shape_of
from hetbench.data.formats.cells import Cells, NumberCells, Numbers, TextCells

_UNITS = "%$€£¥"
_PLAIN_CHARACTERS = "0123456789.eE+-"
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
_LEADING_ZERO = {mark: re.compile(rf"0(?<![\d.,]0)[{mark}]\d") for mark in ".,"}
_FORM_OF_MARK = {".": Form.POINT, ",": Form.COMMA}


class CellError(ValueError):
    def __init__(self, problem: str, row: int) -> None:
        super().__init__(problem)
        self.row = row


@dataclass(frozen=True)
class Notation:
    missing: tuple[str, ...] | None = None  # --missing
    given_mark: str | None = None  # --decimal
    separator: str = ","  # none in a workbook
    shown_mark: str | None = None  # by the file's columns of decimals

    @property
    def expects_point(self) -> bool:
        """Whether 1.234 has a decimal point unless the file shows otherwise."""
        return self.separator in (",", " ")

    def is_gap(self, cell: str) -> bool:
        if self.missing is None:
            return cell.lower() in USUAL_GAPS
        return not cell or cell in self.missing

    def form(self, cell: str) -> Form:
        return Form.GAP if self.is_gap(cell) else form_of(cell, usual_gaps=self.missing is None)

    def forms(self, cells: Cells) -> dict[str, Form]:
        """Of each different cell that is not a gap."""
        forms = {cell: self.form(cell) for cell in dict.fromkeys(cells.texts())}
        return {cell: form for cell, form in forms.items() if form is not Form.GAP}

    def settled(self, columns: Iterable[Cells]) -> Self:
        """With the decimal mark that these columns agree on. Codes such as 1,2 or 1.234.567 have no say."""
        texts = [cells for cells in columns if isinstance(cells, TextCells)]
        shown = [mark for mark in ".," if mark == self.shown_mark or any(self._shows(cells, mark) for cells in texts)]
        return replace(self, shown_mark=shown[0] if len(shown) == 1 else None)

    def doubts_commas(self, cells: TextCells) -> bool:
        """Whether a column has a cell such as 1,2 although the file has not shown a decimal comma."""
        if not cells.any_holds(",") or "," in (self.given_mark, self.shown_mark):
            return False
        return self._marks(self._blanked(cells)) == {","}

    def numbers_if_sure(self, cells: Cells) -> Cells:
        """Any other column stays as it is. `NumberColumn` says what is wrong with it, if it becomes a feature."""
        if isinstance(cells, TextCells) and not self.doubts_commas(cells):
            with suppress(CellError):
                values = self.parse(cells)
                return cells if values is None else NumberCells(values, cells.any_holds("%"))
        return cells

    def parse(self, cells: TextCells) -> Numbers | None:
        """None if the column has a word in it."""
        cells = self._blanked(cells)
        gaps = ["", "NA", "?"] if self.missing is None else [""]
        if self._reads_points_in(cells) and cells.hold_only(_PLAIN_CHARACTERS + "".join(gaps)):
            # Most columns need no closer look, which would take twice as long. Those such as 2024-01-05 fail here.
            with suppress(ValueError):
                return self.without_numeric_gaps(_floats(cells, gaps))
        form_by_shape = self._form_by_shape(cells)
        forms = set(form_by_shape.values())
        if Form.WORD in forms:
            return None
        rewrite = partial(_as_python_writes, self._decimal_mark(cells, forms))
        if any(map(cells.any_holds, _UNITS)):
            _check_units(cells.texts())
        gaps = [rewrite(shape) for shape, form in form_by_shape.items() if form is Form.GAP]
        return _floats(cells.rewritten(rewrite), gaps)

    def without_numeric_gaps(self, values: Numbers) -> Numbers:
        """So that --missing=-999 also covers −999.0, and files that store numbers and not text."""
        for gap in self.missing or ():
            if _PLAIN_NUMBER.fullmatch(gap):
                values = np.where(values == float(gap), np.nan, values)
        return values

    def _reads_points_in(self, cells: TextCells) -> bool:
        """Whether any point in them is a decimal point."""
        mark = self.given_mark or self.shown_mark
        return mark == "." or (mark is None and self.expects_point) or not cells.any_holds(".")

    def _shows(self, cells: TextCells, mark: str) -> bool:
        """Whether this is a column of decimals with that mark. The more surprising the mark, the more it takes."""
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
        """With nothing in the cells that --missing names."""
        if not self.missing or not any(gap and cells.any_holds(gap) for gap in self.missing):
            return cells
        return TextCells.of(["" if self.is_gap(cell) else cell for cell in cells.texts()])

    def _form_by_shape(self, cells: TextCells) -> dict[str, Form]:
        return {shape: form_of_shape(shape, self.missing is None) for shape in set(cells.rewritten(shape_of).texts())}

    def _marks(self, cells: TextCells) -> set[str]:
        return _known_marks(cells, set(self._form_by_shape(cells).values()))

    def _decimal_mark(self, cells: TextCells, forms: set[Form]) -> str:
        """The column's own, which must agree with --decimal; or else the file's."""
        own = _known_marks(cells, forms)
        marks = own | {self.given_mark} if self.given_mark else own
        if len(marks) > 1:
            raise self._two_marks(cells.texts(), own)
        if marks:
            return marks.pop()
        if self.shown_mark:
            return self.shown_mark
        if Form.EITHER not in forms or (self.expects_point and not cells.any_holds(",")):
            return "."
        row, cell = next((row, cell) for row, cell in enumerate(cells.texts()) if form_of(cell) is Form.EITHER)
        problem = f"{quoted(cell)} may have a decimal mark or a thousands separator, and the file does not settle which"
        raise CellError(f"{problem}. Give --decimal point or --decimal comma.", row)

    def _two_marks(self, texts: list[str], marks: set[str]) -> CellError:
        def first_row_with(mark: str) -> int:
            return next(row for row, cell in enumerate(texts) if mark in self._marks(TextCells.of([cell])))

        rows = sorted(first_row_with(mark) for mark in marks if mark != self.given_mark)
        other = "--decimal gives" if self.given_mark else f"{quoted(texts[rows[0]])} above it"
        problem = f"{quoted(texts[rows[-1]])} has another decimal mark than {other}."
        return CellError(f"{problem} Use one, or name the column with --categorical if it holds codes.", rows[-1])


def plain_values(texts: list[str]) -> Numbers:
    """Of names that look like numbers, to see whether they are in order. NaN unless written as Python would."""
    values = np.full(len(texts), np.nan)
    for at, text in enumerate(texts):
        with suppress(ValueError):
            values[at] = float(text)
    return values


def _known_marks(cells: TextCells, forms: set[Form]) -> set[str]:
    """The decimal marks that a column of numbers is known to use. 1.234 shows none, but 0.234 does."""
    if Form.WORD in forms:
        return set()
    marks = {mark for mark, form in _FORM_OF_MARK.items() if form in forms}
    if Form.EITHER in forms:
        marks |= {
            mark for mark in {".", ","} - marks if cells.any_holds(mark) and cells.any_matches(_LEADING_ZERO[mark])
        }
    return marks


def _as_python_writes(decimal_mark: str, text: str) -> str:
    thousands_separator = "," if decimal_mark == "." else "."
    for character in "$€£¥ '’)" + thousands_separator:
        text = text.replace(character, "")
    for old, new in (",", "."), ("−", "-"), ("(", "-"), ("%", "e-2"), ("∞", "inf"):
        text = text.replace(old, new)
    return text


def _floats(cells: TextCells, gaps: list[str]) -> Numbers:
    return np.fromiter(map(float, cells.replaced(gaps, "nan").texts()), np.float64, cells.n_rows)


def _check_units(texts: list[str]) -> None:
    last_row_with = {}
    for row, cell in enumerate(texts):
        if is_number(cell):
            unit = "".join(character for character in cell if character in _UNITS)
            last_row_with[unit] = row
    if len(last_row_with) > 1:
        one, other = sorted(last_row_with.values())[:2]
        raise CellError(f"{quoted(texts[one])} and {quoted(texts[other])} differ in unit. Use one.", one)
