"""Algorithm 1 in plain Python, for any scikit-learn regressor. Numbered comments refer to the paper's lines."""

from threading import Event
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.base import clone

from hetbench.boosting.recipe import Recipe
from hetbench.boosting.regressor_sum import Compression, RegressorLearner, RegressorSum, predictions
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.fitting.losses import LOSSES, Loss


def boost_regressors(
    X: Floats, Y: Floats, recipe: Recipe, eta: float, rng: np.random.Generator, cancelled: Event | None = None
) -> RegressorSum:
    """Boost the recipe's regressors on X, which is features × samples.

    Y is samples × outputs, and holds 0/1 indicators or a standardised target.
    """
    loss, learners = LOSSES[recipe.loss], []
    F = np.zeros(Y.shape)  # 1
    sizes = recipe.draw_sizes(rng)  # 3, for all rounds at once
    compressions = _draw_compressions(rng, recipe, sizes, X, Y)  # 4, likewise
    for R, complexity in zip(compressions, recipe.complexities(sizes, len(Y)), strict=True):  # 2
        if cancelled is not None and cancelled.is_set():
            raise InterruptedError
        compressed = R.apply(X)  # 5

        # 6 has two parts. g is fitted to the negative gradient, and then h = a·g + b minimises the penalised loss.
        base = recipe.base_learners[rng.integers(len(recipe.base_learners))]
        regressors = [_seeded(base, rng).fit(compressed, -gradient) for gradient in loss.evaluate(F, Y)[1].T]
        g = predictions(regressors, compressed)
        # The penalty assumes that g lies in [−1, 1], as tanh does.
        magnitude = np.where(g.any(axis=0), np.abs(g).max(axis=0), 1)
        a, b = _amplitudes(loss, F, Y, g / magnitude, eta * complexity, recipe.max_iter)

        learners.append(RegressorLearner(R, regressors, magnitude, recipe.shrinkage * a, recipe.shrinkage * b))  # 7
        F += recipe.shrinkage * (a * g / magnitude + b)  # 8
    return RegressorSum(learners)


def _amplitudes(loss: Loss, F: Doubles, Y: Floats, g: Doubles, penalty: float, max_iter: int) -> Doubles:
    """Return each output's a and b that minimise the mean of L(F + a·g + b, y) plus penalty·(a² + b²)."""

    def objective(theta: Doubles) -> tuple[float, Doubles]:
        a, b = theta.reshape(2, -1)
        row_losses, by_F = loss.evaluate(F + a * g + b, Y)
        gradient = np.concatenate([(by_F * g).mean(axis=0), by_F.mean(axis=0)])
        return row_losses.sum() / len(Y) + penalty * float(theta @ theta), gradient + 2 * penalty * theta

    start = np.zeros(2 * Y.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": max_iter}).x.reshape(2, -1)


def _seeded(regressor: Any, rng: np.random.Generator) -> Any:
    """Return a copy of the regressor with a new seed, so that its random draws differ in each round."""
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
