"""The metrics that a trial records, and how scores are got from a fitted estimator."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench._errors import InputError, unknown
from hetbench._metrics import has_auc, mean_auc, micro_auc, ndcg_at_3
from hetbench.data.dataset import Task

Array = NDArray[Any]


class Metric(NamedTuple):
    name: str
    title: str
    lower_is_better: bool
    decimals: int


_SINGLE_LABEL = (
    Metric("error", "test error, %", True, 2),
    Metric("balanced-error", "balanced test error, %", True, 2),
    Metric("auc", "AUC", False, 3),
)
_MULTI_LABEL = (
    Metric("auc", "label-averaged AUC", False, 3),
    Metric("micro-auc", "micro-averaged AUC", False, 3),
    Metric("ndcg@3", "nDCG@3", False, 3),
)
NAMES = tuple(dict.fromkeys(metric.name for metric in (*_SINGLE_LABEL, *_MULTI_LABEL)))


def metrics_of(task: Task) -> tuple[Metric, ...]:
    return _MULTI_LABEL if task == "multi-label" else _SINGLE_LABEL


def check_metric(name: str | None, tasks: Sequence[Task]) -> None:
    valid = dict.fromkeys(metric.name for task in tasks for metric in metrics_of(task))
    if name in NAMES and name not in valid:
        raise InputError(f"{name} is not a metric of {tasks[0]} data. Choose from: {', '.join(valid)}.")
    if name is not None and name not in valid:
        raise InputError(unknown("metric", name, valid))


def scores_of(model: Any, X: Array, n_columns: int, is_multilabel: bool) -> Array:
    """Rows × classes or labels, higher for likelier, from the best that the model offers."""
    is_binary = n_columns == 2 and not is_multilabel
    # Two classes' probabilities saturate into ties, where the decision function does not.
    order = ("decision_function", "predict_proba") if is_binary else ("predict_proba", "decision_function")
    method = next((name for name in order if hasattr(model, name)), "predict")
    output = getattr(model, method)(X)
    if isinstance(output, list) and is_multilabel and method == "predict_proba":  # one matrix a label
        output = np.column_stack([p @ (np.asarray(c) == 1) for p, c in zip(output, model.classes_, strict=True)])
    scores = np.asarray(output, float)
    if not np.isfinite(scores).all():
        raise ValueError(f"{method} returned NaN or infinite values")
    if not is_multilabel:
        scores = _by_class(scores, method, getattr(model, "classes_", np.arange(n_columns)), n_columns)
    if scores.shape != (len(X), n_columns):
        raise ValueError(f"{method} returned shape {scores.shape} for {len(X)} rows and {n_columns} labels")
    return scores


def _by_class(scores: Array, method: str, seen: Array, n_classes: int) -> Array:
    if method == "predict":
        return (scores.reshape(-1, 1) == np.arange(n_classes)).astype(float)
    if scores.size == len(scores) and len(seen) == 2:
        scores = np.column_stack([-scores, scores])
    if scores.shape[1:] != (len(seen),):
        raise ValueError(f"{method} returned shape {scores.shape} for {len(seen)} classes")
    result = np.full((len(scores), n_classes), min(scores.min(), 0), float)  # for a class that training did not see
    result[:, np.asarray(seen, int)] = scores
    return result


def measure(truth: Array, scores: Array, predicted: Array | None) -> dict[str, float]:
    """Every metric of the task. `truth` holds indicators, and `predicted` classes unless the task is multi-label."""
    common = {"auc": mean_auc(truth, scores), "labels_without_auc": int((~has_auc(truth)).sum())}
    if predicted is None:
        return common | {"micro-auc": micro_auc(truth, scores), "ndcg@3": ndcg_at_3(truth, scores)}
    wrong = predicted != truth.argmax(axis=1)
    by_class = [wrong[rows].mean() for rows in truth.T if rows.any()]
    return common | {"error": 100 * int(wrong.sum()) / len(wrong), "balanced-error": 100 * float(np.mean(by_class))}
