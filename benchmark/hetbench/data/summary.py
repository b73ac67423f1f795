"""The notes that describe a data set once it is read."""

from collections.abc import Iterable, Iterator

import numpy as np

from hetbench.core.findings import Finding
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.dataset import Dataset
from hetbench.data.roles import Roles
from hetbench.data.schema import Schema
from hetbench.data.table import DataTable
from hetbench.fitting.encoding import MAX_CATEGORIES


def description(dataset: Dataset, schema: Schema) -> Iterator[Finding]:
    """Yield notes on the size, the target, the groups, the categories and the missing values of a data set."""
    X, names, group = dataset.X, dataset.feature_names, schema.roles.group
    n_test = len(X) - dataset.n_pool
    fixed = f" ({n_test:,} of them the fixed test set)" if n_test else ""
    yield Finding.of("size", f"{count(len(X), 'row')}{fixed}, {count(len(names), 'feature')}, {dataset.task.name}.")
    yield schema.target.describe(dataset.y)
    if group and dataset.groups is not None:
        groups = count(dataset.groups.max() + 1, "group")
        yield Finding.of("groups", f"{groups} in {quoted(group)}, each on one side of a split.", columns=[group])
    if (batch := schema.roles.batches) and dataset.batches is not None:
        sizes = dict(zip(dataset.batch_names, np.bincount(dataset.batches).tolist(), strict=True))
        yield Finding.of(
            "batches", f"{len(sizes):,} values of {listed(map(quoted, batch))}: {_counted(sizes)}.", columns=batch
        )
    if covariates := schema.roles.covariates:
        yield Finding.of(
            "covariates", f"Covariates, among the features: {listed(map(quoted, covariates))}.", columns=covariates
        )

    n_categories = {column.name: len(column.categories.names) for column in schema.category_columns}
    if n_categories:
        cut = f", the {MAX_CATEGORIES} commonest of each" if max(n_categories.values()) > MAX_CATEGORIES else ""
        message = f"Categories to be one-hot encoded from training rows{cut}: {_counted(n_categories)}."
        yield Finding.of("categories", message, columns=n_categories)

    n_missing = {name: n for name, n in zip(names, np.isnan(X).sum(axis=0).tolist(), strict=True) if n}
    if in_numbers := {name: n for name, n in n_missing.items() if name not in n_categories}:
        yield _missing_values("missing-numbers", in_numbers, "imputed with training medians")
    if in_categories := {name: n for name, n in n_missing.items() if name in n_categories}:
        yield _missing_values("missing-categories", in_categories, "encoded as no category")


def unused_descriptions(table: DataTable, roles: Roles) -> list[str]:
    """Return the columns that describe the samples and were given no role."""
    with_role = {*roles.needed_to_test, *roles.covariates, *roles.kept, roles.id}
    return [name for name in dict.fromkeys(table.declared.annotations) if name not in with_role]


def columns_left_out(table: DataTable, roles: Roles) -> Iterator[Finding]:
    if unused := unused_descriptions(table, roles):
        message = f"Left out, as descriptions of the samples: {listed(map(quoted, unused))}."
        yield Finding.of("sample-descriptions", message, columns=unused)
    if roles.dropped:
        yield Finding.of(
            "dropped-columns", f"Left out of the features: {listed(map(quoted, roles.dropped))}.", columns=roles.dropped
        )


def merged_spellings(columns: Iterable[CategoryColumn]) -> Iterator[Finding]:
    """Yield a note that lists the spellings that were read as one category, if there are any."""
    column_of = {}
    for column in columns:
        for family in column.categories.merged:
            column_of[f"{' = '.join(map(quoted, family[:4]))} in {quoted(column.name)}"] = column.name
    if column_of:
        yield Finding.of(
            "merged-spellings", f"Merged spellings: {listed(column_of)}.", columns=dict.fromkeys(column_of.values())
        )


def _counted(count_of: dict[str, int]) -> str:
    return listed(f"{quoted(name)} ({n:,})" for name, n in count_of.items())


def _missing_values(code: str, n_missing: dict[str, int], treatment: str) -> Finding:
    total = count(sum(n_missing.values()), "missing value")
    return Finding.of(code, f"{total} to be {treatment}: {_counted(n_missing)}.", columns=n_missing)
