"""The columns that put rows in groups and batches.

No model sees them, so each is coded over the training and test tables together.
"""

from functools import partial

import numpy as np

from hetbench.core.messages import Option, Text
from hetbench.core.text import count, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.cell_kinds import MAY_BE_A_NAME
from hetbench.data.columns.spellings import KEEP_OR_MERGE, MISSING, CategoryCoding, Codes, Spellings, listed_families
from hetbench.data.table import DataTable

MOST_BATCHES = 500
# Rows of unknown batch may come from several, so only this share of the rows may be judged as one batch.
_MOST_UNKNOWN = 0.1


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
    read = _read_batch if option == "batch" else partial(_read, role="batch")
    columns, codes = zip(*(read(tables, name, spellings) for name in names), strict=True)
    combinations, batches = np.unique(
        np.column_stack([np.concatenate(own) for own in codes]), axis=0, return_inverse=True
    )
    batch_names = tuple(
        " / ".join(
            "unknown" if code == MISSING else column.categories.names[code]
            for column, code in zip(columns, one, strict=True)
        )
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
    """Read a column whose values must each stay on one side of a split."""
    column = _fitted(tables, name, spellings)
    if ambiguous := column.categories.ambiguous:  # Merging two subjects costs little, but splitting one flatters.
        done = f"Took {listed_families(ambiguous)} in {quoted(name)} for one {role}."
        tables[0].report("merged-groups", done, KEEP_OR_MERGE, columns=[name])
        column = _fitted(tables, name, "merge")
    codes = [column.codes(table) for table in tables]
    _refuse_missing(tables, codes, name, role)
    return column, codes


def _read_batch(tables: list[DataTable], name: str, spellings: Spellings) -> tuple[CategoryColumn, list[Codes]]:
    """Read a column within whose values the signal is judged.

    Spellings that may differ, such as a and A, stay apart. If two batches were merged, their difference could pass as
    signal.
    """
    column = _fitted(tables, name, spellings)
    codes = [column.codes(table) for table in tables]
    is_unknown = np.concatenate(codes) == MISSING
    if is_unknown.mean() > _MOST_UNKNOWN:
        _refuse_missing(tables, codes, name, "batch")
    if is_unknown.any():
        done = f"{quoted(name)} is missing in {count(is_unknown.sum(), 'row')}. Such rows form a batch of their own."
        tables[0].report("missing-batch", done, columns=[name])
    return column, codes


def _fitted(tables: list[DataTable], name: str, spellings: Spellings) -> CategoryColumn:
    train = tables[0]
    cells = [cell for table in tables for cell in table.texts(name)]
    spellings = "keep" if name in train.declared.nominal else spellings
    return CategoryColumn(name, CategoryCoding.fit(cells, partial(train.is_missing, name), spellings))


def _refuse_missing(tables: list[DataTable], codes: list[Codes], name: str, role: str) -> None:
    for table, own in zip(tables, codes, strict=True):
        if (lacks_value := own == MISSING).any():
            cell = table.texts(name)[int(lacks_value.argmax())]
            remedy = Text(f"If {quoted(cell)} is a {role}, give ", Option("missing", ""), ".")
            raise table.missing_error(role, name, lacks_value, *([remedy] if cell.lower() in MAY_BE_A_NAME else []))
