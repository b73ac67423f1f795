"""From least-squares scores to log-odds, by a logistic fit on held-out scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp, softmax

from hetbench.boosting.layout import Doubles

_USUAL_SLOPE = 4.0  # that of the logit at one half
_LOG_SLOPE_RANGE = 3.0


class Calibration(NamedTuple):
    slopes: Doubles  # positive, so a label's ranking of the rows is kept
    intercepts: Doubles

    @classmethod
    def of(cls, scores: Doubles, truth: NDArray[np.bool_], exclusive: bool) -> "Calibration":
        """Both are samples × outputs. Exclusive classes share a softmax and a slope; other outputs have their own.

        Log-slopes and intercepts have standard normal priors, which keeps them finite for separable scores.
        """
        n, n_outputs = scores.shape
        frequencies = (truth.sum(axis=0) + 0.5) / (n + 1)
        usual_intercepts = np.log(frequencies) if exclusive else logit(frequencies)
        n_slopes = 1 if exclusive else n_outputs

        def unpack(parameters: Doubles) -> "Calibration":
            return cls(_USUAL_SLOPE * np.exp(parameters[:n_slopes]), usual_intercepts + parameters[n_slopes:])

        def loss_and_gradient(parameters: Doubles) -> tuple[float, Doubles]:
            calibration = unpack(parameters)
            z = calibration.apply(scores)
            normaliser = logsumexp(z, axis=1) if exclusive else np.logaddexp(0, z)
            errors = (softmax(z, axis=1) if exclusive else expit(z)) - truth
            by_slope = (errors * scores).reshape(-1, n_slopes).sum(axis=0) * calibration.slopes
            loss = normaliser.sum() - z[truth].sum() + parameters @ parameters / 2
            return loss, np.concatenate([by_slope, errors.sum(axis=0)]) + parameters

        bounds = [(-_LOG_SLOPE_RANGE, _LOG_SLOPE_RANGE)] * n_slopes + [(None, None)] * n_outputs
        return unpack(minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x)

    def apply(self, scores: Doubles) -> Doubles:
        return scores * self.slopes + self.intercepts
