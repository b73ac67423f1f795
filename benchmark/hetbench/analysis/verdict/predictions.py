"""Summaries of held-out predictions for the report: curves, confusion matrices and residuals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from hetbench.analysis.statistics import ALPHA, quantile_ranks
from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions, by_falling_score, mean_auc
from hetbench.data.designs.permutations import codes
from hetbench.experiment.store.predictions import HeldOut

GRID = np.linspace(0, 1, 201)
_MOST_SPLITS = 50  # Averaging more curves than this would make no visible difference.
_BAND_RESAMPLES = 200
_MOST_FOR_A_BAND = 20_000  # predicted values


def by_split(held_out: HeldOut, method: str) -> list[Predictions]:
    """Return the method's predictions on each split."""
    return [split.by_method[method] for split in held_out.splits.values()]


def _true_positive_rates(truth: Array, scores: Array) -> Array:
    false_rates, true_rates, _ = roc_curve(truth, scores)
    return np.interp(GRID, false_rates, true_rates)


def _precisions(truth: Array, scores: Array) -> Array:
    """Return the precision at the first threshold that reaches each recall. Its area is the average precision."""
    precisions, recalls, _ = precision_recall_curve(truth, scores)
    return precisions[::-1][np.searchsorted(recalls[::-1], GRID.clip(1e-9))]


class Curves(NamedTuple):
    """A ROC curve and a precision-recall curve, each given by its values on `GRID`."""

    roc: Array
    precision: Array


def mean_curves(splits: Sequence[Predictions], target: int) -> Curves | None:
    """Return the curves of one class or label against the rest, or None if no split has both.

    They are averaged over the splits and not pooled, because each model scores on its own scale.
    """
    pairs = [(p.truth[:, target], p.scores[:, target]) for p in splits[:_MOST_SPLITS]]
    pairs = [(truth, scores) for truth, scores in pairs if truth.any() and not truth.all()]
    curves = [Curves(_true_positive_rates(*pair), _precisions(*pair)) for pair in pairs]
    return mean_of_curves(curves) if curves else None


def mean_of_curves(curves: Sequence[Curves]) -> Curves:
    return Curves(*np.mean(curves, axis=0))


def roc_band(held_out: HeldOut, method: str, targets: Sequence[int], roc: Array) -> tuple[Array, Array]:
    """Return the edges of a 95% bootstrap band around `roc`, the mean curve of these classes or labels."""
    splits = list(held_out.splits.values())
    splits = splits[: max(_MOST_FOR_A_BAND // (len(splits[0].rows) * len(targets)), 1)]
    truth = np.vstack([split.truth for split in splits])
    scores = np.vstack([quantile_ranks(split.by_method[method].scores) for split in splits])
    rows, units = (codes(np.concatenate(parts)) for parts in zip(*((s.rows, s.units) for s in splits), strict=True))
    # This is the Bayesian bootstrap. Its weights are never zero, so no resample lacks a class.
    draws = np.random.default_rng(0).exponential(size=(_BAND_RESAMPLES, units.max() + 1))
    weights = np.vstack([np.ones(len(units)), draws[:, units]]) / np.bincount(rows)[rows]
    curves = []
    for target in (target for target in targets if 0 < truth[:, target].sum() < len(truth)):
        found, false = (
            np.cumsum(side, axis=1) for side in by_falling_score(truth[:, target], scores[:, target], weights)
        )
        rates = zip(false / false[:, -1:], found / found[:, -1:], strict=True)
        curves.append([np.interp(GRID, np.append(0, across), np.append(0, up)) for across, up in rates])
    if not curves:
        return roc, roc
    pooled, *resampled = np.mean(curves, axis=0)
    low, high = (roc + np.quantile(resampled, level, axis=0) - pooled for level in (ALPHA / 2, 1 - ALPHA / 2))
    return np.minimum(low, roc).clip(0), np.maximum(high, roc).clip(max=1)


def mean_auc_of(splits: Sequence[Predictions], target: int) -> float:
    return float(np.nanmean([mean_auc(p.truth[:, [target]], p.scores[:, [target]]) for p in splits]))


def rows_of_each(held_out: HeldOut) -> Array:
    """Return how many different rows of each class or label were tested."""
    splits = held_out.splits.values()
    first = np.unique(np.concatenate([split.rows for split in splits]), return_index=True)[1]
    return np.vstack([split.truth for split in splits])[first].sum(axis=0)


def prevalence(splits: Sequence[Predictions], target: int) -> float:
    return float(np.mean([split.truth[:, target].mean() for split in splits]))


def confusions(splits: Sequence[Predictions]) -> Array:
    """Return the confusion matrix, true classes × predicted classes, summed over the splits."""
    return np.sum([p.truth.T.astype(int) @ p.predicted for p in splits], axis=0)


def label_confusions(splits: Sequence[Predictions]) -> Array:
    """Return each label's counts of true positives, false negatives, false positives and true negatives."""
    truth, given = np.vstack([p.truth for p in splits]), np.vstack([p.predicted for p in splits])
    return np.sum([truth & given, truth & ~given, ~truth & given, ~truth & ~given], axis=1).T


class MeanPredictions(NamedTuple):
    """The true and predicted values of a regression, for each row that was ever tested."""

    rows: Array
    ids: Array | None
    true: Array
    predicted: Array  # the mean over the splits that held it out

    @property
    def residuals(self) -> Array:
        return self.true - self.predicted


def mean_predictions(held_out: HeldOut, method: str) -> MeanPredictions:
    """Return each tested row's prediction, averaged over the splits that tested it."""
    splits, said = list(held_out.splits.values()), by_split(held_out, method)
    rows, first, row_of = np.unique(np.concatenate([s.rows for s in splits]), return_index=True, return_inverse=True)
    ids = None if splits[0].ids is None else np.concatenate([split.ids for split in splits])[first]
    true, predicted = np.vstack([p.truth for p in said])[first, 0], np.vstack([p.predicted for p in said])[:, 0]
    return MeanPredictions(rows, ids, true, np.bincount(row_of, predicted) / np.bincount(row_of))
