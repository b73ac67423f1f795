"""The tuned regressor of a trial, and the final regressor, which adds prediction intervals."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric
from hetbench.core.strata import fractional_ranks
from hetbench.core.tasks import Regression, Task
from hetbench.core.tasks.base import OutputColumns
from hetbench.experiment.model.calibration import intraclass_correlation
from hetbench.experiment.model.outputs import SCORE_KINDS, Output
from hetbench.experiment.model.tuned import Tuned
from hetbench.experiment.model.tuning import GridPoint, InnerFolds
from hetbench.experiment.model.units import needs_scaled_target
from hetbench.fitting.regressors import TargetScale

COVERAGE = 0.9
FEWEST_UNITS = 9  # a new unit's error exceeds all of n others with probability 1/(n + 1)

_TREND_LEVEL = 0.01  # the significance level at which errors are taken to vary with the prediction
_LEAST_SCALE = 0.25  # the expected error of a row is at least this share of the mean error
_CEILINGS, _ROWS_AT_A_CEILING = (1, 100), 3
_NEAR_ZERO = 0.01  # in standard deviations of the target


class TunedRegressor(RegressorMixin, Tuned[Regression]):
    step_name = "regressor"

    def _codes(self, values: Array) -> Array:
        self.task_ = self.task
        y = column_or_1d(values, dtype=float)
        is_scaled = self.is_adapted and needs_scaled_target(self.method.spec)
        self.scale_ = TargetScale.of(y) if is_scaled else TargetScale(0, 1)
        return self.scale_.standardised(y)

    def scores(self, X: ArrayLike) -> Array:
        return self.scale_.restored(super().scores(X))

    def _before_threshold(self, X: Array) -> Output:
        predicted = self.scores(X)
        return Output(predicted, predicted, None, SCORE_KINDS["predict"])

    def predict(self, X: ArrayLike) -> Array:
        predicted = self.output(X).predicted
        return self.task_.values(predicted)


class Limits(NamedTuple):
    """The natural limits of a target, which no prediction or interval may cross."""

    low: float = -math.inf
    high: float = math.inf
    least_prediction: float = -math.inf  # above zero, if the target always is

    @classmethod
    def of(cls, y: Array) -> Self:
        """Find the limits. Values below 1 or 100 may be so by chance, so a ceiling counts only if several reach it."""
        if y.min() < 0:
            return cls()
        has_ceiling = y.max() in _CEILINGS and (y == y.max()).sum() >= _ROWS_AT_A_CEILING
        return cls(0, float(y.max()) if has_ceiling else math.inf, float(min(y.min(), _NEAR_ZERO * y.std())))

    def possible(self, predicted: Array) -> Array:
        return predicted.clip(self.least_prediction, self.high)


class Margin(NamedTuple):
    """The half-width of a prediction interval: a conformal quantile of held-out errors over their expected size."""

    slope: float  # of the expected error against the prediction, as when high prices are missed by more than low ones
    intercept: float
    least_size: float
    quantile: float

    @classmethod
    def of(cls, predicted: Array, truth: Array, groups: Array) -> Self:
        """Fit the margin to held-out predictions. `groups` has a code from 0 for each row.

        A new row is assumed to come from a new group, so every group has the same weight.
        """
        errors, sizes = np.abs(truth - predicted), np.bincount(groups)
        if not errors.any():
            return cls(0, 1, 1, 0)
        weights = 1 / sizes[groups]
        correlation = max(intraclass_correlation(values[:, None], groups) for values in (errors, truth - predicted))
        design_effect = 1 + (np.average(sizes, weights=sizes) - 1) * correlation
        n_effective = len(errors) / design_effect
        margin = cls(*_trend(predicted, errors, n_effective), _LEAST_SCALE * errors.mean(), 1)
        level = min(COVERAGE * (1 + 1 / n_effective), 1)  # the new row may itself have the largest error
        quantile = np.quantile(errors / margin.at(predicted), level, weights=weights, method="inverted_cdf")
        return margin._replace(quantile=float(quantile))

    def at(self, predicted: Array) -> Array:
        return self.quantile * np.maximum(self.intercept + self.slope * predicted, self.least_size)


def _trend(predicted: Array, errors: Array, n_effective: float) -> tuple[float, float]:
    """Return the slope and intercept of a line through the errors. It is flat unless Spearman's test is significant."""
    if n_effective > 3 and np.ptp(predicted) and np.ptp(errors):
        r = np.corrcoef(fractional_ranks(predicted), fractional_ranks(errors))[0, 1]
        t = abs(r) * math.sqrt((n_effective - 2) / max(1 - r**2, 1e-12))
        if 2 * stdtr(n_effective - 2, -t) < _TREND_LEVEL:
            slope = np.cov(predicted, errors)[0, 1] / predicted.var(ddof=1)
            return slope, errors.mean() - slope * predicted.mean()
    return 0, errors.mean()


class FinalRegressor(TunedRegressor):
    """The regressor that a user is given, which has prediction intervals from its errors on inner folds."""

    def _codes(self, values: Array) -> Array:
        self.limits_ = Limits.of(column_or_1d(values, dtype=float))
        return super()._codes(values)

    def _fit(self, folds: InnerFolds, points: list[GridPoint], metric: Metric | None) -> GridPoint:
        point = super()._fit(folds, points, metric)
        rows, predicted = folds.held_out_scores(point, "predict")
        groups = np.unique(rows if folds.groups is None else folds.groups[rows], return_inverse=True)[1]
        # Periods of time are the few parts that hetbench cut the rows into, and say nothing of how much data there is.
        n_units = len(rows) if folds.in_time_order else len(np.unique(groups))
        self.margin_ = Margin(0, 1, 1, math.nan)
        if n_units >= FEWEST_UNITS:
            possible = self.limits_.possible(self.scale_.restored(predicted[:, 0]))
            self.margin_ = Margin.of(possible, self.scale_.restored(folds.y[rows]), groups)
        return point

    def scores(self, X: ArrayLike) -> Array:
        return self.limits_.possible(super().scores(X))

    def answers(self, X: ArrayLike, named: Task) -> OutputColumns:
        """Return the columns of the table of predictions for new rows."""
        predicted = self.predict(X)
        margin = self.margin_.at(predicted)
        low, high = np.clip([predicted - margin, predicted + margin], self.limits_.low, self.limits_.high)
        return {"predicted": predicted, "low": low, "high": high}

    @property
    def coverage(self) -> float:
        """The share of new rows that the intervals should hold, or NaN if there were too few units to fit them."""
        return math.nan if math.isnan(self.margin_.quantile) else COVERAGE
