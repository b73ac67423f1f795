"""CSV and other delimited text.

The `csv` module splits the lines, because pandas silently pads a short row and is slower on wide tables.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from hetbench.data.columns.cell_kinds import is_number
from hetbench.data.formats.contents import NumberedRow, TextGrid
from hetbench.data.formats.files import MAX_LINE, File, read_lines, refusal

_LINES_SAMPLED = 100
_SEPARATORS = "\t;|,"  # The comma is last so that it loses a tie, since it also occurs within numbers and names.


class _Score(NamedTuple):
    """How well a separator suits some lines."""

    n_agreeing: int  # how many lines it cuts into the commonest number of cells
    gives_numbers: bool  # whether most cells of the last line look like numbers


def read_delimited(file: File) -> TextGrid:
    lines = read_lines(file)
    separator = file.separator or _find_separator(lines)
    return TextGrid(_records(file.path, lines, separator), len(lines), separator)


def _find_separator(lines: list[str]) -> str:
    """Return the separator on which most lines agree. Spaces also occur within values, so they need a clear lead."""
    sample = list(islice(filter(str.strip, lines), _LINES_SAMPLED))
    if max(map(len, sample), default=0) > 10**5:  # In a wide table, a few of the long lines are enough to decide.
        sample = [line for line in sample if len(line) > 10**4][:3]
    scores = {separator: _score(sample, separator) for separator in _SEPARATORS}
    separator = max(scores, key=lambda separator: scores[separator].n_agreeing)
    best, spaces = scores[separator], _score(sample, " ")
    agree_far_more = spaces.n_agreeing > 2 * best.n_agreeing
    free_numbers = spaces.n_agreeing >= best.n_agreeing and spaces.gives_numbers and not best.gives_numbers
    only_spaces_fit_all = spaces.n_agreeing == len(sample) > best.n_agreeing
    are_doubled_tabs = separator == "\t" and spaces.gives_numbers and only_spaces_fit_all
    return " " if agree_far_more or free_numbers or are_doubled_tabs else separator


def _score(lines: list[str], separator: str) -> _Score:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += _split(lines, separator, strict=False)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    last = rows[-1][:100] if rows else []
    n_numbers = sum(is_number(cell.strip()) for cell in last)
    return _Score(max(widths.values(), default=0), 2 * n_numbers > len(last))


def _split(lines: Iterable[str], separator: str, strict: bool) -> Any:
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    else:
        spaces = re.compile(f'" +(?={re.escape(separator)}|$)')  # Spaces after a closing quote are harmless.
        lines = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    return csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=strict)


def _records(path: Path, lines: Iterable[str], separator: str) -> Iterator[NumberedRow]:
    """Yield each row of cells with the number of the line on which it starts."""
    reader = _split(lines, separator, strict=True)  # Otherwise an unclosed quote would swallow the rows after it.
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"a quoted value does not end properly ({error})."
        remedy = 'Close its quote, and double any " within it.'
        raise refusal(path, "unclosed-quote", problem, remedy, place=f", line {line}") from error
