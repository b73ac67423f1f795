"""What a fitted estimator says of some rows, in one shape whatever the estimator."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions

SCORE_KINDS = {"decision_function": "decision value", "predict_proba": "probability", "predict": "prediction"}


class Target(NamedTuple):
    """The shape of what is predicted."""

    width: int  # classes or labels
    is_multilabel: bool

    def indicators(self, y: Array) -> NDArray[np.bool_]:
        return y >= 0.5 if self.is_multilabel else y.reshape(-1, 1) == np.arange(self.width)


class Output(NamedTuple):
    """Each array is rows × classes or labels."""

    scores: Array  # higher for likelier
    predicted: NDArray[np.bool_]
    probabilities: Array | None
    score_kind: str  # a value of `SCORE_KINDS`

    def beside(self, truth: NDArray[np.bool_], positive: int | None) -> Predictions:
        return Predictions(truth, self.scores, self.predicted, self.probabilities, positive)


def _score_source(estimator: Any, target: Target) -> str:
    """The best that the estimator offers."""
    offered = [name for name in ("predict_proba", "decision_function") if hasattr(estimator, name)]
    # Two classes' probabilities saturate into ties, where the decision function does not.
    return (offered or ["predict"])[-1 if target == Target(2, False) else 0]


def scores_of(estimator: Any, X: Array, target: Target, source: str = "") -> Array:
    source = source or _score_source(estimator, target)
    return as_columns(getattr(estimator, source)(X), source, getattr(estimator, "classes_", None), len(X), target)


def output_of(estimator: Any, X: Array, target: Target) -> Output:
    source = _score_source(estimator, target)
    wanted = dict.fromkeys(name for name in (source, "predict", "predict_proba") if hasattr(estimator, name))
    columns = {name: scores_of(estimator, X, target, name) for name in wanted}
    output = Output(columns[source], columns["predict"] >= 0.5, columns.get("predict_proba"), SCORE_KINDS[source])
    if source == "decision_function" and target.width > 2 and not target.is_multilabel:
        agrees = output.predicted[np.arange(len(X)), output.scores.argmax(axis=1)]
        if agrees.mean() < 0.5:
            problem = "decision_function and predict disagree on most rows. Unless it has one column for each class"
            warnings.warn(f"{problem}, not for each pair of them, its AUC means nothing.", stacklevel=1)
    return output


def as_columns(returned: Any, source: str, classes: Any, n_rows: int, target: Target) -> Array:
    """Rows × classes or labels, from what the estimator's method `source` returned. `classes` are those it saw."""
    if isinstance(returned, list) and target.is_multilabel and source == "predict_proba":  # one matrix a label
        returned = np.column_stack([p @ (np.asarray(c) == 1) for p, c in zip(returned, classes, strict=True)])
    values = np.asarray(returned.toarray() if issparse(returned) else returned, float)
    if not np.isfinite(values).all():
        raise ValueError(f"{source} returned NaN or infinite values")
    if not target.is_multilabel:
        values = _by_class(values, source, np.arange(target.width) if classes is None else classes, target)
    if values.shape != (n_rows, target.width):
        raise ValueError(f"{source} returned shape {values.shape} for {n_rows} rows and {target.width} labels")
    return values


def _by_class(values: Array, source: str, seen: Array, target: Target) -> Array:
    if source == "predict":
        if not np.isin(values, np.arange(target.width)).all():
            raise ValueError("predict must return one of the training classes for each row")
        return target.indicators(values).astype(float)
    if values.size == len(values) and len(seen) == 2:
        values = np.column_stack([1 - values if source == "predict_proba" else -values, values])
    if values.shape[1:] != (len(seen),):
        raise ValueError(f"{source} returned shape {values.shape} for {len(seen)} classes")
    result = np.full((len(values), target.width), min(values.min(), 0), float)  # for a class that training did not see
    result[:, np.asarray(seen, int)] = values
    return result
