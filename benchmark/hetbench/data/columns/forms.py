"""What one cell looks like: a gap, a word or a number, and with which decimal mark.

That depends only on its shape, in which every digit is a 9. Even a long column has few shapes.
"""

import re
from enum import Enum, auto
from functools import lru_cache

MAY_BE_A_NAME = frozenset(["na", "n/a", "n.a.", "null"])  # North America, a null mutant
USUAL_GAPS = MAY_BE_A_NAME | {"", "?", "#n/a", "<na>", "nan", "-nan", "\\n"}
_GAPS_AMONG_NUMBERS = USUAL_GAPS | {"-", "--", "–", "—", ".", "none"}  # among words, these may be categories

_NINES = str.maketrans("012345678", "9" * 9)
_NUMBER = re.compile(
    r"(?:[-+−]?(?:[$€£¥] ?)?|[$€£¥] ?[-+−])"  # a sign and a currency, in either order
    r"(?P<digits>[9.,][9.,' ’]*?)"
    r"(?:(?P<exponent>[eE][-+−]?9+)| ?[%$€£¥])?"
)
_DIGITS_WITH_POINT = re.compile(r"(9+|9{1,3}([,' ’]999)+)(\.9*)?|\.9+")
_DIGITS_WITH_COMMA = re.compile(r"(9+|9{1,3}([.' ’]999)+)(,9*)?|,9+")
_INFINITY = re.compile(r"(?ai)[-+−]?(inf|infinity|∞)")


class Form(Enum):
    GAP = auto()
    WORD = auto()
    WHOLE = auto()  # the same with either decimal mark
    POINT = auto()  # 1.5 or 1,234,567
    COMMA = auto()  # 1,5 or 1.234.567
    EITHER = auto()  # 1.234 or 1,234


def shape_of(text: str) -> str:
    return text.translate(_NINES)


@lru_cache(maxsize=10_000)
def form_of_shape(shape: str, usual_gaps: bool) -> Form:
    if not shape or (usual_gaps and shape.lower() in _GAPS_AMONG_NUMBERS):
        return Form.GAP
    if _INFINITY.fullmatch(shape):
        return Form.WHOLE  # to be refused as an infinity, and not as a word
    if shape.startswith("(") and shape.endswith(")"):  # an accountant's minus
        shape = f"-{shape[1:-1]}"
    number = _NUMBER.fullmatch(shape)
    if not number:
        return Form.WORD
    fits_point = _DIGITS_WITH_POINT.fullmatch(number["digits"])
    fits_comma = _DIGITS_WITH_COMMA.fullmatch(number["digits"])
    if not fits_point:
        return Form.COMMA if fits_comma else Form.WORD
    if not fits_comma:
        return Form.POINT
    if "." not in shape and "," not in shape:
        return Form.WHOLE
    if number["exponent"]:  # nobody writes one after a thousands separator
        return Form.POINT if "." in shape else Form.COMMA
    return Form.EITHER


def form_of(cell: str, usual_gaps: bool = True) -> Form:
    return form_of_shape(shape_of(cell), usual_gaps)


def is_number(cell: str) -> bool:
    return form_of(cell) not in (Form.GAP, Form.WORD)


def is_word(cell: str) -> bool:
    return form_of(cell) is Form.WORD
