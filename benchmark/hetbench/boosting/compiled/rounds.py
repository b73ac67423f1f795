"""The loop of Algorithm 1: compress the features, fit a learner from a random start, and add it to the ensemble."""

import math
from typing import NamedTuple

import numpy as np

from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.learner import Optimiser, fit_learners
from hetbench.boosting.compiled.objective import A, B, SampleState, V, W
from hetbench.boosting.compiled.products import add_combinations
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.kernels.elementary import tanh
from hetbench.kernels.jit import allocating_kernel, kernel
from hetbench.kernels.layout import zero_rows


class Projection(NamedTuple):
    """The arrays for a Gaussian matrix R and for RX. Both have no rows if the learners use X itself."""

    matrix: Floats
    image: Floats
    scale: float  # the standard deviation of R's entries


def new_projection(max_size: int, X: Floats, n_features: int) -> Projection:
    """Allocate a projection whose entries have the variance 1/`n_features`, even if X is in the row space."""
    matrix, image = np.zeros((max_size, len(X)), np.float32), zero_rows(max_size, X.shape[1])
    return Projection(matrix, image, 1 / math.sqrt(n_features))


@allocating_kernel
def project(rng: np.random.Generator, X: Floats, k: int, every_row: Indices, projection: Projection) -> None:
    """Draw k rows of the Gaussian matrix R, and compute RX."""
    for row in range(k):
        for j in range(len(X)):
            projection.matrix[row, j] = projection.scale * rng.standard_normal()
        for i in range(X.shape[1]):
            projection.image[row, i] = 0
    add_combinations(projection.matrix, every_row[:k], X, every_row[: len(X)], projection.image)


@kernel
def _add_learners(
    samples: SampleState, theta: Doubles, k: int, R: Floats, shrinkage: float, t: int, ensemble: TanhSum
) -> None:
    """Add ε·h to the scores of every booster, and store h with its weights mapped back to the input space."""
    Q = len(samples.targets)
    for row in range(len(samples.scores)):
        own, q = theta[row // Q], row % Q
        a, b = np.float32(shrinkage * own[A * Q + q]), np.float32(shrinkage * own[B * Q + q])
        ensemble.a[row, t], ensemble.b[row, t], ensemble.v[row, t] = a, b, own[V * Q + q]
        for i in range(samples.n):
            samples.scores[row, i] += a * tanh(samples.z[row, i]) + b
        fitted, kept = own[W * Q + q * k :], ensemble.weights[row, ensemble.offsets[t] :]
        for j in range(k):
            weight = np.float32(fitted[j])
            if j < ensemble.compressed.shape[2]:
                ensemble.compressed[row, t, j] = weight
            if len(R):
                for feature in range(R.shape[1]):
                    kept[feature] += weight * R[j, feature]
            else:
                kept[j] = weight


@allocating_kernel
def boost_rounds(
    rng: np.random.Generator,
    X: Floats,
    samples: SampleState,
    optimiser: Optimiser,
    projection: Projection,
    penalties: Doubles,
    shrinkage: float,
    max_iter: int,
    first: int,
    last: int,
    ensemble: TanhSum,
) -> None:
    """Fit rounds `first` to `last` − 1 of `ensemble`. `penalties` is rounds × boosters, which share all draws."""
    for t in range(first, last):
        inputs, first_feature, k = X, ensemble.starts[t], ensemble.offsets[t + 1] - ensemble.offsets[t]
        if len(projection.matrix):
            inputs, k = projection.image, ensemble.sizes[t]
            project(rng, X, k, ensemble.features, projection)
        features = ensemble.features[first_feature : first_feature + k]
        for p in range(len(samples.targets) * (W + k)):
            start = rng.standard_normal()
            for booster in range(len(optimiser.theta)):
                optimiser.theta[booster, p] = start
        fit_learners(samples, optimiser, inputs, features, penalties[t], max_iter)
        _add_learners(samples, optimiser.theta, k, projection.matrix, shrinkage, t, ensemble)
