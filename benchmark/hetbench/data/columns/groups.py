"""The columns that put rows in groups and batches. Each is coded over all the files at once, as no model sees it."""

from functools import partial

import numpy as np

from hetbench.core.text import quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.forms import MAY_BE_A_NAME
from hetbench.data.columns.spellings import GAP, KEEP_OR_MERGE, Categories, Codes, Spellings, listed_families
from hetbench.data.table import Table

MOST_BATCHES = 500


def read_groups(tables: list[Table], name: str, spellings: Spellings) -> tuple[CategoryColumn, Codes]:
    train = tables[0]
    column, codes = _read(tables, name, spellings, "group")
    for table, own in zip(tables[1:], codes[1:], strict=True):
        is_in_training = np.isin(own, codes[0])
        if is_in_training.any():
            row = int(is_in_training.argmax())
            problem = f"the group {quoted(column.categories.names[own[row]])} is also in {train.path.name}."
            raise table.error(f"{problem} Keep each group in one file.", name, row)
    if np.ptp(codes[0]) == 0:
        raise train.error("all rows are in one group, which cannot be split. Choose another --group.", name)
    return column, np.concatenate(codes)


def read_batches(tables: list[Table], name: str, spellings: Spellings, option: str) -> tuple[CategoryColumn, Codes]:
    column, codes = _read(tables, name, spellings, "batch")
    n_batches, n_rows = len(column.categories.names), sum(map(len, tables))
    if n_batches == 1:
        raise tables[0].error(f"every row has the same value. Choose another {option}.", name)
    if n_batches > min(n_rows / 2, MOST_BATCHES):
        problem = f"it has {n_batches:,} values in {n_rows:,} rows, and {option} needs a few that many rows share"
        raise tables[0].error(f"{problem}, {MOST_BATCHES:,} at most. If they name subjects, use --group.", name)
    return column, np.concatenate(codes)


def _read(tables: list[Table], name: str, spellings: Spellings, role: str) -> tuple[CategoryColumn, list[Codes]]:
    train = tables[0]
    cells = [cell for table in tables for cell in table.texts(name)]
    is_gap = partial(train.is_gap, name)
    values = Categories.fit(cells, is_gap, "keep" if name in train.declared.nominal else spellings)
    if values.doubtful:  # joining two subjects costs little, whereas splitting one flatters every method
        done = f"Took {listed_families(values.doubtful)} in {quoted(name)} for one {role}."
        train.report("merged-groups", f"{done} {KEEP_OR_MERGE}", [name])
        values = Categories.fit(cells, is_gap, "merge")
    column = CategoryColumn(name, values)
    codes = [column.codes(table) for table in tables]
    for table, own in zip(tables, codes, strict=True):
        if (is_missing := own == GAP).any():
            cell = table.texts(name)[int(is_missing.argmax())]
            advice = f" If {quoted(cell)} is a {role}, give --missing ''." if cell.lower() in MAY_BE_A_NAME else ""
            raise table.missing_error(role, name, is_missing, advice)
    return column, codes
