"""From held-out scores to the weight of each stage of each chain."""

import numpy as np
from scipy.optimize import nnls

from hetbench.boosting.layout import Doubles, Floats

# Keeps the weights from following the noise of a few rows, and shares them among stages that are about as good.
_RIDGE = 0.5


def stage_weights(held_out: Floats, centred: Floats) -> Doubles:
    """Chains × stages, by non-negative least squares of the targets on chains × stages × samples × outputs scores."""
    count = held_out.shape[0] * held_out.shape[1]
    scores = held_out.reshape(count, -1).astype(float)
    target = centred.ravel().astype(float)
    gram, products = scores @ scores.T, scores @ target
    noise = np.mean((scores - target) ** 2, axis=1).min()
    ridge = _RIDGE * count * noise + 1e-6 * len(target)
    factor = np.linalg.cholesky(gram + ridge * np.eye(count))
    weights, _ = nnls(factor.T, np.linalg.solve(factor, products + ridge / count), maxiter=100 * count)
    return weights.reshape(held_out.shape[:2])
