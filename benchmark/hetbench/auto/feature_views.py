"""The four views of the features that learners choose from. A view is one transformation of all the features.

They are the standardised features, their ranks, a partly whitened ("damped") version, and each row's profile.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr

from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import Scaling, blocks

STANDARD, RANKED, DAMPED, PROFILE, TABLE = range(5)

# The four views are in that order. Each is features × samples in float32, and is centred on the training rows. After
# them comes the table itself, as columns × samples, with its missing values and the codes of its categories.
Views = tuple[Array, ...]

_KNOTS = 64
_AXES = 32
_POWER_STEPS = 3
_DAMPED_ABOVE = 5  # An axis with this multiple of the mean variance has its variance about halved.


@kernel
def count_ranks(ordered: Doubles, positions: Indices, ranks: Doubles) -> None:
    """Fill `ranks` with twice the mid-rank of the value at each position of each sorted row.

    That is the number of values below it, plus the number that are not above it.
    """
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
    """Apply `np.interp` to each row of X, with that row's knots. A NumPy call for each would be slow on wide data."""
    last = knots.shape[1] - 1
    for j in range(len(X)):
        for i in range(X.shape[1]):
            x, count = X[j, i], 0
            for knot in range(last + 1):  # Counting vectorises, and so is faster than a binary search.
                count += knots[j, knot] <= x
            left, right = np.uint32(max(count - 1, 0)), np.uint32(min(count, last))
            fraction = (x - knots[j, left]) / (knots[j, right] - knots[j, left]) if left < right else 0.0
            result[j, i] = levels[j, left] + fraction * (levels[j, right] - levels[j, left])


class MidRanks(NamedTuple):
    """A transformation of each feature to its standardised mid-rank, interpolated between training quantiles.

    It reads the raw values, because standardising a feature with one extreme value would make its other values equal in
    float32.
    """

    knots: Doubles  # features × knots: quantiles of the training rows
    levels: Doubles  # the standardised rank at each knot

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
    """A partial whitening, which shrinks the leading principal axes.

    Without it, a set of correlated features counts many times in a distance, and outweighs the others.
    """

    axes: Floats  # leading principal axes × features
    removed: Floats  # the share of each axis's component that is subtracted
    scale: float  # the factor that restores a mean variance of 1

    @classmethod
    def of(cls, X: Floats, rng: np.random.Generator) -> "Damping":
        variances, axes = _principal_axes(X, rng)
        total = float(np.einsum("ij,ij->i", X, X).sum(dtype=float)) / X.shape[1]
        if total == 0:
            return cls(axes, np.zeros(len(axes), np.float32), 1.0)
        kept = 1 / (1 + variances / (_DAMPED_ABOVE * total / min(X.shape)))
        kept /= kept.max()  # The weakest computed axis stays unchanged, like all the axes that were not computed.
        remaining = total - variances @ (1 - kept)
        return cls(axes, (1 - np.sqrt(kept)).astype(np.float32), float(np.sqrt(len(X) / remaining)))

    def apply(self, X: Floats) -> Floats:
        """Return the damped features. They are computed in float64, so that they do not depend on the batch."""
        axes, damped = self.axes.astype(float), np.empty_like(X)
        for rows in blocks(X.shape[1], len(X)):
            block = X[:, rows].astype(float)
            block -= axes.T @ (self.removed[:, None] * (axes @ block))
            damped[:, rows] = self.scale * block
        return damped


def _leading_subspace(X: Floats, size: int, rng: np.random.Generator) -> Floats:
    """Return an orthonormal basis of about the leading left singular vectors, by subspace iteration."""
    basis = rng.standard_normal((len(X), size), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(X @ (X.T @ basis))[0].astype(np.float32)
    return basis


def _principal_axes(X: Floats, rng: np.random.Generator) -> tuple[Doubles, Floats]:
    """Return the leading principal variances and axes, at a cost that is linear in X's size."""
    size = min(_AXES, *X.shape)
    if len(X) <= X.shape[1]:
        basis = _leading_subspace(X, size, rng)
    else:  # On wide data, it is cheaper to iterate among the samples, and to map the result to the features once.
        basis = qr(X @ _leading_subspace(X.T, size, rng), mode="economic", check_finite=False)[0]
    projected = (basis.T @ X).astype(float)
    variances, rotation = np.linalg.eigh(projected @ projected.T / X.shape[1])
    return variances.clip(0), (rotation.T @ basis.T).astype(np.float32)


def profiles(X: NDArray[Any]) -> Floats:
    """Return each row's shape: the signed square roots of its values, centred and scaled to unit length.

    This ignores a row's overall intensity, which suits spectra, counts and microarrays.
    """
    result = np.empty(X.shape, np.float32)
    for rows in blocks(*X.shape):
        block = X[rows] / np.abs(X[rows]).max(axis=1, keepdims=True).clip(np.finfo(float).tiny, dtype=float)
        block = np.sign(block) * np.sqrt(np.abs(block))  # The root keeps a few peaks from dominating.
        block -= block.mean(axis=1, keepdims=True)
        result[rows] = block / np.linalg.norm(block, axis=1, keepdims=True).clip(1e-12)
    return result


class ViewMaker(NamedTuple):
    """The transformations, fitted on the training rows, that produce the four views."""

    scaling: Scaling
    ranking: MidRanks
    damping: Damping
    profile_scaling: Scaling
    spreads: Floats  # features × 1: the standard deviation that each feature is scaled to

    @classmethod
    def of(cls, X: NDArray[Any], spreads: Doubles, rng: np.random.Generator) -> "ViewMaker":
        scaling, column = Scaling.of(X), spreads.astype(np.float32)[:, None]
        damping = Damping.of(_standardise(scaling, X, column), rng)
        return cls(scaling, MidRanks.of(X), damping, Scaling.of(profiles(X)), column)

    def apply(self, X: NDArray[Any]) -> Views:
        """Return the four views of a samples × features matrix."""
        standard = _standardise(self.scaling, X, self.spreads)
        shapes = _standardise(self.profile_scaling, profiles(X), self.spreads)
        return standard, self.ranking.apply(X) * self.spreads, self.damping.apply(standard), shapes


def _standardise(scaling: Scaling, X: NDArray[Any], spreads: Floats) -> Floats:
    return np.multiply(scaling.apply(X)[:, : len(X)], spreads, order="C")


class ScaledFeatures(NamedTuple):
    """The features that a radial learner reads: a whole view, or some of its features with a scale for each."""

    view: int
    features: Indices | None = None  # None selects every feature, unscaled.
    scales: Floats | None = None

    def of(self, views: Views, samples: Indices | None = None) -> Floats:
        """Return these features as features × samples, for all samples or for a subset."""
        X = views[self.view]
        if samples is not None and len(samples) < X.shape[1]:
            X = X.take(samples, axis=1)
        return X if self.features is None or self.scales is None else X[self.features] * self.scales[:, None]
