"""The one way in for rows to predict: from a file, a frame or an array to the numbers that a fitted model takes.

Every row in gives one row out, columns are matched by name, and what is doubtful says so. `reading` finds the table,
`matching` gives it the training table's columns, and `doubts` compares its values with the training rows'.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hetbench.core.findings import Finding, each_once
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data.formats.cells import Numbers
from hetbench.data.new_rows import matching, reading
from hetbench.data.new_rows.row_warnings import RowWarning, TrainingRange
from hetbench.data.options import NewRowOptions
from hetbench.data.schema import Schema
from hetbench.data.table import Table


@dataclass(frozen=True)
class NewRows:
    X: Numbers
    warnings: list[str]  # one for each row, and empty for a sound one
    findings: list[Finding]
    ids: tuple[str, ...] | None = None
    id_column: str = "id"  # what the user calls the identifiers
    index: pd.Index | None = None  # of the user's DataFrame


def read_new_rows(new: Any, schema: Schema, usual: TrainingRange, samples: Any = None, **layout: Any) -> NewRows:
    """The rows need the features alone. `layout` has those fields of `NewRowOptions` that differ from the run's."""
    options = NewRowOptions.after(schema.options, schema.feature_names, layout)
    table, index = reading.new_table(new, schema, options, usual)
    matching.match_names(table, schema, options)
    is_sample, is_wordy = reading.samples_among(table, schema, usual)
    if not is_sample.all():
        table, index = table.take(is_sample), None if index is None else index[is_sample]
    ids = _ids(table, schema, options)
    if ids is None and schema.roles.id:
        table.report("numbered-rows", f"The new rows have no {quoted(schema.roles.id)}, so they are numbered.")
    if samples is not None:
        matching.add_from_sheet(table, ids, samples, schema, options)
    doubts = reading.blank_wordy_samples(table, is_wordy[is_sample], schema)
    X, is_absent, in_percent = matching.features(table, schema, options)
    doubts += _unseen(table, schema, X)
    found = judged(X, usual, ids, doubts, is_absent, in_percent)
    findings = each_once([*table.findings, *found.findings])
    return NewRows(X, found.warnings, findings, ids, options.id or schema.options.id or "id", index)


def judged(
    X: Numbers,
    usual: TrainingRange,
    ids: tuple[str, ...] | None = None,
    doubts: list[RowWarning] | None = None,
    is_absent: Any = False,
    in_percent: Any = False,
) -> NewRows:
    """Rows that are already numbers, with any doubts from reading them. The masks are those of `TrainingRange.compare`."""
    comparison = usual.compare(X, is_absent, in_percent)
    reasons: list[list[str]] = [[] for _ in X]
    findings = list(comparison.findings)
    for doubt in [*(doubts or ()), *comparison.doubts]:
        for row, reason in doubt.reasons.items():
            reasons[row].append(reason)
        if doubt.to_report:
            findings.append(_finding(doubt, ids))
    return NewRows(X, [one_line("; ".join(own)) for own in reasons], findings, ids)


def _finding(doubt: RowWarning, ids: tuple[str, ...] | None) -> Finding:
    def called(row: int) -> str:
        name = ids[row] if ids and ids[row] else f"row {row + 1}"
        return f"{name} ({doubt.to_report[row]})" if doubt.to_report[row] else name

    which = f"{count(len(doubt.to_report), 'row')}, {listed(map(called, doubt.to_report), 5)}"
    return Finding.of(doubt.code, doubt.message.format(which), rows=[row + 1 for row in doubt.to_report])


def _unseen(table: Table, schema: Schema, X: Numbers) -> list[RowWarning]:
    """The schema has already reported them, column by column."""
    doubts = []
    for at in schema.categorical:
        name, gaps = schema.columns[at].name, np.flatnonzero(np.isnan(X[:, at])).tolist()
        cells = table.texts(name) if gaps else []
        unseen = [row for row in gaps if not table.is_gap(name, cells[row])]
        reasons = {row: f"unseen category {quoted(cells[row])} in {quoted(name)}" for row in unseen}
        doubts.append(RowWarning("unseen-categories", reasons))
    return doubts


def _ids(table: Table, schema: Schema, options: NewRowOptions) -> tuple[str, ...] | None:
    typed = table.select([options.id], "--id") if options.id else []
    present = [name for name in (*typed, *schema.shape.id_columns) if name in table.columns]
    if present:
        return tuple(map(one_line, table.texts(present[0])))
    return None if table.ids is None else tuple(map(one_line, table.ids.tolist()))
