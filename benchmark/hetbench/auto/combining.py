"""The combination of the candidates: held-out scores give each a weight, and calibrate their weighted sum."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls

from hetbench.auto.learners import Candidate
from hetbench.auto.rows import TrainingRows
from hetbench.core.arrays import Doubles, Floats, Indices
from hetbench.fitting.losses import NewtonLoss, Softmax, frequencies

# This ridge penalty keeps the weights from overfitting a few rows, and spreads them over candidates that are about
# equally good.
_RIDGE = 4.0
_LARGEST_ERROR = 2  # `robust_weights` caps each error at this multiple of the mean error.

Weigher = Callable[[Doubles, Floats, Doubles], Doubles]  # `candidate_weights` or `robust_weights`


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
    """The raw outputs of the model, before calibration."""

    blend: Doubles  # samples × outputs: the weighted sum of the candidates' predictions of the centred targets
    least_squares: Doubles  # the same for only the candidates that do not give log-odds
    log_odds: Doubles  # candidates × samples × outputs: the scores of the candidates that give log-odds


class Blend(NamedTuple):
    """The fitted model: the candidates that it needs, and their weights."""

    candidates: Sequence[Candidate]
    weights: Doubles  # The rows are for `blend` and for `least_squares` in `Scores`.
    loss: NewtonLoss
    constant: Doubles  # the scores of a model that ignores the features

    @classmethod
    def of(
        cls, candidates: Sequence[Candidate], rows: TrainingRows, at: Indices, loss: NewtonLoss, weigh: Weigher
    ) -> "Blend":
        """Weight the candidates by their scores on the held-out rows `at`, and drop those that are not needed."""
        whole = cls(candidates, np.zeros((2, len(candidates))), loss, loss.constant(rows.truth, rows.weights))
        held_out = whole._centred([candidate.held_out for candidate in candidates])
        is_least_squares = [not candidate.gives_log_odds for candidate in candidates]
        whole.weights[0] = weigh(held_out, rows.targets[at], rows.weights[at])
        whole.weights[1, is_least_squares] = weigh(held_out[is_least_squares], rows.targets[at], rows.weights[at])
        needed = [i for i, candidate in enumerate(candidates) if whole.weights[:, i].any() or candidate.gives_log_odds]
        return whole._replace(candidates=[candidates[i] for i in needed], weights=whole.weights[:, needed])

    def scores(self, of_candidates: Sequence[Doubles]) -> Scores:
        """Return the model's raw outputs, given each candidate's scores."""
        log_odds = [z for c, z in zip(self.candidates, of_candidates, strict=True) if c.gives_log_odds]
        blend, least_squares = np.tensordot(self.weights, self._centred(of_candidates), 1)
        return Scores(blend, least_squares, np.array(log_odds))

    def _centred(self, of_candidates: Sequence[Doubles]) -> Doubles:
        """Return each candidate's predictions of the centred targets, as candidates × samples × outputs."""
        mean, pairs = self.loss.expected(self.constant), zip(self.candidates, of_candidates, strict=True)
        return np.array([self.loss.expected(z + self.constant) - mean if c.gives_log_odds else z for c, z in pairs])


# These are the prior slopes of the terms of `LogOdds`. The candidates that give log-odds share the last. The combined
# effect is about 4, which is the slope of the logit at a probability of one half.
_PRIOR_SLOPES = 2.5, 0.25, 0.25
_LOG_SLOPE_RANGE = -5, 3
_SMALLEST_PROBABILITY = 0.01  # The logarithm is flattened below about this probability, where the blend is unreliable.


class LogOdds(NamedTuple):
    """A calibration that turns the model's raw scores into log-odds, as a weighted sum of several terms.

    The first is the blend of the least-squares candidates. They can rank rows well and yet be far too unsure, which
    loses them their weight in the whole blend, but which a slope can correct. The second is the logarithm of the
    probability that the whole blend implies. The others are the scores of the candidates that give log-odds.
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
        count = len(scores.log_odds)
        slopes = np.array([*_PRIOR_SLOPES[:2], *(_PRIOR_SLOPES[2] / count for _ in range(count))])[:, None]
        prior = cls(frequencies(truth, weights), isinstance(loss, Softmax), slopes, loss.constant(truth, weights))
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
        return np.array([scores.least_squares, logarithm, *scores.log_odds])


def _log_ratio(change: Doubles, probability: Doubles) -> Doubles:
    """Return about log((probability + change) / probability), but finite even if that sum is not positive."""
    unit = 2 * _SMALLEST_PROBABILITY
    return np.arcsinh((probability + change) / unit) - np.arcsinh(probability / unit)
