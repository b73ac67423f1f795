"""How far a run's mean score can be trusted, from its held-out predictions alone.

The bootstrap is that of Tsamardinos, Greasidou and Borboudakis (2018): draw units (rows, or groups) with all their
predictions, choose the best method on those drawn, and score it on those left out.
docs/reference/statistics.md has the reasoning.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from hetbench.analysis.scoreboard import TIE, direction
from hetbench.analysis.statistics import ALPHA
from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric, Predictions
from hetbench.core.tasks import Task
from hetbench.data.designs import Design
from hetbench.experiment.store.predictions import HeldOutSplit

# A large run gets fewer resamples, and then fewer splits. Leaving splits out can only widen an interval.
_MOST_RESAMPLES, _FEWEST_RESAMPLES, _MOST_SPLITS = 300, 50, 50
_MOST_WORK = 4 * 10**7  # resamples × predicted values
_MOST_AT_ONCE = 10**6  # weighted values in memory
_GUESSERS = 8

# A share 1/e of the units is left out of a resample, and a mean of so few varies e − 1 times as much as that of all.
_LEFT_OUT_VARIANCE = math.e - 1


class Estimate(NamedTuple):
    """Of the best method's expected score, with a 95% interval."""

    value: float
    low: float
    high: float
    as_good: list[str]  # the other methods that cannot be told from it


class _Tested(NamedTuple):
    """The splits that are resampled, and the units that they hold out, numbered from 0."""

    task: Task
    splits: Sequence[HeldOutSplit]
    units: list[Array]  # of each split's rows
    n_units: int


def estimate(
    task: Task,
    design: Design,
    metric: Metric,
    splits: Sequence[HeldOutSplit],
    scores: dict[str, dict[int, float]],
    best: str,
) -> Estimate:
    """`scores` has those of each competing method, by split."""
    ids, sign = list(scores), direction(metric)
    values_per_split = splits[0].by_method[best].truth.size * (len(ids) + 1)
    n_splits = int(np.clip(_MOST_WORK // (_FEWEST_RESAMPLES * values_per_split), 1, min(len(splits), _MOST_SPLITS)))
    n_resamples = int(np.clip(_MOST_WORK // (n_splits * values_per_split), _FEWEST_RESAMPLES, _MOST_RESAMPLES))
    tested, rng = _tested(task, splits[:n_splits]), np.random.default_rng(0)
    _check_enough_units(tested, best, design.unit)
    t = stats.t.isf(ALPHA / 2, min(tested.n_units, n_resamples) - 1)

    counts = rng.multinomial(tested.n_units, np.full(tested.n_units, 1 / tested.n_units), n_resamples)
    weights = np.vstack([np.ones(tested.n_units), counts, counts == 0])
    means = np.column_stack(
        [_mean_scores(metric, [split.by_method[id] for split in tested.splits], tested, weights) for id in ids]
    )
    whole = means[0]
    drawn, left_out = np.split(means[1:], 2)
    is_defined = ~np.isnan(drawn + left_out).any(axis=1)
    if is_defined.sum() < _FEWEST_RESAMPLES / 5:
        raise InputError("Too few rows were held out to judge from. Run it with more --reps, or with more data.")
    drawn, left_out = drawn[is_defined], left_out[is_defined]

    # A difference, and not the left-out score itself: some metrics, such as F1, shift with the number of rows.
    rechosen = left_out[np.arange(len(drawn)), (sign * drawn).argmax(axis=1)]
    optimism = max(sign * (left_out[:, (sign * whole).argmax()] - rechosen).mean(), 0)
    best_scores = np.array(list(scores[best].values()))
    value = best_scores.mean() - sign * optimism
    most_cases = _cases_in_guessing(metric, tested, best, counts == 0, rng)
    value, low, high = _interval(metric, value, _variance(rechosen, best_scores), most_cases, t)

    as_good = []
    for position, id in enumerate(ids):
        gaps = sign * np.array([score - scores[id][rep] for rep, score in scores[best].items() if rep in scores[id]])
        margin = t * math.sqrt(_variance(left_out[:, ids.index(best)] - left_out[:, position], gaps))
        if id != best and gaps.mean() <= margin + TIE:
            as_good.append(id)
    return Estimate(value, low, high, as_good)


def _tested(task: Task, splits: Sequence[HeldOutSplit]) -> _Tested:
    names = [split.units for split in splits]
    distinct = np.unique(np.concatenate(names))
    return _Tested(task, splits, [np.searchsorted(distinct, of_split) for of_split in names], len(distinct))


def _has_and_lacks(tested: _Tested, method: str) -> tuple[Array, Array]:
    """Units × classes or labels: whether the unit has a row with it, and whether it has a row without."""
    truth = np.vstack([split.by_method[method].truth for split in tested.splits])
    has, lacks = np.zeros((2, tested.n_units, truth.shape[1]), bool)
    np.logical_or.at(has, np.concatenate(tested.units), truth)
    np.logical_or.at(lacks, np.concatenate(tested.units), ~truth)
    return has, lacks


def _check_enough_units(tested: _Tested, method: str, unit: str) -> None:
    has, lacks = _has_and_lacks(tested, method)
    if np.minimum(has.sum(axis=0), lacks.sum(axis=0)).max() < 2:
        raise InputError(f"Only one {unit} of a class was ever held out. Run it with more --reps, or with more data.")


def _mean_scores(metric: Metric, by_split: Sequence[Predictions], tested: _Tested, weights: Array) -> Array:
    """For each weighting of the units, the mean over the splits on which the metric is then defined."""
    scores = []
    for predictions, units in zip(by_split, tested.units, strict=True):
        if metric.name == "auc":  # two classes have one score, and so one AUC
            own = np.s_[:, -tested.task.n_scores :]
            predictions = Predictions(predictions.truth[own], predictions.scores[own], predictions.predicted[own])
        n_parts = len(weights) * predictions.truth.size // _MOST_AT_ONCE + 1
        parts = np.array_split(weights, min(n_parts, len(weights)))
        scores.append(np.concatenate([metric.weighted(predictions, part[:, units]) for part in parts]))
    with np.errstate(invalid="ignore"):
        return np.nansum(scores, axis=0) / (~np.isnan(scores)).sum(axis=0)


def _variance(left_out: Array, by_split: Array) -> float:
    """Of a mean over splits. The bootstrap sees each unit as a test case, but the unit also trains the other models.

    Between two units, the effect of each on the other's prediction can at most double the variance. Where training
    sets are small beside the test sets they matter more than that, and the spread between splits shows it.
    """
    from_testing = left_out.var(ddof=1) / _LEFT_OUT_VARIANCE
    between_splits = by_split.var(ddof=1) / len(by_split) if len(by_split) > 1 else 0
    return from_testing + max(from_testing, between_splits)


def _n_cases(metric: Metric, mean: float, variance: float) -> float:
    """From how many independent cases a share would have this mean and this variance."""
    least, most = metric.bounds
    return (mean - least) * (most - mean) / variance if variance > TIE**2 and least < mean < most else math.inf


def _cases_in_guessing(
    metric: Metric, tested: _Tested, method: str, left_out: Array, rng: np.random.Generator
) -> float:
    """On how many cases the metric rests, to judge by how much it varies for random predictions.

    There is one guess for each unit if its rows always agree in their class, and otherwise one for each row.
    """
    has, lacks = _has_and_lacks(tested, method)
    keys = [split.rows for split in tested.splits] if (has & lacks).any() else tested.units
    means = []
    for weights in np.array_split(left_out, _GUESSERS):
        table, guesses = rng.random((max(map(np.max, keys)) + 1, has.shape[1])), []
        for split, rows in zip(tested.splits, keys, strict=True):
            guesses.append(tested.task.guessed(split.by_method[method].truth, table[rows]))
        means += _mean_scores(metric, guesses, tested, weights).tolist()
    # The guessers differ among themselves by the variance that is wanted, and leaving units out adds to that.
    variance = float(np.nanvar(means, ddof=1)) / (1 + _LEFT_OUT_VARIANCE)
    return _n_cases(metric, float(np.nanmean(means)), variance)


def _interval(metric: Metric, value: float, variance: float, most_cases: float, t: float) -> tuple[float, float, float]:
    """The value and its ends, all within the metric's range.

    This is Wilson's interval for a share, from as many cases as would give that variance. A nearly perfect score
    hardly varies between resamples, however few the rows, which is why there is a `most_cases`.
    """
    least, most = metric.bounds
    value = float(np.clip(value, least, most))
    if math.isinf(most):
        return value, max(value - t * math.sqrt(variance), least), value + t * math.sqrt(variance)
    share, prior = (value - least) / (most - least), t**2 / min(_n_cases(metric, value, variance), most_cases)
    half = math.sqrt(prior * share * (1 - share) + prior**2 / 4)
    low, high = least + (most - least) * np.clip((share + prior / 2 + np.array([-half, half])) / (1 + prior), 0, 1)
    return value, min(float(low), value), max(float(high), value)
