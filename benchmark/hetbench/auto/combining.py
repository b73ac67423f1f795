"""The combination of the candidates: held-out scores give each a weight, and calibrate their weighted sum."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls

from hetbench.auto.feature_views import ViewMaker, Views
from hetbench.auto.learners import Learner
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.fitting.losses import NewtonLoss, Softmax, frequencies
from hetbench.kernels.layout import blocks

# This ridge penalty keeps the weights from overfitting a few rows, and spreads them over candidates that are about
# equally good.
_RIDGE = 3.0
_LARGEST_ERROR = 2  # `robust_weights` caps each error at this multiple of the mean error.


def candidate_weights(held_out: Doubles, targets: Floats, row_weights: Doubles) -> Doubles:
    """Return a weight for each candidate, by non-negative least squares that is shrunk towards equal weights.

    `held_out` has the held-out scores, as candidates × samples × outputs.
    """
    count, roots = len(held_out), np.sqrt(row_weights)[:, None]
    scores, target = (held_out * roots).reshape(count, -1), (targets * roots).ravel()
    noise = np.mean((scores - target) ** 2, axis=1).min()
    ridge = _RIDGE * count * noise + 1e-6 * len(target)
    # The penalty is added as extra rows of the least-squares problem. In the normal equations it would be lost to
    # rounding if the scores were large and nearly collinear.
    penalty_rows = np.sqrt(ridge) * np.eye(count)
    design, response = np.vstack([scores.T, penalty_rows]), np.concatenate([target, penalty_rows.diagonal() / count])
    orthonormal, triangle = np.linalg.qr(design)
    return nnls(triangle, orthonormal.T @ response, maxiter=100 * count)[0]


def robust_weights(held_out: Doubles, targets: Floats, row_weights: Doubles) -> Doubles:
    """Return a weight for each candidate, with rows that have large errors down-weighted.

    Otherwise one or two outliers of a numeric target would decide the weights.
    """
    blend = np.tensordot(candidate_weights(held_out, targets, row_weights), held_out, 1)
    errors = np.linalg.norm(blend - targets, axis=1).clip(1e-12)
    cap = _LARGEST_ERROR * np.average(errors, weights=row_weights)
    return candidate_weights(held_out, targets, row_weights * np.minimum(cap / errors, 1) ** 2)


class Scores(NamedTuple):
    """The two raw outputs of the model, before calibration. Each is samples × outputs."""

    blend: Doubles  # the weighted sum of the candidates that fit the centred targets
    log_odds: Doubles  # the scores of the greedy trees in classification, and zero in regression


class LearnerSum(NamedTuple):
    """The fitted model: all its learners, already scaled by their weights."""

    view_maker: ViewMaker
    training: Views  # the training rows, among which radial learners look up their centres
    in_blend: list[Learner]
    in_log_odds: list[Learner]
    n_outputs: int

    def scores(self, X: Array) -> Scores:
        scores = Scores(*np.zeros((2, len(X), self.n_outputs)))
        for rows in blocks(len(X), max(X.shape[1] // 8, 512)):
            views = self.view_maker.apply(X[rows])
            for total, learners in zip(scores, (self.in_blend, self.in_log_odds), strict=True):
                for learner in learners:
                    total[rows] += learner.predict(views, self.training)
        return scores


# These are the prior slopes of the three terms of `LogOdds`. Their combined effect is about 4, which is the slope of
# the logit at a probability of one half.
_PRIOR_SLOPES = np.array([[3], [0.2], [0.1]])
_LOG_SLOPE_RANGE = -5, 3
_SMALLEST_PROBABILITY = 0.01  # The logarithm is flattened below about this probability, where the blend is unreliable.


class LogOdds(NamedTuple):
    """A calibration that turns the model's raw scores into log-odds, as a weighted sum of three terms.

    The terms are the blend, the logarithm of the probability that the blend implies, and the greedy trees' scores. The
    first works well with few rows, and the second distinguishes a rare class from an impossible one.
    """

    frequencies: Doubles  # each class's or label's frequency in the held-out rows
    is_exclusive: bool  # Exclusive classes share a softmax and their slopes. Each label has its own slopes.
    slopes: Doubles  # terms × outputs, or terms × 1; all positive
    intercepts: Doubles

    @classmethod
    def of(cls, scores: Scores, truth: Doubles, weights: Doubles, loss: NewtonLoss) -> "LogOdds":
        """Fit the calibration to held-out scores, by minimising the log loss.

        The log-slopes and the intercepts have standard normal priors, which keep them finite if the classes are
        separable.
        """
        prior = cls(
            frequencies(truth, weights), isinstance(loss, Softmax), _PRIOR_SLOPES, loss.constant(truth, weights)
        )
        terms, n_outputs = prior._terms(scores), truth.shape[1]
        shape = len(terms), 1 if prior.is_exclusive else n_outputs

        def unpack(parameters: Doubles) -> "LogOdds":
            slopes = prior.slopes * np.exp(parameters[:-n_outputs].reshape(shape))
            return prior._replace(slopes=slopes, intercepts=prior.intercepts + parameters[-n_outputs:])

        def loss_and_gradient(parameters: Doubles) -> tuple[float, Doubles]:
            tried = unpack(parameters)
            z = tried._sum(terms)
            row_losses, _ = loss.evaluate(z, truth)
            errors = weights[:, None] * (loss.expected(z) - truth)
            by_slope = np.einsum("tiq,iq->tq", terms, errors).reshape(*shape, -1).sum(axis=2) * tried.slopes
            gradient = np.concatenate([by_slope.ravel(), errors.sum(axis=0)])
            return float(weights @ row_losses + parameters @ parameters / 2), gradient + parameters

        bounds = [_LOG_SLOPE_RANGE] * math.prod(shape) + [(-np.inf, np.inf)] * n_outputs
        return unpack(minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x)

    def apply(self, scores: Scores) -> Doubles:
        return self._sum(self._terms(scores))

    def _sum(self, terms: Doubles) -> Doubles:
        return (self.slopes[:, None] * terms).sum(axis=0) + self.intercepts

    def _terms(self, scores: Scores) -> Doubles:
        logarithm = _log_ratio(scores.blend, self.frequencies)
        if not self.is_exclusive:
            logarithm -= _log_ratio(-scores.blend, 1 - self.frequencies)
        return np.array([scores.blend, logarithm, scores.log_odds])


def _log_ratio(change: Doubles, probability: Doubles) -> Doubles:
    """Return about log((probability + change) / probability), but finite even if that sum is not positive."""
    unit = 2 * _SMALLEST_PROBABILITY
    return np.arcsinh((probability + change) / unit) - np.arcsinh(probability / unit)
