"""What the page makes of held-out predictions: curves, confusions, calibration, and the rows that are always wrong."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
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

    def mean(curve: Callable[[Array, Array], Array]) -> Array:
        return np.mean([curve(*pair) for pair in pairs], axis=0)

    return Curves(mean(_true_positive_rates), mean(_precisions)) if pairs else None


def confusions(splits: Sequence[Predictions]) -> Array:
    """True classes × predicted classes, summed over the splits."""
    return np.sum([p.truth.T.astype(int) @ p.predicted for p in splits], axis=0)


def label_confusions(splits: Sequence[Predictions]) -> Array:
    """For each label, how often it was found, missed, wrongly given and rightly withheld."""
    truth, said = np.vstack([p.truth for p in splits]), np.vstack([p.predicted for p in splits])
    return np.sum([truth & said, truth & ~said, ~truth & said, ~truth & ~said], axis=1).T


class Calibration(NamedTuple):
    """For each bin of probabilities that has any."""

    said: Array
    observed: Array
    counts: Array


def calibration(splits: Sequence[Predictions]) -> Calibration | None:
    """Of the positive class if there are two, and otherwise of all classes or labels. None without probabilities."""
    chances = [p.probabilities for p in splits if p.probabilities is not None]
    if len(chances) < len(splits):
        return None
    said, truth, positive = np.vstack(chances), np.vstack([p.truth for p in splits]), splits[0].positive
    if positive is not None and truth.shape[1] == 2:
        said, truth = said[:, positive], truth[:, positive]
    n_bins = 10 if said.size >= 1000 else 5
    bins = np.clip((said.ravel() * n_bins).astype(int), 0, n_bins - 1)
    counts = np.bincount(bins)
    means = (np.bincount(bins, values.ravel())[counts > 0] / counts[counts > 0] for values in (said, truth))
    return Calibration(next(means), next(means), counts[counts > 0])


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


def suspects(held_out: HeldOut, methods: Sequence[str]) -> Suspects:
    splits = held_out.splits.values()
    shape = max(split.rows.max() for split in splits) + 1, len(held_out.target_names)
    truth, said, times = np.zeros(shape, bool), np.zeros(shape, int), np.zeros(shape[0], int)
    ids = np.full(shape[0], None)
    for split in splits:
        ids[split.rows] = split.ids
        for predictions in (split.by_method[id] for id in methods):
            truth[split.rows] = predictions.truth
            said[split.rows] += predictions.predicted
            times[split.rows] += 1

    wrong = np.where(truth, times[:, None] - said, said)
    is_judged = times >= FEWEST_PREDICTIONS
    is_suspect = is_judged[:, None] & (wrong >= NEARLY_ALWAYS * times[:, None])
    if predictions.positive is not None:  # a row has one class, so it is listed once
        is_suspect &= truth
    found = [
        Suspect(row, ids[row], at, bool(truth[row, at]), int(said[row].argmax()), int(wrong[row, at]), int(times[row]))
        for row, at in np.argwhere(is_suspect).tolist()
    ]
    found.sort(key=lambda suspect: (-suspect.wrong / suspect.predictions, -suspect.predictions))
    return Suspects(found, 2 * (truth * wrong).sum(axis=0) > times @ truth, int(is_judged.sum()))
