"""CSV and TSV. The `csv` module splits them, because pandas pads a short row without a word."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hetbench.data.readers.grid import ROWS_SAMPLED, Row, grid_table
from hetbench.data.readers.lines import count_lines, read_lines
from hetbench.data.readers.table import Table, refusal

_SEPARATORS = "\t;|,"  # the comma loses a tie, since it also occurs within numbers and names


def read_delimited(path: Path, target: Sequence[str]) -> Table:
    n_lines = count_lines(path)
    sample = list(islice((line for line in read_lines(path) if line.strip()), ROWS_SAMPLED))
    separator = max(_SEPARATORS, key=lambda candidate: _agreeing_rows(sample, candidate))
    table = grid_table(path, _rows(path, read_lines(path), separator), target, is_sheet=False, n_lines=n_lines)
    table.expects_point = separator == ","
    return table


def _agreeing_rows(sample: list[str], separator: str) -> int:
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(len(cells) for cells in csv.reader(sample, delimiter=separator, skipinitialspace=True))
    return max((n_rows for width, n_rows in widths.items() if width > 1), default=0)


def _rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    # Strict, or an unclosed quote would swallow the rows after it. Spaces after a closing one are harmless, though.
    spaces = re.compile(f'" +(?=[{separator}]|$)')
    trimmed = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f'a quoted value does not end properly ({error}). Close its quote, and double any " within it.'
        raise refusal(path, problem, f", line {line}") from error
