"""A table as it was read, from a file or from the user's DataFrame, before any column has a role."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text, Words
from hetbench.core.text import listed, quoted
from hetbench.data.columns.notation import Notation
from hetbench.data.formats.cells import Cells, NumberCells, TextCells
from hetbench.data.formats.contents import Declared
from hetbench.data.formats.files import refusal
from hetbench.data.names import matches, name_with_levels, typed_parts

# These are words and not options, since `predict` reads the run's data again and has none of these options.
_COLUMN_OF_OPTION = {"drop": "column to drop", "hold_out": "column to hold out", "covariates": "covariate"}


@dataclass
class DataTable:
    """Named columns of cells, with one row for each sample, and what messages need to point to a place in the file."""

    path: Path
    columns: dict[str, Cells]
    declared: Declared
    notation: Notation
    row_numbers: NDArray[np.int64]  # each row's position among the data rows of the file, from 1
    ids: NDArray[Any] | None  # the names of the rows, if they have any
    lines: NDArray[Any]  # where each row is in the file
    line_word: str  # what messages call an entry of `lines`: "line", "row" or "sample"
    column_word: str  # what messages call a column: "column" or "feature"
    is_transposed: bool  # whether the reader chose the orientation, as it does when samples are columns
    findings: list[Finding]
    # The original name of each column that was renamed, such as {"x.1": "x"}.
    repeated: dict[str, str] = field(default_factory=dict)
    without_target: "DataTable | None" = None  # the rows that were left out because they have no target

    def __len__(self) -> int:
        return len(self.row_numbers)

    def texts(self, name: str) -> list[str]:
        return self.columns[name].texts()

    def holds_text(self, name: str) -> bool:
        return isinstance(self.columns[name], TextCells)

    def is_percent(self, name: str) -> bool:
        cells = self.columns[name]
        return cells.is_percent if isinstance(cells, NumberCells) else cells.any_holds("%")

    def is_missing(self, name: str, cell: str) -> bool:
        """Return whether a cell is a missing value. In a column of declared categories, NA is a category."""
        if name in self.declared.nominal and self.notation.missing is None:
            return not cell
        return self.notation.is_missing(cell)

    def take(self, rows: NDArray[np.bool_]) -> Self:
        """Return a table of these rows, which shares its list of findings with this one."""
        if rows.all():
            return self
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        ids = None if self.ids is None else self.ids[rows]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], lines=self.lines[rows], ids=ids)

    def report(
        self,
        code: str,
        cause: Words,
        *remedies: Words,
        columns: Iterable[str] = (),
        rows: NDArray[np.bool_] | list[int] | None = None,
    ) -> None:
        """Add a finding about this table. `rows` is a mask, or positions in this table."""
        row_numbers = [] if rows is None else self.row_numbers[rows].tolist()
        self.findings.append(Finding.of(code, cause, *remedies, columns=columns, rows=row_numbers))

    def error(
        self, code: str, problem: Words, *remedies: Words, column: str | None = None, row: int | None = None
    ) -> InputError:
        """Return an error that names the file, and the line and the column if they are given."""
        place = "" if row is None else f", {self.line_word} {self.lines[row]}"
        if column is not None:
            place += f", {self.column_word} {quoted(column)}"
        return refusal(self.path, code, problem, *remedies, place=place)

    def missing_error(self, role: str, column: str, is_missing: NDArray[np.bool_], *remedies: Words) -> InputError:
        """Return the error for missing values in a column that must be complete, such as the group."""
        problem = f"the {role} is missing ({is_missing.sum():,} of {len(self):,} rows)."
        remedies = ("Fill it in, or delete those rows.", *remedies)
        return self.error("incomplete-column", problem, *remedies, column=column, row=int(is_missing.argmax()))

    def places(self, rows: NDArray[np.bool_]) -> str:
        """Return where these rows are in the file, such as 'lines 10, 25'."""
        word = f"{self.line_word}s" if rows.sum() > 1 else self.line_word
        return f"{word} {listed(map(str, self.lines[rows]), 5)}"

    def require(self, needed: Sequence[str], trained_on: str, known: Collection[str]) -> None:
        """Make sure that the table has these columns of the training table, or refuse it.

        A column whose name differs only in case is renamed, unless that name is among the `known` training columns.
        """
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
            remedy = Text(f"To leave {them} out of the run, use ", Option("drop"), ".")
            raise self.error("absent-columns", problem, f"Add {them}.", remedy)

    def select(self, typed: Iterable[str], option: str) -> list[str]:
        """Return the columns that the user typed for an option, and refuse a name or a glob that matches none.

        They are returned in the file's order, so that the order of typing does not change the data set.
        """
        typed = list(typed)
        if name := name_with_levels(typed, self.columns):
            return [name]
        chosen: set[str] = set()
        for part in typed_parts(typed, self.columns):
            if found := self.declared.aliases.get(part) or matches(part, self.columns):
                chosen.update(found)
            else:
                raise self._unknown_column(part, option)
        return [name for name in self.columns if name in chosen]

    def _unknown_column(self, typed: str, option: str) -> InputError:
        kind = _COLUMN_OF_OPTION.get(option, f"{option} column")
        if "*" in typed:
            choices = f"Choose from: {listed(map(quoted, self.columns))}."
            return self.error("unknown-name", f"{quoted(typed)} matches no {kind}.", choices)
        message = unknown_name(kind, typed, self.columns).message
        return self.error(message.code, message.cause, *message.remedies)
