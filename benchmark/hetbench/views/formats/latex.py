"""A table as LaTeX. Packages do the fitting: adjustbox shrinks a float, and xltabular runs over pages.

The common symbols of science are written as commands, which every engine compiles. A table with any other character
that pdfLaTeX lacks keeps it, and its first comments name the engines and the font that it needs.
"""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Sequence
from string import Template

from hetbench.core.text import one_line
from hetbench.views.formats.table import Aside, Table

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"  # The other letters look Latin, and have no command.


def _greek_command(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return rf"$\{name.capitalize() if letter.isupper() else name}$"


_SYMBOLS = {
    **{"−": "-", "‖": r"\|", "±": r"\pm", "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "×": r"\times", "√": r"\surd"},
    **{"≠": r"\ne", "∞": r"\infty", "∼": r"\sim", "′": "'", "″": "''", "∆": r"\Delta", "↔": r"\leftrightarrow"},
}
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {symbol: f"${command}$" for symbol, command in _SYMBOLS.items()}
    | {chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)}
)
_GREEK_WORD = re.compile("[\u0370-\u03ff\u1f00-\u1fff]+")
_RAISED_OR_LOWERED = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}

# What pdfLaTeX prints with no package, beyond ASCII. It lacks some Latin letters, such as ð and ą.
_PDFLATEX_HAS = frozenset(
    "¡¢£¥§©¬®°µ¶·¼½¾¿÷–—‘’“”†‡•…‰€℃№←↑→↓"
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĀāĂăĆćĈĉĊċČčĎďĒēĔĕĖėĚěĜĝĞğĠġĢģĤĥĨĩĪīĬĭİı"
    "ĴĵĶķĹĺĻļĽľŁłŃńŅņŇňŌōŎŏŐőŒœŔŕŖŗŘřŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŴŵŶŷŸŹźŻżŽžȘșȚț"
)
# Without the last setting, these engines would silently leave out a character that the font lacks.
_NEEDS_UNICODE = Template(r"""% Compile with LuaLaTeX or XeLaTeX, since pdfLaTeX cannot print: $characters
% The font must have them. CMU Serif has Latin, Greek and Cyrillic; for another script, name another font.
% Needs \usepackage{fontspec}\setmainfont{CMU Serif}\tracinglostchars=3""")

_MOST_ROWS = 32  # A table with more rows than this runs over pages.
_LONGEST_HEADING = 14  # characters on a line
_ROOM_FOR_VALUES = 66  # characters across a table that runs over pages, which cannot be shrunk
_ROOM_ACROSS, _LONGEST_CELL = 80, 30  # characters; in a wider float, a longer cell is wrapped so that it shrinks less

_FLOAT = Template(r"""% Needs \usepackage{booktabs,adjustbox}
\begin{table}
\centering
\caption{$caption}
\label{$label}
\smallskip
\setlength{\tabcolsep}{4pt}
\begin{adjustbox}{max width=\linewidth, max totalheight=0.7\textheight}
\begin{tabular}{@{}$columns@{}}
\toprule
$header
\midrule
$body
\bottomrule
\end{tabular}
\end{adjustbox}$footnote
\end{table}""")

_OVER_PAGES = Template(r"""% Needs \usepackage{booktabs,adjustbox,xltabular}
\begingroup
\scriptsize
\setlength{\tabcolsep}{2pt}
\setlength{\LTcapwidth}{\linewidth}
\begin{xltabular}{\linewidth}{@{}$columns@{}}
\caption{\normalsize $caption}\label{$label} \\
\toprule
$header
\midrule
\endfirsthead
\toprule
$header
\midrule
\endhead
\bottomrule
\endfoot
$body
\end{xltabular}$footnote
\endgroup""")

_FOOTNOTE = Template(r"""
\par\smallskip\noindent\parbox{\linewidth}{\footnotesize $notes}""")


def as_latex(tables: Sequence[Table]) -> str:
    """Write the tables as LaTeX, each with a label of its own."""
    uses: Counter[str] = Counter()
    texts = []
    for table in tables:
        label = "tab:" + ("-".join(re.findall(r"[a-z0-9]+", (table.key or table.title).lower())[:8]) or "results")
        uses[label] += 1
        texts.append(_one_table(table, label if uses[label] == 1 else f"{label}-{uses[label]}"))
    return "\n\n".join(texts)


def _caption_and_footnote(table: Table) -> tuple[str, str]:
    """Return the text above the table and below it. Notes join the caption, unless a summary is there already."""
    summary, notes = ([line for line in lines if not isinstance(line, Aside)] for lines in (table.summary, table.notes))
    caption = _escaped(" ".join([table.title.rstrip(".") + ".", *(summary or notes)]))
    return caption, _FOOTNOTE.substitute(notes=_escaped(" ".join(notes))) if summary and notes else ""


def _comments(table: Table) -> list[str]:
    """Return the asides as comments, since they are for a paper's author and not for its readers."""
    asides = [line for line in (*table.summary, *table.notes) if isinstance(line, Aside)]
    # TeX reads ^^M as the end of a line, even in a comment.
    return [f"% {one_line(aside).replace('^', '^ ')}" for aside in asides]


def _one_table(table: Table, label: str) -> str:
    n_labels, n_values = table.label_columns, len(table.header) - table.label_columns
    if _can_run_over_pages(table):
        template, label_column = _OVER_PAGES, r">{\raggedright\arraybackslash}X"
    else:
        template, label_column = _FLOAT, "l"
    value_heading = _rotated if table.has_narrow_columns else _wrapped
    header = [*map(_escaped, table.header[:n_labels]), *map(value_heading, table.header[n_labels:])]
    is_crowded = template is _FLOAT and sum(_widths(table)) > _ROOM_ACROSS
    cell = _with_lines if is_crowded else _escaped
    sections = ["\n".join(map(_line, rows)) for rows in table.written(cell, r"\textbf{{{}}}", r"\textit{{{}}}")]
    caption, footnote = _caption_and_footnote(table)
    text = template.substitute(
        caption=caption,
        footnote=footnote,
        label=label,
        columns=label_column * n_labels + "r" * n_values,
        header=_line(header),
        body="\n\\midrule\n".join(sections),
    )
    lacking = sorted({character for character in text if not character.isascii()} - _PDFLATEX_HAS)
    engine = [_NEEDS_UNICODE.substitute(characters=" ".join(lacking))] if lacking else []
    return "\n".join([*engine, text, *_comments(table)])


def _can_run_over_pages(table: Table) -> bool:
    """Return whether the table is too long for a float, and narrow enough to be set without shrinking."""
    n_rows = sum(map(len, table.sections))
    return n_rows > _MOST_ROWS and sum(_widths(table)[table.label_columns :]) <= _ROOM_FOR_VALUES


def _widths(table: Table) -> list[int]:
    """Return the width of each column, in characters."""
    rows = [row for section in table.written(one_line) for row in section]
    if not table.has_narrow_columns:
        rows.append([max(_heading_lines(heading), key=len) for heading in table.header])
    return [max(map(len, column)) + 1 for column in zip(*rows, strict=True)]


def _escaped(text: str) -> str:
    composed = unicodedata.normalize("NFC", one_line(text))  # A letter and its accent become one character.
    return _GREEK_WORD.sub(_greek, "".join(map(_escaped_character, composed)))


def _escaped_character(character: str) -> str:
    if ord(character) in _ESCAPES:
        return _ESCAPES[ord(character)]
    if character.isspace():
        return " "
    if command := _RAISED_OR_LOWERED.get(unicodedata.decomposition(character).partition(" ")[0]):
        return f"{command}{{{_escaped(unicodedata.normalize('NFKC', character))}}}"
    return character


def _greek(word: re.Match[str]) -> str:
    """Write Greek letters as mathematical symbols, unless they are part of a word that has a letter with no command."""
    return "".join(map(_greek_command, word[0])) if set(word[0]) <= set(_GREEK) else word[0]


def _with_lines(text: str) -> str:
    """Escape a cell, and let it wrap if it is long."""
    if len(text) <= _LONGEST_CELL:
        return _escaped(text)
    return rf"\parbox[t]{{15em}}{{\raggedright\hangindent=1em {_escaped(text)}\strut}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading_lines(heading: str) -> list[str]:
    unbroken = one_line(heading).replace(" = ", "\0=\0")  # This keeps "n = 200" on one line.
    return [line.replace("\0", " ") for line in textwrap.wrap(unbroken, _LONGEST_HEADING)] or [""]


def _wrapped(heading: str) -> str:
    lines = [_escaped(line) for line in _heading_lines(heading)]
    return lines[0] if len(lines) == 1 else r"\begin{tabular}[b]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _rotated(heading: str) -> str:
    return rf"\rotatebox{{90}}{{{_escaped(heading)}}}"
