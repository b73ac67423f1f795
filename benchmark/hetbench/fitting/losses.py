"""The losses in NumPy, for the automatic booster and for the paper's booster with other base learners.

Scores and the truth are samples × outputs. The truth holds 0/1 indicators of classes or labels, or a numeric target.
"""

from typing import Protocol

import numpy as np
from scipy.special import logit

from hetbench.core.arrays import Array, Doubles

_MAX_LOG_ODDS = 30  # Clipping here keeps exponentials clear of overflow and of the slow subnormal numbers.
_MAX_EXPONENT = 60  # The compiled exponential loss has the same limit.


class Loss(Protocol):
    def evaluate(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        """Return the loss of each row, and its gradient with respect to the scores."""


class NewtonLoss(Loss, Protocol):
    """A loss whose Newton step is (truth − expected) / curvature, as in a generalised linear model."""

    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        """Return the best scores for a model that ignores the features."""

    def expected(self, scores: Array) -> Array:
        """Return the mean of the truth that the scores predict, which for classes and labels is a probability."""

    def curvature(self, expected: Array) -> Array:
        """Return the derivative of each expected value with respect to its own score."""


class Squared:
    """The squared error, for regression."""

    def evaluate(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        errors = scores - truth
        return (errors**2).sum(axis=-1), 2 * errors

    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        return weights @ truth / weights.sum()

    def expected(self, scores: Array) -> Array:
        return scores

    def curvature(self, expected: Array) -> Array:
        return np.ones_like(expected)


class Logistic:
    """The log loss for two classes, or for several labels that do not exclude each other."""

    def evaluate(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        losses = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - scores * truth
        return losses.sum(axis=-1), self.expected(scores) - truth

    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        return logit(frequencies(truth, weights))

    def expected(self, scores: Array) -> Array:
        return 1 / (1 + np.exp(-scores.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)))

    def curvature(self, expected: Array) -> Array:
        return expected * (1 - expected)


class Softmax(Logistic):
    """The log loss for several classes. `evaluate` sums it over a row's labels, which is the pick-all-labels loss."""

    def evaluate(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        shifted = scores - scores.max(axis=-1, keepdims=True)
        odds = np.exp(shifted)
        totals, n_labels = odds.sum(axis=-1), truth.sum(axis=-1)
        losses = n_labels * np.log(totals) - (shifted * truth).sum(axis=-1)
        return losses, n_labels[:, None] * odds / totals[:, None] - truth

    def constant(self, truth: Array, weights: Doubles) -> Doubles:
        return np.log(frequencies(truth, weights))

    def expected(self, scores: Array) -> Array:
        odds = np.exp(np.maximum(scores - scores.max(axis=-1, keepdims=True), -_MAX_LOG_ODDS))
        return odds / odds.sum(axis=-1, keepdims=True)


class Exponential:
    """AdaBoost's loss for two classes, exp(−y·score) with y = ±1."""

    def evaluate(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        signs = 2 * truth - 1
        losses = np.exp(np.minimum(-signs * scores, _MAX_EXPONENT))
        return losses.sum(axis=-1), -signs * losses


# The keys are the names that the paper's booster has for them.
LOSSES: dict[str, Loss] = {
    "exponential": Exponential(),
    "logistic": Logistic(),
    "pick_all_labels": Softmax(),
    "squared": Squared(),
}


def frequencies(truth: Array, weights: Doubles) -> Doubles:
    """Return the weighted frequency of each class or label, smoothed so that it is never 0 or 1."""
    return (weights @ truth + 0.5) / (weights.sum() + 1)
