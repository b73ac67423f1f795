"""The losses in NumPy. Each takes samples × outputs scores and targets, and gives the sum of L, and ∂L/∂F."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from hetbench.core.arrays import Array

Loss = Callable[[Array, Array], tuple[float, Array]]


def exponential(F: Array, Y: Array) -> tuple[float, Array]:
    losses = np.exp(np.minimum(-Y * F, 60))
    return losses.sum(), -Y * losses


def logistic(F: Array, Y: Array) -> tuple[float, Array]:
    return np.logaddexp(0, -Y * F).sum(), -Y * expit(-Y * F)


def pick_all_labels(F: Array, Y: Array) -> tuple[float, Array]:
    shifted = F - F.max(axis=1, keepdims=True)
    weights = np.exp(shifted)
    partition, n_labels = weights.sum(axis=1, keepdims=True), Y.sum(axis=1, keepdims=True)
    return (Y * (np.log(partition) - shifted)).sum(), n_labels * weights / partition - Y


def squared(F: Array, Y: Array) -> tuple[float, Array]:
    return ((F - Y) ** 2).sum(), 2 * (F - Y)


LOSSES: dict[str, Loss] = {loss.__name__: loss for loss in (exponential, logistic, pick_all_labels, squared)}
