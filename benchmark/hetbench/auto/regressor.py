"""The booster with nothing to choose, as a scikit-learn regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from hetbench.auto.base import AutoBase
from hetbench.auto.combining import robust_weights
from hetbench.auto.losses import Squared
from hetbench.core.arrays import Array, Doubles
from hetbench.fitting.classifiers import all_or_nothing, warns_of_weights
from hetbench.fitting.folds import quantile_strata
from hetbench.fitting.regressors import TargetScale

_FARTHEST_BEYOND = 0.25  # of the training targets' range: a linear learner follows one wild feature anywhere


class AutoHetBoostRegressor(RegressorMixin, AutoBase):
    """A weighted sum of unlike learners, each penalised by its own complexity: kernel ridge fits and boosted trees.

    Errors on held-out rows decide how much each counts. X may have gaps, text columns and pandas categories, and
    neither X nor y needs scaling.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each feature's share of what the random trees gained on the training rows.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Notes
    -----
    Kernel learners are centred on training rows, so a fitted model, pickled or not, contains its training data.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> from hetbench import AutoHetBoostRegressor
    >>> X, y = make_friedman1(300, random_state=0)
    >>> model = AutoHetBoostRegressor(random_state=0).fit(X[:200], y[:200])
    >>> model.score(X[200:], y[200:]) > 0.8
    True
    """

    @warns_of_weights
    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, *, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the learners, and weigh them on held-out rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Numbers, text or categories, with or without gaps.
        y : array-like of shape (n_samples,)
            The numbers to predict.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value are held out together. These are not sample weights.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts: 2 is the row given twice, and 0 leaves it out.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        coded, target = self._checked(X, y, y_numeric=True)
        self._fit(coded, target.astype(float), groups, sample_weight)
        return self

    _weigh = staticmethod(robust_weights)

    def _train(self, coded: Doubles, truth: Array, row_weights: Doubles, groups: Array | None) -> None:
        self._scale = TargetScale.of(truth, row_weights)
        standardised = self._scale.standardised(truth)[:, None]
        margin = _FARTHEST_BEYOND * np.ptp(standardised)
        self._limits = standardised.min() - margin, standardised.max() + margin
        self._fit_learners(coded, standardised, Squared(), quantile_strata(truth), row_weights, groups)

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
        scores = self._scores(X)  # first, since it says if the model is not fitted
        return self._scale.restored(scores.blend[:, 0].clip(*self._limits))
