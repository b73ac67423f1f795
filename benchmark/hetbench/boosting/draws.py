"""The random draws of Algorithm 1 (its lines 3 and 4): each round's size k and, for subspaces, its features."""

import inspect
from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import blocks

Sizes = str | int | Callable[[np.random.Generator, int, int], ArrayLike]

_FULLY_GUIDED_FROM = 500  # From this many features, guided sampling has its full strength.
# This is the least n·r² that a feature is credited with, where r is its correlation with the target. Chance alone gives
# about 1. A feature with r = 0 may still matter in an interaction, so it must keep some weight.
_LEAST_EVIDENCE = 0.1


def exponential_sizes(rng: np.random.Generator, n_rounds: int, rank: int) -> Indices:
    """Draw each round's size from an exponential distribution, scaled so that the largest is half the rank."""
    u = rng.standard_exponential(n_rounds)
    return np.maximum(np.floor(1.5 + (rank / 2 - 1) * u / u.max()), 1).astype(np.int64)


def _mean_size(rng: np.random.Generator, n_rounds: int, rank: int) -> Indices:
    return np.full(n_rounds, round(exponential_sizes(rng, n_rounds, rank).mean()))


def _largest_size(rng: np.random.Generator, n_rounds: int, rank: int) -> Indices:
    return np.full(n_rounds, exponential_sizes(rng, n_rounds, rank).max())


_NAMED_SIZES = {"exponential": exponential_sizes, "mean": _mean_size, "largest": _largest_size}


def check_sizes(sizes: Sizes) -> None:
    is_named = isinstance(sizes, str) and sizes in _NAMED_SIZES
    is_count = isinstance(sizes, Integral) and not isinstance(sizes, bool) and int(sizes) >= 1
    if not (is_named or is_count or callable(sizes)):
        raise ValueError(
            f"sizes must be one of {', '.join(_NAMED_SIZES)}, a whole number of at least 1, or a function "
            f"(rng, rounds, rank) that gives the k of each round, not {sizes!r}."
        )
    if callable(sizes):
        try:
            inspect.signature(sizes).bind("rng", "rounds", "rank")
        except TypeError as error:
            raise ValueError(f"The function given as sizes must take (rng, rounds, rank): {error}.") from None


def draw_sizes(rng: np.random.Generator, sizes: Sizes, n_rounds: int, rank: int, n_features: int) -> Indices:
    """Return the size k of each round. It is capped at `n_features`, so one setting suits data of any width."""
    rule = _NAMED_SIZES[sizes] if isinstance(sizes, str) else sizes
    drawn = np.asarray(rule(rng, n_rounds, rank)) if callable(rule) else np.full(n_rounds, min(rule, n_features))
    if (
        drawn.shape != (n_rounds,)
        or drawn.dtype.kind not in "iuf"
        or not ((drawn >= 1) & (drawn == drawn.round())).all()
    ):
        found = np.array2string(drawn.ravel(), threshold=6)
        raise ValueError(
            f"The function given as sizes must return {n_rounds} whole numbers of at least 1, one for each round. "
            f"It returned {found}, of shape {drawn.shape}."
        )
    return np.minimum(drawn.astype(float), n_features).astype(np.int64)


def uniform_subspaces(rng: np.random.Generator, sizes: Indices, n_features: int) -> Indices:
    """Draw a uniform random set of distinct features for each size, and return the sets concatenated."""
    features = np.empty(sizes.sum(), np.int32)
    _partial_shuffles(sizes, rng.random(len(features)), np.arange(n_features, dtype=np.int32), features)
    return features


@kernel
def _partial_shuffles(sizes: Indices, uniforms: Doubles, deck: Indices, drawn: Indices) -> None:
    """Fill `drawn` with one sample without replacement for each size, by partial Fisher–Yates shuffles of `deck`."""
    position = 0
    for size in sizes:
        for j in range(size):
            other = j + int(uniforms[position] * (len(deck) - j))
            deck[j], deck[other] = deck[other], deck[j]
            drawn[position] = deck[j]
            position += 1


def guided_subspaces(rng: np.random.Generator, sizes: Indices, weights: Doubles) -> Indices:
    """Draw a set of distinct features for each size, by their positive weights, and return the sets concatenated."""
    features, tree = np.empty(sizes.sum(), np.int32), np.concatenate([np.zeros_like(weights), weights])
    _weighted_draws(sizes, rng.random(len(features)), weights, tree, features)
    return features


@kernel
def _weighted_draws(sizes: Indices, uniforms: Doubles, weights: Doubles, tree: Doubles, drawn: Indices) -> None:
    """Fill `drawn` with one weighted sample without replacement for each size, at a cost of O(log d) per draw.

    `tree` is a sum tree: its second half holds the weights, and node i is the sum of nodes 2i and 2i + 1.
    """
    d, position = len(weights), 0
    for node in range(d - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    for size in sizes:
        for _ in range(size):
            node, mass = 1, uniforms[position] * tree[1]
            while node < d:
                node *= 2
                if mass >= tree[node] and tree[node + 1] > 0:  # Rounding must not lead to a feature already drawn.
                    mass -= tree[node]
                    node += 1
            drawn[position] = node - d
            _set_leaf(tree, node, 0.0)
            position += 1
        for feature in drawn[position - size : position]:
            _set_leaf(tree, d + feature, weights[feature])


@kernel
def _set_leaf(tree: Doubles, node: int, weight: float) -> None:
    tree[node] = weight
    while node > 1:
        node //= 2
        tree[node] = tree[2 * node] + tree[2 * node + 1]


def guiding_weights(X: Floats, targets: Floats) -> Doubles:
    """Return each feature's weight for guided sampling, which is a power of its correlation with the target.

    Both arguments have a column for each sample. Every output contributes the same total weight, so that an easy class
    does not get all the draws. The power is lower for fewer features: each of them is then drawn often anyway, and
    neglecting the weak ones does harm.
    """
    d, n = X.shape
    outputs = _unit_rows(targets[targets.max(axis=1) > targets.min(axis=1)])
    if not len(outputs):
        return np.ones(d)
    correlations = np.hstack([outputs @ _unit_rows(X[features]).T for features in blocks(d, n)])
    evidence = np.maximum(n * correlations**2, _LEAST_EVIDENCE)
    weights = evidence ** (2 * min(d / _FULLY_GUIDED_FROM, 1))
    return (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)


def _unit_rows(rows: Floats) -> Doubles:
    """Return the rows centred and scaled to length 1. A constant row becomes zero."""
    centred = rows - rows.mean(axis=1, keepdims=True, dtype=float)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    centred /= np.where(lengths > 0, lengths, 1)[:, None]
    return centred
