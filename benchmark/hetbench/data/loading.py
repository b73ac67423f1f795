"""From a file or a DataFrame, and the user's options, to a data set and an account of what was read."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hetbench.core.errors import InputError
from hetbench.core.tasks import task_of
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data import targets
from hetbench.data.checks import leak_warnings, repeats
from hetbench.data.dataset import Dataset
from hetbench.data.designs import design_of
from hetbench.data.names import tidy
from hetbench.data.numbers import Numbers
from hetbench.data.options import DataOptions
from hetbench.data.readers import frames
from hetbench.data.readers.workbook import UnknownSheetError
from hetbench.data.roles import Roles, choose_roles
from hetbench.data.samples import with_samples
from hetbench.data.schema import Schema
from hetbench.data.table import RawTable, TableSource, read_table
from hetbench.kernels.encoding import MAX_CATEGORIES


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    schema: Schema
    summary: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class NewRows:
    X: Numbers
    ids: tuple[str, ...] | None
    warnings: list[str]


def read_dataset(
    data: TableSource, options: DataOptions, test: TableSource | None = None, samples: TableSource | None = None
) -> Reading:
    """`test` is a fixed test set, and `samples` a sample sheet with the target of each row."""
    tables = [read_table(data, options)]
    if tables[0].n_fixed_test:
        if test is not None:
            raise tables[0].error("it has a test set of its own. Leave out --test.")
        trains = np.arange(len(tables[0])) < len(tables[0]) - tables[0].n_fixed_test
        tables = [tables[0].take(trains), replace(tables[0].take(~trains), notes=[], warnings=[])]
        tables[1].row_numbers = tables[1].lines = np.arange(1, len(tables[1]) + 1)
        tables[1].line_word = "test row"
    elif test is not None:
        words = [name for name, column in tables[0].columns.items() if column.dtype == object]
        tables.append(_read_like(test, options, words, "the test DataFrame"))
    if samples is not None:
        tables = with_samples(tables, samples, options)
    early_warnings = list(tables[0].warnings)  # such as that this is a sample sheet, which may explain an error
    try:
        roles = choose_roles(tables[0], options)
        dataset, schema, tables = _fitted(tables, roles, options)
    except InputError as error:
        raise InputError(" ".join([str(error), *early_warnings])) from None
    if options.drop_duplicates and (is_repeat := repeats(dataset)).any():
        for at, rows in enumerate(np.split(is_repeat, [len(tables[0])])[: len(tables)]):
            if rows.all():
                raise tables[at].error("every one of its rows is also a training row. Give another --test file.")
            if rows.any():
                tables[at].notes.append(f"Left out {count(rows.sum(), 'repeated row')}: {tables[at].places(rows)}.")
            tables[at] = tables[at].take(~rows)
        dataset, schema, tables = _fitted(tables, roles, options)
    schema = _with_own_classes(schema, data if samples is None else samples)

    train, *others = tables
    summary = _description(dataset, roles) + train.notes
    summary += [f"{other.path.name}: {note}" for other in others for note in other.notes]
    if unused := [name for name in train.annotations if name not in {*roles.targets, roles.group, roles.id}]:
        summary.append(f"Left out, as descriptions of the samples: {listed(map(quoted, dict.fromkeys(unused)))}.")
    if roles.dropped:
        summary.append(f"Left out, as asked: {listed(map(quoted, roles.dropped))}.")
    if train.merged:
        summary.append(f"Merged spellings: {listed(dict.fromkeys(train.merged))}.")
    warnings = train.warnings + [f"{other.path.name}: {warning}" for other in others for warning in other.warnings]
    return Reading(dataset, schema, _lines(summary), _lines(warnings + leak_warnings(dataset)))


def read_new_rows(new: TableSource, options: DataOptions, schema: Schema) -> NewRows:
    """Rows to predict, read as the training file was. They need the features, but no target, group or sample sheet."""
    table = _read_like(new, options, [*schema.categories, *schema.roles.targets], "the new rows")
    schema.align(table)
    X = schema.coded_features(table)
    return NewRows(X, _ids([table], schema.roles), _lines(table.warnings))


def _read_like(source: TableSource, options: DataOptions, as_text: list[str], called: str) -> RawTable:
    """Columns that are text in training stay text, even where this file has only numbers in them."""
    options = options.model_copy(update={"categorical": (*options.categorical, *as_text)})
    try:
        return read_table(source, options, called)
    except UnknownSheetError:  # --sheet is about the data file
        return read_table(source, options.model_copy(update={"sheet": None}), called)


def _fitted(tables: list[RawTable], roles: Roles, options: DataOptions) -> tuple[Dataset, Schema, list[RawTable]]:
    """With the tables as they are once the rows that cannot be used are left out."""
    names = roles.targets
    with_role = (*names, *filter(None, [roles.group]))
    for other in tables[1:]:
        other.find(with_role, tables[0].path.name, tables[0].columns)
    tables = [targets.with_a_target(table, names) for table in tables]
    if len(names) == 1:
        tables = targets.without_lone_classes(tables, names[0], options.spellings)
    train = tables[0]
    schema = Schema.fit(train, roles, options)
    for other in tables[1:]:
        schema.align(other)
    _check_encoded_size(train, schema, sum(map(len, tables)))

    groups = targets.read_groups(tables, roles.group, options.spellings) if roles.group else None
    if schema.target is None:
        y = np.concatenate([targets.read_labels(table, names) for table in tables])
        targets.check_labels(train, names, y)
    else:
        y = np.concatenate([targets.read_classes(table, names[0], schema.target, schema.source) for table in tables])
        if groups is not None:
            targets.check_classes_span_groups(train, names[0], schema.target, y, groups)
    parts = [schema.coded_features(table) for table in tables]
    dataset = Dataset(
        np.vstack(parts) if len(parts) > 1 else parts[0],
        y,
        task_of(y, schema.target.names if schema.target else tuple(map(one_line, names))),
        schema.categorical,
        groups,
        design_of(groups is not None, n_fixed_test=len(y) - len(train)),
        feature_names=schema.feature_names,
        ids=_ids(tables, roles),
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
    )
    return dataset, schema, tables


def _check_encoded_size(table: RawTable, schema: Schema, n_rows: int) -> None:
    n_indicators = sum(min(len(known.names), MAX_CATEGORIES) for known in schema.categories.values())
    width = len(schema.feature_names) - len(schema.categories) + n_indicators
    if n_rows * width > frames.MAX_CELLS:
        problem = f"with a 0/1 column for each category, its {n_rows:,} rows have {width:,} columns, which is over"
        remedy = "Keep fewer rows, or --drop the columns with most categories."
        raise table.error(f"{problem} the limit of {frames.MAX_CELLS:,} cells. {remedy}")


def _ids(tables: list[RawTable], roles: Roles) -> tuple[str, ...] | None:
    ids: list[str] = []
    for table in tables:
        if roles.id is not None and roles.id in table.columns:
            ids += table.cells(roles.id)
        elif table.ids is not None:
            ids += table.ids.tolist()
        elif ids:
            ids += [f"test row {number}" for number in table.row_numbers]
        else:
            return None
    return tuple(map(one_line, ids))


def _with_own_classes(schema: Schema, frame: TableSource) -> Schema:
    """So that a model predicts booleans, or whatever else the user's column holds."""
    if schema.target is None or not isinstance(frame, pd.DataFrame):
        return schema
    names = [tidy(str(name)) for name in frame.columns]
    if schema.roles.targets[0] not in names:
        return schema
    values = (
        frame.iloc[:, names.index(schema.roles.targets[0])].dropna().value_counts().loc[lambda n: n > 0].index.tolist()
    )
    codes = schema.target.codes([tidy(str(value)) for value in values], lambda cell: False)
    own = dict(zip(codes.tolist()[::-1], values[::-1], strict=True))  # the commonest spelling comes last, and wins
    return replace(schema, classes=tuple(own.get(code, name) for code, name in enumerate(schema.classes)))


def _description(dataset: Dataset, roles: Roles) -> list[str]:
    X, features = dataset.X, dataset.feature_names
    fixed = f" ({len(X) - dataset.n_pool:,} of them the fixed test set)" if dataset.n_pool < len(X) else ""
    if dataset.y.ndim == 1:
        sizes, what = np.bincount(dataset.y), f"Classes of {quoted(roles.targets[0])}"
    else:
        sizes, what = dataset.y.sum(axis=0), f"{len(roles.targets):,} labels, {dataset.y.sum() / len(X):.3f} a row"
    lines = [
        f"{count(len(X), 'row')}{fixed}, {count(len(features), 'feature')}, {dataset.task}.",
        f"{what}: {listed((f'{name} ({n:,})' for name, n in zip(dataset.task.names, sizes, strict=True)), 12)}.",
    ]
    if roles.group and dataset.groups is not None:
        lines.append(
            f"{count(dataset.groups.max() + 1, 'group')} in {quoted(roles.group)}, each on one side of a split."
        )
    if levels := {features[at]: int(np.nanmax(X[:, at])) + 1 for at in dataset.categorical}:
        cut = f", the {MAX_CATEGORIES} commonest of each" if max(levels.values()) > MAX_CATEGORIES else ""
        columns = listed(f"{quoted(name)} ({n:,})" for name, n in levels.items())
        lines.append(f"Categories to be one-hot encoded from training rows{cut}: {columns}.")
    gaps = np.isnan(X).sum(axis=0)
    is_category = np.isin(np.arange(len(features)), dataset.categorical)
    for kind, fate in (~is_category, "imputed with training medians"), (is_category, "encoded as no category"):
        if columns := listed(f"{quoted(features[at])} ({gaps[at]:,})" for at in np.flatnonzero(kind & (gaps > 0))):
            lines.append(f"{count(gaps[kind].sum(), 'missing value')} to be {fate}: {columns}.")
    return lines


def _lines(said: list[str]) -> list[str]:
    return list(dict.fromkeys(map(one_line, said)))
