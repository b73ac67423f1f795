"""How new rows get into a fitted model, and the table that comes out."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.text import count, listed
from hetbench.data.dataset import Dataset
from hetbench.data.layout.frames import as_frame
from hetbench.data.loading import NewRows, read_new_rows
from hetbench.data.schema import Schema
from hetbench.experiment.model.pipeline import model_output
from hetbench.experiment.plan.inputs import LoadedData
from hetbench.experiment.plan.suite import DataSpec

_FEWEST_FOR_A_SHARE = 10  # features


class RawColumns(TransformerMixin, BaseEstimator):
    """Reads a table as the training table was read. Built-in data has no schema, and its rows are plain numbers."""

    def __init__(self, schema: Schema | None) -> None:
        self.schema = schema

    @classmethod
    def fitted_to(cls, loaded: LoadedData) -> Self:
        return cls(loaded.schema)

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Array:
        return np.asarray(X, float) if self.schema is None else self.schema.features(_named(X, self.schema))

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _named(rows: Any, schema: Schema) -> pd.DataFrame:
    """An array's columns are known by position alone."""
    if isinstance(rows, pd.DataFrame):
        return rows
    frame = as_frame(rows, "X")
    return frame.set_axis(schema.feature_names, axis=1) if frame.shape[1] == len(schema.feature_names) else frame


def new_rows(new: Any, spec: DataSpec, loaded: LoadedData) -> NewRows:
    """Its findings include the rows that lie far from all the training rows."""
    if loaded.schema is None:
        raise InputError(f"{spec.name} is built in, with no columns to match. Predicting needs a run on your own data.")
    rows = read_new_rows(new if isinstance(new, Path) else _named(new, loaded.schema), spec, loaded.schema)
    return NewRows(rows.X, rows.ids, [*rows.findings, *_far_rows(rows, loaded.dataset)])


def predicted_table(model: Pipeline, rows: NewRows, spec: DataSpec, dataset: Dataset) -> pd.DataFrame:
    output = model_output(model[1:], rows.X)
    ids = {"row": np.arange(1, len(rows.X) + 1)} if rows.ids is None else {spec.id or "id": rows.ids}
    before, after = model[-1].task.new_row_columns(output.predicted)
    return pd.DataFrame({**ids, **before, **dataset.task.by_name("probability", output.probabilities_or_gaps), **after})


def _far_rows(rows: NewRows, dataset: Dataset) -> list[Finding]:
    """A warning for rows with a value far beyond the training range, or with most of their values beyond it.

    Among thousands of skewed features every row has some far value, so the training rows show how far is usual.
    """
    known = pd.DataFrame(dataset.X)
    numeric = np.setdiff1d(np.flatnonzero(known.max() > known.min()), dataset.categorical)
    if not len(numeric):
        return []
    train = known.iloc[:, numeric]
    filled = np.where(train.isna(), train.mean(), train)
    lowest, low, high, highest = np.sort(filled, axis=0)[[0, 1, -2, -1]]
    usual = np.quantile(_excess(filled, low, high).max(axis=1), 0.95)  # as if each row had been left out
    excess = _excess(rows.X[:, numeric], lowest, highest)
    mostly_outside = ((excess > 0).mean(axis=1) > 0.5) & (len(numeric) >= _FEWEST_FOR_A_SHARE)
    far = np.flatnonzero((excess.max(axis=1) > max(1, 6 * usual)) | mostly_outside)
    if not len(far):
        return []
    where = (
        f"{f'row {row + 1}' if rows.ids is None else rows.ids[row]} "
        f"(furthest in '{dataset.feature_names[numeric[excess[row].argmax()]]}')"
        for row in far
    )
    problem = f"Far outside the range of the training rows: {count(len(far), 'row')}, {listed(where, 5)}."
    remedy = "Check their units and scale; their predictions may mean little."
    return [Finding.of("far-rows", f"{problem} {remedy}", rows=(far + 1).tolist())]


def _excess(X: Array, low: Array, high: Array) -> Array:
    """How far each value lies beyond its range, in lengths of that range. A gap lies within it."""
    return np.fmax(np.fmax(X - high, low - X), 0) / np.where(high > low, high - low, np.inf)
