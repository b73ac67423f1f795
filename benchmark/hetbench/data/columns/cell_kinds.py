"""Classifying one cell as a missing value, a word or a number, and finding a number's decimal mark.

The answer depends only on the cell's shape, which is its text with every digit replaced by 9. Even a long column has
few shapes, so the answers are cached.
"""

import re
from enum import Enum, auto
from functools import lru_cache

# These may be real values: North America, or a null mutant.
MAY_BE_A_NAME = frozenset(["na", "n/a", "n.a.", "null"])
DEFAULT_MARKERS = MAY_BE_A_NAME | {"", "?", "#n/a", "<na>", "nan", "-nan", "\\n"}
_MARKERS_AMONG_NUMBERS = DEFAULT_MARKERS | {"-", "--", "–", "—", ".", "none"}  # Among words, these may be categories.

_NINES = str.maketrans("012345678", "9" * 9)
_NUMBER = re.compile(
    r"(?:[-+−]?(?:[$€£¥] ?)?|[$€£¥] ?[-+−])"  # a sign and a currency, in either order
    r"(?P<digits>[9.,][9.,' ’]*?)"
    r"(?:(?P<exponent>[eE][-+−]?9+)| ?[%$€£¥])?"
)
_DIGITS_WITH_POINT = re.compile(r"(9+|9{1,3}([,' ’]999)+)(\.9*)?|\.9+")
_DIGITS_WITH_COMMA = re.compile(r"(9+|9{1,3}([.' ’]999)+)(,9*)?|,9+")
_INFINITY = re.compile(r"(?ai)[-+−]?(inf|infinity|∞)")
_LOWER_LIMIT = r"(l?lo[dq]|[mr]?dl|(the )?(detection limit|limit( of (detection|quanti\w+))?))"
_STATED_LIMIT = r"[-−]?[\d.,]*\d(e[-+]?\d+)? ?%?"
_BELOW = re.compile(
    rf"(<=?|≤) ?({_STATED_LIMIT}|{_LOWER_LIMIT})|(below |b){_LOWER_LIMIT}|l?lo[dq]|blq|bql|bld|n\.? ?d\.?"
    r"|(not|non|un)[-_ ]?detect(ed|able)?|below detection",
    re.IGNORECASE,
)
_ABOVE = re.compile(rf"(>=?|≥) ?({_STATED_LIMIT}|u?lo[dq])|(above )?uloq|alq|aql", re.IGNORECASE)


class CellKind(Enum):
    """What a cell holds. The kinds of number say which decimal mark the cell can have."""

    MISSING = auto()
    WORD = auto()
    WHOLE = auto()  # 15, which is the same with either decimal mark
    POINT = auto()  # 1.5 or 1,234,567
    COMMA = auto()  # 1,5 or 1.234.567
    EITHER = auto()  # 1.234 or 1,234


def shape_of(text: str) -> str:
    return text.translate(_NINES)


@lru_cache(maxsize=10_000)
def kind_of_shape(shape: str, default_markers: bool) -> CellKind:
    """Return the kind of any cell with this shape. With `default_markers`, texts such as NA are missing values."""
    if not shape or (default_markers and shape.lower() in _MARKERS_AMONG_NUMBERS):
        return CellKind.MISSING
    if _INFINITY.fullmatch(shape):
        return CellKind.WHOLE  # It will be refused as an infinity, which is clearer than as a word.
    if shape.startswith("(") and shape.endswith(")"):  # Accountants write (2.5) for −2.5.
        shape = f"-{shape[1:-1]}"
    number = _NUMBER.fullmatch(shape)
    if not number:
        return CellKind.WORD
    fits_point = _DIGITS_WITH_POINT.fullmatch(number["digits"])
    fits_comma = _DIGITS_WITH_COMMA.fullmatch(number["digits"])
    if not fits_point:
        return CellKind.COMMA if fits_comma else CellKind.WORD
    if not fits_comma:
        return CellKind.POINT
    if "." not in shape and "," not in shape:
        return CellKind.WHOLE
    if number["exponent"]:  # Nobody writes an exponent after a thousands separator.
        return CellKind.POINT if "." in shape else CellKind.COMMA
    return CellKind.EITHER


def cell_kind(cell: str, default_markers: bool = True) -> CellKind:
    return kind_of_shape(shape_of(cell), default_markers)


def is_number(cell: str) -> bool:
    return cell_kind(cell) not in (CellKind.MISSING, CellKind.WORD)


def is_word(cell: str) -> bool:
    """Return whether a cell is text that would be out of place among measurements, as <LOD would not."""
    return cell_kind(cell) is CellKind.WORD and not censored_side(cell)


def censored_side(cell: str) -> int:
    """Return −1 for a value below a limit, such as <LOD or ND, 1 for one above a limit, and 0 for any other cell."""
    return -1 if _BELOW.fullmatch(cell) else 1 if _ABOVE.fullmatch(cell) else 0
