"""The base class of the boosting regressors, and the standardisation of a numeric target."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.core.arrays import Array, Doubles
from hetbench.kernels.layout import VaryingColumns

_DTYPES = [np.float64, np.float32]


class TargetScale(NamedTuple):
    """The mean and standard deviation of a target. Standardising makes a model's settings independent of its units."""

    mean: float
    sd: float

    @classmethod
    def of(cls, target: Doubles, weights: Doubles | None = None) -> Self:
        mean = np.average(target, weights=weights)
        sd = np.sqrt(np.average((target - mean) ** 2, weights=weights))
        return cls(float(mean), float(sd) or 1.0)

    def standardised(self, target: Doubles) -> Doubles:
        return (target - self.mean) / self.sd

    def restored(self, standardised: Doubles) -> Doubles:
        return self.mean + self.sd * standardised


class RegressorBase(RegressorMixin, BaseEstimator):
    """A base regressor that validates the input and drops constant features."""

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Doubles]:
        features, target = validate_data(self, X, y, dtype=_DTYPES, y_numeric=True)
        self._varying = VaryingColumns.of(features)
        return self._varying.apply(features), target.astype(float)

    def _test_data(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._varying.apply(validate_data(self, X, dtype=_DTYPES, reset=False))
