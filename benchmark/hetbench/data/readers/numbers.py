"""Numbers as people write them.

A column is judged by the shapes of its cells, in which every digit is a 9. Even a long column has few of those.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from hetbench.data.readers.table import BREAK, Column, Numbers, Table, quoted

MISSING = frozenset(["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "\\n"])
_MISSING_AMONG_NUMBERS = MISSING | {"-", "--", "–", "—", ".", "none"}  # among words, these may be categories

_SHAPE = str.maketrans("012345678", "9" * 9)
_UNITS = "%$€£¥"
_DECORATED = re.compile(r"(?:[-+−]?(?:[$€£¥] ?)?|[$€£¥] ?[-+−])([9.,][9.,' ’]*?)(?:([eE][-+−]?9+)| ?[%$€£¥])?")
_INFINITY = re.compile(r"(?ai)[-+−]?(inf|infinity|∞)")
_LEADING_ZERO = {mark: re.compile(rf"0(?<![\d.,]0)[{mark}]\d") for mark in ".,"}


class Form(Enum):
    MISSING = auto()
    WORD = auto()
    WHOLE = auto()  # the same with either decimal mark
    POINT = auto()  # 1.5 or 1,234,567
    COMMA = auto()  # 1,5 or 1.234.567
    EITHER = auto()  # 1.234 or 1,234


_MARKS = {Form.POINT: ".", Form.COMMA: ","}


def form_of(cell: str) -> Form:
    return _form(cell.translate(_SHAPE))


@lru_cache(maxsize=10_000)
def _form(shape: str) -> Form:
    if shape.lower() in _MISSING_AMONG_NUMBERS:
        return Form.MISSING
    if _INFINITY.fullmatch(shape):
        return Form.WHOLE  # to be refused as an infinity, and not as a word
    if shape.startswith("(") and shape.endswith(")"):  # an accountant's minus
        shape = f"-{shape[1:-1]}"
    if not (match := _DECORATED.fullmatch(shape)):
        return Form.WORD
    point, comma = (
        re.fullmatch(rf"(9+|9{{1,3}}([{thousands}' ’]999)+)([{mark}]9*)?|[{mark}]9+", match[1])
        for mark, thousands in ((".", ","), (",", "."))
    )
    if not (point and comma):
        return Form.POINT if point else Form.COMMA if comma else Form.WORD
    if "." not in shape and "," not in shape:
        return Form.WHOLE
    return Form.EITHER if not match[2] else Form.POINT if "." in shape else Form.COMMA


def with_numbers(table: Table, names: Sequence[str]) -> list[Column]:
    """The named columns, as numbers wherever every cell is a number or missing."""
    texts = {name: text for name in names if isinstance(text := table.columns[name], str)}
    shapes: dict[str, set[str]] = {}
    marks: dict[str, set[str]] = {}  # the decimal marks that each column is known to use
    for name, text in texts.items():
        if table.declared.get(name):
            continue
        found = set(text.translate(_SHAPE).split(BREAK))
        forms = set(map(_form, found))
        if Form.WORD not in forms:
            shapes[name] = found
            marks[name] = {_MARKS[form] for form in forms & _MARKS.keys()}
            if Form.EITHER in forms:
                marks[name] |= {mark for mark in ".," if mark in text and _LEADING_ZERO[mark].search(text)}
    in_file = set().union(*marks.values())
    if "," in in_file:
        table.notes.append("Read commas in numbers as decimal commas.")
    columns = {name: table.columns[name] for name in names}
    for name, found in shapes.items():
        columns[name] = _parsed(table, name, texts[name], found, _mark(table, name, texts[name], marks[name], in_file))
    return list(columns.values())


def _mark(table: Table, name: str, text: str, in_column: set[str], in_file: set[str]) -> str:
    if len(known := in_column or in_file) == 1:
        return min(known)
    if "," not in text and ("." not in text or table.expects_point):
        return "."
    cells = text.split(BREAK)
    if in_column:
        shown = [
            next(row for row, cell in enumerate(cells) if form_of(cell) is form or _LEADING_ZERO[mark].search(cell))
            for form, mark in _MARKS.items()
        ]
        first, second = (quoted(cells[row]) for row in sorted(shown))
        raise table.error(f"{second} has another decimal mark than {first} above it. Use one.", name, max(shown))
    for row, cell in enumerate(cells):
        if form_of(cell) is Form.EITHER:
            problem = f"{quoted(cell)} may have a decimal mark or a thousands separator, and the file does not settle"
            remedy = f"Remove thousands separators, or add a zero to a decimal: {quoted(cell + '0')}."
            raise table.error(f"{problem} which. {remedy}", name, row)
    return "."


def _parsed(table: Table, name: str, text: str, shapes: set[str], mark: str) -> Numbers:
    gaps = {shape for shape in shapes if _form(shape) is Form.MISSING}
    units = {"".join(filter(_UNITS.__contains__, shape)) for shape in shapes - gaps} if _has_unit(text) else set()
    if len(units) > 1:
        cells = text.split(BREAK)
        rows = {"".join(filter(_UNITS.__contains__, cell)): row for row, cell in enumerate(cells) if cell not in gaps}
        one, other = sorted(rows.values())[:2]
        raise table.error(f"{quoted(cells[one])} and {quoted(cells[other])} differ in unit. Use one.", name, one)

    def plain(written: str) -> str:
        for character in "$€£¥ '’)" + ("," if mark == "." else "."):
            written = written.replace(character, "")
        for old, new in (",", "."), ("−", "-"), ("(", "-"), ("%", "e-2"), ("∞", "inf"):
            written = written.replace(old, new)
        return written

    cells = plain(text).split(BREAK)
    as_nan = {plain(gap): "nan" for gap in gaps}
    return np.fromiter(map(float, map(as_nan.get, cells, cells) if gaps else cells), np.float64, len(cells))


def _has_unit(text: str) -> bool:
    return any(unit in text for unit in _UNITS)
