"""The metric of the Laplace kernel: a scale for each column, learnt by maximising the marginal likelihood.

The targets are modelled as a Gaussian process with the covariance exp(−distance), plus noise. Each step of gradient
ascent looks at a small block of rows, so the cost hardly depends on the length of the table.
"""

import numpy as np
from scipy.linalg import cho_solve

from hetbench.auto.radial import factor_of, squared_distances
from hetbench.core.arrays import Doubles, Floats, Indices

STEPS = 40
_BLOCK_RANGE = 128, 256  # rows
_LEARNING_RATE = 0.2
_PRIOR = 2  # the precision of the normal prior that draws the log-scales towards their mean
_LEAST_NOISE = 1e-4


def likelihood_gradient(Z: Doubles, targets: Floats, noise: Doubles) -> tuple[Doubles, float]:
    """Return the log marginal likelihood's derivatives by the log-scale of each feature, and by the log of the noise.

    Z is features × samples, and is already scaled. The variance of the process is set to its best value.
    """
    distances = np.sqrt(squared_distances(Z, Z))
    K = np.exp(-distances)
    inverse = cho_solve((factor_of(K + np.diag(noise)), True), np.eye(len(K)), check_finite=False)
    alpha = inverse @ targets
    by_covariance = alpha @ alpha.T / (np.mean(alpha * targets) + 1e-12) - targets.shape[1] * inverse
    pull = by_covariance * K / np.where(distances > 1e-6, distances, np.inf)
    return np.einsum("ji,ji->j", Z @ pull - Z * pull.sum(axis=0), Z), float(noise @ by_covariance.diagonal()) / 2


def _block(X: Floats, scales: Doubles, size: int, rng: np.random.Generator) -> Indices:
    """Return a random row and its nearest neighbours in a sample of random size, so that every scale is looked at."""
    n = X.shape[1]
    sample = rng.choice(n, int(size * (n / size) ** rng.random()), replace=False)
    distances = (scales**2).astype(np.float32) @ (X.take(sample, axis=1) - X[:, sample[:1]]) ** 2
    return sample[np.argsort(distances, kind="stable")[:size]]


def learnt_metric(
    X: Floats, sources: Indices, targets: Floats, weights: Doubles, rng: np.random.Generator
) -> tuple[Doubles, float]:
    """Return a scale for each feature of a features × samples matrix, and the ratio of noise to signal.

    Features that have the same source, such as the indicators of one column's categories, share their scale.
    """
    n, column_of = X.shape[1], np.unique(sources, return_inverse=True)[1]
    size, unit = min(int(np.clip(n // 4, *_BLOCK_RANGE)), n), (8 * float(X.var(axis=1).sum()) or 1) ** -0.5
    logs = np.append(np.zeros(column_of.max() + 1), np.log(0.1))  # The last is that of the noise.
    first, second = np.zeros((2, len(logs)))
    for step in range(1, STEPS + 1):
        scales = unit * np.exp(logs[column_of])
        at = _block(X, scales, size, rng)
        noise = np.exp(logs[-1]) / weights[at] + _LEAST_NOISE
        by_feature, by_noise = likelihood_gradient(X.take(at, axis=1) * scales[:, None], targets[at], noise)
        by_column = np.bincount(column_of, by_feature) - _PRIOR * size / n * (logs[:-1] - logs[:-1].mean())
        # This is Adam, except that a column with a far smaller gradient than the others also moves less.
        gradient = np.append(by_column, by_noise)
        first, second = 0.7 * first + 0.3 * gradient, 0.9 * second + 0.1 * gradient**2
        spread = np.sqrt((second + 0.1 * second[:-1].mean()) / (1 - 0.9**step)) + 1e-9
        logs += _LEARNING_RATE * min(1, 2.1 - 2 * step / STEPS) * first / (1 - 0.7**step) / spread
    return unit * np.exp(logs[column_of]), float(np.exp(logs[-1]))
