"""What a learner sees: one view of the features, or a weighted subspace of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import Scaling, blocks

STANDARD, RANKED, DAMPED, PROFILE = range(4)

Views = tuple[Floats, ...]  # in that order, each features × samples and centred on the training rows

_KNOTS = 64
_AXES = 32
_POWER_STEPS = 3
_DAMPED_ABOVE = 5  # times the mean variance of an axis


@kernel
def count_ranks(ordered: Doubles, positions: Indices, ranks: Doubles) -> None:
    """For the value at each position of each sorted row: how many are below it, plus how many are not above it."""
    for j in range(len(ordered)):
        below = not_above = 0
        for knot in range(len(positions)):
            value = ordered[j, positions[knot]]
            while ordered[j, below] < value:
                below += 1
            while not_above < ordered.shape[1] and ordered[j, not_above] <= value:
                not_above += 1
            ranks[j, knot] = below + not_above


@kernel
def interpolate(X: Doubles, knots: Doubles, levels: Doubles, result: Doubles) -> None:
    """`np.interp` of each row of X, between that row's knots. Calling it once a feature is slow on wide data."""
    last = knots.shape[1] - 1
    for j in range(len(X)):
        for i in range(X.shape[1]):
            x, left, span = X[j, i], 0, last + 1
            while span > 1:  # finds the last knot that is not above x
                half = span // 2
                left += half * (knots[j, left + half] <= x)
                span -= half
            result[j, i] = levels[j, left]
            if left < last and knots[j, left] < x:
                slope = (levels[j, left + 1] - levels[j, left]) / (knots[j, left + 1] - knots[j, left])
                result[j, i] += slope * (x - knots[j, left])


class MidRanks(NamedTuple):
    """Each feature's mid-rank, interpolated between order statistics and standardised.

    It reads the raw values: after standardisation, one wild value would leave the others equal in float32.
    """

    knots: Doubles  # features × knots, like `levels`
    levels: Doubles

    @classmethod
    def of(cls, X: NDArray[Any]) -> "MidRanks":
        positions = np.linspace(0, len(X) - 1, min(_KNOTS, len(X))).round().astype(int)
        knots, levels = np.zeros((2, X.shape[1], len(positions)))
        for features in blocks(X.shape[1], len(X)):
            ordered = np.sort(X[:, features].T.astype(float, order="C"))
            knots[features] = ordered[:, positions]
            ranks, ranked = np.empty_like(knots[features]), np.empty_like(ordered)
            count_ranks(ordered, positions, ranks)
            interpolate(ordered, knots[features], ranks, ranked)
            spread = np.where(ordered[:, 0] < ordered[:, -1], ranked.std(axis=1), np.inf)
            levels[features] = (ranks - ranked.mean(axis=1, keepdims=True)) / spread[:, None]
        return cls(knots, levels)

    def apply(self, X: NDArray[Any]) -> Floats:
        ranked = np.empty(X.shape[::-1], np.float32)
        for features in blocks(X.shape[1], len(X)):
            values = X[:, features].T.astype(float, order="C")
            interpolate(values, self.knots[features], self.levels[features], values)
            ranked[features] = values
        return ranked


class Damping(NamedTuple):
    """Partial whitening. Correlated features otherwise count many times over in a distance, and drown the others."""

    axes: Floats  # leading principal axes × features
    removed: Floats  # the share of each that is taken away
    scale: float

    @classmethod
    def of(cls, X: Floats, rng: np.random.Generator) -> "Damping":
        variances, axes = _principal_axes(X, rng)
        total = float(np.einsum("ij,ij->i", X, X).sum(dtype=float)) / X.shape[1]
        if total == 0:
            return cls(axes, np.zeros(len(axes), np.float32), 1.0)
        kept = 1 / (1 + variances / (_DAMPED_ABOVE * total / min(X.shape)))
        kept /= kept.max()  # so that the last axis found is level with those that were not
        remaining = total - variances @ (1 - kept)
        return cls(axes, (1 - np.sqrt(kept)).astype(np.float32), float(np.sqrt(len(X) / remaining)))

    def apply(self, X: Floats) -> Floats:
        """In float64, so that a row's values do not depend on which others come with it."""
        axes, damped = self.axes.astype(float), np.empty_like(X)
        for rows in blocks(X.shape[1], len(X)):
            damped[:, rows] = self.scale * (X[:, rows] - (axes.T * self.removed) @ (axes @ X[:, rows]))
        return damped


def _principal_axes(X: Floats, rng: np.random.Generator) -> tuple[Doubles, Floats]:
    """By subspace iteration, whose cost is linear in both sides of X."""
    basis = rng.standard_normal((len(X), min(_AXES, *X.shape)), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(X @ (X.T @ basis))[0]
    projected = (basis.T @ X).astype(float)
    variances, rotation = np.linalg.eigh(projected @ projected.T / X.shape[1])
    return variances.clip(0), (rotation.T @ basis.T).astype(np.float32)


def profiles(X: NDArray[Any]) -> Floats:
    """Each row's shape, whatever its level and its size: for spectra, counts, and arrays of unequal brightness."""
    result = np.empty(X.shape, np.float32)
    for rows in blocks(*X.shape):
        block = X[rows] / np.abs(X[rows]).max(axis=1, keepdims=True).clip(np.finfo(float).tiny, dtype=float)
        block = np.sign(block) * np.sqrt(np.abs(block))  # or a few peaks would be all that is seen
        block -= block.mean(axis=1, keepdims=True)
        result[rows] = block / np.linalg.norm(block, axis=1, keepdims=True).clip(1e-12)
    return result


class Viewer(NamedTuple):
    scaling: Scaling
    ranking: MidRanks
    damping: Damping
    profile_scaling: Scaling
    sizes: Floats  # features × 1: their standard deviations

    @classmethod
    def of(cls, X: NDArray[Any], sizes: Doubles, rng: np.random.Generator) -> "Viewer":
        scaling, column = Scaling.of(X), sizes.astype(np.float32)[:, None]
        damping = Damping.of(_standardise(scaling, X, column), rng)
        return cls(scaling, MidRanks.of(X), damping, Scaling.of(profiles(X)), column)

    def apply(self, X: NDArray[Any]) -> Views:
        """Samples × features in."""
        standard = _standardise(self.scaling, X, self.sizes)
        shapes = _standardise(self.profile_scaling, profiles(X), self.sizes)
        return standard, self.ranking.apply(X) * self.sizes, self.damping.apply(standard), shapes


def _standardise(scaling: Scaling, X: NDArray[Any], sizes: Floats) -> Floats:
    return np.multiply(scaling.apply(X)[:, : len(X)], sizes, order="C")


class Subspace(NamedTuple):
    view: int
    features: Indices | None = None  # None for all of them, as they are
    scales: Floats | None = None

    def of(self, views: Views, samples: Indices | None = None) -> Floats:
        X = views[self.view]
        if samples is not None and len(samples) < X.shape[1]:
            X = X.take(samples, axis=1)
        return X if self.features is None or self.scales is None else X[self.features] * self.scales[:, None]
