"""Joining a sample sheet, which has the classes, to a table that has the measurements."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.text import count, listed, quoted
from hetbench.data.layout import TableSource, read_table
from hetbench.data.names import mentioned
from hetbench.data.options import DataOptions
from hetbench.data.table import Table

_UNLISTED = -1


def with_samples(tables: list[Table], samples: TableSource, options: DataOptions) -> list[Table]:
    """The sheet's columns can have any role that the options name, but are never features."""
    as_text = DataOptions(target=options.target, categorical=("*",), missing=options.missing, encoding=options.encoding)
    sheet = read_table(samples, as_text, "the sample sheet")
    train = tables[0]
    train.findings += [finding.in_file(sheet.path.name) for finding in sheet.findings if finding.level == "note"]
    if sheet.declared.in_sample_order:
        if len(tables) > 1:
            raise sheet.error("it names no samples, so it cannot also serve a test file. Give a table of samples.")
        if len(sheet) != len(train):
            problem = f"it has {count(len(sheet), 'label')}, but {train.path.name} has {len(train):,} samples."
            raise sheet.error(f"{problem} Give one for each sample, and add --transpose if samples are the columns.")
        return [_joined(train, sheet, np.arange(len(sheet)), None, options)]

    names = [_sample_names(table, options) for table in tables]
    key, listed_names = _key_column(sheet, train, names[0])
    has_no_header = key in names[0] and not isinstance(samples, pd.DataFrame)
    if has_no_header:
        sheet = read_table(samples, as_text.model_copy(update={"no_header": True}))
        key, listed_names = _key_column(sheet, train, names[0])
    if repeated := [name for name, n in Counter(listed_names).items() if name and n > 1]:
        second_row = listed_names.index(repeated[0], listed_names.index(repeated[0]) + 1)
        raise sheet.error(f"the sample {quoted(repeated[0])} is listed twice. Keep one row for it.", key, second_row)
    joined, unused = [], set(range(len(sheet)))
    for table, own_names in zip(tables, names, strict=True):
        rows = _rows_in_sheet(own_names, listed_names)
        unused -= set(rows.tolist())
        table.ids = np.array(own_names, object)
        is_listed = rows != _UNLISTED
        if not is_listed.any():
            raise table.error(f"none of its samples is in {sheet.path.name}. Add them there, under the same names.")
        if not is_listed.all():
            absent = table.ids[~is_listed]
            left_out = f"Left out {count(len(absent), 'sample')} that {sheet.path.name} does not list"
            table.report("unlisted-samples", f"{left_out}: {listed(map(quoted, absent))}.", rows=~is_listed)
        joined.append(_joined(table.take(is_listed), sheet, rows[is_listed], key, options))
    if unused:
        which = listed(quoted(listed_names[row]) for row in sorted(unused))
        message = f"{sheet.path.name} lists {count(len(unused), 'sample')} with no data: {which}."
        train.report("samples-without-data", message)
    return joined


def _sample_names(table: Table, options: DataOptions) -> list[str]:
    """From --id, the names of the rows, or else the first column, which is then no feature."""
    named = sorted(mentioned([options.id] if options.id else [], table.columns))
    if not named and table.ids is not None:
        return table.ids.tolist()
    name = named[0] if named else next(iter(table.columns))
    table.declared = replace(table.declared, annotations=[*table.declared.annotations, name])
    return table.texts(name)


def _key_column(sheet: Table, table: Table, names: list[str]) -> tuple[str | None, list[str]]:
    """The sheet's column that has most of the names, and its cells. None stands for the names of its rows."""
    candidates: list[tuple[str | None, list[str]]] = [(name, sheet.texts(name)) for name in sheet.columns]
    if sheet.ids is not None:
        candidates.append((None, sheet.ids.tolist()))
    n_found = [len(set(_rows_in_sheet(names, cells).tolist()) - {_UNLISTED}) for _, cells in candidates]
    if max(n_found, default=0) < 2:
        examples = listed(map(quoted, names[:3]))
        problem = f"no column has the names of the samples in {table.path.name}, such as {examples}."
        or_turn = "" if table.is_turned else ", and add --transpose if samples are columns"
        raise sheet.error(f"{problem} Use the same names in both files{or_turn}.")
    return candidates[int(np.argmax(n_found))]


def _rows_in_sheet(names: Sequence[str], listed_names: Sequence[str]) -> NDArray[np.int64]:
    """R rewrites a column's name such as 1-a as X1.a, so that matches too."""

    def as_in_r(name: str) -> str:
        return re.sub(r"^x(?=\d)", "", re.sub(r"\W", ".", name.casefold()))

    exact = {name: row for row, name in enumerate(listed_names) if name}
    spare = {name: exact[name] for name in exact.keys() - names}
    n_alike = Counter(map(as_in_r, spare))
    alike = {as_in_r(name): row for name, row in spare.items() if n_alike[as_in_r(name)] == 1}
    return np.array([exact[name] if name in exact else alike.get(as_in_r(name), _UNLISTED) for name in names])


def _joined(table: Table, sheet: Table, rows: NDArray[np.int64], key: str | None, options: DataOptions) -> Table:
    with_role = mentioned(options.roles, sheet.columns)
    added = [name for name in sheet.columns if name in with_role or not (name == key or name in table.columns)]
    table.columns |= {name: sheet.columns[name].take(rows) for name in added}
    others = [name for name in added if name != key]
    only_other = others if len(others) == 1 else []
    table.declared = replace(
        table.declared,
        targets=sheet.declared.targets or only_other,
        aliases={},
        annotations=[*table.declared.annotations, *added],
        nominal={*table.declared.nominal, *sheet.declared.nominal},
    )
    return table
