"""The columns that put rows in groups and batches.

No model sees them, so each is coded over the training and test tables together.
"""

from functools import partial

import numpy as np

from hetbench.core.messages import Option, Text
from hetbench.core.text import quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.cell_kinds import MAY_BE_A_NAME
from hetbench.data.columns.spellings import KEEP_OR_MERGE, MISSING, CategoryCoding, Codes, Spellings, listed_families
from hetbench.data.table import DataTable

MOST_BATCHES = 500


def read_groups(tables: list[DataTable], name: str, spellings: Spellings) -> tuple[CategoryColumn, Codes]:
    """Return the group column and each row's group, and refuse a group that is in both training and test tables."""
    train = tables[0]
    column, codes = _read(tables, name, spellings, "group")
    for table, own in zip(tables[1:], codes[1:], strict=True):
        is_in_training = np.isin(own, codes[0])
        if is_in_training.any():
            row = int(is_in_training.argmax())
            problem = f"the group {quoted(column.categories.names[own[row]])} is also in {train.path.name}."
            raise table.error("group-in-both-files", problem, "Keep each group in one file.", column=name, row=row)
    if np.ptp(codes[0]) == 0:
        problem = "all rows are in one group, which cannot be split."
        raise train.error("one-group", problem, Text("Choose another column for ", Option("group"), "."), column=name)
    return column, np.concatenate(codes)


def read_batches(
    tables: list[DataTable], names: list[str], spellings: Spellings, option: str
) -> tuple[list[CategoryColumn], tuple[str, ...], Codes]:
    """Return the batch columns, the name of each batch, and each row's batch. `option` is the one that named them.

    With several columns, each combination of their values is a batch.
    """
    columns, codes = zip(*(_read(tables, name, spellings, "batch") for name in names), strict=True)
    combinations, batches = np.unique(
        np.column_stack([np.concatenate(own) for own in codes]), axis=0, return_inverse=True
    )
    batch_names = tuple(
        " / ".join(column.categories.names[code] for column, code in zip(columns, one, strict=True))
        for one in combinations
    )
    n_batches, n_rows, name = len(batch_names), sum(map(len, tables)), names[0]
    if n_batches == 1:
        remedy = Text("Choose another column for ", Option(option), ".")
        raise tables[0].error("one-batch", "every row has the same value.", remedy, column=name)
    if n_batches > min(n_rows / 2, MOST_BATCHES):
        raise tables[0].error(
            "too-many-batches",
            f"it has {n_batches:,} values in {n_rows:,} rows.",
            Text(Option(option), f" needs a few values that many rows share, {MOST_BATCHES:,} at most."),
            Text("If they name subjects, use ", Option("group"), "."),
            column=name,
        )
    return list(columns), batch_names, batches.ravel()


def _read(tables: list[DataTable], name: str, spellings: Spellings, role: str) -> tuple[CategoryColumn, list[Codes]]:
    train = tables[0]
    cells = [cell for table in tables for cell in table.texts(name)]
    is_missing = partial(train.is_missing, name)
    values = CategoryCoding.fit(cells, is_missing, "keep" if name in train.declared.nominal else spellings)
    if values.ambiguous:  # Merging two subjects costs little, whereas splitting one flatters every method.
        done = f"Took {listed_families(values.ambiguous)} in {quoted(name)} for one {role}."
        train.report("merged-groups", done, KEEP_OR_MERGE, columns=[name])
        values = CategoryCoding.fit(cells, is_missing, "merge")
    column = CategoryColumn(name, values)
    codes = [column.codes(table) for table in tables]
    for table, own in zip(tables, codes, strict=True):
        if (lacks_value := own == MISSING).any():
            cell = table.texts(name)[int(lacks_value.argmax())]
            remedy = Text(f"If {quoted(cell)} is a {role}, give ", Option("missing", ""), ".")
            raise table.missing_error(role, name, lacks_value, *([remedy] if cell.lower() in MAY_BE_A_NAME else []))
    return column, codes
