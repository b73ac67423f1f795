"""Choosing among the tables of an R file, and putting its loose vectors, such as the classes, beside the one chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hetbench.core.errors import unknown
from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.formats.contents import Columns, Frame, Tables
from hetbench.data.formats.files import refusal
from hetbench.data.layout.frames import columns_of_frame
from hetbench.data.layout.sheets import SeveralSheetsError, UnknownSheetError
from hetbench.data.names import clean_text, matches, mentioned, typed_parts
from hetbench.data.options import DataOptions

_USUAL_TARGETS = ("y", "Y")


def columns_of_tables(path: Path, found: Tables, options: DataOptions, lay_out: Callable[[Frame], Columns]) -> Columns:
    """Vectors with a value for each row describe the samples, as do matrices that an option names."""
    tables = found.tables

    @cache
    def read(name: str) -> Frame:
        return tables[name].read()

    typed = typed_parts(options.roles, tables)
    matrices = [name for name in tables if tables[name].kind == "matrix"]
    with_role = [name for name in matrices if name in _USUAL_TARGETS or _is_named(name, typed)]
    title, findings = _chosen(path, found, with_role, read, options)
    contents = read(title)
    if options.transpose and tables[title].kind == "matrix" and isinstance(contents.frame.index, pd.RangeIndex):
        # Or its first column might be taken for the names of the features.
        contents = replace(contents, frame=contents.frame.rename(index=lambda at: str(at + 1)))
    columns, used = lay_out(contents), [title]
    for name, table in tables.items():
        describes_rows = (table.kind == "vector" or name in with_role) and table.n_rows == columns.cells[0].n_rows
        if describes_rows and name != title and name not in columns.names:
            columns = _with_descriptions(path, columns, name, read(name))
            used.append(name)
        elif name in typed and name != title and name not in columns.names and table.kind != "data frame":
            problem = (
                f"{quoted(title)} has {columns.cells[0].n_rows:,} samples, but {quoted(name)} has {table.n_rows:,}."
            )
            raise refusal(path, f"{problem} Check --sheet, and give --transpose only if the samples are its columns.")
    unread = listed(quoted(name) for name in tables if name not in used)
    and_not = f", and not {unread}" if unread else ""
    finding = Finding.of("variables", f"Read {listed(map(quoted, used))}{and_not}.")
    return replace(columns, findings=[*findings, finding, *columns.findings])


def _is_named(matrix: str, typed: list[str]) -> bool:
    return any(part == matrix or part.startswith(f"{matrix}.") for part in typed)


def _chosen(
    path: Path, found: Tables, with_role: list[str], read: Callable[[str], Frame], options: DataOptions
) -> tuple[str, list[Finding]]:
    """That of --sheet; or else the only one, the only one with the target, or the matrix x."""
    titles = [name for name, table in found.tables.items() if table.kind != "vector"]
    if options.sheet is not None:
        if not (named := matches(options.sheet, titles)):
            raise UnknownSheetError(f"{path}: {unknown('--sheet', options.sheet, titles)}")
        return named[0], []
    titles = [name for name in titles if name not in with_role] or titles
    if options.features_sought and len(titles) > 1:
        n_found = {name: _n_features(read(name), options) for name in titles}
        titles = [name for name in titles if 2 * n_found[name] > max(n_found.values())] or titles
    if len(titles) == 1:
        return titles[0], []
    if options.features_sought:  # the one with the target is the least likely to be the new rows
        problem = f"the tables {listed(map(quoted, titles))} could each be the new rows."
        error = SeveralSheetsError(f"{path}: {problem} Choose one with --sheet.")
        error.titles = titles
        raise error
    with_target = [name for name in titles if options.target and mentioned(options.target, read(name).names)]
    named_x = [name for name in titles if name in ("x", "X")]
    several = f"has {len(titles):,} tables: {listed(map(quoted, titles), 30)}."
    if len(with_target) == 1 and not options.transpose:  # a test file and a sample sheet have no --sheet of their own
        done = f"Read {quoted(with_target[0])}, the only one with the target. Choose with --sheet to end this warning."
        return with_target[0], [Finding.of("several-tables", f"The file {several} {done}")]
    if len(named_x) == 1 and not with_target:
        return named_x[0], []
    raise refusal(path, f"it {several} Choose one with --sheet.")


def _n_features(table: Frame, options: DataOptions) -> int:
    if options.transpose:
        return options.n_features_among(map(str, [*table.frame.index, *table.frame.iloc[:, :1].to_numpy().flat]))
    return options.n_features_among(table.names)


def _with_descriptions(path: Path, columns: Columns, name: str, about: Frame) -> Columns:
    """They go together by position, as in R, unless both name the same rows."""
    added = columns_of_frame(path, about.frame, DataOptions())
    cells, names = added.cells, [clean_text(name)]
    if len(cells) > 1:
        own_names = range(1, len(cells) + 1) if about.declared.by_position else added.names
        names = [f"{name}.{own}" for own in own_names]
    if columns.ids is not None and added.ids is not None:
        row_of = {row_name: row for row, row_name in enumerate(added.ids)}
        if len(row_of) == len(added.ids) and row_of.keys() == set(columns.ids):
            cells = [column.take(np.array([row_of[row_name] for row_name in columns.ids])) for column in cells]
    declared = columns.declared
    declared = replace(
        declared,
        targets=names if name in _USUAL_TARGETS else declared.targets,
        aliases={**declared.aliases, name: names},
        annotations=[*declared.annotations, *names],
        nominal={*declared.nominal, *about.declared.nominal},
        codes={**declared.codes, **about.declared.codes},
        ranks={**declared.ranks, **about.declared.ranks},
    )
    return replace(columns, names=[*columns.names, *names], cells=[*columns.cells, *cells], declared=declared)
