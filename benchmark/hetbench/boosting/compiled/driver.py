"""Sets up a fit: draws each learner's size and subspace, allocates the arrays, and drives the compiled loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np

from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.learner import NormRatios, new_optimiser
from hetbench.boosting.compiled.objective import LOSSES, new_sample_state
from hetbench.boosting.compiled.rounds import boost_rounds, new_projection
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import kernel

PROJECTIONS = ("subspace", "gaussian", "none")

# Compiled code cannot see Ctrl-C, so it hands back after about this many multiply-adds: a fraction of a second.
_WORK_PER_CALL = 1e9
_WORK_PER_EVALUATION = 40


@dataclass(frozen=True)
class Recipe:
    projection: str
    loss: str
    n_features: int
    rank: int
    n_rounds: int
    shrinkage: float
    max_iter: int
    in_row_space: bool  # whether the inputs are coordinates, and not the features themselves
    norm_ratios: NormRatios


def boost(
    X: Floats,
    targets: Floats,
    n: int,
    recipe: Recipe,
    etas: Sequence[float],
    rng: np.random.Generator,
    cancelled: Event | None = None,
) -> list[TanhSum]:
    """One ensemble for each η. X is inputs × samples and `targets` outputs × samples, both padded past n."""
    Q = len(targets)
    ensemble = _draw_ensemble(rng, recipe, len(X), len(etas) * Q)
    max_size = min(int(ensemble.sizes.max()), len(X))
    samples = new_sample_state(LOSSES[recipe.loss], n, targets, len(etas))
    optimiser = new_optimiser(len(etas), Q, max_size, recipe.norm_ratios)
    projection = new_projection(max_size if recipe.projection == "gaussian" else 0, X, recipe.n_features)

    work_per_sample = len(etas) * Q * recipe.max_iter * (2 * max_size + _WORK_PER_EVALUATION) + projection.matrix.size
    rounds_per_call = max(1, int(_WORK_PER_CALL / (n * work_per_sample)))
    settings = np.outer(np.sqrt(ensemble.sizes / n), etas), recipe.shrinkage, recipe.max_iter
    for first in range(0, recipe.n_rounds, rounds_per_call):
        if cancelled is not None and cancelled.is_set():
            raise InterruptedError
        last = min(first + rounds_per_call, recipe.n_rounds)
        boost_rounds(rng, X, samples, optimiser, projection, *settings, first, last, ensemble)
    return [ensemble.outputs(slice(start, start + Q)) for start in range(0, len(etas) * Q, Q)]


def _draw_ensemble(rng: np.random.Generator, recipe: Recipe, n_inputs: int, n_outputs: int) -> TanhSum:
    """An ensemble with its sizes and subspaces drawn, and every parameter zero."""
    if recipe.projection == "none":
        sizes = np.full(recipe.n_rounds, recipe.n_features, np.int64)
    else:
        sizes = draw_sizes(rng, recipe.n_rounds, recipe.rank)
    if recipe.projection == "subspace":
        widths, starts, features = sizes, sizes.cumsum() - sizes, draw_subspaces(rng, sizes, n_inputs)
    else:
        widths, starts, features = (
            np.full_like(sizes, n_inputs),
            np.zeros_like(sizes),
            np.arange(n_inputs, dtype=np.int32),
        )
    offsets = np.concatenate([[0], widths.cumsum()])
    weights = np.zeros((n_outputs, offsets[-1]), np.float32)
    a, b, v = np.zeros((3, n_outputs, recipe.n_rounds), np.float32)
    kept = sizes.max() if recipe.in_row_space and recipe.projection == "gaussian" else 0
    return TanhSum(sizes, offsets, starts, features, weights, a, b, v, np.zeros((*a.shape, kept), np.float32))


def draw_sizes(rng: np.random.Generator, n_rounds: int, rank: int) -> Indices:
    """Exponential variates, scaled so that the largest is half the rank."""
    u = rng.standard_exponential(n_rounds)
    return np.maximum(np.floor(1.5 + (rank / 2 - 1) * u / u.max()), 1).astype(np.int64)


def draw_subspaces(rng: np.random.Generator, sizes: Indices, n_features: int) -> Indices:
    """Distinct features for each size, end to end."""
    features = np.empty(sizes.sum(), np.int32)
    _partial_shuffles(sizes, rng.random(len(features)), np.arange(n_features, dtype=np.int32), features)
    return features


@kernel
def _partial_shuffles(sizes: Indices, uniforms: Doubles, deck: Indices, drawn: Indices) -> None:
    position = 0
    for size in sizes:
        for j in range(size):
            other = j + int(uniforms[position] * (len(deck) - j))
            deck[j], deck[other] = deck[other], deck[j]
            drawn[position] = deck[j]
            position += 1
