"""The table of metrics. A new metric is one more entry of `METRICS`.

Every metric is computed for many weightings of the rows at once, which scikit-learn's cannot do. A verdict needs
thousands of weightings, and cross-validation computes the AUC 25 times in each fit: on a fold of Birds that takes under
1 ms here, and 33 ms in `roc_auc_score`. The tests check each metric against scikit-learn's.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError, unknown_name

TaskName = Literal["binary", "multi-class", "multi-label", "regression"]

SINGLE_LABEL: tuple[TaskName, ...] = ("binary", "multi-class")
MULTI_LABEL: tuple[TaskName, ...] = ("multi-label",)
CLASSIFICATION = SINGLE_LABEL + MULTI_LABEL
REGRESSION: tuple[TaskName, ...] = ("regression",)
EVERY_TASK = CLASSIFICATION + REGRESSION

_DIGITS = 4  # significant digits shown of a score that is in the target's units


class Predictions(NamedTuple):
    """A model's predictions with the true targets. Each array has a column for each class, label or numeric target."""

    truth: Array
    scores: Array  # a higher score means that the class or label is more likely
    predicted: Array
    probabilities: Array | None = None
    positive: int | None = None  # the column of the positive class, if the task has one

    def of_rows(self, rows: Array) -> "Predictions":
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        return Predictions(self.truth[rows], self.scores[rows], self.predicted[rows], probabilities, self.positive)


class Metric(NamedTuple):
    """A measure of how good predictions are, with the facts needed to show and compare its values."""

    name: str
    name_in_text: str  # how a sentence refers to it, such as "test error"
    tasks: tuple[TaskName, ...]
    lower_is_better: bool
    tolerance: float  # `hetbench compare` lets a smaller change pass
    decimals: int
    function: Callable[[Predictions, Array], Array]  # takes weightings × rows, and gives a value for each weighting
    has_threshold: bool = False  # it judges the predicted classes, so moving the decision threshold changes it
    bounds: tuple[float, float] = (0, 1)
    compares_rows: bool = False  # it depends only on how the rows are ranked within each column of scores
    has_units: bool = False  # it is in the target's units, so its tolerance is a share of the score: see `at_size`
    unit: str = ""  # "%" for a percentage
    abbreviation: str = ""  # where `name_in_text` has a shorter form
    least_tolerance: float = 0  # of a cost, in its unit

    @property
    def is_cost(self) -> bool:
        """Whether it measures what a trial took, and so differs a little whenever the trial is repeated."""
        return self.name in COSTS

    @property
    def is_time(self) -> bool:
        """Whether it is a time, which can be compared only with times from the same processor."""
        return self.unit == "s"

    @property
    def title(self) -> str:
        """The metric's name with its unit, for a heading or an axis."""
        return f"{self.name_in_text}, {self.unit}" if self.unit else self.name_in_text

    @property
    def short_title(self) -> str:
        """The metric's shortest name in words, without its unit."""
        return self.abbreviation or self.name_in_text

    @property
    def span(self) -> float:
        return self.bounds[1] - self.bounds[0]

    def at_size(self, score: float) -> "Metric":
        """Return the metric with the tolerance and the number of decimals that suit scores of this size."""
        if not (self.has_units and score > 0):
            return self
        decimals = max(_DIGITS - 1 - math.floor(math.log10(score)), 0)
        decimals = min(decimals, self.decimals) if self.is_cost else decimals
        return self._replace(tolerance=self.tolerance * score, decimals=decimals, has_units=False)

    def weighted(self, predictions: Predictions, weights: Array) -> Array:
        """Return the metric for each row of `weights`, which says how often each data row counts. NaN is undefined."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.function(predictions, np.asarray(weights, float))

    def of(self, predictions: Predictions) -> float:
        return float(self.weighted(predictions, np.ones((1, len(predictions.truth))))[0])


def _mean_of_defined(values: Array) -> Array:
    return np.nansum(values, axis=1) / (~np.isnan(values)).sum(axis=1)


def _positive_or_mean(p: Predictions, values: Array) -> Array:
    """Reduce a value for each class or label to that of the positive class, or to the mean over the labels."""
    return _mean_of_defined(values) if p.positive is None else values[:, p.positive]


def _error(p: Predictions, weights: Array) -> Array:
    return 100 * (weights @ (p.truth & ~p.predicted).any(axis=1)) / weights.sum(axis=1)


def _balanced_error(p: Predictions, weights: Array) -> Array:
    return 100 * _mean_of_defined(weights @ (p.truth & ~p.predicted) / (weights @ p.truth))


def _hamming(p: Predictions, weights: Array) -> Array:
    return weights @ (p.truth != p.predicted).mean(axis=1) / weights.sum(axis=1)


def _sensitivity(p: Predictions, weights: Array) -> Array:
    return _positive_or_mean(p, weights @ (p.truth & p.predicted) / (weights @ p.truth))


def _specificity(p: Predictions, weights: Array) -> Array:
    return _positive_or_mean(p, weights @ (~p.truth & ~p.predicted) / (weights @ ~p.truth))


def _macro_f1(p: Predictions, weights: Array) -> Array:
    return _mean_of_defined(2 * weights @ (p.truth & p.predicted) / (weights @ p.truth + weights @ p.predicted))


def _matthews(p: Predictions, weights: Array) -> Array:
    """Return the correlation of true and predicted indicators, over all classes together or averaged over labels."""
    n, true, predicted = weights.sum(axis=1, keepdims=True), weights @ p.truth, weights @ p.predicted
    both = weights @ (p.truth & p.predicted)
    moments = np.array([n * both - true * predicted, true * (n - true), predicted * (n - predicted)])
    covariance, variance, its_variance = moments if p.positive is None else moments.sum(axis=2, keepdims=True)
    # A constant prediction is given a correlation of 0.
    return _mean_of_defined(covariance / np.sqrt(variance * np.where(its_variance > 0, its_variance, 1)))


def by_falling_score(truth: Array, scores: Array, weights: Array) -> tuple[Array, Array]:
    """Return the total weights of the positives and of the negatives at each distinct score, from the highest down."""
    order = np.argsort(-scores)
    starts = np.flatnonzero(np.diff(scores[order], prepend=np.inf))
    ordered = weights[:, order]
    positives = np.add.reduceat(ordered * truth[order], starts, axis=1)
    return positives, np.add.reduceat(ordered, starts, axis=1) - positives


def _aucs(truth: Array, scores: Array, weights: Array) -> Array:
    """Return for each column the share of positive-negative pairs that are ranked correctly. A tie counts a half."""
    values = []
    for column in zip(truth.T, scores.T, strict=True):
        positives, negatives = by_falling_score(*column, weights)
        in_order = (negatives * (positives.cumsum(axis=1) - positives / 2)).sum(axis=1)
        values.append(in_order / (positives.sum(axis=1) * negatives.sum(axis=1)))
    return np.column_stack(values)


def _auc(p: Predictions, weights: Array) -> Array:
    return _mean_of_defined(_aucs(p.truth, p.scores, weights))


def _micro_auc(p: Predictions, weights: Array) -> Array:
    return _aucs(p.truth.reshape(-1, 1), p.scores.reshape(-1, 1), weights.repeat(p.truth.shape[1], axis=1))[:, 0]


def _average_precision(p: Predictions, weights: Array) -> Array:
    values = []
    for column in zip(p.truth.T, p.scores.T, strict=True):
        positives, negatives = by_falling_score(*column, weights)
        precisions = positives.cumsum(axis=1) / (positives + negatives).cumsum(axis=1)
        values.append(np.nansum(positives * precisions, axis=1) / positives.sum(axis=1))
    by_class = np.column_stack(values)
    return _positive_or_mean(p, by_class) if len(values) == 2 else _mean_of_defined(by_class)


def _ndcg_at_3(p: Predictions, weights: Array) -> Array:
    """Return nDCG@3. A tie goes to the earlier label, as in the paper's toolbox; scikit-learn shares the gain."""
    top = np.argsort(-p.scores, axis=1, kind="stable")[:, :3]
    discounts = 1 / np.log2(2 + np.arange(top.shape[1]))
    perfect = np.concatenate([[np.inf], discounts.cumsum()])[
        np.minimum(p.truth.sum(axis=1), 3)
    ]  # unlabelled rows get 0
    by_row = np.take_along_axis(p.truth, top, axis=1) @ discounts / perfect
    return (weights * by_row).sum(axis=1) / weights.sum(axis=1)


def _log_loss(p: Predictions, weights: Array, least_probability: float = float(np.finfo(float).eps)) -> Array:
    if p.probabilities is None:
        return np.full(len(weights), np.nan)
    of_truth = np.where(p.truth, p.probabilities, 1 - p.probabilities)
    losses = -np.log(of_truth.clip(least_probability, 1))
    by_row = losses.mean(axis=1) if p.positive is None else losses[p.truth]
    return weights @ by_row / weights.sum(axis=1)


def _mean(values: Array, weights: Array) -> Array:
    return weights @ values[:, 0] / weights.sum(axis=1)


def _rmse(p: Predictions, weights: Array) -> Array:
    return np.sqrt(_mean((p.truth - p.predicted) ** 2, weights))


def _mae(p: Predictions, weights: Array) -> Array:
    return _mean(np.abs(p.truth - p.predicted), weights)


def _r2(p: Predictions, weights: Array) -> Array:
    centred = p.truth - p.truth.mean()
    mean_square = _mean(centred**2, weights)
    variance = mean_square - _mean(centred, weights) ** 2
    varies = variance > 1e-9 * mean_square  # anything less is rounding error
    return np.where(varies, 1 - _rmse(p, weights) ** 2 / variance, np.nan)


def _centred_ranks(values: Array, weights: Array) -> Array:
    """Return the centred rank of each row under each weighting, which `rankdata` cannot do. Ties share their mean."""
    order = np.argsort(values)
    is_new = np.diff(values[order], prepend=-np.inf) > 0
    sizes = np.add.reduceat(weights[:, order], np.flatnonzero(is_new), axis=1)
    ranks = sizes.cumsum(axis=1) - (sizes + sizes.sum(axis=1, keepdims=True)) / 2
    return ranks[:, (is_new.cumsum() - 1)[order.argsort()]]


def _spearman(p: Predictions, weights: Array) -> Array:
    true, predicted = (_centred_ranks(values[:, 0], weights) for values in (p.truth, p.predicted))
    covariance, variance, its_variance = (
        (weights * one * other).sum(axis=1) for one, other in ((true, predicted), (true, true), (predicted, predicted))
    )
    return covariance / np.sqrt(variance * np.where(its_variance > 0, its_variance, 1))


def _one_minus_auc(p: Predictions, weights: Array) -> Array:
    return 1 - _auc(p, weights)


def _undefined(_: Predictions, weights: Array) -> Array:
    return np.full(len(weights), np.nan)


def _tabarena_loss(task: TaskName, function: Callable[[Predictions, Array], Array]) -> Metric:
    """Return TabArena's loss for one task. Its size differs among data sets, so it counts as having units."""
    facts: dict[str, Any] = {"bounds": (0, np.inf), "has_units": True, "compares_rows": task == "binary"}
    return Metric(TABARENA_LOSS, "TabArena loss", (task,), True, 0.01, 4, function, **facts)


def _cost(name: str, words: str, unit: str, decimals: int, tolerance: float, least_tolerance: float) -> Metric:
    facts: dict[str, Any] = {"bounds": (0, np.inf), "has_units": True, "unit": unit, "least_tolerance": least_tolerance}
    return Metric(name, words, EVERY_TASK, True, tolerance, decimals, _undefined, **facts)


TABARENA_LOSS = "tabarena-loss"
# The metric that TabArena's loss is made from, for each task that it has.
BEHIND_TABARENA_LOSS: dict[TaskName, str] = {"binary": "auc", "multi-class": "log-loss", "regression": "rmse"}

# What a trial took, by the column of `trials.csv`. These are shown and ranked like metrics, but nothing tunes for them.
COSTS = {
    cost.name: cost
    for cost in (
        _cost("seconds", "fit time", "s", 3, tolerance=0.5, least_tolerance=0.1),
        _cost("predict_seconds", "prediction time", "s", 4, tolerance=0.5, least_tolerance=0.02),
        _cost("peak_mb", "peak memory", "MB", 1, tolerance=0.25, least_tolerance=10),
    )
}

# The first metric of a task is the one that its tables show by default.
METRICS = (
    Metric("error", "test error", SINGLE_LABEL, True, 0.5, 2, _error, has_threshold=True, bounds=(0, 100), unit="%"),
    Metric(
        "balanced-error",
        "balanced test error",
        SINGLE_LABEL,
        True,
        0.5,
        2,
        _balanced_error,
        has_threshold=True,
        bounds=(0, 100),
        unit="%",
    ),
    Metric("auc", "AUC", SINGLE_LABEL, False, 0.005, 3, _auc, compares_rows=True),
    Metric("auc", "label-averaged AUC", MULTI_LABEL, False, 0.005, 3, _auc, compares_rows=True, abbreviation="AUC"),
    Metric("micro-auc", "micro-averaged AUC", MULTI_LABEL, False, 0.005, 3, _micro_auc),
    Metric("ndcg@3", "nDCG@3", MULTI_LABEL, False, 0.005, 3, _ndcg_at_3),
    Metric("sensitivity", "sensitivity", CLASSIFICATION, False, 0.01, 3, _sensitivity, has_threshold=True),
    Metric("specificity", "specificity", CLASSIFICATION, False, 0.01, 3, _specificity, has_threshold=True),
    Metric(
        "mcc", "Matthews correlation", CLASSIFICATION, False, 0.01, 3, _matthews, has_threshold=True, bounds=(-1, 1)
    ),
    Metric("macro-f1", "macro-averaged F1", CLASSIFICATION, False, 0.005, 3, _macro_f1, has_threshold=True),
    Metric(
        "average-precision",
        "average precision",
        CLASSIFICATION,
        False,
        0.005,
        3,
        _average_precision,
        compares_rows=True,
    ),
    Metric("log-loss", "log loss", CLASSIFICATION, True, 0.01, 3, _log_loss, bounds=(0, np.inf)),
    Metric("hamming", "Hamming loss", MULTI_LABEL, True, 0.005, 3, _hamming, has_threshold=True),
    Metric("rmse", "root mean squared error", REGRESSION, True, 0.01, 3, _rmse, bounds=(0, np.inf), has_units=True),
    Metric("mae", "mean absolute error", REGRESSION, True, 0.01, 3, _mae, bounds=(0, np.inf), has_units=True),
    Metric("r2", "R²", REGRESSION, False, 0.005, 3, _r2, bounds=(-np.inf, 1)),
    Metric("spearman", "rank correlation", REGRESSION, False, 0.01, 3, _spearman, bounds=(-1, 1)),
    _tabarena_loss("binary", _one_minus_auc),
    _tabarena_loss("multi-class", partial(_log_loss, least_probability=1e-15)),
    _tabarena_loss("regression", _rmse),
)


def metric_names() -> list[str]:
    return list(dict.fromkeys(metric.name for metric in METRICS))


def has_threshold(name: str | None) -> bool:
    """Return whether the metric of this name depends on the decision threshold."""
    return any(metric.name == name and metric.has_threshold for metric in METRICS)


def metrics_of(task: TaskName) -> tuple[Metric, ...]:
    return tuple(metric for metric in METRICS if task in metric.tasks)


def metric_named(name: str, task: TaskName) -> Metric:
    """Return the metric of predictions that has this name. A cost is refused."""
    if name in COSTS:
        names = ", ".join(metric.name for metric in metrics_of(task))
        cause = f"{name} is the {COSTS[name].name_in_text}, and this needs a metric of the predictions."
        raise InputError("unsuitable-metric", cause, f"Choose from: {names}.")
    check_metric(name, [task])
    return next(metric for metric in metrics_of(task) if metric.name == name)


def check_metric(name: str | None, tasks: Sequence[TaskName]) -> None:
    """Refuse a name that is neither a cost nor a metric of at least one of these tasks."""
    valid = dict.fromkeys([*(metric.name for task in tasks for metric in metrics_of(task)), *COSTS])
    if name in metric_names() and name not in valid:
        raise InputError(
            "unsuitable-metric", f"{name} is not a metric of {tasks[0]} data.", f"Choose from: {', '.join(valid)}."
        )
    if name is not None and name not in valid:
        raise unknown_name("metric", name, valid)


def mean_auc(truth: Array, scores: Array) -> float:
    """Return the mean AUC of the columns that have both a positive and a negative row, or NaN if none has."""
    return metric_named("auc", "multi-label").of(Predictions(truth, scores, truth))


def accuracy(truth: Array, scores: Array) -> float:
    return float(truth[np.arange(len(truth)), scores.argmax(axis=1)].mean())
