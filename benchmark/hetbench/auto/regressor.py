"""The automatic booster as a scikit-learn regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from hetbench.auto.base import AutoBase
from hetbench.auto.combining import robust_weights
from hetbench.core.arrays import Array, Doubles
from hetbench.core.strata import quantile_strata
from hetbench.fitting.classifiers import unfitted_on_failure, warns_of_misplaced_weights
from hetbench.fitting.losses import Squared
from hetbench.fitting.regressors import TargetScale

# A prediction may leave the range of the training targets by at most this share of that range. Otherwise one extreme
# feature value could make a linear learner predict anything.
_MOST_EXTRAPOLATION = 0.25


class AutoHetBoostRegressor(RegressorMixin, AutoBase):
    """A regressor that combines kernel ridge regressions, boosted trees and neural networks, and needs no tuning.

    Each learner is penalised by its own complexity. Errors on held-out rows decide the learners' weights. X may have
    missing values, text columns and pandas categories, and neither X nor y needs scaling.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each feature's share of the reduction in squared error that the random trees achieved on the training rows.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Notes
    -----
    A fitted model, pickled or not, contains its training data, because kernel ridge regression predicts from it.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from hetbench import AutoHetBoostRegressor
    >>> X, y = make_friedman1(300, random_state=0)
    >>> model = AutoHetBoostRegressor(random_state=0).fit(X[:200], y[:200])
    >>> model.score(X[200:], y[200:]) > 0.8
    True
    """

    @warns_of_misplaced_weights
    @unfitted_on_failure
    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, *, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the learners, and weight them on held-out rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Numbers, text or categories, with or without missing values.
        y : array-like of shape (n_samples,)
            The numbers to predict.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value are held out together. These are not sample weights.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts. A weight of 0 leaves it out.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        coded, target = self._checked(X, y, y_numeric=True)
        self._fit(coded, target.astype(float), groups, sample_weight)
        return self

    _weigh = staticmethod(robust_weights)

    def _train(
        self, coded: Doubles, truth: Array, row_weights: Doubles, groups: Array | None, rng: np.random.Generator
    ) -> None:
        self._scale = TargetScale.of(truth, row_weights)
        standardised = self._scale.standardised(truth)[:, None]
        margin = _MOST_EXTRAPOLATION * np.ptp(standardised)
        self._limits = standardised.min() - margin, standardised.max() + margin
        self._fit_learners(coded, standardised, Squared(), quantile_strata(truth), row_weights, groups, rng)

    def predict(self, X: ArrayLike) -> Doubles:
        """Predict the target.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The expected value, in the units of the training target.
        """
        scores = self._scores(X)  # This comes first, because it checks that the model is fitted.
        return self._scale.restored(scores.blend[:, 0].clip(*self._limits))
