"""What a fitted estimator says of some rows, in one shape whatever the estimator."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.tasks import Classification, Task
from hetbench.core.text import count

SCORE_KINDS = {"decision_function": "decision value", "predict_proba": "probability", "predict": "prediction"}


class Output(NamedTuple):
    """Each array is rows × classes or labels, or one number."""

    scores: Array  # higher for likelier
    predicted: Array
    probabilities: Array | None
    score_kind: str  # a value of `SCORE_KINDS`

    def beside(self, truth: Array, positive: int | None) -> Predictions:
        return Predictions(truth, self.scores, self.predicted, self.probabilities, positive)


def score_source(estimator: Any, task: Task) -> str:
    return next((name for name in task.score_sources if hasattr(estimator, name)), "predict")


def scores_of(estimator: Any, X: Array, task: Task, source: str = "") -> Array:
    """From the estimator's method `source`, or else from the best that it has."""
    source = source or score_source(estimator, task)
    return as_matrix(getattr(estimator, source)(X), source, getattr(estimator, "classes_", None), len(X), task)


def output_of(estimator: Any, X: Array, task: Task) -> Output:
    source = score_source(estimator, task)
    wanted = dict.fromkeys(name for name in (source, "predict", "predict_proba") if hasattr(estimator, name))
    matrices = {name: scores_of(estimator, X, task, name) for name in wanted}
    predicted = task.as_predicted(matrices["predict"])
    output = Output(matrices[source], predicted, matrices.get("predict_proba"), SCORE_KINDS[source])
    if source == "decision_function" and isinstance(task, Classification) and task.may_get_pairwise_scores:
        agrees = (output.predicted & task.decide(output.scores)).any(axis=1)
        if agrees.mean() < 0.5:
            problem = "decision_function and predict disagree on most rows. Unless it has one column for each class"
            warnings.warn(f"{problem}, not for each pair of them, its AUC means nothing.", stacklevel=1)
    return output


def as_matrix(returned: Any, source: str, classes: Any, n_rows: int, task: Task) -> Array:
    """Rows × classes or labels, from what the estimator's method `source` returned. `classes` are those it saw."""
    has_a_matrix_a_label = source == "predict_proba" and isinstance(returned, list) and np.ndim(returned[0]) == 2
    if has_a_matrix_a_label:
        returned = np.column_stack([p @ (np.asarray(c) == 1) for p, c in zip(returned, classes, strict=True)])
    values = np.asarray(returned.toarray() if issparse(returned) else returned, float)
    if not np.isfinite(values).all():
        raise ValueError(f"{source} returned NaN or infinite values")
    values = task.as_scores(values, source, classes)
    if values.shape != (n_rows, len(task.names)):
        raise ValueError(
            f"{source} returned shape {values.shape} for {n_rows} rows and {count(len(task.names), 'output')}"
        )
    return values
