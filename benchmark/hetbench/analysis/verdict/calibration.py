"""The calibration of a method's held-out probabilities. Each row counts once, however often it was tested."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from hetbench.analysis.statistics import ALPHA
from hetbench.analysis.verdict.resampling import Interval
from hetbench.core.arrays import Array
from hetbench.data.designs.permutations import codes
from hetbench.experiment.store.predictions import HeldOut

FEWEST_IN_A_BIN = 5  # rows
_LEAST_PROBABILITY = 1e-3  # Probabilities are clipped, because 0 and 1 have no log-odds.


class CalibrationCurve(NamedTuple):
    """Predicted probabilities against observed frequencies. Each array has a value for each bin of probabilities."""

    predicted: Array
    observed: Array
    low: Array
    high: Array
    counts: Array
    slope: Interval | None  # ideally 1, and less if overconfident; None if the probabilities separate the classes
    intercept: Interval | None  # in log-odds with the slope fixed at 1; ideally 0, and less if they are too high

    @property
    def mean_error(self) -> float:
        """The mean absolute difference between predicted and observed, weighted by the sizes of the bins."""
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.counts))


def calibration(held_out: HeldOut, method: str, targets: Sequence[int]) -> CalibrationCurve | None:
    """Return one calibration curve for all these classes or labels, or None if the method gave no probabilities."""
    splits = list(held_out.splits.values())
    of_splits = [p for split in splits if (p := split.by_method[method].probabilities) is not None]
    if len(of_splits) < len(splits):
        return None
    predicted = np.vstack(of_splits)[:, targets].ravel()
    truth = np.vstack([split.truth for split in splits])[:, targets].ravel()
    rows = codes(np.concatenate([split.rows for split in splits]))
    weights = np.repeat(1 / np.bincount(rows)[rows], len(targets))
    units = np.repeat(codes(np.concatenate([split.units for split in splits])), len(targets))

    bins = _bins(predicted, weights)
    counts = np.bincount(bins, weights)
    means, observed = (np.bincount(bins, weights * values) / counts for values in (predicted, truth))
    # Rows of one group are not independent, so a bin has no more cases than groups.
    n_cases = np.minimum(counts, np.bincount(np.unique(bins + units * len(counts)) % len(counts)))
    shape = n_cases * observed + 0.5, n_cases * (1 - observed).clip(0) + 0.5
    low, high = (special.betaincinv(*shape, level) for level in (ALPHA / 2, 1 - ALPHA / 2))

    log_odds, ones = special.logit(predicted.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)), np.ones(len(truth))
    slope = _last_coefficient(np.column_stack([ones, log_odds]), 0 * ones, truth, weights, units)
    intercept = _last_coefficient(ones[:, None], log_odds, truth, weights, units)
    return CalibrationCurve(
        means, observed, np.minimum(low, observed), np.maximum(high, observed), counts, slope, intercept
    )


def _bins(predicted: Array, weights: Array) -> Array:
    """Return the bin of each probability. Bins lie between quantiles, and one with too few rows joins the next."""
    n_bins = int(np.clip(weights.sum() // FEWEST_IN_A_BIN, 1, 10 if weights.sum() >= 500 else 5))
    ranks = np.unique(predicted, return_inverse=True)[1]  # Equal probabilities have to share a bin.
    shares = np.bincount(ranks, weights) / weights.sum()
    even = (n_bins * (shares.cumsum() - shares / 2)).astype(int)[ranks]
    joined, current, filled = [], 0, 0.0
    for size in np.bincount(even, weights):
        joined.append(current)
        filled += size
        if filled >= FEWEST_IN_A_BIN - 1e-9:
            current, filled = current + 1, 0.0
    return np.minimum(joined, max(current - 1, 0))[even]


def _last_coefficient(X: Array, offset: Array, truth: Array, weights: Array, units: Array) -> Interval | None:
    """Fit a logistic regression, and return its last coefficient with a sandwich interval over the units.

    The result is None if the fit has no finite solution.
    """

    def loss(coefficients: Array) -> float:
        z = offset + X @ coefficients
        return float(weights @ (np.logaddexp(0, z) - truth * z))

    coefficients = np.zeros(X.shape[1])
    for _ in range(25):  # Newton's method takes under ten steps if there is a minimum.
        fitted = special.expit(offset + X @ coefficients)
        curvature = (X.T * weights * fitted * (1 - fitted)) @ X
        if np.linalg.eigvalsh(curvature)[0] < 1e-6:
            return None
        gradients = X * (weights * (truth - fitted))[:, None]
        step = np.linalg.solve(curvature, gradients.sum(axis=0))
        if np.abs(step).max() < 1e-5:
            influences = np.bincount(units, gradients @ np.linalg.inv(curvature)[-1])
            half = float(special.stdtrit(max(len(influences) - 1, 1), 1 - ALPHA / 2) * np.linalg.norm(influences))
            return Interval(coefficients[-1], coefficients[-1] - half, coefficients[-1] + half)
        while loss(coefficients + step) > loss(coefficients) + 1e-9:
            step /= 2
        coefficients = coefficients + step
    return None
