"""What the page makes of held-out predictions: curves, confusions, calibration, and the rows that are always wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.tasks import Task
from hetbench.experiment.store.predictions import HeldOut

GRID = np.linspace(0, 1, 201)
NEARLY_ALWAYS, FEWEST_PREDICTIONS = 0.9, 3
_MOST_SPLITS = 50  # for a curve; more would not show


def by_split(held_out: HeldOut, method: str) -> list[Predictions]:
    return [split.by_method[method] for split in held_out.splits.values()]


def _true_positive_rates(truth: Array, scores: Array) -> Array:
    false_rates, true_rates, _ = roc_curve(truth, scores)
    return np.interp(GRID, false_rates, true_rates)


def _precisions(truth: Array, scores: Array) -> Array:
    """At the first threshold that reaches each recall, so that the area is the average precision."""
    precisions, recalls, _ = precision_recall_curve(truth, scores)
    return precisions[::-1][np.searchsorted(recalls[::-1], GRID.clip(1e-9))]


class Curves(NamedTuple):
    """Values on `GRID`."""

    roc: Array
    precision: Array


def mean_curves(splits: Sequence[Predictions], target: int) -> Curves | None:
    """Of one class or label against the rest. Splits are averaged and not pooled, as each model has its own scale."""
    pairs = [(p.truth[:, target], p.scores[:, target]) for p in splits[:_MOST_SPLITS]]
    pairs = [(truth, scores) for truth, scores in pairs if truth.any() and not truth.all()]
    curves = [Curves(_true_positive_rates(*pair), _precisions(*pair)) for pair in pairs]
    return mean_of_curves(curves) if curves else None


def mean_of_curves(curves: Sequence[Curves]) -> Curves:
    return Curves(*np.mean(curves, axis=0))


def prevalence(splits: Sequence[Predictions], target: int) -> float:
    return float(np.mean([split.truth[:, target].mean() for split in splits]))


def confusions(splits: Sequence[Predictions]) -> Array:
    """True classes × predicted classes, summed over the splits."""
    return np.sum([p.truth.T.astype(int) @ p.predicted for p in splits], axis=0)


def label_confusions(splits: Sequence[Predictions]) -> Array:
    """For each label, how often it was found, missed, wrongly given and rightly withheld."""
    truth, given = np.vstack([p.truth for p in splits]), np.vstack([p.predicted for p in splits])
    return np.sum([truth & given, truth & ~given, ~truth & given, ~truth & ~given], axis=1).T


class Calibration(NamedTuple):
    """For each bin of probabilities that has any."""

    predicted: Array
    observed: Array
    counts: Array

    @property
    def mean_gap(self) -> float:
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.counts))


def calibration(splits: Sequence[Predictions], targets: Sequence[int]) -> Calibration | None:
    """Of these classes or labels together. None without probabilities."""
    chances = [p.probabilities for p in splits if p.probabilities is not None]
    if len(chances) < len(splits):
        return None
    predicted = np.vstack(chances)[:, targets].ravel()
    truth = np.vstack([p.truth for p in splits])[:, targets].ravel()
    n_bins = 10 if len(predicted) >= 1000 else 5
    bins = np.clip((predicted * n_bins).astype(int), 0, n_bins - 1)
    used, counts = np.unique(bins, return_counts=True)
    return Calibration(np.bincount(bins, predicted)[used] / counts, np.bincount(bins, truth)[used] / counts, counts)


class Suspect(NamedTuple):
    """A row, or one label of a row, that is nearly always wrong."""

    row: int
    id: str | None
    target: int  # its class, or the label
    is_given: bool  # the file gives it that class or label
    predicted: int  # the class that it is most often taken for
    wrong: int
    predictions: int


class Suspects(NamedTuple):
    found: list[Suspect]  # the most surely wrong first
    is_mostly_missed: Array  # each class or label, in all its rows
    n_rows_judged: int


def suspects(task: Task, held_out: HeldOut, methods: Sequence[str], only_missed: bool) -> Suspects:
    """`only_missed` leaves out what a row was wrongly given, so that a row with one class is listed once."""
    splits = held_out.splits.values()
    shape = max(split.rows.max() for split in splits) + 1, len(task.names)
    truth, votes, times = np.zeros(shape, bool), np.zeros(shape, int), np.zeros(shape[0], int)
    ids = np.full(shape[0], None)
    for split in splits:
        ids[split.rows] = split.ids
        for predictions in (split.by_method[id] for id in methods):
            truth[split.rows] = predictions.truth
            votes[split.rows] += predictions.predicted
            times[split.rows] += 1

    wrong = np.where(truth, times[:, None] - votes, votes)
    is_judged = times >= FEWEST_PREDICTIONS
    is_suspect = is_judged[:, None] & (wrong >= NEARLY_ALWAYS * times[:, None])
    if only_missed:
        is_suspect &= truth
    found = [
        Suspect(row, ids[row], at, bool(truth[row, at]), int(votes[row].argmax()), int(wrong[row, at]), int(times[row]))
        for row, at in np.argwhere(is_suspect).tolist()
    ]
    found.sort(key=lambda suspect: (-suspect.wrong / suspect.predictions, -suspect.predictions))
    is_mostly_missed = 2 * (truth * wrong).sum(axis=0) > times @ truth
    return Suspects(found, is_mostly_missed, int(is_judged.sum()))
