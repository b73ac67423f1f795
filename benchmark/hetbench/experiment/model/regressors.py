"""A tuned regressor, and the final one, whose predictions have intervals from its errors on inner folds."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric
from hetbench.core.tasks import Regression, Task
from hetbench.core.tasks.base import OutputColumns
from hetbench.experiment.model.calibration import likeness_in_groups
from hetbench.experiment.model.tuned import Tuned
from hetbench.experiment.model.tuning import GridPoint, InnerFolds

COVERAGE = 0.9

_TREND_LEVEL = 0.01
_LEAST_SCALE = 0.25  # of the mean error


class TunedRegressor(RegressorMixin, Tuned[Regression]):
    step_name = "regressor"

    def _codes(self, values: Array) -> Array:
        self.task_ = self.task
        return column_or_1d(values, dtype=float)

    def predict(self, X: ArrayLike) -> Array:
        predicted = self.output(X).predicted
        return self.task_.values(predicted)


class Margin(NamedTuple):
    """How far the truth may lie from a prediction: a conformal quantile of held-out errors over their usual size."""

    slope: float  # of that size against the prediction, as where dear houses are missed by more than cheap ones
    intercept: float
    least_size: float
    quantile: float

    @classmethod
    def of(cls, predicted: Array, truth: Array, groups: Array) -> Self:
        """`groups` has a code from 0 for each row. A new row is of a new group, so every group counts the same."""
        errors, sizes = np.abs(truth - predicted), np.bincount(groups)
        if not errors.any():
            return cls(0, 1, 1, 0 if len(errors) else math.nan)
        weights = 1 / sizes[groups]
        likeness = max(likeness_in_groups(values[:, None], groups) for values in (errors, truth - predicted))
        rows_a_case = 1 + (np.average(sizes, weights=sizes) - 1) * likeness
        n_cases = len(errors) / rows_a_case
        margin = cls(*_trend(predicted, errors, n_cases), _LEAST_SCALE * errors.mean(), 1)
        level = min(COVERAGE * (1 + 1 / n_cases), 1)  # the new case may itself be the worst
        quantile = np.quantile(errors / margin.at(predicted), level, weights=weights, method="inverted_cdf")
        return margin._replace(quantile=float(quantile))

    def at(self, predicted: Array) -> Array:
        return self.quantile * np.maximum(self.intercept + self.slope * predicted, self.least_size)


def _trend(predicted: Array, errors: Array, n_cases: float) -> tuple[float, float]:
    """The slope and the intercept of a line through the errors. It is flat unless their ranks show that it is not."""
    if n_cases > 3 and np.ptp(predicted) and np.ptp(errors):
        r = np.corrcoef(predicted.argsort().argsort(), errors.argsort().argsort())[0, 1]
        t = abs(r) * math.sqrt((n_cases - 2) / max(1 - r**2, 1e-12))
        if 2 * stdtr(n_cases - 2, -t) < _TREND_LEVEL:
            slope = np.cov(predicted, errors)[0, 1] / predicted.var(ddof=1)
            return slope, errors.mean() - slope * predicted.mean()
    return 0, errors.mean()


class FinalRegressor(TunedRegressor):
    """The one that a user is given."""

    def _fit(self, folds: InnerFolds, points: list[GridPoint], metric: Metric | None) -> GridPoint:
        point = super()._fit(folds, points, metric)
        rows, predicted = folds.held_out_scores(point, "predict")
        groups = np.unique(rows if folds.groups is None else folds.groups[rows], return_inverse=True)[1]
        self.margin_ = Margin.of(predicted[:, 0], folds.y[rows], groups)
        return point

    def answers(self, X: ArrayLike, named: Task) -> OutputColumns:
        predicted = self.predict(X)
        margin = self.margin_.at(predicted)
        return {"predicted": predicted, "low": predicted - margin, "high": predicted + margin}

    @property
    def answers_in_words(self) -> str:
        if math.isnan(self.margin_.quantile):
            return "There are too few rows to hold any out, so low and high are empty."
        return f"About {COVERAGE:.0%} of rows like those of the run should have their true value between low and high."
