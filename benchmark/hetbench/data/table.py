"""A table as it was read, from a file or from the user's DataFrame, before any column has a role."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hetbench.core.errors import InputError, unknown
from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.columns.notation import Notation
from hetbench.data.formats.cells import Cells, NumberCells, TextCells
from hetbench.data.formats.contents import Declared
from hetbench.data.formats.files import refusal
from hetbench.data.names import matches, name_with_levels, typed_parts


@dataclass
class Table:
    path: Path
    columns: dict[str, Cells]
    declared: Declared
    notation: Notation
    row_numbers: NDArray[np.int64]  # from 1, among the data rows of the file
    ids: NDArray[Any] | None  # the names of the rows
    lines: NDArray[Any]  # where each row is in the file
    line_word: str  # what messages call a place in `lines`
    column_word: str
    is_turned: bool  # the layout has seen to --transpose
    findings: list[Finding]
    repeated: dict[str, str] = field(default_factory=dict)  # x.1 was a second x
    without_target: "Table | None" = None  # the rows that were left out because they have no target

    def __len__(self) -> int:
        return len(self.row_numbers)

    def texts(self, name: str) -> list[str]:
        return self.columns[name].texts()

    def holds_text(self, name: str) -> bool:
        return isinstance(self.columns[name], TextCells)

    def is_percent(self, name: str) -> bool:
        cells = self.columns[name]
        return cells.is_percent if isinstance(cells, NumberCells) else cells.any_holds("%")

    def is_gap(self, name: str, cell: str) -> bool:
        """Where a file declares its categories, NA is one of them."""
        if name in self.declared.nominal and self.notation.missing is None:
            return not cell
        return self.notation.is_gap(cell)

    def take(self, rows: NDArray[np.bool_]) -> Self:
        """The findings stay shared with the whole table."""
        if rows.all():
            return self
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        ids = None if self.ids is None else self.ids[rows]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], lines=self.lines[rows], ids=ids)

    def report(
        self, code: str, message: str, columns: Iterable[str] = (), rows: NDArray[np.bool_] | list[int] | None = None
    ) -> None:
        """`rows` is a mask, or positions in this table."""
        row_numbers = [] if rows is None else self.row_numbers[rows].tolist()
        self.findings.append(Finding.of(code, message, columns=columns, rows=row_numbers))

    def error(self, problem: str, column: str | None = None, row: int | None = None) -> InputError:
        place = "" if row is None else f", {self.line_word} {self.lines[row]}"
        if column is not None:
            place += f", {self.column_word} {quoted(column)}"
        return refusal(self.path, problem, place)

    def missing_error(self, role: str, column: str, is_gap: NDArray[np.bool_], advice: str = "") -> InputError:
        problem = f"the {role} is missing ({is_gap.sum():,} of {len(self):,} rows)."
        return self.error(f"{problem} Fill it in, or delete those rows.{advice}", column, int(is_gap.argmax()))

    def places(self, rows: NDArray[np.bool_]) -> str:
        word = f"{self.line_word}s" if rows.sum() > 1 else self.line_word
        return f"{word} {listed(map(str, self.lines[rows]), 5)}"

    def require(self, needed: Sequence[str], trained_on: str, known: Collection[str]) -> None:
        """Makes sure of columns that the training table has, which may be in another case here."""
        spare = {name.casefold(): name for name in self.columns if name not in known}
        absent = []
        for name in needed:
            if name in self.columns:
                continue
            if name.casefold() in spare:
                self.columns[name] = self.columns.pop(spare.pop(name.casefold()))
            elif self.declared.absent_is_zero:
                self.columns[name] = NumberCells(np.zeros(len(self)))
            else:
                absent.append(name)
        if absent:
            plural, them = ("s", "them") if len(absent) > 1 else ("", "it")
            problem = f"it lacks the {self.column_word}{plural} {listed(map(quoted, absent), 4)} of {trained_on}."
            raise self.error(f"{problem} Add {them}, or leave {them} out of the run with --drop.")

    def select(self, typed: Iterable[str], option: str) -> list[str]:
        """In the file's order, so that the order of typing does not change the data set."""
        typed = list(typed)
        if name := name_with_levels(typed, self.columns):
            return [name]
        chosen: set[str] = set()
        for part in typed_parts(typed, self.columns):
            if found := self.declared.aliases.get(part) or matches(part, self.columns):
                chosen.update(found)
            elif "*" in part:
                names = listed(map(quoted, self.columns))
                raise self.error(f"{option} {quoted(part)} matches no column. Choose from: {names}.")
            else:
                raise self.error(unknown(f"{option} column", part, self.columns))
        return [name for name in self.columns if name in chosen]
