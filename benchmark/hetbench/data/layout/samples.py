"""Joining a sample sheet, which has the classes, to a table that has the measurements."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.messages import Option, Text
from hetbench.core.text import count, listed, quoted
from hetbench.data.formats.cells import Cells, TextCells
from hetbench.data.layout import TableSource, read_table
from hetbench.data.layout.affixes import Affix, fitting_affixes
from hetbench.data.layout.frames import column_names
from hetbench.data.names import mentioned
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable

_UNLISTED = -1  # stands for the row of a sample that the sheet does not list
_TRY_TRANSPOSING = Text("If the samples are the columns of the data, add ", Option("transpose", True), ".")


def with_samples(tables: list[DataTable], samples: TableSource, options: DataOptions) -> list[DataTable]:
    """Return the tables with the sample sheet's columns added, leaving out samples that it does not list.

    The sheet's columns can have any role that the options name, but are features only if named as covariates.
    """
    as_text = DataOptions(target=options.target, categorical=("*",), missing=options.missing, encoding=options.encoding)
    sheet = _read_sheet(samples, as_text, options.roles)
    train = tables[0]
    train.findings += [finding.in_file(sheet.path.name) for finding in sheet.findings if finding.level == "note"]
    if sheet.declared.in_sample_order:
        if len(tables) > 1:
            problem = "it names no samples, so it cannot also serve a test file."
            raise sheet.error("unmatched-samples", problem, "Give a table of samples.")
        if len(sheet) != len(train):
            problem = f"it has {count(len(sheet), 'label')}, but {train.path.name} has {len(train):,} samples."
            raise sheet.error("mismatched-rows", problem, "Give one for each sample.", _TRY_TRANSPOSING)
        return [_joined(train, sheet, np.arange(len(sheet)), None, options)]

    names = [_sample_names(table, options) for table in tables]
    if _has_samples_as_columns(sheet, names[0]):
        sheet = read_table(_transposed_sheet(sheet, names[0]), as_text, str(sheet.path))
        train.report("transposed", f"{sheet.path.name}: Read each column as a sample.")
    key, listed_names, affix = _key_column(sheet, train, names[0])
    has_no_header = key is not None and affix.as_in_data(key) in names[0] and not isinstance(samples, pd.DataFrame)
    if has_no_header:
        sheet = read_table(samples, as_text.model_copy(update={"no_header": True}))
        key, listed_names, affix = _key_column(sheet, train, names[0])
    if affix != Affix():
        has_it = sheet if affix.is_in_sheet else train
        message = f"Matched the samples by the middle of their names in {has_it.path.name}, {quoted(str(affix))}."
        train.report("affixed-samples", message)
    if repeated := [name for name, n in Counter(listed_names).items() if name and n > 1]:
        second_row = listed_names.index(repeated[0], listed_names.index(repeated[0]) + 1)
        problem = f"the sample {quoted(repeated[0])} is listed twice."
        raise sheet.error("repeated-sample", problem, "Keep one row for it.", column=key, row=second_row)
    joined, unused = [], set(range(len(sheet)))
    for table, own_names in zip(tables, names, strict=True):
        rows = _rows_in_sheet(own_names, listed_names)
        unused -= set(rows.tolist())
        table.ids = np.array(own_names, object)
        is_listed = rows != _UNLISTED
        if not is_listed.any():
            problem = f"none of its samples is in {sheet.path.name}."
            raise table.error("unmatched-samples", problem, "Add them there, under the same names.")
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


def columns_for_samples(
    table: DataTable, names: list[str] | None, samples: TableSource, wanted: list[str], options: DataOptions
) -> dict[str, Cells]:
    """Return those of the `wanted` columns that a sample sheet has, with a cell for each of the new rows `names`."""
    as_text = DataOptions(categorical=("*",), missing=options.missing, encoding=options.encoding)
    sheet = _read_sheet(samples, as_text, wanted)
    if names and _has_samples_as_columns(sheet, names):
        sheet = read_table(_transposed_sheet(sheet, names), as_text, str(sheet.path))
    spelt = {name.casefold(): name for name in sheet.columns} | {name: name for name in sheet.columns}
    found = {name: own for name in wanted if (own := spelt.get(name) or spelt.get(name.casefold()))}
    if not found:
        return {}
    if names is None:
        problem = f"its rows have no names to look up in {sheet.path.name}."
        raise table.error("unmatched-samples", problem, Text("Name their column with ", Option("id"), "."))
    key = max(_possible_keys(sheet).values(), key=lambda cells: _n_found(names, cells))
    if not _n_found(names, key):
        _, key, _ = _key_column(sheet, table, names)  # This matches by a prefix or a suffix, or refuses the sheet.
    rows = _rows_in_sheet(names, key)
    n_listed, is_unlisted = Counter(key), rows == _UNLISTED
    if twice := [key[row] for row in rows[~is_unlisted] if n_listed[key[row]] > 1]:
        problem = f"the sample {quoted(twice[0])} is listed twice."
        raise sheet.error("repeated-sample", problem, "Keep one row for it.")
    if is_unlisted.any():
        which = listed(map(quoted, np.array(names, object)[is_unlisted]))
        message = f"{sheet.path.name} does not list {which}, so {listed(map(quoted, found))} count as missing there."
        table.report("unlisted-new-samples", message, columns=found, rows=is_unlisted)
    # _UNLISTED is -1, so it picks the empty cell that is added at the end.
    return {name: TextCells.of([*sheet.texts(own), ""]).take(rows) for name, own in found.items()}


def _read_sheet(samples: TableSource, options: DataOptions, wanted: list[str]) -> DataTable:
    sheet = read_table(samples, options, "the sample sheet")
    if sheet.declared.has_sample_sheet:
        kept = {*sheet.declared.annotations, *mentioned(wanted, sheet.columns)}
        sheet.columns = {name: cells for name, cells in sheet.columns.items() if name in kept}
    return sheet


def _sample_names(table: DataTable, options: DataOptions) -> list[str]:
    """Return the samples' names: the identifier column, the row names, or else the first column.

    A column that is used for this becomes an annotation, so it is not a feature.
    """
    named = sorted(mentioned([options.id] if options.id else [], table.columns))
    if not named and table.ids is not None:
        return table.ids.tolist()
    name = named[0] if named else next(iter(table.columns))
    table.declared = replace(table.declared, annotations=[*table.declared.annotations, name])
    return table.texts(name)


def _has_samples_as_columns(sheet: DataTable, names: list[str]) -> bool:
    """Return whether the sheet's header has more of the samples' names than any of its columns does."""
    n_in_header = len(sheet.columns.keys() & set(names))
    if n_in_header < 2:
        return False
    return all(_n_found(names, cells) < n_in_header for cells in _possible_keys(sheet).values())


def _transposed_sheet(sheet: DataTable, names: list[str]) -> pd.DataFrame:
    """Return the sheet with a row for each sample. Unnamed rows become 'class', or 'class1', 'class2' and so on."""
    cells = {name: sheet.texts(name) for name in sheet.columns}
    first = next(iter(cells))
    if sheet.ids is not None:
        headings = sheet.ids.tolist()
    else:
        headings = column_names("class", len(sheet)) if first in names else cells.pop(first)
    return pd.DataFrame(list(cells.values()), index=list(cells), columns=headings)


def _possible_keys(sheet: DataTable) -> dict[str | None, list[str]]:
    """Return the cells of each column that could name the samples. The key None stands for the row names."""
    cells: dict[str | None, list[str]] = {name: sheet.texts(name) for name in sheet.columns}
    return cells if sheet.ids is None else cells | {None: sheet.ids.tolist()}


def _n_found(names: list[str], listed_names: list[str]) -> int:
    return len(set(_rows_in_sheet(names, listed_names).tolist()) - {_UNLISTED})


def _key_column(sheet: DataTable, table: DataTable, names: list[str]) -> tuple[str | None, list[str], Affix]:
    """Find the sheet's column that has most of the samples' names, or refuse the sheet.

    Return the column's name, its cells as the data spells them, and the affix by which the two spellings differ.
    """
    cells_of = _possible_keys(sheet)
    n_found = {key: _n_found(names, cells) for key, cells in cells_of.items()}
    if max(n_found.values(), default=0) >= 2:
        key = max(n_found, key=n_found.__getitem__)
        return key, cells_of[key], Affix()

    # Bare numbers are part of many names, and may only count the sheet's rows.
    first_key = next(iter(sheet.columns), None) if sheet.ids is None else None
    keys = [key for key, cells in cells_of.items() if not "".join(cells).isdigit()]
    counts_rows = cells_of.get(first_key) == [str(number) for number in range(1, len(sheet) + 1)]
    has_other_names = any(len(set(cells_of[key])) == len(sheet) for key in keys)
    if first_key in cells_of and first_key not in keys and not (counts_rows and has_other_names):
        keys.append(first_key)
    for key in keys:
        affixes = fitting_affixes(names, cells_of[key])
        if len(affixes) == 1:
            return key, list(map(affixes[0].as_in_data, cells_of[key])), affixes[0]
        if affixes:
            ways = listed(quoted(str(affix)) for affix in affixes)
            problem = f"its names fit those in {table.path.name} in {len(affixes)} ways: {ways}."
            remedy = "Write out the names of the ones that you mean, the same in both files."
            raise sheet.error("ambiguous-sample-names", problem, remedy, column=key)
    examples = listed(map(quoted, names[:3]))
    problem = f"no column has the names of the samples in {table.path.name}, such as {examples}."
    advice = [] if table.is_transposed else [_TRY_TRANSPOSING]
    raise sheet.error("unmatched-samples", problem, "Use the same names in both files.", *advice)


def _rows_in_sheet(names: Sequence[str], listed_names: Sequence[str]) -> NDArray[np.int64]:
    """Return each sample's row in the sheet, or _UNLISTED. Case is ignored, and R's X1.a matches 1-a."""

    def as_in_r(name: str) -> str:
        return re.sub(r"^x(?=\d)", "", re.sub(r"\W", ".", name.casefold()))

    exact = {name: row for row, name in enumerate(listed_names) if name}
    spare = {name: exact[name] for name in exact.keys() - names}
    n_alike = Counter(map(as_in_r, spare))
    alike = {as_in_r(name): row for name, row in spare.items() if n_alike[as_in_r(name)] == 1}
    return np.array([exact[name] if name in exact else alike.get(as_in_r(name), _UNLISTED) for name in names])


def _joined(
    table: DataTable, sheet: DataTable, rows: NDArray[np.int64], key: str | None, options: DataOptions
) -> DataTable:
    """Add the sheet's columns to the table. `rows` gives the sheet's row for each row of the table."""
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
        nominal={*table.declared.nominal, *set(sheet.declared.nominal).intersection(added)},
        codes={**table.declared.codes, **{name: sheet.declared.codes.get(name, {}) for name in added}},
        ranks={**table.declared.ranks, **{name: sheet.declared.ranks.get(name, {}) for name in added}},
    )
    return table
