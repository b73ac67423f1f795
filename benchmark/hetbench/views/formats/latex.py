"""A table as LaTeX. Packages do the fitting: adjustbox shrinks a float, and xltabular runs over pages."""

import textwrap
from collections.abc import Sequence
from string import Template

from hetbench.core.text import one_line
from hetbench.views.formats.table import Table

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "₁": "$_1$", "−": "$-$"}
    | {"±": r"$\pm$", "≈": r"$\approx$", "≤": r"$\le$", "≥": r"$\ge$", "×": r"$\times$", "√": r"$\surd$"}
    | {"ε": r"$\epsilon$", "η": r"$\eta$", "δ": r"$\delta$", "ρ": r"$\rho$", "γ": r"$\gamma$", "Γ": r"$\Gamma$"}
    | {"β": r"$\beta$", "λ": r"$\lambda$", "θ": r"$\theta$", "Λ": r"$\Lambda$", "Σ": r"$\Sigma$", "‖": r"$\|$"}
)


_MOST_ROWS = 32  # of a float
_LONGEST_HEADING = 14  # characters on a line
_ROOM_FOR_VALUES = 66  # characters across a table that runs over pages, which cannot be shrunk

_FLOAT = Template(r"""% Needs \usepackage{booktabs,adjustbox}
\begin{table}
\centering
\caption{$caption}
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
\end{adjustbox}
\end{table}""")

_OVER_PAGES = Template(r"""% Needs \usepackage{booktabs,adjustbox,xltabular}
\begingroup
\scriptsize
\setlength{\tabcolsep}{2pt}
\setlength{\LTcapwidth}{\linewidth}
\begin{xltabular}{\linewidth}{@{}$columns@{}}
\caption{\normalsize $caption} \\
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
\end{xltabular}
\endgroup""")


def as_latex(table: Table) -> str:
    n_labels, n_values = table.label_columns, len(table.header) - table.label_columns
    if _can_run_over_pages(table):
        template, label_column = _OVER_PAGES, r">{\raggedright\arraybackslash}X"
    else:
        template, label_column = _FLOAT, "l"
    value_heading = _turned if table.has_narrow_columns else _folded
    header = [*map(_escaped, table.header[:n_labels]), *map(value_heading, table.header[n_labels:])]
    sections = ["\n".join(map(_line, rows)) for rows in table.written(_escaped, r"\textbf{{{}}}", r"\textit{{{}}}")]
    return template.substitute(
        caption=_escaped(" ".join([table.title.rstrip(".") + ".", *table.notes])),
        columns=label_column * n_labels + "r" * n_values,
        header=_line(header),
        body="\n\\midrule\n".join(sections),
    )


def _can_run_over_pages(table: Table) -> bool:
    """It is too long for a float, and its values leave room for its labels, which are folded."""
    rows = [row for section in table.written(one_line) for row in section]
    if len(rows) <= _MOST_ROWS:
        return False
    if not table.has_narrow_columns:
        rows.append([max(_heading_lines(heading), key=len) for heading in table.header])
    widths = [max(map(len, column)) + 1 for column in zip(*rows, strict=True)]
    return sum(widths[table.label_columns :]) <= _ROOM_FOR_VALUES


def _escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _heading_lines(heading: str) -> list[str]:
    return textwrap.wrap(one_line(heading), _LONGEST_HEADING) or [""]


def _folded(heading: str) -> str:
    lines = [_escaped(line) for line in _heading_lines(heading)]
    return lines[0] if len(lines) == 1 else r"\begin{tabular}[b]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _turned(heading: str) -> str:
    return rf"\rotatebox{{90}}{{{_escaped(heading)}}}"
