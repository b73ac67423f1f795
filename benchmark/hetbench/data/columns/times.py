"""The time column, whose numbers, dates or ordered categories put the rows in order."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import rankdata

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.text import quoted
from hetbench.data.columns.calendar import has_short_year, is_date, possible_seconds, seconds
from hetbench.data.columns.cell_kinds import CellKind
from hetbench.data.columns.number import column_values
from hetbench.data.formats.cells import Numbers, number_text
from hetbench.data.table import DataTable

_WRITE_ISO = "Write dates as 2024-01-31, or give numbers."
_YEAR = r"((?:19|20)\d\d)"
# These dates also pass for numbers. Each is matched with four decimals, since 01.2020 as a number is 1.202.
_DATES_AS_NUMBERS = {
    rf"(\d\d?)\.{_YEAR}": r"\1/\2",  # 03.2015
    rf"(\d\d?){_YEAR}\.0000": r"\1/\2",  # 032015
    rf"(\d\d?)(\d\d){_YEAR}\.0000": r"\1/\2/\3",  # 31032015 or 03312015
}
_YEAR_AND_COUNT = re.compile(rf"{_YEAR}\.([1-9]|[1-4]\d|5[0-3])")  # 2015.9, followed by 2015.10


def read_times(table: DataTable, name: str) -> Numbers:
    """Return numbers that are in the order of the rows' times, and report the first time and the last."""
    cells = table.texts(name)
    is_missing = np.array([table.notation.kind(cell) is CellKind.MISSING for cell in cells])
    if is_missing.any():
        raise table.missing_error("time", name, is_missing)
    try:
        times = _as_written(table, name, cells)
    except InputError:
        # Labels such as 'Baseline' and 'Week 2' have the order of their codes, or of an ordered type.
        position_of = table.declared.codes.get(name) or table.declared.ranks.get(name)
        if not position_of or _are_alphabetical_dates(position_of):
            raise
        times = np.array([position_of[cell] for cell in cells], float)
    first, last = (quoted(_as_shown(cells[at])) for at in (times.argmin(), times.argmax()))
    table.report("times", f"The first time in {quoted(name)} is {first}, and the last is {last}.", columns=[name])
    return times


def _are_alphabetical_dates(position_of: Mapping[str, float]) -> bool:
    """Return whether dates were merely numbered in the order of their text, as by Stata's `encode`."""
    labels = sorted(position_of, key=position_of.__getitem__)
    return labels == sorted(labels) and all(is_date(label) or has_short_year(label) for label in labels)


def _as_shown(cell: str) -> str:
    """Return the cell as the user sees it. A workbook's number 1.5 is held as 15e-1."""
    return number_text(float(cell)) if re.fullmatch(r"-?\d+e-?\d+", cell) else cell


def _as_written(table: DataTable, name: str, cells: list[str]) -> Numbers:
    """Return the times from the text of the cells, as numbers or as dates, and refuse an ambiguous order."""
    if all(re.fullmatch(rf"(0?[1-9]|1[0-2])\.{_YEAR}", cell) for cell in cells):  # whatever the decimal mark is
        return _dates(table, name, [cell.replace(".", "/") for cell in cells], cells)
    if any(table.notation.kind(cell) is CellKind.WORD for cell in set(cells)):
        return _dates(table, name, cells, cells)
    values = column_values(table, name)
    assert values is not None
    numbers = table.notation.with_markers_as_nan(values)
    if np.isnan(numbers).any():
        raise table.missing_error("time", name, np.isnan(numbers))
    dates = _spelt_as_dates(numbers)
    if dates and any(_ranks_differ(times, numbers).any() for times in possible_seconds(dates)):
        return _dates(table, name, dates, cells)
    if (row := _first_ambiguous(cells, numbers)) is not None:
        problem = f"{quoted(cells[row])} may be a number or a date, and the order depends on which."
        remedy = "Write dates as 2024-01-31, and numbers without leading zeros."
        raise table.error("ambiguous-time", problem, remedy, column=name, row=row)
    return numbers


def _spelt_as_dates(numbers: Numbers) -> list[str]:
    """Return the numbers as dates if every one of them ends in a year, and otherwise nothing."""
    if not np.allclose(numbers, numbers.round(4), rtol=0, atol=1e-9):
        return []
    texts = [f"{number:.4f}" for number in numbers]
    for pattern, date in _DATES_AS_NUMBERS.items():
        if all(re.fullmatch(pattern, text) for text in texts):
            return [re.sub(pattern, date, text) for text in texts]
    return []


def _first_ambiguous(cells: list[str], numbers: Numbers) -> int | None:
    """Return a row whose number is written like a date that would sort differently, if there is one."""
    # Leading zeros suggest a date with a short year or none, such as 03.15 or 010315.
    padded = next((row for row, cell in enumerate(cells) if re.match(r"0\d", cell)), None)
    if padded is not None:
        if all(re.fullmatch(r"[0-3]\d\.\d\d", cell) for cell in cells):
            return padded
        if all(re.fullmatch(r"\d{6}", cell) for cell in cells):
            year_last = possible_seconds([f"{cell[:2]}/{cell[2:4]}/20{cell[4:]}" for cell in cells])
            # With the year first, the numbers are in order unless the century changes.
            year_first = possible_seconds([f"20{cell[:2]}/{cell[2:4]}/{cell[4:]}" for cell in cells])
            return padded if year_last or (year_first and max(cells) > "5") else None
    texts = [number_text(number) for number in numbers.tolist()]
    parts = [match for text in texts if (match := _YEAR_AND_COUNT.fullmatch(text))]
    if len(parts) == len(texts):
        differs = _ranks_differ(np.array([100 * int(part[1]) + int(part[2]) for part in parts]), numbers)
        return int(differs.argmax()) if differs.any() else None
    return None


def _dates(table: DataTable, name: str, dates: Sequence[str], cells: Sequence[str]) -> Numbers:
    """Return the seconds of each date. `cells` are the same dates as the file spells them."""
    for date in dict.fromkeys(dates):
        if not is_date(date):
            code, problem = "bad-time", "is neither a date nor a number."
            if has_short_year(date):
                code = "ambiguous-time"
                problem = "is ambiguous: it has no year of four digits, so its century and its order are unknown."
            row = dates.index(date)
            raise table.error(code, f"{quoted(cells[row])} {problem}", _WRITE_ISO, column=name, row=row)
    possible = possible_seconds(dates)
    if not possible:
        is_invalid = min((np.isnan(seconds(dates, day_first)) for day_first in (True, False)), key=np.sum)
        row = int(is_invalid.argmax())
        problem = f"{quoted(cells[row])} is not a valid date, or is written unlike the others."
        raise table.error("bad-time", problem, _WRITE_ISO, column=name, row=row)
    if (differs := _ranks_differ(possible[0], possible[-1])).any():
        row = int(differs.argmax())
        problem = f"{quoted(cells[row])} may have the day first or the month first, and the order depends on which."
        raise table.error("ambiguous-time", problem, _WRITE_ISO, column=name, row=row)
    return possible[0]


def _ranks_differ(one: Numbers, other: Numbers) -> Array:
    """Return which rows have another rank in one reading of the times than in the other."""
    return rankdata(one, "dense") != rankdata(other, "dense")
