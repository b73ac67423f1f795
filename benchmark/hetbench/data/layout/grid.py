"""Finding the table among rows of text: titles, the header, blank rows and footnotes."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import median_low, mode

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text, Words
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.cell_kinds import is_number, is_word
from hetbench.data.columns.notation import plain_values
from hetbench.data.formats.cells import TextCells, text_columns
from hetbench.data.formats.contents import Declared, NumberedRow, RawTable, TextGrid
from hetbench.data.formats.files import check_size, refusal
from hetbench.data.layout.short_rows import first_faulty
from hetbench.data.layout.transposing import transposed
from hetbench.data.names import clean_text, mentioned
from hetbench.data.options import DataOptions

ROWS_SAMPLED = 100


def table_from_grid(path: Path, grid: TextGrid, options: DataOptions) -> RawTable:
    """Return the table in a grid of text, skipping titles and remarks, and refuse a header that looks like data."""
    keeps_blanks = bool(options.features_sought) and not options.transpose
    blanks: list[NumberedRow] = []
    rows = filled_rows(grid.rows, blanks if keeps_blanks else None)
    sample = list(islice(rows, 1))
    if not sample:
        remedy = "Give a table with a row of column names, then one row for each example."
        raise refusal(path, "empty-table", "it is empty.", remedy)
    is_wide = len(sample[0][1]) >= 1000
    sample += islice(rows, 20 if is_wide else ROWS_SAMPLED - 1)
    body = _Body(path, grid, sample, options)
    names, word = body.names, grid.line_word
    check_size(path, grid.n_lines - body.header_line - 1, len(names))
    data_rows = body.data_rows(rows)
    cells = text_columns(path, body.with_blanks(data_rows, blanks) if keeps_blanks else data_rows, len(names))

    findings = [*grid.findings, *body.check_short_rows(cells)]
    if body.skipped:
        where = f"{word}s" if len(body.skipped) > 1 else word
        header_is = "" if options.no_header else f"; the header is {word} {body.header_line}"
        message = f"Skipped titles or remarks on {where} {listed(map(str, body.skipped))}{header_is}."
        findings.append(Finding.of("skipped-lines", message))
    lines = np.array(body.lines)
    # What a file declares of its columns is untrue of its rows.
    declared = Declared() if options.transpose else grid.declared
    raw = RawTable(names, cells, declared, findings, lines=lines, line_word=word, separator=grid.separator)
    if options.transpose:
        return transposed(path, raw, options)
    has_its_header = options.no_header or options.n_features_among(names)
    if not has_its_header and _looks_like_data(names, cells):
        raise refusal(
            path,
            "no-header",
            f"it looks like a row of data ({listed(map(quoted, names), 4)}), and not like column names.",
            Text("Add ", Option("no_header", True), ", and the columns are named 1, 2, 3 and so on."),
            "If it is the header, rename a column.",
            place=f", {word} {body.header_line}",
        )
    return raw


def filled_rows(rows: Iterable[NumberedRow], blanks: list[NumberedRow] | None = None) -> Iterator[NumberedRow]:
    """Yield the rows that are not blank, and add the others to `blanks` if it is given."""
    for line, cells in rows:
        if cells and (cells[-1].isalnum() or any(map(clean_text, cells))):  # The first test is only for speed.
            yield line, cells
        elif blanks is not None:
            blanks.append((line, cells))


def header_position(sample: list[NumberedRow], options: DataOptions) -> int:
    """Return the position of the header among the first rows.

    A candidate is over half as full as the median row, and fuller than every row above it. The header is the first
    candidate that names the target, or else the first candidate.
    """
    rows = [cells for _, cells in sample]
    modal_length = mode(map(len, rows))

    def n_filled(cells: list[str]) -> int:
        is_comment = _starts_with_hash(cells) and len(cells) != modal_length and not mentioned(options.target, cells)
        return 0 if is_comment else sum(map(bool, map(str.strip, cells)))

    sizes = list(map(n_filled, rows))
    if options.features_sought and not options.transpose and (at := _start_of_new_rows(rows, options)) is not None:
        return at
    if options.no_header:
        return next((at for at, cells in enumerate(rows) if sizes[at] > 1 and len(cells) >= modal_length), 0)
    least = max(2, median_low(sizes) // 2 + 1)
    candidates = [at for at, size in enumerate(sizes) if size >= least and size > max(sizes[:at], default=0)]
    for at in candidates:
        if mentioned(options.target, set(map(clean_text, rows[at]))):
            return at
    return candidates[0] if candidates else 0


def _start_of_new_rows(rows: list[list[str]], options: DataOptions) -> int | None:
    """Return where a table of new rows starts. Its rows may be mostly empty, so their fullness is no guide."""
    if options.no_header:
        modal_length = mode(map(len, rows))
        is_title = [is_word(cells[0]) and " " in cells[0] and not any(cells[1:]) for cells in rows]
        return next((at for at, cells in enumerate(rows) if len(cells) >= modal_length and not is_title[at]), None)
    n_named = list(map(options.n_features_among, rows))
    are_numbers = all(map(is_number, options.features_sought))  # Values could then be mistaken for the names.
    return n_named.index(max(n_named)) if any(n_named) and not are_numbers else None


class _Body:
    """The names of the columns, found from the first rows, and the rows of data that go with them."""

    def __init__(self, path: Path, grid: TextGrid, sample: list[NumberedRow], options: DataOptions) -> None:
        self._path, self._line_word, self._no_header = path, grid.line_word, options.no_header
        at = header_position(sample, options)
        self.header_line, header = sample[at]
        self.skipped = [line for line, _ in sample[:at]]  # the lines of titles and remarks
        self.lines: list[int] = []  # the line of each row of data
        self._separator = grid.separator
        self._length_of_short: dict[int, int] = {}  # the number of cells in each short row, by line
        self._are_new = bool(options.features_sought) and not options.transpose
        self._first_rows = sample[at:] if options.no_header else sample[at + 1 :]

        is_from_numpy = header[0] == "#" and grid.separator == " " and len(header) > len(sample[-1][1])
        if is_from_numpy:
            header = header[1:]
        if options.no_header:
            self.names = [str(number) for number in range(1, len(header) + 1)]
        else:
            self.names = list(map(clean_text, header))
        while not self.names[-1]:
            self.names.pop()

        rows = [cells for _, cells in self._first_rows]
        modal_length = mode(map(len, rows[-ROWS_SAMPLED // 2 :])) if rows else 0
        if modal_length == len(header) + 1 == len(self.names) + 1 and _start_with_row_names(rows, modal_length):
            self.names.insert(0, "")
        # Separators may trail, if they do so throughout: on one row alone they may mean that its cells have shifted.
        width = len(self.names)
        self._lengths = {width, max(width, len(header)), max(width, modal_length)}

    def data_rows(self, later_rows: Iterable[NumberedRow]) -> Iterator[list[str]]:
        """Yield the rows of data at the width of the header, recording their lines and skipping remarks."""
        width, previous_line = len(self.names), self.header_line
        for line, cells in chain(self._first_rows, later_rows):
            if self._is_remark(line, cells, previous_line):
                self.skipped.append(line)
            elif len(cells) in self._lengths and not any(map(clean_text, cells[width:])):
                self.lines.append(line)
                yield cells[:width]
            # With spaces as separators, any of the cells could be the absent one.
            elif len(cells) < width and self._separator != " ":
                self._length_of_short[line] = len(cells)
                self.lines.append(line)
                yield cells + [""] * (width - len(cells))
            else:
                raise self._ragged(line, len(cells))
            previous_line = line

    def check_short_rows(self, columns: list[TextCells]) -> list[Finding]:
        """Refuse a short row that may have lost a cell, or else return a note on the short rows.

        This runs after all rows are read, since only the full rows can show what a short one lacks.
        """
        short = self._length_of_short
        if not short:
            return []
        length_of = {row: short[line] for row, line in enumerate(self.lines) if line in short}
        if (row := first_faulty(columns, length_of, self._separator)) is not None:
            raise self._ragged(self.lines[row], length_of[row])
        lines = listed(map(str, short), 5)
        message = f"Took the last cells for empty in {count(len(short), 'row')} that end early: lines {lines}."
        return [Finding.of("short-rows", message)]

    def with_blanks(self, data_rows: Iterator[list[str]], blanks: list[NumberedRow]) -> Iterator[list[str]]:
        """Return the rows of data with the blank rows among them, since every new row must get a prediction.

        A blank row that only sets a title or a remark apart from the table is not included.
        """
        filled, width = list(data_rows), len(self.names)
        rows = dict(zip(self.lines, filled, strict=True))
        start = 0 if self._no_header and not self.skipped else self.header_line
        last_filled = max(rows, default=start)
        has_footnote = max(self.skipped, default=0) > last_filled
        for line, cells in blanks:
            is_within = start < line < last_filled
            # A single column has no separators.
            has_cells = len(cells) >= min(width, 2) or (width == 1 and is_within)
            if has_cells and (is_within or (line > last_filled and not has_footnote)):
                rows[line] = [""] * width
        self.lines = sorted(rows)
        return (rows[line] for line in self.lines)

    def _is_remark(self, line: int, cells: list[str], previous_line: int) -> bool:
        """Return whether a row is a comment, or a lone text that a blank row sets apart from the table."""
        if len(cells) not in self._lengths and _starts_with_hash(cells):
            return True
        is_alone = len(self.names) > 1 and not any(map(str.strip, islice(cells, 1, None)))
        if not (is_alone and any(map(str.isalpha, cells[0]))):
            return False
        if self._are_new and len(cells) in self._lengths and self._is_like_the_first_column(cells[0]):
            return False  # It is a sample that has a name and no values.
        follows_a_blank = line > previous_line + 1
        follows_a_remark = previous_line in self.skipped[-1:]
        return cells[0].startswith("# ") or follows_a_blank or follows_a_remark

    def _is_like_the_first_column(self, text: str) -> bool:
        full = [cells[0] for _, cells in self._first_rows if any(map(str.strip, cells[1:]))]
        n_words = [len(cell.split()) for cell in full if is_word(cell)]
        return len(text.split()) <= max(n_words, default=0 if full else 1)

    def _ragged(self, line: int, n_cells: int) -> InputError:
        header = f"{'first row' if self._no_header else 'header'} ({self._line_word} {self.header_line})"
        problem = f"it has {count(n_cells, 'cell')}, but the {header} has {len(self.names)}."
        remedies: list[Words] = ["Name every column."]
        if self._line_word == "line":
            remedies = [
                "Add or remove cells, or quote a value that holds a separator.",
                Text("If the separator was mistaken, give ", Option("separator"), "."),
            ]
        return refusal(self._path, "ragged-row", problem, *remedies, place=f", {self._line_word} {line}")


def _starts_with_hash(cells: list[str]) -> bool:
    return cells[0].partition(" ")[0] == "#"


def _start_with_row_names(rows: list[list[str]], length: int) -> bool:
    """Return whether rows that are one cell longer than the header start with names, as R's write.table gives."""
    is_trailing_separator = not any(cells[-1].strip() for cells in rows)
    return not is_trailing_separator and len({cells[0] for cells in rows if len(cells) == length}) == len(rows)


def _looks_like_data(names: list[str], columns: list[TextCells]) -> bool:
    """Return whether the header is like the rows below it: numbers above numbers, or values that recur below."""
    numbers, n_recurring, n_new = [], 0, 0
    pairs = list(zip(names, columns, strict=True))
    for name, column in pairs[:100] + pairs[100:][-100:]:
        if is_number(name):
            numbers.append(name)
        elif is_word(name):
            cells = column.first_texts(10**5)
            is_above_numbers = 2 * sum(map(is_number, cells[:20])) > len(cells[:20])
            if is_above_numbers:
                return False
            if name in cells:
                n_recurring += 1
            elif 2 * len(set(cells)) <= len(cells):
                n_new += 1
    if n_recurring or n_new:
        return n_recurring > n_new and n_recurring + len(numbers) > 1
    return len(numbers) > 1 and not _form_a_scale(numbers)


def _form_a_scale(numbers: list[str]) -> bool:
    """Return whether numbers are in order, as years or wavelengths are. Five or fewer must also be evenly spaced."""
    steps = np.diff(plain_values(numbers))
    are_in_order = (steps > 0).all() or (steps < 0).all()
    return bool(are_in_order and (len(steps) > 4 or np.ptp(steps) == 0))
