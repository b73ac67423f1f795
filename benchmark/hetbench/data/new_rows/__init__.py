"""Reading the rows to predict, from a file, a DataFrame or an array, as the numbers that a fitted model takes.

Every input row gives one output row, columns are matched by name, and a row that is unlike the training rows gets a
warning. `reading` finds the table, `matching` gives it the training table's columns, and `row_warnings` compares its
values with those of the training rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
from hetbench.data.table import DataTable


@dataclass(frozen=True)
class NewRows:
    """The features of the rows to predict, with their identifiers and warnings."""

    X: Numbers
    warnings: list[str]  # one text for each row, which is empty if the row has no warning
    findings: list[Finding]
    ids: tuple[str, ...] | None = None
    id_column: str = "id"  # the user's name for the column of identifiers
    index: pd.Index | None = None  # the index of the user's DataFrame, if one was given


def read_new_rows(
    new: Any,
    schema: Schema,
    training_range: TrainingRange,
    samples: Any = None,
    needed: TrainingRange | None = None,
    **layout: Any,
) -> NewRows:
    """Read rows to predict, which need to have only the features.

    `samples` is a sample sheet with further features. `layout` holds those fields of `NewRowOptions` that differ from
    the run's options. If the model uses only some features, `needed` is the training range of those. The others are
    then not read, and come out as missing values.
    """
    options = NewRowOptions.after(schema.options, schema.feature_names, layout)
    table, index = reading.new_table(new, schema, options, training_range)
    matching.match_names(table, schema, options)
    is_sample, is_wordy = reading.samples_among(table, schema, training_range)
    every_feature = pd.Index(schema.feature_names)
    if needed is not None:
        schema = replace(schema, columns=tuple(schema.columns[at] for at in every_feature.get_indexer(needed.names)))
    if not is_sample.all():
        table, index = table.take(is_sample), None if index is None else index[is_sample]
    ids = _ids(table, schema, options)
    if ids is None and schema.roles.id:
        table.report("numbered-rows", f"The new rows have no {quoted(schema.roles.id)}, so they are numbered.")
    if samples is not None:
        matching.add_from_sheet(table, ids, samples, schema, options)
    row_warnings = reading.blank_wordy_samples(table, is_wordy[is_sample], schema)
    X, is_absent, in_percent = matching.features(table, schema, options)
    row_warnings += [*_unseen(table, schema, X), reading.mostly_censored(table, schema)]
    found = judged(X, needed or training_range, ids, row_warnings, is_absent, in_percent)
    findings = each_once([*table.findings, *found.findings])
    if needed is not None:
        X = np.full((len(X), len(every_feature)), np.nan)
        X[:, every_feature.get_indexer(needed.names)] = found.X
    return NewRows(X, found.warnings, findings, ids, options.id or schema.options.id or "id", index)


def judged(
    X: Numbers,
    training_range: TrainingRange,
    ids: tuple[str, ...] | None = None,
    row_warnings: Sequence[RowWarning] = (),
    is_absent: Any = False,
    differs_in_percent: Any = False,
) -> NewRows:
    """Compare rows that are already numbers with the training rows, and return them with their warnings.

    `row_warnings` are those from reading the rows. The two masks are passed on to `TrainingRange.compare`.
    """
    found = training_range.compare(X, is_absent, differs_in_percent)
    reasons: list[list[str]] = [[] for _ in X]
    findings = list(found.about_columns)
    for warning in [*row_warnings, *found.about_rows]:
        for row, reason in warning.reasons.items():
            reasons[row].append(reason)
        if warning.to_report:
            findings.append(_finding(warning, ids))
    return NewRows(X, [one_line("; ".join(own)) for own in reasons], findings, ids)


def _finding(warning: RowWarning, ids: tuple[str, ...] | None) -> Finding:
    """Return one finding that lists the rows with this warning."""

    def called(row: int) -> str:
        name = ids[row] if ids and ids[row] else f"row {row + 1}"
        return f"{name} ({warning.to_report[row]})" if warning.to_report[row] else name

    which = f"{count(len(warning.to_report), 'row')}, {listed(map(called, warning.to_report), 5)}"
    rows = [row + 1 for row in warning.to_report]
    return Finding.of(warning.code, f"{warning.heading}: {which}.", *warning.remedies, rows=rows)


def _unseen(table: DataTable, schema: Schema, X: Numbers) -> list[RowWarning]:
    """Return the rows' warnings about unseen categories. They need no finding, as the schema has made one."""
    row_warnings = []
    for at in schema.categorical:
        name, nan_rows = schema.columns[at].name, np.flatnonzero(np.isnan(X[:, at])).tolist()
        cells = table.texts(name) if nan_rows else []
        unseen = [row for row in nan_rows if not table.is_missing(name, cells[row])]
        reasons = {row: f"unseen category {quoted(cells[row])} in {quoted(name)}" for row in unseen}
        row_warnings.append(RowWarning("unseen-categories", reasons))
    return row_warnings


def _ids(table: DataTable, schema: Schema, options: NewRowOptions) -> tuple[str, ...] | None:
    typed = table.select([options.id], "id") if options.id else []
    present = [name for name in (*typed, *schema.layout.id_columns) if name in table.columns]
    if present:
        return tuple(map(one_line, table.texts(present[0])))
    return None if table.ids is None else tuple(map(one_line, table.ids.tolist()))
