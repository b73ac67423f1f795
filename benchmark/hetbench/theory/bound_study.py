"""A fitted booster's generalisation bounds, and the generalisation gap that it shows on held-out rows.

The generalisation gap is the test loss minus the training loss. A bound is vacuous if no gap could exceed it.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from hetbench.core.arrays import Doubles
from hetbench.theory.bounds import THETA, gamma, gap_bounds, largest_loss, multilabel_gamma, self_bounding_constant
from hetbench.theory.combination import ConvexCombination, learner_width_bound, learner_width_estimate
from hetbench.theory.widths import WidthEstimate

SIGN_DRAWS = 200


class Sample(NamedTuple):
    """A set of training or test rows."""

    X: Doubles
    indicators: NDArray[np.bool_]  # rows × classes or labels


@dataclass(frozen=True)
class BoundStudy:
    """The bounds and the observed losses of one fitted booster."""

    combination: ConvexCombination
    n: int  # the number of training rows
    # by the paper's symbols; B is the largest possible loss, which no gap can exceed
    constants: Mapping[str, float]
    observed: Mapping[str, float]  # the losses on the training and test rows, and their differences
    bounds_at: Callable[[int], Mapping[str, float]]  # the bounds for any n, with the fitted combination held fixed

    @property
    def is_binary(self) -> bool:
        return self.combination.n_outputs == 1

    def rows_needed(self, bound: str) -> int:
        """Return the smallest n, from the actual one upwards, at which the named bound is not vacuous."""
        sizes = range(self.n, 2**62)
        return self.n + bisect_left(sizes, True, key=lambda n: self.bounds_at(n)[bound] < self.constants["B"])


class WidthBracket(NamedTuple):
    """A lower estimate and an upper bound of the Rademacher width of the learners in k dimensions."""

    k: int
    lower: WidthEstimate
    upper: float


def study_binary(booster: Any, train: Sample, test: Sample, rho: float, delta: float) -> BoundStudy:
    """Compare the bounds of Theorem 3 and Corollary 1 with a binary booster's observed errors and ramp losses."""
    combination = ConvexCombination.of(booster)
    on_train, on_test = (
        np.where(indicators[:, 1], 1, -1) * booster.decision_function(X) / combination.scale
        for X, indicators in (train, test)
    )
    train_ramp, test_ramp = (np.clip(1 - margins / rho, 0, 1).mean() for margins in (on_train, on_test))
    train_error, test_error, within_margin = np.mean(on_train <= 0), np.mean(on_test <= 0), np.mean(on_train <= rho)
    observed = {
        "train_error": train_error,
        "test_error": test_error,
        "error_gap": test_error - train_error,
        "train_loss": train_ramp,
        "test_loss": test_ramp,
        "loss_gap": test_ramp - train_ramp,
        "train_margin_loss": within_margin,
        "margin_gap": test_error - within_margin,
    }
    return BoundStudy(
        combination,
        len(train.X),
        {"δ": delta, "ρ": rho, "Λ": 1 / rho, "β": 1, "B": 1},
        {name: float(value) for name, value in observed.items()},
        lambda n: gap_bounds(combination, n, rho=rho, delta=delta)._asdict(),
    )


def study_multilabel(booster: Any, train: Sample, test: Sample, delta: float) -> BoundStudy:
    """Compare the bound of Theorem 5 with a booster's observed pick-all-labels losses."""
    combination = ConvexCombination.of(booster)
    # q must bound the number of labels of any row that could be drawn, so the test rows count too.
    Q, q = combination.n_outputs, max(int(indicators.sum(axis=1).max()) for _, indicators in (train, test))
    train_loss, test_loss = (
        -float(np.sum(indicators * log_softmax(booster.decision_function(X) / combination.scale, axis=1))) / len(X)
        for X, indicators in (train, test)
    )

    def bounds_at(n: int) -> dict[str, float]:
        elementwise = multilabel_gamma(combination, n, q=q, delta=delta)
        return {
            "gamma": elementwise,
            "gamma_worst_case": gamma(combination.worst_case_complexity(n), combination.m, n, Q, q, delta),
            "theorem_5": math.sqrt(train_loss * elementwise) + elementwise,
        }

    return BoundStudy(
        combination,
        len(train.X),
        {"δ": delta, "Q": Q, "q": q, "λ": self_bounding_constant(q), "θ": THETA, "β": 1, "B": largest_loss(Q, q)},
        {"train_loss": train_loss, "test_loss": test_loss, "loss_gap": test_loss - train_loss},
        bounds_at,
    )


def bracket_widths(X: Doubles, studies: Iterable[BoundStudy], seed: int) -> list[WidthBracket]:
    """Return a lower estimate and the upper bound of the width, at each booster's smallest, median and largest k.

    Their difference limits how loose the bound can be. The estimate uses k random features of X.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(X.shape[1])
    sizes = {int(k) for study in studies for k in np.quantile(study.combination.sizes, [0, 0.5, 1], method="lower")}
    return [
        WidthBracket(k, learner_width_estimate(X[:, order[:k]], SIGN_DRAWS, rng), float(learner_width_bound(k, len(X))))
        for k in sorted(sizes)
    ]
