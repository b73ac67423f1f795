"""Choosing a point of a method's grid, and its decision threshold, on inner folds of the training rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric, Predictions, metric_named
from hetbench.core.tasks import Classification, Task
from hetbench.experiment.model.outputs import SCORE_KINDS, Output, as_matrix, output_of, scores_of
from hetbench.fitting.folds import N_FOLDS, FoldRows, shuffled_folds

GridPoint = dict[str, Any]
Merit = tuple[float, float]


def fit_estimator(estimator: Any, X: Array, y: Array, groups: Array | None) -> Any:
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


class DecisionRule(NamedTuple):
    task: Classification
    thresholds: Array  # one for each class or label
    are_probabilities: bool  # the scores that it takes

    @property
    def takes_logs(self) -> bool:
        return self.task.decides_by_logs(self.are_probabilities)

    def predicted(self, scores: Array) -> NDArray[np.bool_]:
        compared = np.log(scores.clip(1e-12)) if self.takes_logs else scores
        return self.task.decide(compared - self.thresholds)

    @property
    def on_scores(self) -> float | list[float]:
        """The thresholds as a reader would compare them with the scores."""
        thresholds = np.exp(self.thresholds) if self.takes_logs else self.thresholds
        return self.task.stated_thresholds(thresholds, self.are_probabilities).tolist()


def decided_by(rule: DecisionRule | None, output: Output) -> Output:
    return output if rule is None else output._replace(predicted=rule.predicted(output.scores))


@dataclass(frozen=True)
class InnerFolds:
    """GridSearchCV would hide a point that fails, and cannot hand groups both to its folds and to the estimator.
    TunedThresholdClassifierCV takes two classes only, and would fit every fold once more."""

    build: Callable[..., Any]
    X: Array
    y: Array
    groups: Array | None
    task: Task
    seed: int
    in_time_order: bool = False  # then `groups` are periods, and each is predicted from those before it

    @cached_property
    def _folds(self) -> FoldRows:
        if self.in_time_order and self.groups is not None:
            periods = self.groups
            folds = [(np.flatnonzero(periods < now), np.flatnonzero(periods == now)) for now in np.unique(periods)[1:]]
        else:
            folds = shuffled_folds(N_FOLDS, self.task.inner_strata(self.y), self.groups, self.seed)
        # On one class no point can be fitted, so none is favoured.
        return [(train, held_out) for train, held_out in folds if self.task.can_be_fitted(self.y[train])]

    def rows(self, at: Array) -> Array:
        return self.X.take(at, axis=0)  # which a DataFrame of raw columns can do too

    def choose(self, points: Sequence[GridPoint], metric: Metric | None) -> tuple[GridPoint, DecisionRule | None]:
        """With no metric: by the task's usual one, and with no rule.

        Of the points that the metric cannot tell from its best, the one with the lowest log loss. For an estimator that
        gives no probabilities, the first of the best.
        """
        tunes_threshold = metric is not None and metric.has_threshold
        if not (len(points) > 1 or tunes_threshold) or not self._folds:
            return points[0], None
        usual = self.task.metric(self.task.tuning_metric)
        needs_scores = metric is not None or not usual.has_threshold
        by_point = self._outputs(points, needs_scores or hasattr(self.build(**points[0]), "predict_proba"))
        metric = metric or usual
        if tunes_threshold and isinstance(self.task, Classification):
            merits, rules = zip(*(best_rule(self.task, *self._pooled(row), metric) for row in by_point), strict=True)
            decided = [tuple(decided_by(rule, o) for o in row) for rule, row in zip(rules, by_point, strict=True)]
            gains, best = self._gains(decided, metric), merits.index(max(merits))
        else:
            rules, gains = (None,) * len(points), self._gains(by_point, metric)
            if np.isnan(gains).all():  # such as the log loss of a method that gives no probabilities
                metric, gains = usual, self._gains(by_point, usual)
            best = _first_best(gains)
        if by_point[best][0].probabilities is not None:
            rivals = np.flatnonzero(_is_as_good(gains, best, metric.tolerance))
            best = rivals[_first_best(self._gains([by_point[at] for at in rivals], self.task.metric("log-loss")))]
        return points[best], rules[best]

    def fits(self, point: GridPoint) -> Iterator[tuple[Any, Array, Array]]:
        """A fitted estimator for each fold, with the rows that it saw and those that were held out."""
        for train, held_out in self._folds:
            groups = None if self.groups is None else self.groups[train]
            estimator = self.build(**point)
            if isinstance(estimator, HistGradientBoostingClassifier | HistGradientBoostingRegressor):
                # Its leaves have 20 rows. Unless they shrink with the fold, 40 rows get a model and their folds none.
                estimator.set_params(min_samples_leaf=max(1, estimator.min_samples_leaf * len(train) // len(self.y)))
            try:
                fit_estimator(estimator, self.rows(train), self.y[train], groups)
            except Exception:  # a method that fits all the rows may find a fold's too few
                continue
            yield estimator, train, held_out

    def held_out_scores(self, point: GridPoint, source: str) -> tuple[Array, Array]:
        """The rows that were held out, and what the estimator's method `source` said of them."""
        scores = np.full((len(self.y), len(self.task.names)), np.nan)
        for estimator, _, held_out in self.fits(point):
            scores[held_out] = scores_of(estimator, self.rows(held_out), self.task, source)
        rows = np.flatnonzero(~np.isnan(scores[:, 0]))
        return rows, scores[rows]

    def _outputs(self, points: Sequence[GridPoint], needs_scores: bool) -> list[tuple[Output, ...]]:
        """Points × folds."""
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
        said = (matrix(estimator.predict(new), "predict") for estimator in fitted)
        return [Output(scores, self.task.as_predicted(scores), None, SCORE_KINDS["predict"]) for scores in said]

    def _gains(self, by_point: list[tuple[Output, ...]], metric: Metric) -> Array:
        """Points × folds."""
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
        truth = self.task.matrix(self.y[np.concatenate([held_out for _, held_out in self._folds])])
        scores, predicted = np.vstack([o.scores for o in outputs]), np.vstack([o.predicted for o in outputs])
        return Predictions(truth, scores, predicted, None, self.task.positive), outputs[0].score_kind


def _gain(metric: Metric, predictions: Predictions) -> float:
    return metric.of(predictions) * (-1 if metric.lower_is_better else 1)


def _first_best(gains: Array) -> int:
    return int(np.nansum(gains, axis=1).round(9).argmax())


def _is_as_good(gains: Array, best: int, tolerance: float) -> NDArray[np.bool_]:
    """For each point: it is behind the best by no more than the tolerance, or than a paired t-test at 5% allows.

    Exact ties alone would not do. A point that ranks the rows a hair better than the rest, by luck, may be penalised so
    heavily that it never predicts the rarer class.
    """
    behind = (gains[best] - gains)[:, ~np.isnan(gains).any(axis=0)]
    n_folds = behind.shape[1]
    by_luck = stdtrit(n_folds - 1, 0.975) * behind.std(axis=1, ddof=1) / n_folds**0.5 if n_folds > 1 else 0
    return behind.sum(axis=1) <= n_folds * np.maximum(by_luck, tolerance)


def _merit(metric: Metric, p: Predictions) -> Merit:
    """Higher is better. The second part settles ties, such as among all the thresholds that miss no positive."""
    balance = (_gain(metric_named(name, "binary"), p) for name in ("sensitivity", "specificity"))
    return round(float(np.nan_to_num(_gain(metric, p), nan=-np.inf)), 9), round(float(np.nansum(list(balance))), 9)


def best_rule(
    task: Classification, p: Predictions, score_kind: str, metric: Metric
) -> tuple[Merit, DecisionRule | None]:
    """With its merit. None where the estimator gives no scores to set a threshold on."""
    if score_kind == SCORE_KINDS["predict"]:
        return _merit(metric, p), None
    are_probabilities = score_kind == SCORE_KINDS["predict_proba"]

    def merit(thresholds: Array, part: Predictions) -> Merit:
        predicted = DecisionRule(task, thresholds, are_probabilities).predicted(part.scores)
        return _merit(metric, part._replace(predicted=predicted))

    chosen = []
    for part, choices in task.threshold_choices(p):
        merits = [merit(thresholds, part) for thresholds in choices]
        best = max(merits)
        tied = [thresholds for thresholds, own in zip(choices, merits, strict=True) if own == best]
        chosen.append(tied[(len(tied) - 1) // 2])
    thresholds = np.concatenate(chosen)
    return merit(thresholds, p), DecisionRule(task, thresholds, are_probabilities)
