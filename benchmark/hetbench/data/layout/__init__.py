"""From what a format found to a table: its sheet or variables, its header, and which way round it lies.

Unlike a format, the layout may look at the options that name columns, since they show where the table is.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from hetbench.core.text import listed, quoted
from hetbench.data.columns.notation import Notation
from hetbench.data.formats import opened
from hetbench.data.formats.cells import Cells, TextCells
from hetbench.data.formats.contents import Columns, Contents, Frame, Grid, Tables, Variables, Workbook
from hetbench.data.formats.files import File
from hetbench.data.layout.frames import columns_of_frame
from hetbench.data.layout.grid import columns_of_grid
from hetbench.data.layout.sheets import chosen_sheet
from hetbench.data.layout.tables import columns_of_tables
from hetbench.data.layout.transposing import transposed
from hetbench.data.layout.variables import columns_of_variables
from hetbench.data.names import mentioned, number_repeats
from hetbench.data.options import DataOptions
from hetbench.data.table import Table


class Fetched(NamedTuple):
    """A table that has been read already, and what messages call it."""

    called: Path
    columns: Columns


TableSource: TypeAlias = Path | pd.DataFrame | Fetched


def read_table(source: TableSource, options: DataOptions, called: str = "the DataFrame") -> Table:
    if isinstance(source, Fetched):
        return _as_table(source.called, _laid_out(source.called, source.columns, options), options)
    if isinstance(source, pd.DataFrame):
        path = Path(called)
        return _as_table(path, _laid_out(path, columns_of_frame(path, source, options), options), options)
    file = File(source, options.encoding, options.separator)
    with opened(file) as contents:
        columns = _laid_out(source, contents, options)
    return _as_table(source, replace(columns, findings=[*file.findings, *columns.findings]), options)


def _laid_out(path: Path, contents: Contents, options: DataOptions) -> Columns:
    """With a row for each example."""
    if isinstance(contents, Workbook):
        contents = chosen_sheet(path, contents, options)
    if isinstance(contents, Grid):
        return columns_of_grid(path, contents, options)
    if isinstance(contents, Variables):
        return columns_of_variables(path, contents, options)
    if isinstance(contents, Tables):
        return columns_of_tables(path, contents, options, lambda frame: _laid_out(path, frame, options))
    if isinstance(contents, Frame):
        columns = replace(columns_of_frame(path, contents.frame, options), declared=contents.declared)
        return replace(columns, is_turned=True) if contents.is_turned else _laid_out(path, columns, options)
    if contents.n_describing:
        return transposed(path, contents, options)
    if contents.usual_target and not options.target:
        usual = contents.usual_target()
        declared = replace(contents.declared, targets=usual.names, advice=usual.advice)
        contents = replace(contents, declared=declared, findings=[*contents.findings, *usual.findings])
    return transposed(path, _bare(contents, options), options) if options.transpose else contents


def _bare(columns: Columns, options: DataOptions) -> Columns:
    """Names and values alone: what a file declares of its columns does not hold for its rows."""
    cells, _ = _with_numbers(columns, options)
    if columns.ids is None:
        return Columns(columns.names, cells)
    return Columns(["", *columns.names], [TextCells.of(columns.ids.tolist()), *cells])


def _with_numbers(columns: Columns, options: DataOptions) -> tuple[list[Cells], Notation]:
    """Text that is surely numbers is parsed now, so that all the rows and columns have a say in the decimal mark.

    The columns that the user or the file named stay as they are written, since in those 1.10 may not be 1.1.
    """
    notation = Notation(options.missing, options.decimal, columns.separator)
    cells = list(columns.cells)
    if columns.is_typed:
        return cells, notation
    as_written = mentioned([*options.roles, *options.drop, *options.categorical], dict.fromkeys(columns.names))
    as_written |= {"", *columns.declared.nominal, *columns.declared.annotations}
    positions = [at for at, name in enumerate(columns.names) if name not in as_written]
    notation = notation.settled(cells[at] for at in positions)
    for at in positions:
        cells[at] = notation.numbers_if_sure(cells[at])
    return cells, notation


def _as_table(path: Path, columns: Columns, options: DataOptions) -> Table:
    cells, notation = _with_numbers(columns, options)
    row_numbers = np.arange(1, cells[0].n_rows + 1)
    table = Table(
        path,
        columns={},
        declared=columns.declared,
        notation=notation,
        row_numbers=row_numbers,
        ids=columns.ids,
        lines=row_numbers if columns.lines is None else columns.lines,
        line_word=columns.line_word,
        column_word=columns.column_word,
        is_turned=columns.is_turned,
        findings=list(columns.findings),
    )
    old_name_of = {}
    for at, (old_name, name) in enumerate(zip(columns.names, number_repeats(columns.names), strict=True)):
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
        table.report("repeated-names", message, old_name_of)
    return table


def _take_unnamed(table: Table, at: int, texts: list[str]) -> None:
    """A column with no name may be blank, or the first, which names the rows."""
    example = next(filter(None, texts), None)
    if example is None:
        return
    if at > 0:
        problem = f"column {at + 1} has values, such as {quoted(example)}, but no name."
        raise table.error(f"{problem} Name it or delete it, or add --no-header if no column has a name.")
    table.ids = np.array(texts, object)
    table.report("row-names", "Left out the first column, which has no name (row names, as pandas and R write them).")
