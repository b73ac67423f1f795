"""A column of dates or times. It is never a feature, but it can put the rows in order."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hetbench.core.text import quoted
from hetbench.data.columns.forms import Form
from hetbench.data.columns.number import NumberColumn
from hetbench.data.formats.cells import Numbers
from hetbench.data.table import Table

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:[\d.]+)? ?([ap]m|z|utc|[-+][\d:]+)?"
_DAY = rf"\d{{1,4}}(?P<mark>[-/.]) ?\d\d?(?P=mark) ?\d{{1,4}}|\d\d?[-. ]+{_MONTH}[-, ]+\d+|{_MONTH} \d\d?,? \d+"
_DATE = re.compile(rf"({_DAY})([t, ]+{_TIME})?|{_TIME}", re.IGNORECASE)
_YEAR_AND_MONTH = re.compile(r"\d{4}-\d\d")
_THREE_NUMBERS = re.compile(r"(\d+)[-/.] ?(\d+)[-/.] ?(\d+)(.*)")
_WRITE_ISO = "Write dates as 2024-01-31, or give numbers."


@dataclass(frozen=True)
class DateColumn:
    name: str

    @classmethod
    def fit(cls, table: Table, name: str) -> Self | None:
        if not table.holds_text(name):
            return None
        filled = (cell for cell in dict.fromkeys(table.texts(name)) if table.notation.form(cell) is not Form.GAP)
        first = next(filled, "")
        return cls(name) if _DATE.fullmatch(first) and all(map(_DATE.fullmatch, filled)) else None


def read_times(table: Table, name: str) -> Numbers:
    """Numbers in the order of the rows' times, from a column of numbers or of dates."""
    cells = table.texts(name)
    is_gap = np.array([table.notation.form(cell) is Form.GAP for cell in cells])
    if is_gap.any():
        raise table.missing_error("time", name, is_gap)
    if any(table.notation.form(cell) is Form.WORD for cell in set(cells)):
        return _dates(table, name, cells)
    times = NumberColumn(name, is_empty=False, is_percent=table.is_percent(name), is_flag=False).transform(table).values
    if np.isnan(times).any():
        raise table.missing_error("time", name, np.isnan(times))
    return times


def _dates(table: Table, name: str, cells: list[str]) -> Numbers:
    for row, cell in enumerate(cells):
        if not (_DATE.fullmatch(cell) or _YEAR_AND_MONTH.fullmatch(cell)):
            raise table.error(f"{quoted(cell)} is neither a date nor a number. {_WRITE_ISO}", name, row)
        if (parts := _THREE_NUMBERS.fullmatch(cell)) and 4 not in (len(parts[1]), len(parts[3])):
            raise table.error(f"{quoted(cell)} does not show which number is the year. {_WRITE_ISO}", name, row)
    readings = [_seconds(cells, day_first) for day_first in (True, False)]
    possible = [seconds for seconds in readings if not np.isnan(seconds).any()]
    if not possible:
        row = int(np.isnan(min(readings, key=lambda seconds: np.isnan(seconds).sum())).argmax())
        raise table.error(f"{quoted(cells[row])} is no date, or is written unlike the others. {_WRITE_ISO}", name, row)
    orders = [np.unique(seconds, return_inverse=True)[1] for seconds in possible]
    if (differs := orders[0] != orders[-1]).any():
        row = int(differs.argmax())
        problem = f"{quoted(cells[row])} may have the day first or the month first, and the order depends on which."
        raise table.error(f"{problem} {_WRITE_ISO}", name, row)
    return possible[0]


def _seconds(cells: list[str], day_first: bool) -> Numbers:
    """NaN for a cell that is no date. pandas alone would swap the day and the month of just those that need it."""
    texts, is_impossible = [], []
    for cell in cells:
        month = "1"
        if parts := _THREE_NUMBERS.fullmatch(cell):
            year, month, day, rest = parts.groups()
            if len(day) == 4:
                year, month, day = (day, month, year) if day_first else (day, year, month)
            cell = f"{year}-{month:0>2}-{day:0>2}{rest}"
        texts.append(cell)
        is_impossible.append(int(month) > 12)
    moments = pd.to_datetime(pd.Series(texts), format="mixed", utc=True, errors="coerce")
    return np.where(is_impossible, np.nan, (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds())
