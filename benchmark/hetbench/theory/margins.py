"""The normalised margins of binary ensembles in each round, and how they change after the training error is zero."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import AdaBoostClassifier
from sklearn.utils.validation import check_is_fitted

from hetbench.core.arrays import Doubles
from hetbench.theory.combination import learner_ranges


def staged_margins(model: Any, X: ArrayLike, y: ArrayLike) -> Iterator[Doubles]:
    """Compute each row's normalised margin y·F(x) / scale after each round.

    Parameters
    ----------
    model : HetBoostClassifier, HetBoostClassifierCV or sklearn.ensemble.AdaBoostClassifier
        Fitted on two classes, with one output. The scale is Σ ε(|a| + |b|) over the rounds so far, or AdaBoost's Σ α.
    X : array-like of shape (n_samples, n_features)
        The rows to score.
    y : array-like of shape (n_samples,)
        Their classes.

    Returns
    -------
    margins : iterator of ndarray of shape (n_samples,)
        One array for each round. A margin lies in [−1, 1], and is positive where the model is right.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from hetbench import HetBoostClassifier, theory
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> booster = HetBoostClassifier(n_estimators=50, random_state=0).fit(X, y)
    >>> *_, last = theory.staged_margins(booster, X, y)
    >>> print((last > 0).mean() == booster.score(X, y))
    True
    """
    check_is_fitted(model)
    labels = np.asarray(y)
    if len(model.classes_) != 2 or getattr(model, "loss_", None) == "pick_all_labels":
        raise ValueError("Margins need a model with two classes and one output.")
    if labels.shape != np.shape(X)[:1] or not np.isin(labels, model.classes_).all():
        raise ValueError(f"y must hold one of the model's classes, {model.classes_.tolist()}, for each row of X.")
    if isinstance(model, AdaBoostClassifier):
        ranges = model.estimator_weights_[: len(model.estimators_)]  # AdaBoost stops early if a learner is perfect.
        scores = _staged_votes(model, np.asarray(X), ranges)
    else:
        ranges, scores = learner_ranges(model), model.staged_decision_function(X)
    signs = np.where(labels == model.classes_[1], 1, -1)
    return (signs * F / (scale or 1) for F, scale in zip(scores, ranges.cumsum(), strict=True))


def _staged_votes(model: AdaBoostClassifier, X: Doubles, alphas: Doubles) -> Iterator[Doubles]:
    """Yield AdaBoost's Σ α·h after each round, with h = ±1. scikit-learn's decision function is scaled differently."""
    votes = (np.where(learner.predict(X) == model.classes_[1], 1, -1) for learner in model.estimators_)
    return accumulate(alpha * vote for alpha, vote in zip(alphas, votes, strict=True))


@dataclass(frozen=True)
class MarginStudy:
    """An ensemble's error rates after each round, and its margins.

    Rounds are counted from 1, and a margin of zero counts as an error.
    """

    train_errors: Doubles
    test_errors: Doubles
    first_perfect: int | None  # the first round with no training error
    margins: Mapping[int, Doubles]  # the training rows' margins, in that round and in the last one

    @property
    def last(self) -> int:
        return len(self.train_errors)


def study_margins(model: Any, train: tuple[ArrayLike, ArrayLike], test: tuple[ArrayLike, ArrayLike]) -> MarginStudy:
    train_errors, kept = [], dict[int, Doubles]()
    for margins in staged_margins(model, *train):
        train_errors.append(np.mean(margins <= 0))
        if not kept and train_errors[-1] == 0:
            kept[len(train_errors)] = margins
    first_perfect = min(kept, default=None)
    kept[len(train_errors)] = margins
    test_errors = [np.mean(margins <= 0) for margins in staged_margins(model, *test)]
    return MarginStudy(np.array(train_errors), np.array(test_errors), first_perfect, kept)
