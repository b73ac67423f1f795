"""Calibrating a classifier's probabilities from its held-out scores on inner folds.

Each *choice* (a row's class, or whether it has one label) gets a softmax of the scores times one positive slope, which
preserves the method's ranking. `CalibratedClassifierCV` does not suit, for three reasons. It takes no multi-label
targets, its slope can turn negative on noise, and it assumes that all fits score on one scale, which is false when each
has chosen its own number of rounds.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from hetbench.core.arrays import Array
from hetbench.core.tasks import Classification
from hetbench.experiment.model.outputs import score_source, scores_of
from hetbench.experiment.model.tuning import GridPoint, InnerFolds, is_eta_search

# The prior is uniform over these slopes. The smaller half leave a row's probabilities close to the class frequencies.
_SLOPES = np.geomspace(0.003, 10, 36)
_INTERCEPT_SD = 2.0
_SOFTENING = 1e-3  # added to a probability before its logarithm is taken, as a forest gives exactly 0
_NO_SPREAD = 1e-9
_LEAST_HELD_OUT_SPREAD = 0.02  # relative to training rows; a smaller spread reflects the fits, not the rows


class Scale(NamedTuple):
    """The centre and the spread of one choice's scores, with every outcome weighted equally however rare it is."""

    centre: Array  # for each outcome
    spread: float

    @classmethod
    def of(cls, scores: Array, truth: Array, least_spread: float = _NO_SPREAD) -> "Scale":
        if not len(scores):
            return cls(np.zeros(scores.shape[1]), 1)
        weights = 1 / (truth @ truth.sum(axis=0))
        centre = np.average(scores, axis=0, weights=weights)
        variance = np.average((scores - centre).var(axis=1), weights=weights)
        return cls(centre, max(variance**0.5, least_spread))

    def apply(self, scores: Array) -> Array:
        return (scores - self.centre) / self.spread


class Scorer(NamedTuple):
    """A fitted estimator whose scores are standardised by those that it gives its own training rows."""

    estimator: Any
    task: Classification
    scales: list[Scale]  # one for each choice

    @classmethod
    def of(cls, estimator: Any, task: Classification, X: Array, truth: Array) -> "Scorer":
        return cls(estimator, task, list(map(Scale.of, _log_odds(estimator, task, X), truth)))

    def scores(self, X: Array) -> Array:
        """Return the standardised scores, as choices × rows × outcomes."""
        return np.array(list(map(Scale.apply, self.scales, _log_odds(self.estimator, self.task, X))))


def _log_odds(estimator: Any, task: Classification, X: Array) -> Array:
    """Return the estimator's scores as log odds, up to a factor and an offset."""
    if getattr(estimator, "decides_by_log_odds", False):  # Exact log odds keep a panel's calibrated equation linear.
        scores = scores_of(estimator, X, task, "decision_function")
        return task.as_choices(scores, -scores)
    scores = scores_of(estimator, X, task)
    if score_source(estimator, task) == "predict_proba":
        return np.log(task.as_choices(scores, 1 - scores).clip(0) + _SOFTENING)
    return task.as_choices(scores, -scores)


class Curve(NamedTuple):
    """The calibration curve that maps the scores of one choice to its probabilities."""

    scale: Scale
    slope: float
    intercepts: Array
    frequencies: Array
    shrinkage: float  # the weight of the frequencies in the result, since a few rows cannot justify certainty

    @classmethod
    def of(cls, scores: Array, truth: Array, was_learnt: Array, frequencies: Array, groups: Array) -> "Curve":
        """Fit the curve to held-out rows. `was_learnt` says which outcomes the fit that scored each row had seen.

        The slope is the geometric mean of its posterior. The maximum-likelihood slope would follow luck on noise, and
        would be infinite for classes that separate perfectly.
        """
        is_fair = was_learnt[truth]
        scores, truth, was_learnt, groups = scores[is_fair], truth[is_fair], was_learnt[is_fair], groups[is_fair]
        scale = Scale.of(scores, truth, _LEAST_HELD_OUT_SPREAD)
        scores, log_prior = scale.apply(scores), _log(frequencies * was_learnt)
        row_weight = 1 / _design_effect(scores, truth, groups)
        losses = [_best_intercepts(slope * scores + log_prior, truth, row_weight)[1] for slope in _SLOPES]
        slope = np.exp(softmax(-np.array(losses)) @ np.log(_SLOPES))
        intercepts, _ = _best_intercepts(slope * scores + log_prior, truth, row_weight)
        return cls(scale, slope, intercepts, frequencies, 1 / (2 + row_weight * len(truth)))

    def probabilities(self, scores: Array) -> Array:
        by_scores = softmax(self.slope * self.scale.apply(scores) + self.intercepts + _log(self.frequencies), axis=1)
        return (1 - self.shrinkage) * by_scores + self.shrinkage * self.frequencies


def _log(shares: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(shares)


def _best_intercepts(logits: Array, truth: Array, row_weight: float) -> tuple[Array, float]:
    """Return the most probable intercepts and their negative log posterior, with each row weighted by `row_weight`."""
    odds, counts = softmax(logits, axis=1), truth.sum(axis=0)
    at_zero = -np.log(odds[truth].clip(1e-300)).sum()

    def loss_and_gradient(intercepts: Array) -> tuple[float, Array]:
        factors, pull = np.exp(intercepts), intercepts / _INTERCEPT_SD**2
        totals = odds @ factors
        loss = at_zero + np.log(totals).sum() - counts @ intercepts
        return row_weight * loss + pull @ intercepts / 2, row_weight * (factors * (1 / totals @ odds) - counts) + pull

    start = np.zeros(len(counts))
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=[(-30, 30)] * len(start))
    return found.x, found.fun


def _design_effect(scores: Array, truth: Array, groups: Array) -> float:
    """Return Moulton's factor: the number of grouped rows that are as informative as one independent row."""
    sizes = np.unique(groups, return_counts=True)[1]
    within_rows = scores - scores.mean(axis=1, keepdims=True)
    correlation = intraclass_correlation(within_rows, groups) * intraclass_correlation(truth, groups)
    return float(1 + sizes @ (sizes - 1) / max(len(groups), 1) * correlation)


def intraclass_correlation(values: Array, groups: Array) -> float:
    """Return the correlation between two rows of the same group. `values` is rows × columns."""
    sizes = np.bincount(groups)
    n_pairs = sizes @ (sizes - 1)
    if not n_pairs or (values == values[0]).all():
        return 0
    centred = values - values.mean(axis=0)
    squares, of_sums = (centred**2).sum(), sum((np.bincount(groups, column) ** 2).sum() for column in centred.T)
    return float(np.clip((of_sums - squares) / n_pairs / (squares / len(values)), 0, 1))


class Calibration(NamedTuple):
    """A fitted estimator with the curves that calibrate it."""

    scorer: Scorer
    curves: list[Curve]  # one for each choice

    def probabilities(self, X: Array) -> Array:
        """Return the calibrated probabilities, as rows × classes or labels."""
        return self.of_scores(self.scorer.scores(X))

    def of_scores(self, scores: Array) -> Array:
        return self.scorer.task.from_choices(np.array(list(map(Curve.probabilities, self.curves, scores))))


def calibrated(
    estimator: Any, task: Classification, folds: InnerFolds, point: GridPoint
) -> tuple[Calibration, Array, Array]:
    """Calibrate an estimator that was fitted on all the rows. Also return the held-out rows and their probabilities."""
    X, indicators = folds.X, task.matrix(folds.y)
    truth = task.as_choices(indicators, ~indicators)
    scores, was_learnt = np.zeros(truth.shape), np.zeros_like(truth)
    if is_eta_search(estimator):
        # A fold that chose its own penalty might generalise where the fit on all the rows only memorised.
        point = point | {"etas": [estimator.eta_]}
    for fitted, train, held_out in folds.fits(point):
        scorer = Scorer.of(fitted, task, folds.rows(train), truth[:, train])
        scores[:, held_out] = scorer.scores(folds.rows(held_out))
        # A fit that gives all its rows one score says nothing of what a difference in scores is worth.
        has_learnt = np.array([[scale.spread > _NO_SPREAD] for scale in scorer.scales])
        was_learnt[:, held_out] = (truth[:, train].any(axis=1) & has_learnt)[:, None]

    groups = np.arange(len(X)) if folds.groups is None else np.unique(folds.groups, return_inverse=True)[1]
    by_choice = zip(scores, truth, was_learnt, truth.mean(axis=1), strict=True)
    calibration = Calibration(Scorer.of(estimator, task, X, truth), [Curve.of(*one, groups) for one in by_choice])
    rows = np.flatnonzero(was_learnt.any(axis=(0, 2)))
    return calibration, rows, calibration.of_scores(scores)[rows]
