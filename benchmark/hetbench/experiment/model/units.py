"""Removing the units of features and targets, for the built-in methods that do not do so themselves.

scikit-learn's trees take values within 1e-7 of each other as equal, several libraries hold features in single
precision, and nearest neighbours weigh each feature by its units.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from hetbench.core.arrays import Array
from hetbench.experiment.plan.suite import MethodSpec

_UNSCALED = ("sklearn.ensemble.", "hetbench.baselines.peers.", "hetbench.baselines.RaSE", "hetbench.baselines.RP")
_LARGEST = 1e15  # the square of a value must be finite in single precision


def needs_scaled_features(method: MethodSpec) -> bool:
    return method.is_built_in and method.estimator.startswith(_UNSCALED)


def needs_scaled_target(method: MethodSpec) -> bool:
    """Return whether this is a scikit-learn ensemble whose loss allows the negative values of a standardised target."""
    tried = [value for name in ("loss", "criterion") for value in method.grid.get(name, [method.params.get(name)])]
    is_ensemble = method.is_built_in and method.estimator.startswith("sklearn.ensemble.")
    return is_ensemble and "poisson" not in tried and "gamma" not in tried


class MedianScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A transformer that subtracts each column's median, and divides by the median of its non-zero distances from that.

    With the mean and the standard deviation, one extreme value would squeeze the others together. RobustScaler leaves a
    column in its own units if most of its values are equal.
    """

    def fit(self, X: Array, y: Any = None) -> Self:
        X = np.asarray(X, float)
        n_rows, self.n_features_in_ = X.shape
        self.centre_ = np.sort(X, axis=0)[n_rows // 2]
        distances = np.sort(np.abs(X - self.centre_), axis=0)
        n_zeros = (distances == 0).sum(axis=0)
        middle = distances[(n_zeros + n_rows - 1) // 2, np.arange(self.n_features_in_)]
        self.scale_ = np.where(middle > 0, middle, np.inf)  # a constant column stays constant in new rows
        return self

    def transform(self, X: Array) -> Array:
        return ((np.asarray(X, float) - self.centre_) / self.scale_).clip(-_LARGEST, _LARGEST)
