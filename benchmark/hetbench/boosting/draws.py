"""Lines 3 and 4 of Algorithm 1: each round's size k and, for subspaces, its features."""

import inspect
from collections.abc import Callable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import blocks

Sizes = str | int | Callable[[np.random.Generator, int, int], ArrayLike]

_FULLY_GUIDED_FROM = 500  # features
_LEAST_EVIDENCE = 0.1  # n·r², which is about 1 by chance; a feature with r = 0 may still matter beside another


def exponential_sizes(rng: np.random.Generator, n_rounds: int, rank: int) -> Indices:
    """Exponential variates, scaled so that the largest is half the rank."""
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
    """None is above `n_features`, so that one setting serves data of any width."""
    rule = _NAMED_SIZES[sizes] if isinstance(sizes, str) else sizes
    drawn = np.asarray(rule(rng, n_rounds, rank)) if callable(rule) else np.full(n_rounds, min(rule, n_features))
    if (
        drawn.shape != (n_rounds,)
        or drawn.dtype.kind not in "iuf"
        or not ((drawn >= 1) & (drawn == drawn.round())).all()
    ):
        found = np.array2string(drawn.ravel(), threshold=6)
        raise ValueError(
            f"The function given as sizes must return {n_rounds} whole numbers of at least 1, one a round. "
            f"It returned {found}, of shape {drawn.shape}."
        )
    return np.minimum(drawn.astype(float), n_features).astype(np.int64)


def uniform_subspaces(rng: np.random.Generator, sizes: Indices, n_features: int) -> Indices:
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


def guided_subspaces(rng: np.random.Generator, sizes: Indices, weights: Doubles) -> Indices:
    """The same, with each feature drawn from those still left in proportion to its weight, which is above zero."""
    features, tree = np.empty(sizes.sum(), np.int32), np.concatenate([np.zeros_like(weights), weights])
    _weighted_draws(sizes, rng.random(len(features)), weights, tree, features)
    return features


@kernel
def _weighted_draws(sizes: Indices, uniforms: Doubles, weights: Doubles, tree: Doubles, drawn: Indices) -> None:
    """Node i of `tree` is the sum of nodes 2i and 2i + 1, and its second half the weights. A draw costs O(log d)."""
    d, position = len(weights), 0
    for node in range(d - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]
    for size in sizes:
        for _ in range(size):
            node, mass = 1, uniforms[position] * tree[1]
            while node < d:
                node *= 2
                if mass >= tree[node] and tree[node + 1] > 0:  # rounding must not lead to a feature that is taken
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
    """A power of each feature's correlation with an output. Both arguments have a column for each sample.

    Every output shares out an equal weight, so that an easy class does not take all the draws. The power falls with
    the number of features: among few, each is drawn often anyway, and neglecting the weak ones does harm.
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
    """Centred, and of length 1 unless constant."""
    centred = rows - rows.mean(axis=1, keepdims=True, dtype=float)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    centred /= np.where(lengths > 0, lengths, 1)[:, None]
    return centred
