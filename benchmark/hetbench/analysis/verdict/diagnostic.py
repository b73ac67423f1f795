"""Diagnostic accuracy for two classes: sensitivity, specificity and the predictive values, with 95% intervals."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hetbench.analysis.verdict.final_classes import Classified, as_predict_does, at_balanced_threshold
from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.core.errors import InputError
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Run, Scenario

FEWEST_OF_A_CLASS = 5  # tested rows
MEASURES = ("sensitivity", "specificity", "ppv", "npv")


class Accuracy(NamedTuple):
    """How well one method classifies at one decision threshold."""

    classified: Classified
    prevalence: float  # the share of the positive class, at which the predictive values hold
    sensitivity: Interval
    specificity: Interval
    ppv: Interval  # its value is NaN if no row was called positive
    npv: Interval  # its value is NaN if no row was called negative

    @property
    def measures(self) -> dict[str, Interval]:
        return {name: getattr(self, name) for name in MEASURES}


def accuracies(run: Run, scenario: Scenario, predictions: HeldOut, method: str) -> list[Accuracy]:
    """Return the method's accuracy at the threshold of `predict`, and then at any threshold for a rare class.

    The list is empty unless there are two classes, and enough rows of each were tested.
    """
    task, splits = run.task(scenario), predictions.splits.values()
    if task.name != "binary":
        return []
    first = np.unique(np.concatenate([split.rows for split in splits]), return_index=True)[1]
    truth = np.vstack([split.truth for split in splits])
    if truth[first].sum(axis=0).min() < FEWEST_OF_A_CLASS:
        return []
    prevalence, found = float(truth[:, task.positive].mean()), []
    with suppress(InputError):  # The rows of a class may be in too few groups to resample.
        for classify in as_predict_does, at_balanced_threshold:
            if classified := classify(run, scenario, predictions, method):
                sensitivity, specificity = (_rate(run, scenario, classified, name) for name in MEASURES[:2])
                ppv, npv = predictive_values(sensitivity, specificity, prevalence=prevalence)
                found.append(Accuracy(classified, prevalence, sensitivity, specificity, ppv, npv))
    return found


def _rate(run: Run, scenario: Scenario, classified: Classified, name: str) -> Interval:
    """Return the sensitivity or the specificity, with an interval that is made just as the verdict's own is."""
    task, method, splits = run.task(scenario), classified.method, classified.held_out.splits
    metric = task.metric(name)
    resamples = Resamples(task, run.design(scenario), metric, splits, [method])
    by_split = [rate for split in splits.values() if not math.isnan(rate := metric.of(split.by_method[method]))]
    return resamples.interval(method, resamples.whole(method), by_split)


def predictive_values(sensitivity: Interval, specificity: Interval, *, prevalence: float) -> tuple[Interval, Interval]:
    """Return the positive and the negative predictive value at this prevalence, by Bayes' rule."""
    found, missed = _times(sensitivity, prevalence), _times(_complement(sensitivity), prevalence)
    cleared, false_alarms = _times(specificity, 1 - prevalence), _times(_complement(specificity), 1 - prevalence)
    return _share_right(found, false_alarms), _share_right(cleared, missed)


def _complement(rate: Interval) -> Interval:
    return Interval(1 - rate.value, 1 - rate.high, 1 - rate.low)


def _times(rate: Interval, factor: float) -> Interval:
    return Interval(*(factor * value for value in rate))


def _share_right(right: Interval, wrong: Interval) -> Interval:
    """Return right / (right + wrong), with an interval from that of their ratio."""
    total, least, least_inverse = right.value + wrong.value, _least_ratio(right, wrong), _least_ratio(wrong, right)
    return Interval(right.value / total if total > 0 else math.nan, least / (1 + least), 1 / (1 + least_inverse))


def _least_ratio(top: Interval, bottom: Interval) -> float:
    """Return the lower limit of a ratio of independent estimates, by the method of variance estimates recovery.

    It is the ratio R at which top − R·bottom equals its own margin of error. This holds for rates of 0 and 1 too.
    """
    of_top = top.value**2 - (top.value - top.low) ** 2
    if of_top <= 0:
        return 0
    of_bottom, product = bottom.value**2 - (bottom.high - bottom.value) ** 2, top.value * bottom.value
    return of_top / (product + math.sqrt(max(product**2 - of_top * of_bottom, 0)))
