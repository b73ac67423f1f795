"""From candidates to one model: held-out scores give each its weight, and turn the weighted sum into log-odds."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls

from hetbench.auto.learners import Learner
from hetbench.auto.losses import Loss, Softmax, frequencies
from hetbench.auto.views import Viewer, Views
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.kernels.layout import blocks

# Keeps the weights from following the noise of a few rows, and shares them among candidates that are about as good.
_RIDGE = 3.0
_LARGEST_ERROR = 2  # times the mean one


def candidate_weights(held_out: Doubles, targets: Floats, row_weights: Doubles) -> Doubles:
    """Non-negative least squares of the targets on candidates × samples × outputs scores, pulled towards equality."""
    count, roots = len(held_out), np.sqrt(row_weights)[:, None]
    scores, target = (held_out * roots).reshape(count, -1), (targets * roots).ravel()
    noise = np.mean((scores - target) ** 2, axis=1).min()
    ridge = _RIDGE * count * noise + 1e-6 * len(target)
    # The ridge is more rows of the same problem. The normal equations would lose it beside large scores that are alike.
    pull = np.sqrt(ridge) * np.eye(count)
    design, wanted = np.vstack([scores.T, pull]), np.concatenate([target, pull.diagonal() / count])
    orthonormal, triangle = np.linalg.qr(design)
    return nnls(triangle, orthonormal.T @ wanted, maxiter=100 * count)[0]


def robust_weights(held_out: Doubles, targets: Floats, row_weights: Doubles) -> Doubles:
    """The same, with each row's error capped. Else the one or two wild values of a numeric target would decide."""
    blend = np.tensordot(candidate_weights(held_out, targets, row_weights), held_out, 1)
    errors = np.linalg.norm(blend - targets, axis=1).clip(1e-12)
    cap = _LARGEST_ERROR * np.average(errors, weights=row_weights)
    return candidate_weights(held_out, targets, row_weights * np.minimum(cap / errors, 1) ** 2)


class Scores(NamedTuple):
    """Both are samples × outputs."""

    blend: Doubles  # the weighted sum of the candidates that fit the centred targets
    log_odds: Doubles  # of the greedy trees, for classes or labels


class LearnerSum(NamedTuple):
    viewer: Viewer
    training: Views  # where radial learners find their centres
    in_blend: list[Learner]
    in_log_odds: list[Learner]
    n_outputs: int

    def scores(self, X: Array) -> Scores:
        scores = Scores(*np.zeros((2, len(X), self.n_outputs)))
        for rows in blocks(len(X), max(X.shape[1] // 8, 512)):
            views = self.viewer.apply(X[rows])
            for total, learners in zip(scores, (self.in_blend, self.in_log_odds), strict=True):
                for learner in learners:
                    total[rows] += learner.predict(views, self.training)
        return scores


_USUAL_SLOPES = np.array([[3], [0.2], [0.1]])  # of the three terms; together about 4, the logit's slope at one half
_LOG_SLOPE_RANGE = -5, 3
_RAREST = 0.01  # a blend that says less than about this chance is not taken at its word


class LogOdds(NamedTuple):
    """A sum of three terms: the blend, the logarithm of the chance that it stands for, and the greedy trees' scores.

    The first suits few rows, and the second tells a rare class from an impossible one.
    """

    frequencies: Doubles
    is_exclusive: bool  # classes then share a softmax and their slopes; other outputs have their own
    slopes: Doubles  # terms × outputs, or terms × 1; all positive
    intercepts: Doubles

    @classmethod
    def of(cls, scores: Scores, truth: Doubles, weights: Doubles, loss: Loss) -> "LogOdds":
        """Log-slopes and intercepts have standard normal priors, which keeps them finite for separable scores."""
        usual = cls(
            frequencies(truth, weights), isinstance(loss, Softmax), _USUAL_SLOPES, loss.constant(truth, weights)
        )
        terms, n_outputs = usual._terms(scores), truth.shape[1]
        shape = len(terms), 1 if usual.is_exclusive else n_outputs

        def unpack(parameters: Doubles) -> "LogOdds":
            slopes = usual.slopes * np.exp(parameters[:-n_outputs].reshape(shape))
            return usual._replace(slopes=slopes, intercepts=usual.intercepts + parameters[-n_outputs:])

        def loss_and_gradient(parameters: Doubles) -> tuple[float, Doubles]:
            tried = unpack(parameters)
            z = tried._sum(terms)
            errors = weights[:, None] * (loss.expected(z) - truth)
            by_slope = np.einsum("tiq,iq->tq", terms, errors).reshape(*shape, -1).sum(axis=2) * tried.slopes
            gradient = np.concatenate([by_slope.ravel(), errors.sum(axis=0)])
            return float(weights @ loss.of_rows(z, truth) + parameters @ parameters / 2), gradient + parameters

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


def _log_ratio(change: Doubles, chance: Doubles) -> Doubles:
    """About log((chance + change) / chance), but smooth where least squares goes to zero or below."""
    return np.arcsinh((chance + change) / (2 * _RAREST)) - np.arcsinh(chance / (2 * _RAREST))
