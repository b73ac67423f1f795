"""A column of dates or times, which is never a feature."""

import re
from dataclasses import dataclass
from typing import Self

from hetbench.data.columns.calendar import TIME_OF_DAY
from hetbench.data.columns.cell_kinds import CellKind
from hetbench.data.table import DataTable

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = rf"\d{{1,4}}(?P<mark>[-/.]) ?\d\d?(?P=mark) ?\d{{1,4}}|\d\d?[-. ]+{_MONTH}[-, ]+\d+|{_MONTH} \d\d?,? \d+"
_DATE = re.compile(rf"({_DAY})([t, ]+{TIME_OF_DAY})?|{TIME_OF_DAY}", re.IGNORECASE)


@dataclass(frozen=True)
class DateColumn:
    name: str

    @classmethod
    def fit(cls, table: DataTable, name: str) -> Self | None:
        if not table.holds_text(name):
            return None
        filled = (
            cell for cell in dict.fromkeys(table.texts(name)) if table.notation.kind(cell) is not CellKind.MISSING
        )
        first = next(filled, "")
        return cls(name) if _DATE.fullmatch(first) and all(map(_DATE.fullmatch, filled)) else None
