"""The column that says which rows belong together. It is coded over all the files at once, as no model sees it."""

from functools import partial

import numpy as np

from hetbench.core.text import quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.forms import MAY_BE_A_NAME
from hetbench.data.columns.spellings import GAP, KEEP_OR_MERGE, Categories, Codes, Spellings, listed_families
from hetbench.data.table import Table


def read_groups(tables: list[Table], name: str, spellings: Spellings) -> tuple[CategoryColumn, Codes]:
    train = tables[0]
    cells = [cell for table in tables for cell in table.texts(name)]
    is_gap = partial(train.is_gap, name)
    groups = Categories.fit(cells, is_gap, "keep" if name in train.declared.nominal else spellings)
    if groups.doubtful:  # joining two subjects costs little, whereas splitting one flatters every method
        done = f"Took {listed_families(groups.doubtful)} in {quoted(name)} for one group."
        train.report("merged-groups", f"{done} {KEEP_OR_MERGE}", [name])
        groups = Categories.fit(cells, is_gap, "merge")
    column = CategoryColumn(name, groups)
    codes = [column.codes(table) for table in tables]
    for table, own in zip(tables, codes, strict=True):
        _refuse_gaps(table, name, own)
        is_in_training = np.isin(own, codes[0])
        if table is not train and is_in_training.any():
            row = int(is_in_training.argmax())
            problem = f"the group {quoted(groups.names[own[row]])} is also in {train.path.name}."
            raise table.error(f"{problem} Keep each group in one file.", name, row)
    if np.ptp(codes[0]) == 0:
        raise train.error("all rows are in one group, which cannot be split. Choose another --group.", name)
    return column, np.concatenate(codes)


def _refuse_gaps(table: Table, name: str, codes: Codes) -> None:
    is_gap = codes == GAP
    if is_gap.any():
        cell = table.texts(name)[int(is_gap.argmax())]
        advice = f" If {quoted(cell)} is a group, give --missing ''." if cell.lower() in MAY_BE_A_NAME else ""
        raise table.missing_error("group", name, is_gap, advice)
