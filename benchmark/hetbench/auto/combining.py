"""From candidates to one model: held-out scores give each its weight, and turn the weighted sum into log-odds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, nnls
from scipy.special import expit, logit, logsumexp, softmax

from hetbench.auto.learners import Learner
from hetbench.auto.views import Viewer, Views
from hetbench.core.arrays import Doubles, Floats
from hetbench.kernels.layout import blocks

# Keeps the weights from following the noise of a few rows, and shares them among candidates that are about as good.
_RIDGE = 3.0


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


class LearnerSum(NamedTuple):
    viewer: Viewer
    training: Views  # where radial learners find their centres
    learners: list[Learner]
    n_outputs: int

    def scores(self, X: NDArray[Any]) -> Doubles:
        """Samples × outputs, from samples × features."""
        scores = np.zeros((len(X), self.n_outputs))
        for rows in blocks(len(X), max(X.shape[1] // 8, 512)):
            views = self.viewer.apply(X[rows])
            for learner in self.learners:
                scores[rows] += learner.predict(views, self.training)
        return scores


_USUAL_SLOPE = 4.0  # that of the logit at one half
_LOG_SLOPE_RANGE = 3.0


class LogOdds(NamedTuple):
    slopes: Doubles  # positive, so a label's ranking of the rows is kept
    intercepts: Doubles

    @classmethod
    def of(cls, scores: Doubles, truth: NDArray[np.bool_], weights: Doubles, exclusive: bool) -> "LogOdds":
        """Both are samples × outputs. Exclusive classes share a softmax and a slope; other outputs have their own.

        Log-slopes and intercepts have standard normal priors, which keeps them finite for separable scores.
        """
        n_outputs = scores.shape[1]
        frequencies = (weights @ truth + 0.5) / (weights.sum() + 1)
        usual_intercepts = np.log(frequencies) if exclusive else logit(frequencies)
        n_slopes = 1 if exclusive else n_outputs

        def unpack(parameters: Doubles) -> "LogOdds":
            return cls(_USUAL_SLOPE * np.exp(parameters[:n_slopes]), usual_intercepts + parameters[n_slopes:])

        def loss_and_gradient(parameters: Doubles) -> tuple[float, Doubles]:
            calibration = unpack(parameters)
            z = calibration.apply(scores)
            normaliser = logsumexp(z, axis=1) if exclusive else np.logaddexp(0, z).sum(axis=1)
            errors = weights[:, None] * ((softmax(z, axis=1) if exclusive else expit(z)) - truth)
            by_slope = (errors * scores).reshape(-1, n_slopes).sum(axis=0) * calibration.slopes
            loss = weights @ (normaliser - (z * truth).sum(axis=1)) + parameters @ parameters / 2
            return loss, np.concatenate([by_slope, errors.sum(axis=0)]) + parameters

        bounds = [(-_LOG_SLOPE_RANGE, _LOG_SLOPE_RANGE)] * n_slopes + [(None, None)] * n_outputs
        return unpack(minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x)

    def apply(self, scores: Doubles) -> Doubles:
        return scores * self.slopes + self.intercepts
