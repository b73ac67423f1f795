"""The classes that `predict` would have given to the held-out rows of a task with two classes.

A trial classifies by the method's own rule, whereas the final model first calibrates a built-in method's scores. With a
rare class the two can differ widely, so the calibration is repeated here on the saved scores.
"""

import json
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions, has_threshold
from hetbench.data.designs import VALIDATION
from hetbench.data.designs.permutations import codes
from hetbench.experiment.model.rare_class import BALANCED_THRESHOLD
from hetbench.experiment.model.tuned import THRESHOLD
from hetbench.experiment.store.predictions import HeldOut, HeldOutSplit
from hetbench.experiment.store.run import Run, Scenario

# A threshold is a probability of a half, is tuned by `--optimise`, is a user's estimator's own, or suits a rare class.
Rule = Literal["half", "tuned", "own", "balanced"]

_N_FOLDS = 10
_LEAST_SLOPE = 0.03  # The final model's curve always rises a little, even on noise.
_SOFTENING = 1e-3  # added to a probability before its logarithm is taken, as in the final model


class Classified(NamedTuple):
    """One method's held-out predictions, with the classes that one decision threshold gives."""

    method: str
    rule: Rule
    threshold: float | None  # on the final model's probability of the positive class, if the run knows it
    held_out: HeldOut


def as_predict_does(run: Run, scenario: Scenario, predictions: HeldOut, method: str) -> Classified:
    """Return the method's held-out predictions, classified by the rule that its final model uses."""
    design = run.design(scenario)
    tuned = _recorded(run, scenario, method, THRESHOLD)
    if tuned and has_threshold(run.suite.optimise):
        return Classified(method, "tuned", tuned[VALIDATION] if design.is_validation else None, predictions)
    if not next(spec for spec in run.suite.methods if spec.id == method).is_built_in:
        return Classified(method, "own", None, predictions)
    if design.is_validation:  # These already are the final model's predictions.
        return Classified(method, "half", 0.5, predictions)
    is_called = _calibrated_calls(predictions.splits, method, design.has_distinct_splits and not design.pools_rounds)
    splits = _with_calls(predictions.splits, method, is_called)
    return Classified(method, "half", 0.5, HeldOut(predictions.target_names, splits))


def at_balanced_threshold(run: Run, scenario: Scenario, predictions: HeldOut, method: str) -> Classified | None:
    """Return the method's predictions at the thresholds that its trials recorded for a rare class, if they did."""
    design, thresholds = run.design(scenario), _recorded(run, scenario, method, BALANCED_THRESHOLD)
    if not thresholds:
        return None
    splits, positive = predictions.unpooled_splits or predictions.splits, run.task(scenario).positive
    is_called = {rep: splits[rep].by_method[method].scores[:, positive] > cut for rep, cut in thresholds.items()}
    held_out = HeldOut.of(predictions.target_names, _with_calls(splits, method, is_called), design)
    return Classified(method, "balanced", thresholds[VALIDATION] if design.is_validation else None, held_out)


def _recorded(run: Run, scenario: Scenario, method: str, key: str) -> dict[int, float]:
    """Return the threshold of this kind that each of the method's trials chose, by the number of its split."""
    trials = run.cell(method, scenario, "auc").rows
    return {trial.rep: json.loads(trial.chosen)[key] for trial in trials if f'"{key}"' in trial.chosen}


def _with_calls(
    splits: Mapping[int, HeldOutSplit], method: str, is_called: Mapping[int, Array]
) -> dict[int, HeldOutSplit]:
    """Return the splits with this method alone, which predicts the positive class for the rows that are called."""
    changed = {}
    for rep, calls in is_called.items():
        own = splits[rep].by_method[method]
        predicted = calls[:, None] == (np.arange(2) == own.positive)
        changed[rep] = splits[rep]._replace(by_method={method: own._replace(predicted=predicted)})
    return changed


def _calibrated_calls(splits: Mapping[int, HeldOutSplit], method: str, by_split: bool) -> dict[int, Array]:
    """Return, for each split, the rows whose calibrated probability of the positive class is above a half.

    No row helps to fit the curve that classifies it. With `by_split`, nor does any row of its site or its period.
    """
    parts = [split.by_method[method] for split in splits.values()]
    sizes = [len(part.truth) for part in parts]
    truth = np.concatenate([part.truth[:, part.positive] for part in parts])
    log_odds = list(map(_log_odds, parts))
    if not by_split:  # Each fit scores on its own scale. A site's shift is real, and has to stay.
        log_odds = list(map(_standardised, log_odds))
    scores = _standardised(np.concatenate(log_odds))
    rows = codes(np.concatenate([split.rows for split in splits.values()]))
    weights = 1 / np.bincount(rows)[rows]
    if by_split:
        folds = np.repeat(np.arange(len(parts)), sizes) % _N_FOLDS
    else:
        folds = _stratified_folds(codes(np.concatenate([split.units for split in splits.values()])), truth)

    is_called = np.concatenate([part.predicted[:, part.positive] for part in parts])
    for fold in np.unique(folds):
        own, others = folds == fold, folds != fold
        if len(np.unique(truth[others])) < 2:  # No curve can be fitted, so the method's own classes stay.
            continue
        curve = LogisticRegression(C=10, solver="newton-cholesky")
        curve.fit(scores[others, None], truth[others], weights[others])
        if curve.coef_.item() > _LEAST_SLOPE:
            is_called[own] = curve.predict(scores[own, None])
        else:
            is_called[own] = _LEAST_SLOPE * scores[own] + logit(np.average(truth[others], weights=weights[others])) > 0
    return dict(zip(splits, np.split(is_called, np.cumsum(sizes)[:-1]), strict=True))


def _log_odds(p: Predictions) -> Array:
    """Return the positive class's scores as log odds, up to a factor and an offset."""
    scores = p.scores[:, p.positive]
    if p.probabilities is None or not np.array_equal(p.scores, p.probabilities):
        return scores
    return np.log((scores + _SOFTENING) / (1 - scores + _SOFTENING))


def _standardised(values: Array) -> Array:
    return (values - values.mean()) / max(values.std(), 1e-9)


def _stratified_folds(units: Array, truth: Array) -> Array:
    """Return a fold for each prediction. The units are dealt out in the order of their shares of the positive class."""
    shares = np.bincount(units, truth) / np.bincount(units)
    return (shares.argsort(kind="stable").argsort() % _N_FOLDS)[units]
