"""The set-up of a fit: it draws each learner's size and subspace, allocates the arrays, and runs the compiled loop."""

from collections.abc import Sequence
from threading import Event

import numpy as np

from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.learner import new_optimiser
from hetbench.boosting.compiled.objective import LOSSES, new_sample_state
from hetbench.boosting.compiled.rounds import boost_rounds, new_projection
from hetbench.boosting.recipe import Recipe
from hetbench.core.arrays import Floats

# Ctrl-C cannot interrupt compiled code, so it returns after about this many multiply-adds, which is under a second.
_WORK_PER_CALL = 1e9
_WORK_PER_EVALUATION = 40


def boost(
    X: Floats,
    targets: Floats,
    n: int,
    recipe: Recipe,
    etas: Sequence[float],
    rng: np.random.Generator,
    cancelled: Event | None = None,
) -> list[TanhSum]:
    """Fit one ensemble for each η. X is inputs × samples and `targets` outputs × samples, both padded beyond n."""
    Q = len(targets)
    ensemble = _draw_ensemble(rng, recipe, X[:, :n], targets[:, :n], len(etas) * Q)
    max_size = len(X) if recipe.projection == "none" else int(ensemble.sizes.max())
    samples = new_sample_state(LOSSES[recipe.loss], n, targets, len(etas))
    optimiser = new_optimiser(len(etas), Q, max_size, recipe.norm_ratios)
    projection = new_projection(max_size if recipe.projection == "gaussian" else 0, X, recipe.n_features)

    work_per_sample = len(etas) * Q * recipe.max_iter * (2 * max_size + _WORK_PER_EVALUATION) + projection.matrix.size
    rounds_per_call = max(1, int(_WORK_PER_CALL / (n * work_per_sample)))
    settings = np.outer(recipe.complexities(ensemble.sizes, n), etas), recipe.shrinkage, recipe.max_iter
    for first in range(0, recipe.n_rounds, rounds_per_call):
        if cancelled is not None and cancelled.is_set():
            raise InterruptedError
        last = min(first + rounds_per_call, recipe.n_rounds)
        boost_rounds(rng, X, samples, optimiser, projection, *settings, first, last, ensemble)
    return [ensemble.outputs(slice(start, start + Q)) for start in range(0, len(etas) * Q, Q)]


def _draw_ensemble(rng: np.random.Generator, recipe: Recipe, X: Floats, targets: Floats, n_outputs: int) -> TanhSum:
    """Return an ensemble whose sizes and subspaces are drawn, and whose parameters are all zero."""
    sizes = recipe.draw_sizes(rng)
    if recipe.projection == "subspace":
        widths, starts, features = sizes, sizes.cumsum() - sizes, recipe.draw_subspaces(rng, sizes, X, targets)
    else:
        widths, starts = np.full_like(sizes, len(X)), np.zeros_like(sizes)
        # These indices also serve for the rows of R, which may outnumber the coordinates.
        features = np.arange(max(len(X), sizes.max() if recipe.projection == "gaussian" else 0), dtype=np.int32)
    offsets = np.concatenate([[0], widths.cumsum()])
    weights = np.zeros((n_outputs, offsets[-1]), np.float32)
    a, b, v = np.zeros((3, n_outputs, recipe.n_rounds), np.float32)
    kept = sizes.max() if recipe.in_row_space and recipe.projection == "gaussian" else 0
    return TanhSum(sizes, offsets, starts, features, weights, a, b, v, np.zeros((*a.shape, kept), np.float32))
