"""Logistic regression with the elastic-net penalty, for a decreasing series of penalties.

scikit-learn's only solver for this, SAGA, visits every feature in every step, although few among thousands ever get a
weight. This solver optimises a working set of weights, and widens the set until no other weight should be non-zero.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from hetbench.core.arrays import Array

_FEWEST_ADDED = 50  # Each widening may add this many weights, or as many as are non-zero already.
_MOST_WIDENINGS = 50
_SLACK = 1.01  # A weight stays at zero unless its gradient exceeds the lasso penalty by this factor.


def logistic_path(X: Array, Y: Array, penalties: Array, l1_ratio: float) -> Iterator[tuple[Array, Array]]:
    """Yield the weights and the intercepts for each penalty.

    They minimise the mean log loss + penalty · (l1_ratio · Σ|w| + (1 − l1_ratio) · Σw² / 2). Y has an indicator column
    for each class or, with two classes, only for the second.
    """
    weights, intercepts = np.zeros((X.shape[1], Y.shape[1])), np.zeros(Y.shape[1])
    signs = np.zeros_like(weights)  # the sign that each weight of the working set may take, and 0 for the others
    for penalty in penalties:
        lasso, ridge, is_solved = penalty * l1_ratio, penalty * (1 - l1_ratio), False
        for _ in range(_MOST_WIDENINGS):
            descent = -X.T @ _loss_and_gradient(X @ weights + intercepts, Y)[1]
            is_wanted = (weights == 0) & (np.abs(descent) > _SLACK * lasso) & (signs != np.sign(descent))
            if is_solved and not is_wanted.any():
                break
            signs = signs if is_solved else np.sign(weights)
            n_added = min(max(np.count_nonzero(weights), _FEWEST_ADDED), is_wanted.sum())
            added = np.argsort(-np.abs(descent * is_wanted), axis=None)[:n_added]
            signs.flat[added] = np.sign(descent.flat[added])
            weights, intercepts = _solved(X, Y, weights, intercepts, signs, lasso, ridge)
            is_solved = True
        yield weights, intercepts


def _loss_and_gradient(outputs: Array, Y: Array) -> tuple[float, Array]:
    """Return the mean log loss, and its gradient with respect to the outputs."""
    if Y.shape[1] == 1:
        log_totals, probabilities = np.logaddexp(0, outputs), expit(outputs)
    else:
        highest = outputs.max(axis=1, keepdims=True)
        odds = np.exp(outputs - highest)
        totals = odds.sum(axis=1, keepdims=True)
        log_totals, probabilities = highest + np.log(totals), odds / totals
    return (log_totals.sum() - np.vdot(outputs, Y)) / len(Y), (probabilities - Y) / len(Y)


def _solved(
    X: Array, Y: Array, weights: Array, intercepts: Array, signs: Array, lasso: float, ridge: float
) -> tuple[Array, Array]:
    """Return the optimal weights and intercepts on the working set.

    With the signs fixed, the penalty is a smooth function of the weights' magnitudes, so L-BFGS-B only has to keep
    those non-negative.
    """
    used, n_outputs = signs.any(axis=1), Y.shape[1]
    inputs, is_free, own_signs = X[:, used], signs[used] != 0, signs[signs != 0]

    def objective(values: Array) -> tuple[float, Array]:
        magnitudes, own = values[n_outputs:], np.zeros(is_free.shape)
        own[is_free] = own_signs * magnitudes
        loss, by_output = _loss_and_gradient(inputs @ own + values[:n_outputs], Y)
        by_magnitude = own_signs * (inputs.T @ by_output)[is_free] + lasso + ridge * magnitudes
        return loss + lasso * magnitudes.sum() + ridge * magnitudes @ magnitudes / 2, np.concatenate(
            [by_output.sum(axis=0), by_magnitude]
        )

    start = np.concatenate([intercepts, np.abs(weights[signs != 0])])
    bounds = Bounds(np.where(np.arange(len(start)) < n_outputs, -np.inf, 0), np.inf)
    options = {"gtol": (_SLACK - 1) * lasso, "maxiter": 1000}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    solved = np.zeros_like(weights)
    solved[signs != 0] = own_signs * found[n_outputs:]
    return solved, found[:n_outputs]
