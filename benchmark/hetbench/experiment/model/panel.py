"""What a panel needs from a model: it encodes the columns itself, since it selects whole features within batches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from hetbench.core.arrays import Array, Indices
from hetbench.data.dataset import Dataset
from hetbench.experiment.plan.method import Method


class BatchColumn(TransformerMixin, BaseEstimator):
    """A transformer that appends the training rows' batches as a last column. It takes the place of the encoder.

    As a column, the batches follow their rows into the inner folds. Other rows get 0, which no prediction uses.
    """

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = names

    def fit(self, X: Array, y: Any = None, batches: Array | None = None) -> Self:
        self.n_features_in_ = np.shape(X)[1]
        return self

    def fit_transform(self, X: Array, y: Any = None, batches: Array | None = None) -> Array:
        self.fit(X)
        return np.column_stack([X, np.zeros(len(X)) if batches is None else batches])

    def transform(self, X: Array) -> Array:
        return np.column_stack([X, np.zeros(len(X))])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = list(self.names) or [f"x{column}" for column in range(self.n_features_in_)]
        return np.array([*names, "(batch)"], object)


def with_roles(method: Method, dataset: Dataset) -> Method:
    """Return a panel that knows which columns are categories, covariates and batches, or any other method as it is."""
    if not method.is_panel:
        return method
    roles = {"categorical": list(dataset.categorical), "covariates": list(dataset.covariates), "batch": -1}
    return replace(method, spec=method.spec.with_settings(roles, {}))


def batch_arguments(model: Pipeline, dataset: Dataset, rows: Array) -> dict[str, Array]:
    """Return the arguments of the model's `fit` that give a panel the batches of these rows."""
    if dataset.batches is None or not model[-1].method.is_panel:
        return {}
    return {"encoder__batches": dataset.batches[rows]}


def needed_columns(model: Pipeline) -> Indices | None:
    """Return the only columns that a fitted panel's predictions depend on. Any other model gives None."""
    if not model[-1].method.is_panel:
        return None
    columns, preparation = np.unique(model[-1].estimator_.terms_.columns), model.named_steps.get("preparation")
    if preparation and preparation.uses_other_columns and np.isin(columns, preparation.columns_).any():
        return np.union1d(columns, preparation.columns_)
    return columns if len(columns) else None
