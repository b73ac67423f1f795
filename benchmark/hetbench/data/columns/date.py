"""A column of dates or times, which is a feature only if it is a date of birth or the user keeps it."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.text import one_line, quoted
from hetbench.data.columns.calendar import TIME_OF_DAY, has_short_year, is_date, seconds
from hetbench.data.columns.cell_kinds import CellKind
from hetbench.data.columns.column import Coded
from hetbench.data.formats.cells import Numbers
from hetbench.data.table import DataTable

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"\d{{1,4}}(?P<mark>[-/.]) ?\d\d?(?P=mark) ?\d{{1,4}}|\d\d?[-. ]+{_MONTH}[-, ]+\d+|{_MONTH} \d\d?,? \d+"
_DATE = re.compile(rf"({_DAY})([t, ]+{TIME_OF_DAY})?|{TIME_OF_DAY}", re.IGNORECASE)
_BIRTH = re.compile(
    r"\b(dob|d o b|born|bday|bdate)\b|\b(date ?of|dt)?(birth|brth)"
    r"|geburt|geboorte|naissance|nacimiento|nasc(ita|imento)"
)
_SECONDS_A_YEAR = 365.2425 * 24 * 3600


def holds_dates(table: DataTable, name: str) -> bool:
    """Return whether every filled cell of a column is a day or a time of day."""
    if not table.holds_text(name):
        return False
    filled = (cell for cell in dict.fromkeys(table.texts(name)) if table.notation.kind(cell) is not CellKind.MISSING)
    first = next(filled, "")
    return bool(_DATE.fullmatch(first)) and all(map(_DATE.fullmatch, filled))


def is_named_for_birth(name: str) -> bool:
    """Return whether a column has a name such as 'birth_date', 'DOB' or 'dateOfBirth'."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name)
    return bool(_BIRTH.search(words.lower()))


@dataclass(frozen=True)
class DateColumn:
    """Dates that are read as years since 1970."""

    name: str
    day_first: bool | None  # None if no training date shows the order, as when they are written 2024-01-31
    is_empty: bool = False

    @classmethod
    def fit(cls, table: DataTable, name: str) -> Self | None:
        """Return the fitted column, or None unless it holds mostly dates. Any other cell among dates is refused."""
        cells = table.notation.kinds(table.columns[name]) if table.holds_text(name) else {}
        if 2 * sum(bool(is_date(cell) or _DATE.fullmatch(cell)) for cell in cells) <= len(cells):
            return None
        return cls(name, _read(table, name, None)[1])

    def transform(self, table: DataTable) -> Coded:
        return Coded(_read(table, self.name, self.day_first)[0] / _SECONDS_A_YEAR)


def _read(table: DataTable, name: str, day_first: bool | None) -> tuple[Numbers, bool | None]:
    """Return each date's seconds since 1970, and whether the day comes first. None leaves that to the cells."""
    cells = table.texts(name)
    rows = [row for row, cell in enumerate(cells) if table.notation.kind(cell) is not CellKind.MISSING]
    values = np.full(len(cells), np.nan)
    if not rows:
        return values, day_first
    dates = [cells[row] for row in rows]
    readings = {order: seconds(dates, order) for order in ((True, False) if day_first is None else (day_first,))}
    valid = [order for order, reading in readings.items() if not np.isnan(reading).any()]
    if not valid:
        row = rows[min(map(np.isnan, readings.values()), key=np.sum).argmax()]
        if has_short_year(cells[row]):
            raise _refusal(table, name, row, "ambiguous-date", "has no year of four digits, so its century is unknown")
        others = "the others" if day_first is None else "the training dates"
        raise _refusal(table, name, row, "bad-date", f"is not a valid date, or is written unlike {others}")
    if (differs := readings[valid[0]] != readings[valid[-1]]).any():
        problem = "may have the day first or the month first"
        raise _refusal(table, name, rows[differs.argmax()], "ambiguous-date", problem)
    values[rows] = readings[valid[0]]
    return values, valid[0] if len(valid) == 1 else None


def _refusal(table: DataTable, name: str, row: int, code: str, problem: str) -> InputError:
    return table.error(
        code,
        f"{quoted(table.texts(name)[row])} {problem}.",
        "Write dates as 2024-01-31, and leave unknown ones empty.",
        Text("To leave the column out, give ", Option("drop", one_line(name)), "."),
        column=name,
        row=row,
    )
