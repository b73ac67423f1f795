"""The first step of the final model, which reads new rows, and the table of predictions for those rows."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hetbench.core.arrays import Array, Indices
from hetbench.core.errors import InputError
from hetbench.core.findings import Finding, messages
from hetbench.core.messages import Caller, called_by
from hetbench.core.tasks.base import OutputColumns
from hetbench.core.text import count
from hetbench.data.layout.frames import as_frame, as_pandas, column_names
from hetbench.data.new_rows import NewRows, judged, read_new_rows
from hetbench.data.new_rows.row_warnings import TrainingRange
from hetbench.data.schema import Schema
from hetbench.experiment.plan.inputs import LoadedData

_PIPELINE = Caller("python", options=())  # its methods have none of the options


class RawColumns(TransformerMixin, BaseEstimator):
    """A transformer that reads rows as the run's table was read, and warns of rows unlike the training rows.

    Each column keeps the type that the run found. Fitting learns the range of the training rows, and keeps none of
    them. Built-in data has no schema, and takes a plain matrix of numbers. `absent` is as in `RunResult.predict`.
    """

    _container: str | None = None  # what `set_output` asked for

    def __init__(self, schema: Schema | None, absent: str | None = None) -> None:
        self.schema = schema
        self.absent = absent

    @classmethod
    def fitted_to(cls, loaded: LoadedData, needed: Indices | None = None) -> Self:
        """Return the step for a model of this data. If the model uses only the columns `needed`, no other is read."""
        step, dataset = cls(loaded.schema)._learn(loaded.dataset.X), loaded.dataset
        if needed is not None:
            names = [step.training_range_.names[at] for at in needed.tolist()]
            categorical = np.flatnonzero(np.isin(needed, dataset.categorical)).tolist()
            step.needed_ = TrainingRange.of(dataset.X[:, needed], names, categorical)
        return step

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Read the training rows and learn their range. Only a category that the run lacked gives a warning."""
        if self.schema is None:
            numbers = _plain(X)
            self._learn(numbers)
            return numbers
        with called_by(_PIPELINE):
            rows = read_new_rows(
                X, self.schema, TrainingRange.of_nothing(self.schema.feature_names), absent=self.absent
            )
        _warn(finding for finding in rows.findings if finding.code == "unseen-categories")
        return self._learn(rows.X)._output(rows)

    def transform(self, X: Any) -> Array:
        with called_by(_PIPELINE):
            rows = self.read(X)
        _warn(rows.findings)
        return self._output(rows)

    def read(self, new: Any, samples: Any = None, **layout: Any) -> NewRows:
        check_is_fitted(self, "training_range_")
        if self.schema is not None:
            layout = {"absent": self.absent} | layout
            return read_new_rows(new, self.schema, self.training_range_, samples, self.needed_, **layout)
        X = _plain(new)
        if X.shape[1] != self.n_features_in_:
            problem = (
                f"The new rows have {count(X.shape[1], 'column')}, and the model was fitted on {self.n_features_in_}."
            )
            raise InputError("wrong-columns", problem, "Give the same ones, in the same order.")
        return judged(X, self.training_range_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self, "training_range_")
        return np.array(self.training_range_.names, object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Set the container of the output, and remember it, since scikit-learn has no public way to ask for it."""
        self._container = transform or self._container
        return super().set_output(transform=transform)

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._container)

    def _output(self, rows: NewRows) -> Any:
        """Return the rows as an array, or as a DataFrame with their own index if pandas output was asked for.

        scikit-learn would use the index of the input, which for a Series names the features of a single row.
        """
        wants_pandas = (self._container or get_config()["transform_output"]) == "pandas"
        return pd.DataFrame(rows.X, index=rows.index) if wants_pandas and self.schema else rows.X

    def _learn(self, X: Array) -> Self:
        self.n_features_in_ = X.shape[1]
        self.needed_: TrainingRange | None = None  # a panel that is fitted again may select other columns
        if self.schema is None:
            self.training_range_ = TrainingRange.of(X, column_names("X", X.shape[1]), ())
        else:
            self.feature_names_in_ = np.array(self.schema.feature_names, object)
            self.training_range_ = TrainingRange.of(X, self.schema.feature_names, self.schema.categorical)
        return self


def _warn(findings: Iterable[Finding]) -> None:
    with called_by(_PIPELINE):
        texts = messages(findings, "warning")
    for text in texts:
        warnings.warn(text, stacklevel=3)


def _plain(rows: Any) -> Array:
    try:
        return as_frame(as_pandas(rows), "X").to_numpy(float)
    except (TypeError, ValueError) as error:
        raise InputError(
            "not-numbers", f"The rows of a built-in data set are numbers ({error}).", "Give a matrix of them."
        ) from None


def predicted_table(columns: OutputColumns, rows: NewRows) -> pd.DataFrame:
    """Return the table that `predict` gives: each row's identifier, its predictions and its warning."""
    answers = columns | {"warning": rows.warnings}
    if rows.ids is None:
        ids: dict[str, Any] = {"row": np.arange(1, len(rows.X) + 1)}
    else:
        ids = {"id" if rows.id_column in answers else rows.id_column: rows.ids}
    return pd.DataFrame(ids | answers, index=rows.index)
