"""Logistic regression under the elastic net's penalty, for a falling series of penalties.

scikit-learn's one solver for it, SAGA, visits every feature in every step. Few of thousands ever get a weight, so this
one solves for a working set, and widens that until no other feature would gain from a weight.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from hetbench.core.arrays import Array

_FEWEST_ADDED = 50  # weights, in one widening
_MOST_WIDENINGS = 50
_SLACK = 1.01  # of the condition that a weight stay at zero


def logistic_path(X: Array, Y: Array, penalties: Array, l1_ratio: float) -> Iterator[tuple[Array, Array]]:
    """The weights and the intercepts. Y has an indicator for each class, or for the second of two.

    They minimise the mean log loss + penalty · (l1_ratio · Σ|w| + (1 − l1_ratio) · Σw² / 2).
    """
    weights, intercepts = np.zeros((X.shape[1], Y.shape[1])), np.zeros(Y.shape[1])
    signs = np.zeros_like(weights)  # that each weight of the working set may take; 0 for the others
    for penalty in penalties:
        lasso, ridge, is_solved = penalty * l1_ratio, penalty * (1 - l1_ratio), False
        for _ in range(_MOST_WIDENINGS):
            pulls = -X.T @ _loss_and_slopes(X @ weights + intercepts, Y)[1]
            is_wanted = (weights == 0) & (np.abs(pulls) > _SLACK * lasso) & (signs != np.sign(pulls))
            if is_solved and not is_wanted.any():
                break
            signs = signs if is_solved else np.sign(weights)
            n_added = min(max(np.count_nonzero(weights), _FEWEST_ADDED), is_wanted.sum())
            added = np.argsort(-np.abs(pulls * is_wanted), axis=None)[:n_added]
            signs.flat[added] = np.sign(pulls.flat[added])
            weights, intercepts = _solved(X, Y, weights, intercepts, signs, lasso, ridge)
            is_solved = True
        yield weights, intercepts


def _loss_and_slopes(outputs: Array, Y: Array) -> tuple[float, Array]:
    if Y.shape[1] == 1:
        log_totals, chances = np.logaddexp(0, outputs), expit(outputs)
    else:
        highest = outputs.max(axis=1, keepdims=True)
        odds = np.exp(outputs - highest)
        totals = odds.sum(axis=1, keepdims=True)
        log_totals, chances = highest + np.log(totals), odds / totals
    return (log_totals.sum() - np.vdot(outputs, Y)) / len(Y), (chances - Y) / len(Y)


def _solved(
    X: Array, Y: Array, weights: Array, intercepts: Array, signs: Array, lasso: float, ridge: float
) -> tuple[Array, Array]:
    """With the signs fixed, the penalty is smooth in the weights' sizes, and those only have to stay above zero."""
    used, n_outputs = signs.any(axis=1), Y.shape[1]
    inputs, is_free, own_signs = X[:, used], signs[used] != 0, signs[signs != 0]

    def objective(values: Array) -> tuple[float, Array]:
        sizes, own = values[n_outputs:], np.zeros(is_free.shape)
        own[is_free] = own_signs * sizes
        loss, slopes = _loss_and_slopes(inputs @ own + values[:n_outputs], Y)
        by_size = own_signs * (inputs.T @ slopes)[is_free] + lasso + ridge * sizes
        return loss + lasso * sizes.sum() + ridge * sizes @ sizes / 2, np.concatenate([slopes.sum(axis=0), by_size])

    start = np.concatenate([intercepts, np.abs(weights[signs != 0])])
    bounds = Bounds(np.where(np.arange(len(start)) < n_outputs, -np.inf, 0), np.inf)
    options = {"gtol": (_SLACK - 1) * lasso, "maxiter": 1000}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    solved = np.zeros_like(weights)
    solved[signs != 0] = own_signs * found[n_outputs:]
    return solved, found[:n_outputs]
