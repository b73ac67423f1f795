"""Scores of predictions, on arrays alone. `truth` holds 0/1 indicators and `scores` reals, both samples × classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

Array = NDArray[Any]


def has_auc(truth: Array) -> NDArray[np.bool_]:
    """Which columns have both a positive and a negative."""
    return np.asarray(truth.any(axis=0) & ~truth.all(axis=0))


def mean_auc(truth: Array, scores: Array) -> float:
    """The mean over the columns that have an AUC, ties counting a half; NaN if none has."""
    kept = has_auc(truth)
    if not kept.any():
        return np.nan
    truth, ranks = truth[:, kept], rankdata(scores[:, kept], axis=0)
    positives = truth.sum(axis=0)
    wins = (ranks * truth).sum(axis=0) - positives * (positives + 1) / 2
    return float(np.mean(wins / (positives * (len(truth) - positives))))


def micro_auc(truth: Array, scores: Array) -> float:
    return mean_auc(truth.reshape(-1, 1), scores.reshape(-1, 1))


def ndcg_at_3(truth: Array, scores: Array) -> float:
    """A row with no label counts as 0, and a tie goes to the earlier label, as in the toolbox that the paper used."""
    top = np.argsort(-scores, axis=1, kind="stable")[:, :3]
    discounts = 1 / np.log2(2 + np.arange(top.shape[1]))
    perfect = np.concatenate([[np.inf], discounts.cumsum()])[np.minimum(truth.sum(axis=1), 3)]
    return float(np.mean(np.take_along_axis(truth, top, axis=1) @ discounts / perfect))


def accuracy(truth: Array, scores: Array) -> float:
    return float(truth[np.arange(len(truth)), scores.argmax(axis=1)].mean())
