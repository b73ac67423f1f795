"""Finding the table in a file's contents: its sheet or variables, its header, and whether it is transposed.

Unlike a format's reader, the layout may look at the options that name columns, since they show where the table is.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.columns.notation import Notation
from hetbench.data.formats import opened
from hetbench.data.formats.cells import Cells, TextCells
from hetbench.data.formats.contents import Contents, Frame, RawTable, RObjects, TextGrid, Variables, Workbook
from hetbench.data.formats.files import File
from hetbench.data.layout.frames import table_from_frame
from hetbench.data.layout.grid import table_from_grid
from hetbench.data.layout.r_objects import table_from_r
from hetbench.data.layout.sheets import chosen_sheet
from hetbench.data.layout.transposing import transposed
from hetbench.data.layout.variables import table_from_variables
from hetbench.data.names import mentioned, number_repeats
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable


class Fetched(NamedTuple):
    """A table that has already been read, such as one from OpenML, and the name that messages give it."""

    called: Path
    raw: RawTable


TableSource: TypeAlias = Path | pd.DataFrame | Fetched


def read_table(source: TableSource, options: DataOptions, called: str = "the DataFrame") -> DataTable:
    """Read a file or a DataFrame as a table with one row for each sample. Messages name a DataFrame as `called`."""
    if isinstance(source, Fetched):
        return _as_table(source.called, _laid_out(source.called, source.raw, options), options)
    if isinstance(source, pd.DataFrame):
        path = Path(called)
        return _as_table(path, _laid_out(path, table_from_frame(path, source, options), options), options)
    file = File(source, options.encoding, options.separator)
    with opened(file) as contents:
        raw = _laid_out(source, contents, options)
    return _as_table(source, replace(raw, findings=[*file.findings, *raw.findings]), options)


def _laid_out(path: Path, contents: Contents, options: DataOptions) -> RawTable:
    """Return the table in the contents, with one row for each sample."""
    if isinstance(contents, Workbook):
        contents = chosen_sheet(path, contents, options)
    if isinstance(contents, TextGrid):
        return table_from_grid(path, contents, options)
    if isinstance(contents, Variables):
        return table_from_variables(path, contents, options)
    if isinstance(contents, RObjects):
        return table_from_r(path, contents, options, lambda frame: _laid_out(path, frame, options))
    if isinstance(contents, Frame):
        raw = replace(table_from_frame(path, contents.frame, options), declared=contents.declared)
        return replace(raw, is_transposed=True) if contents.is_transposed else _laid_out(path, raw, options)
    if contents.n_describing:
        return transposed(path, contents, options)
    if contents.default_target and not options.target:
        default = contents.default_target()
        declared = replace(contents.declared, targets=default.names, advice=default.advice)
        contents = replace(contents, declared=declared, findings=[*contents.findings, *default.findings])
    return transposed(path, _bare(contents, options), options) if options.transpose else contents


def _bare(raw: RawTable, options: DataOptions) -> RawTable:
    """Return only the names and values, for transposing: what a file declares of its columns is untrue of rows."""
    cells, _ = _with_numbers(raw, options)
    if raw.ids is None:
        return RawTable(raw.names, cells)
    return RawTable(["", *raw.names], [TextCells.of(raw.ids.tolist()), *cells])


def _with_numbers(raw: RawTable, options: DataOptions) -> tuple[list[Cells], Notation]:
    """Return the cells with every clearly numeric column parsed, and the notation that they showed.

    They are parsed now so that all rows and columns help to decide the decimal mark. Columns that the user or the file
    named stay as they are written, since in those 1.10 may differ from 1.1.
    """
    notation = Notation(options.missing, options.decimal, raw.separator)
    cells = list(raw.cells)
    if raw.is_typed:
        return cells, notation
    as_written = mentioned([*options.roles, *options.drop, *options.categorical], dict.fromkeys(raw.names))
    as_written |= {"", *raw.declared.nominal, *raw.declared.annotations}
    positions = [at for at, name in enumerate(raw.names) if name not in as_written]
    notation = notation.settled(cells[at] for at in positions)
    for at in positions:
        cells[at] = notation.numbers_if_sure(cells[at])
    return cells, notation


def _as_table(path: Path, raw: RawTable, options: DataOptions) -> DataTable:
    """Parse the numbers and give every column a distinct name."""
    cells, notation = _with_numbers(raw, options)
    row_numbers = np.arange(1, cells[0].n_rows + 1)
    table = DataTable(
        path,
        columns={},
        declared=raw.declared,
        notation=notation,
        row_numbers=row_numbers,
        ids=raw.ids,
        lines=row_numbers if raw.lines is None else raw.lines,
        line_word=raw.line_word,
        column_word=raw.column_word,
        is_transposed=raw.is_transposed,
        findings=list(raw.findings),
    )
    old_name_of = {}
    for at, (old_name, name) in enumerate(zip(raw.names, number_repeats(raw.names), strict=True)):
        if not old_name:
            _take_unnamed(table, at, cells[at].texts())
            continue
        table.columns[name] = cells[at]
        if name != old_name:
            old_name_of[name] = old_name
    if old_name_of:
        table.repeated = old_name_of
        renamed = listed(f"{quoted(old_name)} as {quoted(name)}" for name, old_name in old_name_of.items())
        message = f"Kept the {table.column_word}s whose name is already taken: {renamed}."
        table.report("repeated-names", message, columns=old_name_of)
    return table


def _take_unnamed(table: DataTable, at: int, texts: list[str]) -> None:
    """Deal with a column that has no name: skip it if blank, take row names from it if first, or else refuse it."""
    example = next(filter(None, texts), None)
    if example is None:
        return
    if at > 0:
        problem = f"column {at + 1} has values, such as {quoted(example)}, but no name."
        remedies = "Name it or delete it.", Text("If no column has a name, add ", Option("no_header", True), ".")
        raise table.error("unnamed-column", problem, *remedies)
    table.ids = np.array(texts, object)
    table.report("row-names", "Left out the first column, which has no name (row names, as pandas and R write them).")
