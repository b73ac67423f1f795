"""Telling rows whose last, empty cells were not written, as by MaxQuant, from rows that have lost a cell."""

from collections import defaultdict
from collections.abc import Sequence

from hetbench.data.columns.cell_kinds import is_number, is_word
from hetbench.data.formats.cells import TextCells

_COMMON_SHARE = 0.1  # If a smaller share of the rows is short, they may be accidents.


def first_faulty(columns: Sequence[TextCells], length_of: dict[int, int], separator: str) -> int | None:
    """Return the first short row that may have lost a cell, or None if all can be read as they stand.

    `length_of` gives the number of cells in each short row, by position. In `columns` those rows are padded with empty
    cells.
    """
    last_cells = columns[-1].texts()
    full_rows = [row for row in range(len(last_cells)) if row not in length_of]
    endings = [last_cells[row] for row in full_rows]
    last_words = set(filter(is_word, set(endings)))

    n_short = sum(length > 1 for length in length_of.values())  # A row of one cell may be a remark.
    is_a_habit = n_short >= max(2, endings.count(""))
    a_shift_would_show = bool(last_words)
    are_common = n_short >= _COMMON_SHARE * len(last_cells)
    header_may_be_split = not full_rows and separator != "\t" and len(set(length_of.values())) == 1
    if header_may_be_split or not (is_a_habit and (are_common or a_shift_would_show)):
        return min(length_of)

    rows_of_length = defaultdict(list)
    for row, length in length_of.items():
        rows_of_length[length].append(row)
    shifted = []
    for length, rows in rows_of_length.items():
        cells = columns[length - 1].texts()
        in_full_rows = {cells[row] for row in full_rows}
        holds_numbers = any(map(is_number, in_full_rows)) and not any(map(is_word, in_full_rows))
        holds_words = any(map(is_word, in_full_rows)) and not any(map(is_number, in_full_rows))
        for row in rows:
            cell = cells[row]
            is_from_the_end = cell in last_words and cell not in in_full_rows
            is_of_another_kind = (holds_numbers and is_word(cell)) or (holds_words and is_number(cell))
            if is_from_the_end or (is_of_another_kind and is_word(cell) == bool(last_words)):
                shifted.append(row)
    return min(shifted, default=None)
