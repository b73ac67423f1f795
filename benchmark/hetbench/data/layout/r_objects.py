"""Choosing among the tables of an R file, and putting its loose vectors, such as the classes, beside the one chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.formats.contents import Frame, RawTable, RObjects
from hetbench.data.formats.files import refusal
from hetbench.data.layout.frames import table_from_frame
from hetbench.data.layout.sheets import CHOOSE_A_SHEET, SeveralSheetsError, unknown_sheet
from hetbench.data.names import clean_text, matches, mentioned, typed_parts
from hetbench.data.options import DataOptions

_DEFAULT_TARGETS = ("y", "Y")


def table_from_r(path: Path, found: RObjects, options: DataOptions, lay_out: Callable[[Frame], RawTable]) -> RawTable:
    """Return the table of an R file, with the vectors that have a value for each row added as annotations.

    Matrices that an option names are added in the same way.
    """
    tables = found.tables

    @cache
    def read(name: str) -> Frame:
        return tables[name].read()

    typed = typed_parts(options.roles, tables)
    matrices = [name for name in tables if tables[name].kind == "matrix"]
    with_role = [name for name in matrices if name in _DEFAULT_TARGETS or _is_named(name, typed)]
    title, findings = _chosen(path, found, with_role, read, options)
    contents = read(title)
    if options.transpose and tables[title].kind == "matrix" and isinstance(contents.frame.index, pd.RangeIndex):
        # Without row names, its first column might be taken for the names of the features.
        contents = replace(contents, frame=contents.frame.rename(index=lambda at: str(at + 1)))
    raw, used = lay_out(contents), [title]
    for name, table in tables.items():
        describes_rows = (table.kind == "vector" or name in with_role) and table.n_rows == raw.cells[0].n_rows
        if describes_rows and name != title and name not in raw.names:
            raw = _with_descriptions(path, raw, name, read(name))
            used.append(name)
        elif name in typed and name != title and name not in raw.names and table.kind != "data frame":
            problem = f"{quoted(title)} has {raw.cells[0].n_rows:,} samples, but {quoted(name)} has {table.n_rows:,}."
            remedy = Text(
                "Check ",
                Option("sheet"),
                ", and give ",
                Option("transpose", True),
                " only if the samples are its columns.",
            )
            raise refusal(path, "mismatched-rows", problem, remedy)
    unread = listed(quoted(name) for name in tables if name not in used)
    and_not = f", and not {unread}" if unread else ""
    finding = Finding.of("variables", f"Read {listed(map(quoted, used))}{and_not}.")
    return replace(raw, findings=[*findings, finding, *raw.findings])


def _is_named(matrix: str, typed: list[str]) -> bool:
    return any(part == matrix or part.startswith(f"{matrix}.") for part in typed)


def _chosen(
    path: Path, found: RObjects, with_role: list[str], read: Callable[[str], Frame], options: DataOptions
) -> tuple[str, list[Finding]]:
    """Return the name of the table to read, and any warning about the choice.

    It is the one that the user named, or else the only one, the only one with the target, or the matrix x.
    """
    titles = [name for name, table in found.tables.items() if table.kind != "vector"]
    if options.sheet is not None:
        if not (named := matches(options.sheet, titles)):
            raise unknown_sheet(path, options.sheet, titles)
        return named[0], []
    titles = [name for name in titles if name not in with_role] or titles
    if options.features_sought and len(titles) > 1:
        n_found = {name: _n_features(read(name), options) for name in titles}
        titles = [name for name in titles if 2 * n_found[name] > max(n_found.values())] or titles
    if len(titles) == 1:
        return titles[0], []
    if options.features_sought:  # The target is no guide here, since new rows are the least likely to have it.
        raise SeveralSheetsError.among(path, "tables", titles)
    with_target = [name for name in titles if options.target and mentioned(options.target, read(name).names)]
    named_x = [name for name in titles if name in ("x", "X")]
    several = f"has {len(titles):,} tables: {listed(map(quoted, titles), 30)}."
    # This is a warning and not a refusal, because the user cannot name the table of a test file or a sample sheet.
    if len(with_target) == 1 and not options.transpose:
        done = f"The file {several} Read {quoted(with_target[0])}, the only one with the target."
        return with_target[0], [
            Finding.of("several-tables", done, Text("Choose with ", Option("sheet"), " to end this warning."))
        ]
    if len(named_x) == 1 and not with_target:
        return named_x[0], []
    raise refusal(path, "ambiguous-table", f"it {several}", CHOOSE_A_SHEET)


def _n_features(table: Frame, options: DataOptions) -> int:
    if options.transpose:
        return options.n_features_among(map(str, [*table.frame.index, *table.frame.iloc[:, :1].to_numpy().flat]))
    return options.n_features_among(table.names)


def _with_descriptions(path: Path, raw: RawTable, name: str, about: Frame) -> RawTable:
    """Add a vector or a matrix as annotations. Rows are paired by position, unless both have the same row names."""
    added = table_from_frame(path, about.frame, DataOptions())
    cells, names = added.cells, [clean_text(name)]
    if len(cells) > 1:
        own_names = range(1, len(cells) + 1) if about.declared.by_position else added.names
        names = [f"{name}.{own}" for own in own_names]
    if raw.ids is not None and added.ids is not None:
        row_of = {row_name: row for row, row_name in enumerate(added.ids)}
        if len(row_of) == len(added.ids) and row_of.keys() == set(raw.ids):
            cells = [column.take(np.array([row_of[row_name] for row_name in raw.ids])) for column in cells]
    declared = raw.declared
    declared = replace(
        declared,
        targets=names if name in _DEFAULT_TARGETS else declared.targets,
        aliases={**declared.aliases, name: names},
        annotations=[*declared.annotations, *names],
        nominal={*declared.nominal, *about.declared.nominal},
        codes={**declared.codes, **about.declared.codes},
        ranks={**declared.ranks, **about.declared.ranks},
    )
    return replace(raw, names=[*raw.names, *names], cells=[*raw.cells, *cells], declared=declared)
