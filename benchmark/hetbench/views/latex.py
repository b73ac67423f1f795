"""A table as LaTeX that fits the page of an `article`, with booktabs, and with graphicx if its headings are turned.

Scaling a box has no lower limit, so widths are estimated here: a table gets the largest font
in which it fits, and one that fits in none continues in further floats.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from hetbench.core.text import one_line

if TYPE_CHECKING:
    from hetbench.views.formats import Emphasis, Styled

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "₁": "$_1$", "−": "$-$"}
    | {"±": r"$\pm$", "≈": r"$\approx$", "≤": r"$\le$", "≥": r"$\ge$", "×": r"$\times$", "√": r"$\surd$"}
    | {"ε": r"$\epsilon$", "η": r"$\eta$", "δ": r"$\delta$", "ρ": r"$\rho$", "γ": r"$\gamma$", "Γ": r"$\Gamma$"}
    | {"β": r"$\beta$", "λ": r"$\lambda$", "θ": r"$\theta$", "Λ": r"$\Lambda$", "Σ": r"$\Sigma$", "‖": r"$\|$"}
)

# The text width in ems of each font: the least among articles of 10, 11 and 12 points.
_ROOM = {r"\normalsize": 32.8, r"\small": 35.5, r"\footnotesize": 38.9, r"\scriptsize": 42.3}
_FONT_IN_PARTS = r"\footnotesize"
_GAP, _USUAL_GAP = 0.6, 1.2  # ems between columns: the least, and LaTeX's own
_LONGEST_LINE, _LONGEST_HEADING = 26, 14  # characters, in a table that is too wide as it stands
_LARGE_FONTS = r"\normalsize", r"\small"
_MOST_LINES, _MOST_SMALL_LINES = 32, 34  # in a float, which leaves room for a long caption
_MOST_WAITING = 10  # floats; LaTeX stops when too many wait for a page

# Computer Modern, in ems, rounded up within each kind. Any other character counts as 0.8.
_WIDTHS = {".,:;!'il[]": 0.28, " -fj": 0.34, "()Irst": 0.4, "cezε": 0.45, "0123456789ago": 0.5, "bdhknpquvxy": 0.56}
_WIDTHS |= {"m%": 0.84, "MW…": 1.05}
_WIDTH_OF = {character: width for characters, width in _WIDTHS.items() for character in characters}


class _Box(NamedTuple):
    code: str
    width: float
    lines: int


_Line = list[_Box]


def floats(
    title: str,
    notes: Sequence[str],
    header: Sequence[str],
    sections: Sequence[Sequence[Sequence["Styled"]]],
    label_columns: int,
    has_narrow_columns: bool = False,
) -> str:
    sides = ["l" if column < label_columns else "r" for column in range(len(header))]
    for squeezed in False, True:
        head = [_box(text, None, side, squeezed, is_heading=True) for text, side in zip(header, sides, strict=True)]
        if is_turned := squeezed and has_narrow_columns:
            head[label_columns:] = map(_turned, header[label_columns:])
            sections = [[[_without_zero(cell) for cell in row] for row in rows] for rows in sections]
        body = [
            [
                [_box(cell.text, cell.emphasis, side, squeezed) for cell, side in zip(row, sides, strict=True)]
                for row in rows
            ]
            for rows in sections
        ]
        lines = [head, *(line for section in body for line in section)]
        widths = [max(box.width for box in column) + _GAP for column in zip(*lines, strict=True)]
        if sum(widths) - _GAP <= _ROOM[r"\small"]:
            break

    font = next((font for font, room in _ROOM.items() if sum(widths) - _GAP <= room), None)
    blocks = [list(range(len(header)))] if font else _blocks(widths, label_columns)
    font = font or _FONT_IN_PARTS
    title = _escaped(title.rstrip("."))
    caption = rf"\caption{{{' '.join([title + '.', *map(_escaped, notes)])}}}"
    output = [rf"% Needs \usepackage{{booktabs{',graphicx' * is_turned}}}"]
    for number, (columns, page) in enumerate(
        product(blocks, _pages(body, _MOST_LINES if font in _LARGE_FONTS else _MOST_SMALL_LINES)), 1
    ):
        spare = _ROOM[font] + _GAP - sum(widths[column] for column in columns)
        gap = min(_GAP + spare / len(columns), _USUAL_GAP)
        output += [r"\begin{table}", r"\centering", caption]
        output += [rf"{font}\setlength{{\tabcolsep}}{{{gap / 2:.2f}em}}"]
        output += [rf"\begin{{tabular}}{{@{{}}{''.join(sides[column] for column in columns)}@{{}}}}"]
        output += [r"\toprule", _row(head, columns)]
        for section in page:
            output += [r"\midrule", *(_row(line, columns) for line in section)]
        output += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
        caption = rf"\addtocounter{{table}}{{-1}}\caption[]{{{title} (continued).}}"
        if number % _MOST_WAITING == 0:
            output.append(r"\clearpage")
    return "\n".join(output)


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _box(text: str, emphasis: "Emphasis", side: str, squeezed: bool, is_heading: bool = False) -> _Box:
    lines = [one_line(text)]
    if squeezed:
        tight = re.sub(r"(?<=\d) ± (?=\d)", "±", lines[0])
        lines = textwrap.wrap(tight, _LONGEST_HEADING if is_heading else _LONGEST_LINE) or [""]
    width = max(sum(_WIDTH_OF.get(character, 0.8) for character in line) for line in lines)
    form, stretch = {"bold": (r"\textbf{{{}}}", 1.16), "italic": (r"\textit{{{}}}", 1.06), None: ("{}", 1)}[emphasis]
    code = r"\\".join(form.format(_escaped(line)) for line in lines)
    if len(lines) > 1:
        code = rf"\begin{{tabular}}[{'b' if is_heading else 't'}]{{@{{}}{side}@{{}}}}{code}\end{{tabular}}"
    return _Box(code, width * stretch, len(lines))


def _turned(heading: str) -> _Box:
    lines = textwrap.wrap(one_line(heading), _LONGEST_LINE) or [""]
    stacked = r"\\".join(map(_escaped, lines))
    return _Box(rf"\rotatebox{{90}}{{\shortstack[l]{{\strut {stacked}}}}}", 1.3 * len(lines), 1)


def _without_zero(cell: "Styled") -> "Styled":
    """0.987 as .987, as is usual where room is short."""
    return replace(cell, text=re.sub(r"^0(?=\.\d{3}$)", "", cell.text))


def _row(line: _Line, columns: Sequence[int]) -> str:
    return " & ".join(line[column].code for column in columns) + r" \\"


def _blocks(widths: Sequence[float], label_columns: int) -> list[list[int]]:
    """The columns of each part. Every part repeats the labels, or the first of them if they would fill it."""
    room = _ROOM[_FONT_IN_PARTS] + _GAP
    labels = list(range(label_columns if sum(widths[:label_columns]) + max(widths) <= room else 1))
    blocks = [[*labels, len(labels)]] if len(labels) < len(widths) else [labels]
    for column in range(len(labels) + 1, len(widths)):
        if sum(widths[other] for other in blocks[-1]) + widths[column] > room:
            blocks.append(labels.copy())
        blocks[-1].append(column)
    return blocks


def _pages(body: Sequence[Sequence[_Line]], most_lines: int) -> Iterator[list[list[_Line]]]:
    """The sections of each float."""
    page: list[list[_Line]] = []
    used = 0
    for section in body:
        for position, line in enumerate(section):
            height = max(box.lines for box in line)
            if page and used + height > most_lines:
                yield page
                page, used = [], 0
            if position == 0 or not page:
                page.append([])
            page[-1].append(line)
            used += height
    yield page
