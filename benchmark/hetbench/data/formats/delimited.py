"""CSV and its kin. The `csv` module splits the lines: pandas pads a short row without a word, and is slower if wide."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from hetbench.data.columns.forms import is_number
from hetbench.data.formats.contents import Grid, NumberedRow
from hetbench.data.formats.files import MAX_LINE, File, read_lines, refusal

_LINES_SAMPLED = 100
_SEPARATORS = "\t;|,"  # the comma loses a tie, since it also occurs within numbers and names


class _Fit(NamedTuple):
    """How well a separator suits some lines."""

    n_agreeing: int  # lines that it cuts into the commonest number of cells
    gives_numbers: bool  # most cells of the last line look like numbers


def read_delimited(file: File) -> Grid:
    lines = read_lines(file)
    separator = file.separator or _find_separator(lines)
    return Grid(_records(file.path, lines, separator), len(lines), separator)


def _find_separator(lines: list[str]) -> str:
    """The one on which most lines agree. Spaces also occur within values, so they need a clear case."""
    sample = list(islice(filter(str.strip, lines), _LINES_SAMPLED))
    if max(map(len, sample), default=0) > 10**5:  # the long lines of a wide table decide it, and a few suffice
        sample = [line for line in sample if len(line) > 10**4][:3]
    fits = {separator: _fit(sample, separator) for separator in _SEPARATORS}
    separator = max(fits, key=lambda separator: fits[separator].n_agreeing)
    best, spaces = fits[separator], _fit(sample, " ")
    agree_far_more = spaces.n_agreeing > 2 * best.n_agreeing
    free_numbers = spaces.n_agreeing >= best.n_agreeing and spaces.gives_numbers and not best.gives_numbers
    only_spaces_fit_all = spaces.n_agreeing == len(sample) > best.n_agreeing
    are_doubled_tabs = separator == "\t" and spaces.gives_numbers and only_spaces_fit_all
    return " " if agree_far_more or free_numbers or are_doubled_tabs else separator


def _fit(lines: list[str], separator: str) -> _Fit:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += _split(lines, separator, strict=False)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    last = rows[-1][:100] if rows else []
    n_numbers = sum(is_number(cell.strip()) for cell in last)
    return _Fit(max(widths.values(), default=0), 2 * n_numbers > len(last))


def _split(lines: Iterable[str], separator: str, strict: bool) -> Any:
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    else:
        spaces = re.compile(f'" +(?={re.escape(separator)}|$)')  # after a closing quote, where they are harmless
        lines = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    return csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=strict)


def _records(path: Path, lines: Iterable[str], separator: str) -> Iterator[NumberedRow]:
    reader = _split(lines, separator, strict=True)  # or an unclosed quote would swallow the rows after it
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f'a quoted value does not end properly ({error}). Close its quote, and double any " within it.'
        raise refusal(path, problem, f", line {line}") from error
