"""Algorithm 1 in plain Python, for any scikit-learn regressor. The comments number the paper's lines."""

from threading import Event
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.base import clone

from hetbench.boosting.losses import LOSSES, Loss
from hetbench.boosting.recipe import Recipe
from hetbench.boosting.regressor_sum import Compression, Learner, RegressorSum, predictions
from hetbench.core.arrays import Doubles, Floats, Indices


def boost_regressors(
    X: Floats, Y: Floats, recipe: Recipe, eta: float, rng: np.random.Generator, cancelled: Event | None = None
) -> RegressorSum:
    """X is features × samples, and Y samples × outputs."""
    loss, learners = LOSSES[recipe.loss], []
    F = np.zeros(Y.shape)  # 1
    sizes = recipe.draw_sizes(rng)  # 3, for all rounds at once
    compressions = _draw_compressions(rng, recipe, sizes, X, Y)  # 4, likewise
    for R, complexity in zip(compressions, recipe.complexities(sizes, len(Y)), strict=True):  # 2
        if cancelled is not None and cancelled.is_set():
            raise InterruptedError
        compressed = R.apply(X)  # 5

        # 6, in two parts: g follows the negative gradient, and then h = a·g + b minimises the penalised loss.
        base = recipe.base_learners[rng.integers(len(recipe.base_learners))]
        regressors = [_seeded(base, rng).fit(compressed, -gradient) for gradient in loss(F, Y)[1].T]
        g = predictions(regressors, compressed)
        reach = np.where(g.any(axis=0), np.abs(g).max(axis=0), 1)  # the penalty is meant for a g in [−1, 1], like tanh
        a, b = _amplitudes(loss, F, Y, g / reach, eta * complexity, recipe.max_iter)

        learners.append(Learner(R, regressors, reach, recipe.shrinkage * a, recipe.shrinkage * b))  # 7
        F += recipe.shrinkage * (a * g / reach + b)  # 8
    return RegressorSum(learners)


def _amplitudes(loss: Loss, F: Doubles, Y: Floats, g: Doubles, penalty: float, max_iter: int) -> Doubles:
    """The a and b of each output that minimise mean L(F + a·g + b, y) + penalty·(a² + b²)."""

    def objective(theta: Doubles) -> tuple[float, Doubles]:
        a, b = theta.reshape(2, -1)
        total, by_F = loss(F + a * g + b, Y)
        gradient = np.concatenate([(by_F * g).mean(axis=0), by_F.mean(axis=0)])
        return total / len(Y) + penalty * float(theta @ theta), gradient + 2 * penalty * theta

    start = np.zeros(2 * Y.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": max_iter}).x.reshape(2, -1)


def _seeded(regressor: Any, rng: np.random.Generator) -> Any:
    """A copy with a seed of its own, as in scikit-learn's ensembles: one seed for all would repeat its draws."""
    names = [name for name in regressor.get_params() if name.endswith("random_state")]
    return clone(regressor).set_params(**{name: int(rng.integers(2**31)) for name in names})


def _draw_compressions(
    rng: np.random.Generator, recipe: Recipe, sizes: Indices, X: Floats, Y: Floats
) -> list[Compression]:
    if recipe.projection == "gaussian":
        return [Compression(k, seed=int(rng.integers(2**63))) for k in sizes]
    if recipe.projection == "none":
        return [Compression(len(X), np.arange(len(X)))] * len(sizes)
    subspaces = np.split(recipe.draw_subspaces(rng, sizes, X, Y.T), sizes.cumsum()[:-1])
    return [Compression(len(features), features) for features in subspaces]
