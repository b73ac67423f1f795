"""Implements the paper's Algorithm 1 in plain NumPy and SciPy, to check the compiled booster's speed and results.

SciPy's L-BFGS-B has another line search, so the two agree in distribution and not digit for digit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from hetbench.fitting.losses import Loss

Array = NDArray[Any]


def objective(theta: Array, X: Array, Y: Array, F: Array, loss: Loss, penalty: float) -> tuple[float, Array]:
    n, Q = Y.shape
    (a, b, v), w = theta[: 3 * Q].reshape(3, Q), theta[3 * Q :].reshape(Q, -1)
    hidden = np.tanh(X @ w.T + v)
    row_losses, by_F = loss.evaluate(F + a * hidden + b, Y)
    by_z = by_F * a * (1 - hidden**2)
    by_a, by_b = (by_F * hidden).sum(axis=0) / n + 2 * penalty * a, by_F.sum(axis=0) / n + 2 * penalty * b
    gradient = np.concatenate([by_a, by_b, by_z.sum(axis=0) / n, (by_z.T @ X).ravel() / n])
    return row_losses.sum() / n + penalty * (a @ a + b @ b), gradient


def fit(
    X: Array, Y: Array, projection: str, loss: Loss, eta: float = 1e-5, rounds: int = 1000, seed: int = 0
) -> Callable[[Array], Array]:
    """Fit the booster, and return the function that scores new rows.

    Y is one column of 0 and 1 or of standardised numbers, or has a column of 0 and 1 for each label.
    """
    rng, (n, d), Q, shrinkage = np.random.default_rng(seed), X.shape, Y.shape[1], 0.1
    mean, sd = X.mean(axis=0), np.where(X.std(axis=0) > 0, X.std(axis=0), np.inf)
    X = (X - mean) / sd
    u = rng.exponential(size=rounds)
    sizes = np.maximum(np.round(1 + (np.linalg.matrix_rank(X) / 2 - 1) * u / u.max()), 1).astype(int)
    F, learners = np.zeros((n, Q)), []
    for k in sizes:
        columns = rng.choice(d, k, replace=False) if projection == "subspace" else slice(None)
        R = rng.normal(0, d**-0.5, (k, d)) if projection == "gaussian" else None
        compressed = X[:, columns] if R is None else X @ R.T
        start = rng.standard_normal(Q * (3 + compressed.shape[1]))
        arguments = compressed, Y, F, loss, eta * np.sqrt(compressed.shape[1] / n)
        options = {"maxiter": 10, "gtol": 1e-5, "ftol": 1e-9}
        theta = minimize(objective, start, arguments, "L-BFGS-B", jac=True, options=options).x
        (a, b, v), w = theta[: 3 * Q].reshape(3, Q), theta[3 * Q :].reshape(Q, -1)
        F += shrinkage * (a * np.tanh(compressed @ w.T + v) + b)
        learners.append((columns, w if R is None else w @ R, a, b, v))

    def scores(X: Array) -> Array:
        X = (X - mean) / sd
        return np.asarray(shrinkage * sum(a * np.tanh(X[:, used] @ w.T + v) + b for used, w, a, b, v in learners))

    return scores


def cross_validation_errors(
    X: Array, Y: Array, projection: str, loss: Loss, train: Array, held_out: Array
) -> list[int]:
    """Return the number of errors on one held-out fold of a binary problem, for each η."""
    models = (fit(X[train], Y[train], projection, loss, eta) for eta in (1e-1, 1e-3, 1e-5, 1e-7, 0.0))
    return [int(((model(X[held_out]) > 0) != Y[held_out]).sum()) for model in models]
