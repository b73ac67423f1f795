"""The loss of each task. All have the gradient `expected(scores) − truth`, and read outputs along the last axis."""

from typing import Protocol

import numpy as np
from scipy.special import logit

from hetbench.core.arrays import Array, Doubles


class Loss(Protocol):
    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        """The best score that ignores the features."""

    def expected(self, scores: Array) -> Array: ...

    def curvature(self, expected: Array) -> Array:
        """The diagonal of the second derivative."""

    def of_rows(self, scores: Array, truth: Array) -> Array: ...


class Squared:
    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        return weights @ truth / weights.sum()

    def expected(self, scores: Array) -> Array:
        return scores

    def curvature(self, expected: Array) -> Array:
        return np.ones_like(expected)

    def of_rows(self, scores: Array, truth: Array) -> Array:
        return ((scores - truth) ** 2).sum(axis=-1) / 2


class Logistic:
    """For two classes, or for labels, which do not exclude each other."""

    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        return logit(frequencies(truth, weights))

    def expected(self, scores: Array) -> Array:
        return 1 / (1 + np.exp(-scores.clip(-_SUREST, _SUREST)))

    def curvature(self, expected: Array) -> Array:
        return expected * (1 - expected)

    def of_rows(self, scores: Array, truth: Array) -> Array:
        return (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - scores * truth).sum(axis=-1)


class Softmax(Logistic):
    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        return np.log(frequencies(truth, weights))

    def expected(self, scores: Array) -> Array:
        odds = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -_SUREST))
        return odds / odds.sum(axis=-1, keepdims=True)

    def of_rows(self, scores: Array, truth: Array) -> Array:
        shifted = scores - scores.max(axis=-1, keepdims=True)
        return np.log(np.exp(shifted).sum(axis=-1)) - (shifted * truth).sum(axis=-1)


_SUREST = 30  # log-odds, whose exponential stays clear of overflow and of the slow subnormal numbers


def frequencies(truth: Array, weights: Doubles) -> Doubles:
    return (weights @ truth + 0.5) / (weights.sum() + 1)
