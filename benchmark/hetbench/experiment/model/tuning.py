"""Choosing a point of a method's grid, and its decision threshold, on inner folds of the training rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric, Predictions
from hetbench.core.tasks import Classification, Task
from hetbench.experiment.model.outputs import SCORE_KINDS, Output, as_matrix, output_of, scores_of
from hetbench.fitting.folds import N_FOLDS, FoldRows, shuffled_folds

GridPoint = dict[str, Any]
Merit = tuple[float, float]  # a score for which higher is better, and a second one that breaks ties

FORESTS = RandomForestClassifier, ExtraTreesClassifier, RandomForestRegressor, ExtraTreesRegressor


def fit_estimator(estimator: Any, X: Array, y: Array, groups: Array | None) -> Any:
    """Fit the estimator, and pass it the groups if it takes them."""
    if type(estimator) in FORESTS and isinstance(X, np.ndarray):
        X = np.asfortranarray(X, np.float32)  # A forest makes such a copy anyway, and it reads one column at a time.
    name = None if groups is None else _groups_parameter(estimator)
    estimator.fit(X, y, **({name: groups} if name else {}))
    return estimator


def _groups_parameter(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        name, last_step = estimator.steps[-1]
        inner = _groups_parameter(last_step)
        return inner and f"{name}__{inner}"
    is_search = isinstance(estimator, GridSearchCV | RandomizedSearchCV)
    return "groups" if is_search or has_fit_parameter(estimator, "groups") else None


def is_eta_search(estimator: Any) -> bool:
    """Return whether this is one of the paper's boosters that choose their penalty η by cross-validation."""
    return hasattr(estimator, "etas") and hasattr(estimator, "scoring")


class EtaScorer(NamedTuple):
    """A scikit-learn scorer by which a booster chooses its penalty for a metric. The log loss decides near ties.

    Otherwise a tie in AUC would go to the largest penalty, whose probabilities are the least useful.
    """

    task: Task
    metric_name: str

    def __call__(self, estimator: Any, X: Array, y: Array) -> float:
        metric = self.task.metric(self.metric_name)
        predictions = output_of(estimator, X, self.task).beside(self.task.matrix(y), self.task.positive)
        if predictions.probabilities is None:
            return _gain(metric, predictions)
        return _gain(metric, predictions) - metric.tolerance * self.task.metric("log-loss").of(predictions)


class DecisionRule(NamedTuple):
    """The tuned thresholds that turn a classifier's scores into predicted classes or labels."""

    task: Classification
    thresholds: Array  # one for each class or label
    are_probabilities: bool  # whether the scores that it applies to are probabilities

    @property
    def takes_logs(self) -> bool:
        return self.task.decides_by_logs(self.are_probabilities)

    def predicted(self, scores: Array) -> NDArray[np.bool_]:
        compared = np.log(scores.clip(1e-12)) if self.takes_logs else scores
        return self.task.decide(compared - self.thresholds)

    @property
    def on_scores(self) -> float | list[float]:
        """The thresholds on the scale of the scores, as they are shown to the user."""
        thresholds = np.exp(self.thresholds) if self.takes_logs else self.thresholds
        return self.task.stated_thresholds(thresholds, self.are_probabilities).tolist()


def decided_by(rule: DecisionRule | None, output: Output) -> Output:
    return output if rule is None else output._replace(predicted=rule.predicted(output.scores))


@dataclass(frozen=True)
class InnerFolds:
    """The training rows of one fit, divided into folds on which a method is tuned.

    scikit-learn's tools do not suit. GridSearchCV hides a point that fails, and cannot pass groups to both its folds
    and the estimator. TunedThresholdClassifierCV takes only two classes, and would fit every fold once more.
    """

    build: Callable[..., Any]
    X: Array
    y: Array
    groups: Array | None
    task: Task
    seed: int
    in_time_order: bool = False  # then `groups` are periods, and each is predicted from those before it
    is_adapted: bool = False  # as in `Dataset`
    n_folds: int = N_FOLDS

    @cached_property
    def _folds(self) -> FoldRows:
        if self.in_time_order and self.groups is not None:
            periods = self.groups
            folds = [(np.flatnonzero(periods < now), np.flatnonzero(periods == now)) for now in np.unique(periods)[1:]]
        else:
            folds = shuffled_folds(self.n_folds, self.task.inner_strata(self.y), self.groups, self.seed)
        # A fold that trains on a single class is dropped. No point could be fitted on it, so this favours none.
        return [(train, held_out) for train, held_out in folds if self.task.can_be_fitted(self.y[train])]

    def rows(self, at: Array) -> Array:
        return self.X.take(at, axis=0)  # unlike indexing, this also works on a DataFrame

    def choose(self, points: Sequence[GridPoint], metric: Metric | None) -> tuple[GridPoint, DecisionRule | None]:
        """Return the best point of the grid, and tuned thresholds if `metric` depends on a threshold.

        Without a metric, the task's default is used and no threshold is tuned. Among the points that are not
        significantly worse than the best, the one with the lowest log loss is chosen. If the estimator gives no
        probabilities, the first best point is chosen, but on a user's data the task's default decides near ties.
        """
        tunes_threshold = metric is not None and metric.has_threshold
        if not (len(points) > 1 or tunes_threshold) or not self._folds:
            return points[0], None
        default = self.task.metric(self.task.tuning_metric)
        needs_scores = metric is not None or not default.has_threshold
        by_point = self._outputs(points, needs_scores or hasattr(self.build(**points[0]), "predict_proba"))
        metric = metric or default
        if tunes_threshold:
            task = cast(Classification, self.task)  # no other task has a metric with a threshold
            merits, rules = zip(*(best_rule(task, *self._pooled(row), metric) for row in by_point), strict=True)
            decided = [tuple(decided_by(rule, o) for o in row) for rule, row in zip(rules, by_point, strict=True)]
            gains, best = self._gains(decided, metric), merits.index(max(merits))
        else:
            rules, gains = (None,) * len(points), self._gains(by_point, metric)
            if np.isnan(gains).all():  # such as the log loss of a method that gives no probabilities
                metric, gains = default, self._gains(by_point, default)
            best = _first_best(gains)
        if by_point[best][0].probabilities is not None:
            rivals = np.flatnonzero(_is_as_good(gains, best, metric.tolerance))
            best = rivals[_first_best(self._gains([by_point[at] for at in rivals], self.task.metric("log-loss")))]
        elif self.is_adapted and metric.compares_rows:
            # A point may rank the rows as well as any, and still put them all in one class.
            rivals = np.flatnonzero(np.nanmean(gains[best] - gains, axis=1) <= metric.tolerance)
            rivals = rivals[np.argsort(-np.nanmean(gains[rivals], axis=1).round(9), kind="stable")]
            best = rivals[_first_best(self._gains([by_point[at] for at in rivals], default))]
        return points[best], rules[best]

    def fits(self, point: GridPoint) -> Iterator[tuple[Any, Array, Array]]:
        """Yield a fitted estimator for each fold, with its training rows and its held-out rows."""
        for train, held_out in self._folds:
            groups = None if self.groups is None else self.groups[train]
            estimator = self.build(**point)
            if isinstance(estimator, HistGradientBoostingClassifier | HistGradientBoostingRegressor):
                # A leaf needs 20 rows. Unless that shrinks with the fold, 40 rows could be split but their folds not.
                estimator.set_params(min_samples_leaf=max(1, estimator.min_samples_leaf * len(train) // len(self.y)))
            try:
                fit_estimator(estimator, self.rows(train), self.y[train], groups)
            except Exception:  # a method that fits all the rows may find a fold's too few
                continue
            yield estimator, train, held_out

    def held_out_scores(self, point: GridPoint, source: str) -> tuple[Array, Array]:
        """Return the rows that were held out, and their scores from the estimator's method `source`."""
        scores = np.full((len(self.y), len(self.task.names)), np.nan)
        for estimator, _, held_out in self.fits(point):
            scores[held_out] = scores_of(estimator, self.rows(held_out), self.task, source)
        rows = np.flatnonzero(~np.isnan(scores[:, 0]))
        return rows, scores[rows]

    def _outputs(self, points: Sequence[GridPoint], needs_scores: bool) -> list[tuple[Output, ...]]:
        """Return the held-out output of each point on each fold."""
        return list(zip(*(self._on_fold(points, *fold, needs_scores) for fold in self._folds), strict=True))

    def _on_fold(self, points: Sequence[GridPoint], train: Array, held_out: Array, needs_scores: bool) -> list[Output]:
        X, y, new = self.rows(train), self.y[train], self.rows(held_out)

        def matrix(returned: Any, source: str) -> Array:
            return as_matrix(returned, source, np.unique(y), len(new), self.task)

        first = self.build(**points[0])
        if hasattr(first, "grid_predictions"):  # the estimator shares its work among the points
            source = next(name for name in SCORE_KINDS if hasattr(first, name))
            outputs = []
            for predicted, returned in first.grid_predictions(list(points), X, y, new):
                scores = matrix(returned, source)
                probabilities = scores if source == "predict_proba" else None
                answers = self.task.as_predicted(matrix(predicted, "predict"))
                outputs.append(Output(scores, answers, probabilities, SCORE_KINDS[source]))
            return outputs
        groups = None if self.groups is None else self.groups[train]
        fitted = (fit_estimator(self.build(**point), X, y, groups) for point in points)
        if needs_scores:
            return [output_of(estimator, new, self.task) for estimator in fitted]
        predictions = (matrix(estimator.predict(new), "predict") for estimator in fitted)
        return [Output(scores, self.task.as_predicted(scores), None, SCORE_KINDS["predict"]) for scores in predictions]

    def _gains(self, by_point: list[tuple[Output, ...]], metric: Metric) -> Array:
        """Return the score of each point on each fold, signed so that higher is better."""
        truths = [self.task.matrix(self.y[held_out]) for _, held_out in self._folds]
        unit = self.y.std() if metric.has_units else 1  # so that a target in tiny units makes no ties
        return np.array(
            [
                [
                    _gain(metric, output.beside(truth, self.task.positive)) / unit
                    for output, truth in zip(row, truths, strict=True)
                ]
                for row in by_point
            ]
        )

    def _pooled(self, outputs: Sequence[Output]) -> tuple[Predictions, str]:
        """Join the held-out outputs of all folds, and return them with the kind of their scores."""
        truth = self.task.matrix(self.y[np.concatenate([held_out for _, held_out in self._folds])])
        scores, predicted = np.vstack([o.scores for o in outputs]), np.vstack([o.predicted for o in outputs])
        return Predictions(truth, scores, predicted, None, self.task.positive), outputs[0].score_kind


def _gain(metric: Metric, predictions: Predictions) -> float:
    return metric.of(predictions) * (-1 if metric.lower_is_better else 1)


def _first_best(gains: Array) -> int:
    return int(np.nansum(gains, axis=1).round(9).argmax())


def _is_as_good(gains: Array, best: int, tolerance: float) -> NDArray[np.bool_]:
    """Return whether each point is within the tolerance of the best, or not worse by a paired t-test at 5%.

    Exact ties alone would not do. A point that by luck ranks the rows slightly better than the rest may be penalised so
    heavily that it never predicts the rarer class.
    """
    behind = (gains[best] - gains)[:, ~np.isnan(gains).any(axis=0)]
    n_folds = behind.shape[1]
    by_luck = stdtrit(n_folds - 1, 0.975) * behind.std(axis=1, ddof=1) / n_folds**0.5 if n_folds > 1 else 0
    return behind.sum(axis=1) <= n_folds * np.maximum(by_luck, tolerance)


def _merit(task: Task, metric: Metric, p: Predictions) -> Merit:
    """Return the signed score, with sensitivity plus specificity to break ties among thresholds."""
    balance = (_gain(task.metric(name), p) for name in ("sensitivity", "specificity"))
    return round(float(np.nan_to_num(_gain(metric, p), nan=-np.inf)), 9), round(float(np.nansum(list(balance))), 9)


def best_rule(
    task: Classification, p: Predictions, score_kind: str, metric: Metric
) -> tuple[Merit, DecisionRule | None]:
    """Return the best thresholds for these predictions with their merit. The rule is None if there are no scores."""
    if score_kind == SCORE_KINDS["predict"]:
        return _merit(task, metric, p), None
    are_probabilities = score_kind == SCORE_KINDS["predict_proba"]

    def merit(thresholds: Array, part: Predictions) -> Merit:
        predicted = DecisionRule(task, thresholds, are_probabilities).predicted(part.scores)
        return _merit(task, metric, part._replace(predicted=predicted))

    chosen = []
    for part, choices in task.threshold_choices(p):
        merits = [merit(thresholds, part) for thresholds in choices]
        best = max(merits)
        tied = [thresholds for thresholds, own in zip(choices, merits, strict=True) if own == best]
        chosen.append(tied[(len(tied) - 1) // 2])
    thresholds = np.concatenate(chosen)
    return merit(thresholds, p), DecisionRule(task, thresholds, are_probabilities)
