"""The scores and predictions of a fitted estimator, converted to one shape whatever the estimator."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.tasks import Task
from hetbench.core.text import count

SCORE_KINDS = {"decision_function": "decision value", "predict_proba": "probability", "predict": "prediction"}


class Output(NamedTuple):
    """An estimator's output for some rows. Each array has a column for each class, label or numeric target."""

    scores: Array  # a higher score means that the class or label is more likely
    predicted: Array
    probabilities: Array | None
    score_kind: str  # a value of `SCORE_KINDS`

    def beside(self, truth: Array, positive: int | None) -> Predictions:
        """Pair this output with the true targets, so that it can be scored."""
        return Predictions(truth, self.scores, self.predicted, self.probabilities, positive)


def score_source(estimator: Any, task: Task) -> str:
    """Return the name of the estimator's method that gives the best scores for the task."""
    return next((name for name in task.score_sources if hasattr(estimator, name)), "predict")


def scores_of(estimator: Any, X: Array, task: Task, source: str = "") -> Array:
    """Return the scores from the estimator's method `source`, or by default from the best method that it has."""
    source = source or score_source(estimator, task)
    return as_matrix(getattr(estimator, source)(X), source, getattr(estimator, "classes_", None), len(X), task)


def output_of(estimator: Any, X: Array, task: Task) -> Output:
    source = score_source(estimator, task)
    wanted = dict.fromkeys(name for name in (source, "predict", "predict_proba") if hasattr(estimator, name))
    matrices = {name: scores_of(estimator, X, task, name) for name in wanted}
    predicted = task.as_predicted(matrices["predict"])
    output = Output(matrices[source], predicted, matrices.get("predict_proba"), SCORE_KINDS[source])
    if source == "decision_function" and task.looks_pairwise(output.scores, predicted):
        problem = "decision_function and predict disagree on most rows. Unless it has one column for each class"
        warnings.warn(f"{problem}, not for each pair of them, its AUC means nothing.", stacklevel=1)
    return output


def as_matrix(returned: Any, source: str, classes: Any, n_rows: int, task: Task) -> Array:
    """Convert what the estimator's method `source` returned to rows × outputs. `classes` are those it was fitted on."""
    has_a_matrix_per_label = source == "predict_proba" and isinstance(returned, list) and np.ndim(returned[0]) == 2
    if has_a_matrix_per_label:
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
