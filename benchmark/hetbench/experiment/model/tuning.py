"""Choosing a point of a method's grid, and its decision threshold, on inner folds of the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric, Predictions, metric_named
from hetbench.experiment.model.outputs import SCORE_KINDS, Output, Target, as_columns, output_of
from hetbench.kernels.folds import Folds, shuffled_folds

GridPoint = dict[str, Any]

N_FOLDS = 5
_MOST_THRESHOLDS = 100
_PRIOR_POWERS = np.linspace(0, 2, 9)


def fit_estimator(estimator: Any, X: Array, y: Array, groups: Array | None) -> Any:
    if isinstance(estimator, HistGradientBoostingClassifier) and 2 <= len(X) < estimator.max_bins:
        # No feature has more values than there are rows, so the model is the same. On wide data it is twice as fast.
        estimator.set_params(max_bins=len(X))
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
    """The class whose score is furthest above its threshold, or every label whose score is above its own."""

    thresholds: Array
    is_multilabel: bool
    takes_logs: bool = False

    def predicted(self, scores: Array) -> NDArray[np.bool_]:
        above = (np.log(scores.clip(1e-12)) if self.takes_logs else scores) - self.thresholds
        return above > 0 if self.is_multilabel else above.argmax(axis=1)[:, None] == np.arange(above.shape[1])


@dataclass(frozen=True)
class InnerFolds:
    """GridSearchCV would hide a point that fails, and cannot hand groups both to its folds and to the estimator.
    TunedThresholdClassifierCV takes two classes only, and would fit every fold once more."""

    build: Callable[..., Any]
    X: Array
    y: Array
    groups: Array | None
    target: Target
    positive: int | None
    seed: int

    @cached_property
    def _folds(self) -> Folds:
        folds = shuffled_folds(N_FOLDS, self.y, self.groups, self.seed)
        # On one class no point can be fitted, so none is favoured.
        return [fold for fold in folds if self.target.is_multilabel or np.ptp(self.y[fold[0]]) > 0]

    def choose(self, points: Sequence[GridPoint], metric: Metric | None) -> tuple[GridPoint, DecisionRule | None]:
        """The first of the best points. With no metric: by accuracy, or label-averaged AUC, and with no rule."""
        tunes_threshold = metric is not None and metric.has_threshold
        if not (len(points) > 1 or tunes_threshold) or not self._folds:
            return points[0], None
        usual = metric_named("auc", "multi-label") if self.target.is_multilabel else metric_named("error", "binary")
        by_point = self._outputs(points, needs_scores=metric is not None or self.target.is_multilabel)
        if metric is not None and tunes_threshold:
            found = [_best_rule(*self._pooled(outputs), metric) for outputs in by_point]
            best = max(range(len(points)), key=lambda position: found[position][0])
            return points[best], found[best][1]
        gains = self._gains(by_point, metric or usual)
        if np.isnan(gains).all():  # such as the log loss of a method that gives no probabilities
            gains = self._gains(by_point, usual)
        return points[int(np.nansum(gains, axis=1).round(9).argmax())], None

    def held_out(self, point: GridPoint) -> Predictions | None:
        """Of each row, by the fit that did not see it."""
        return self._pooled(self._outputs([point], needs_scores=True)[0])[0] if self._folds else None

    def _outputs(self, points: Sequence[GridPoint], needs_scores: bool) -> list[tuple[Output, ...]]:
        """Points × folds."""
        return list(zip(*(self._on_fold(points, *fold, needs_scores) for fold in self._folds), strict=True))

    def _on_fold(self, points: Sequence[GridPoint], train: Array, held_out: Array, needs_scores: bool) -> list[Output]:
        X, y, new = self.X[train], self.y[train], self.X[held_out]

        def columns(returned: Any, source: str) -> Array:
            return as_columns(returned, source, np.unique(y), len(new), self.target)

        first = self.build(**points[0])
        if hasattr(first, "grid_predictions"):  # the estimator shares its work among the points
            source = "decision_function" if hasattr(first, "decision_function") else "predict_proba"
            shared = [
                (columns(scores, source), columns(predicted, "predict") > 0)
                for predicted, scores in first.grid_predictions(list(points), X, y, new)
            ]
            return [Output(s, p, s if source == "predict_proba" else None, SCORE_KINDS[source]) for s, p in shared]
        groups = None if self.groups is None else self.groups[train]
        fitted = (fit_estimator(self.build(**point), X, y, groups) for point in points)
        if needs_scores:
            return [output_of(estimator, new, self.target) for estimator in fitted]
        predicted = (columns(estimator.predict(new), "predict") for estimator in fitted)
        return [Output(said, said > 0, None, SCORE_KINDS["predict"]) for said in predicted]

    def _gains(self, by_point: list[tuple[Output, ...]], metric: Metric) -> Array:
        """Points × folds."""
        truths = [self.target.indicators(self.y[held_out]) for _, held_out in self._folds]
        return np.array(
            [
                [_gain(metric, output.beside(truth, self.positive)) for output, truth in zip(row, truths, strict=True)]
                for row in by_point
            ]
        )

    def _pooled(self, outputs: Sequence[Output]) -> tuple[Predictions, str]:
        truth = self.target.indicators(self.y[np.concatenate([held_out for _, held_out in self._folds])])
        scores, predicted = np.vstack([o.scores for o in outputs]), np.vstack([o.predicted for o in outputs])
        return Predictions(truth, scores, predicted, None, self.positive), outputs[0].score_kind


def _gain(metric: Metric, predictions: Predictions) -> float:
    return metric.of(predictions) * (-1 if metric.lower_is_better else 1)


def _merit(metric: Metric, p: Predictions) -> tuple[float, float]:
    """Higher is better. The second part settles ties, such as among all the thresholds that miss no positive."""
    balance = (_gain(metric_named(name, "binary"), p) for name in ("sensitivity", "specificity"))
    return round(float(np.nan_to_num(_gain(metric, p), nan=-np.inf)), 9), round(float(np.nansum(list(balance))), 9)


def _best_rule(p: Predictions, score_kind: str, metric: Metric) -> tuple[tuple[float, float], DecisionRule | None]:
    """With its merit. None where the estimator gives no scores to set a threshold on."""
    if score_kind == SCORE_KINDS["predict"]:
        return _merit(metric, p), None

    def best_of(rules: list[DecisionRule], on: Predictions) -> DecisionRule:
        merits = [_merit(metric, on._replace(predicted=rule.predicted(on.scores))) for rule in rules]
        best = max(merits)
        tied = [rule for rule, merit in zip(rules, merits, strict=True) if merit == best]
        return tied[(len(tied) - 1) // 2]

    if p.positive is None:  # every metric of labels is a mean over them, so each can have its own best threshold
        labels = (Predictions(p.truth[:, [j]], p.scores[:, [j]], p.predicted[:, [j]]) for j in range(p.truth.shape[1]))
        each = [best_of([DecisionRule(np.array([cut]), True) for cut in _cuts(one.scores)], one) for one in labels]
        rule = DecisionRule(np.concatenate([one.thresholds for one in each]), True)
    elif p.truth.shape[1] == 2:
        rule = best_of([DecisionRule(np.array([0, cut]), False) for cut in _cuts(np.diff(p.scores, axis=1))], p)
    else:  # one number says how far rare classes are favoured: a threshold for each would follow the noise
        log_priors = np.log((p.truth.sum(axis=0) + 1) / len(p.truth))
        takes_logs = score_kind == SCORE_KINDS["predict_proba"]
        rule = best_of([DecisionRule(power * log_priors, False, takes_logs) for power in _PRIOR_POWERS], p)
    return _merit(metric, p._replace(predicted=rule.predicted(p.scores))), rule


def _cuts(scores: Array) -> Array:
    """Thresholds between neighbouring scores, and beyond both ends."""
    distinct = np.unique(scores)
    cuts = np.concatenate([distinct[:1] - 1, (distinct[1:] + distinct[:-1]) / 2, distinct[-1:] + 1])
    # Closer together towards the ends, where the threshold for a rare class lies.
    shares = (1 - np.cos(np.linspace(0, np.pi, _MOST_THRESHOLDS))) / 2
    return cuts if len(cuts) <= _MOST_THRESHOLDS else np.unique(np.quantile(cuts, shares, method="nearest"))
