"""Turning a file or a DataFrame, with the user's options, into a data set and the findings about it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding, each_once
from hetbench.core.messages import Option, Text
from hetbench.core.text import count, one_line
from hetbench.data import row_sets, summary
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.groups import read_batches, read_groups
from hetbench.data.columns.times import read_times
from hetbench.data.dataset import Dataset
from hetbench.data.designs import design_of
from hetbench.data.duplicates import repeats
from hetbench.data.formats import files
from hetbench.data.formats.files import on_one_line
from hetbench.data.layout import TableSource, read_table
from hetbench.data.layout.samples import with_samples
from hetbench.data.options import NO_ROWS, DataOptions
from hetbench.data.preparing import check_preparation
from hetbench.data.roles import Roles, choose_roles
from hetbench.data.schema import Schema, TrainingLayout
from hetbench.data.table import DataTable
from hetbench.data.targets import target_kind
from hetbench.fitting.encoding import MAX_CATEGORIES


@dataclass(frozen=True)
class Reading:
    """A data set as it was read, the schema that reads further rows like it, and the notes and warnings about it."""

    dataset: Dataset
    schema: Schema
    findings: list[Finding]
    tables: list[DataTable]  # the training table and any test table, with the same rows as the data set


class _Fitted(NamedTuple):
    dataset: Dataset
    schema: Schema
    tables: list[DataTable]  # the training table and any test table, without the rows that cannot be used
    category_columns: list[CategoryColumn]  # every column that was coded as categories, whatever its role


def read_dataset(
    data: TableSource, options: DataOptions, test: TableSource | None = None, samples: TableSource | None = None
) -> Reading:
    """Read a table as a data set.

    `test` is a fixed test set, and `samples` is a sample sheet that gives the target of each row.
    """
    tables = _training_and_test(data, test, options)
    layout = TrainingLayout.of(tables[0])
    if samples is not None:
        tables = with_samples(tables, samples, options)
    if options.drop_test_rows and options.drop_test_rows != NO_ROWS:
        tables = _without_test_rows(tables, options.drop_test_rows)
    # A warning about the layout, such as that the table is really a sample sheet, may explain a later error.
    warnings = [finding for finding in tables[0].findings if finding.level == "warning"]
    try:
        roles = choose_roles(tables[0], options)
        fitted = _fit(tables, roles, options)
    except InputError as error:
        clues = [words for warning in warnings for words in (warning.cause, *warning.remedies)]
        raise InputError(error.code, error.message.cause, *error.message.remedies, *map(on_one_line, clues)) from None
    category_columns = fitted.category_columns
    if options.drop_duplicates and (is_repeat := repeats(fitted.dataset)).any():
        fitted = _fit(_without_repeats(fitted.tables, is_repeat), roles, options)
        category_columns += fitted.category_columns

    dataset, schema, (train, *others), _ = fitted
    schema = replace(schema, layout=layout.after_fitting(train, roles))
    target_source = data if samples is None else samples
    if isinstance(target_source, pd.DataFrame):
        schema = replace(schema, target=schema.target.with_values_of(target_source))
    findings = [
        *summary.description(dataset, schema),
        *train.findings,
        *(finding.in_file(other.path.name) for other in others for finding in other.findings),
        *summary.columns_left_out(train, roles),
        *summary.merged_spellings(category_columns),
    ]
    return Reading(dataset, schema, each_once(findings), fitted.tables)


def _training_and_test(data: TableSource, test: TableSource | None, options: DataOptions) -> list[DataTable]:
    """Return the training table, followed by the fixed test set if there is one."""
    table = read_table(data, options)
    if n_test := table.declared.n_fixed_test:
        if test is not None:
            raise table.error("two-test-sets", "it has a test set of its own.", Text("Leave out ", Option("test"), "."))
        is_test = np.arange(len(table)) >= len(table) - n_test
        numbers = np.arange(1, n_test + 1)
        own_test = replace(table.take(is_test), row_numbers=numbers, lines=numbers, line_word="test row", findings=[])
        return [table.take(~is_test), own_test]
    if test is None:
        return [table]
    as_text = list(filter(table.holds_text, table.columns))
    return [table, _read_like_training(test, options, as_text, "the test DataFrame")]


def _read_like_training(source: TableSource, options: DataOptions, as_text: list[str], called: str) -> DataTable:
    """Read a test table. Columns that are text in training stay text, even if they hold only numbers here."""
    options = options.model_copy(update={"categorical": (*options.categorical, *as_text)})
    try:
        return read_table(source, options, called)
    except InputError as error:
        if error.code != "unknown-sheet":
            raise
        # The option `sheet` is about the training file, so the test file need not have that sheet.
        return read_table(source, options.model_copy(update={"sheet": None}), called)


def _fit(tables: list[DataTable], roles: Roles, options: DataOptions) -> _Fitted:
    """Fit the schema on the first table, and convert all the tables into one data set with it."""
    for other in tables[1:]:
        other.require(roles.needed_to_test, tables[0].path.name, tables[0].columns)
    target, tables = target_kind(tables[0], roles.targets, options).fit(tables, roles.targets, options)
    train, *others = tables
    schema = Schema.fit(train, roles, target, options)
    for other in others:
        schema.align(other)
    _check_encoded_size(train, schema, sum(map(len, tables)))

    category_columns = [*target.category_columns, *schema.category_columns]
    groups = None
    if roles.group:
        group_column, groups = read_groups(tables, roles.group, options.spellings)
        category_columns.append(group_column)
    row_numbers = np.concatenate([table.row_numbers for table in tables])
    if sets := [rows for rows in options.together if rows != NO_ROWS]:
        together = row_sets.labels_of(sets, row_numbers, len(train))
        groups = together if groups is None else row_sets.joined(groups, together)
    y = target.read(tables, groups)
    parts = [schema.transform(table) for table in tables]
    dataset = Dataset(
        np.vstack(parts) if others else parts[0],
        y,
        target.task.with_positive(y),
        schema.categorical,
        groups,
        design_of(groups is not None, n_fixed_test=len(y) - len(train)),
        feature_names=schema.feature_names,
        category_names=dict(
            zip(schema.categorical, (c.categories.names for c in schema.category_columns), strict=True)
        ),
        ids=_ids(tables, roles),
        row_numbers=row_numbers,
    ).with_preparation(options.prepare)
    if roles.batches:
        option = "batch" if options.hold_out is None else "hold_out"
        batch_columns, batch_names, batches = read_batches(tables, roles.batches, options.spellings, option)
        dataset = replace(dataset, batches=batches, batch_names=batch_names)
        category_columns += batch_columns
    if roles.time:
        dataset = replace(dataset, times=read_times(train, roles.time))
    if roles.covariates:
        dataset = replace(dataset, covariates=_covariates(train, roles.covariates, schema.feature_names))
    check_preparation(dataset)
    return _Fitted(dataset, schema, tables, category_columns)


def _covariates(table: DataTable, names: list[str], features: tuple[str, ...]) -> tuple[int, ...]:
    """Return the positions of the covariates among the features."""
    if unusable := [name for name in names if name not in features]:
        problem = "the covariate is empty or holds dates."
        raise table.error("unusable-covariate", problem, "Give numbers or categories.", column=unusable[0])
    if len(names) == len(features):
        problem = "every feature is a covariate, so none is left to add to them."
        raise table.error("only-covariates", problem, Text("Name fewer columns with ", Option("covariates"), "."))
    return tuple(map(features.index, names))


def _without_test_rows(tables: list[DataTable], rows: str) -> list[DataTable]:
    if len(tables) == 1:
        problem = Text(Option("drop_test_rows"), " names rows of a test set, and there is none.")
        raise InputError("unsuitable-option", problem, "Leave it out.")
    train, test = tables
    is_kept = np.ones(len(test), bool)
    is_kept[row_sets.positions(rows, test.row_numbers)] = False
    if not is_kept.any():
        raise test.error("no-new-test-rows", "none of its rows is left to test on.", "Give a file of other samples.")
    if not is_kept.all():
        message = f"Left out {count((~is_kept).sum(), 'test row')}: {test.places(~is_kept)}."
        test.report("dropped-test-rows", message, rows=~is_kept)
    return [train, test.take(is_kept)]


def _without_repeats(tables: list[DataTable], is_repeat: NDArray[np.bool_]) -> list[DataTable]:
    kept = []
    for table, rows in zip(tables, np.split(is_repeat, [len(tables[0])]), strict=False):
        if rows.all():
            problem = "every one of its rows is also a training row."
            raise table.error("no-new-test-rows", problem, "Give another test file.")
        if rows.any():
            message = f"Left out {count(rows.sum(), 'repeated row')}: {table.places(rows)}."
            table.report("dropped-repeats", message, rows=rows)
        kept.append(table.take(~rows))
    return kept


def _check_encoded_size(table: DataTable, schema: Schema, n_rows: int) -> None:
    """Refuse a table that one-hot encoding would take over the limit on cells."""
    n_indicators = [min(len(column.categories.names), MAX_CATEGORIES) for column in schema.category_columns]
    width = len(schema.columns) - len(n_indicators) + sum(n_indicators)
    if n_rows * width > files.MAX_CELLS:
        raise table.error(
            "too-large",
            f"with a 0/1 column for each category, its {n_rows:,} rows have {width:,} columns, "
            f"which is over the limit of {files.MAX_CELLS:,} cells.",
            "Keep fewer rows or columns.",
            Text("The columns with the most categories can be left out with ", Option("drop"), "."),
        )


def _ids(tables: list[DataTable], roles: Roles) -> tuple[str, ...] | None:
    """Return the identifier of every row, or None if the training rows have none."""
    ids: list[str] = []
    for table in tables:
        if roles.id is not None and roles.id in table.columns:
            ids += table.texts(roles.id)
        elif table.ids is not None:
            ids += table.ids.tolist()
        elif ids:
            ids += [f"test row {number}" for number in table.row_numbers]
        else:
            return None
    return tuple(map(one_line, ids))
