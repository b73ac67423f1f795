"""L2-penalised logistic regression for binary, multi-class and multi-label targets."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.baselines.standardising import standardise
from hetbench.core.arrays import Array
from hetbench.fitting.classifiers import l2_logistic, unfitted_on_failure
from hetbench.kernels.row_space import RowSpace, is_wide


class StandardisedLogistic(ClassifierMixin, BaseEstimator):
    """L2-penalised logistic regression on standardised features. A multi-label target gets one model per label.

    Parameters
    ----------
    C : float, default=1.0
        The inverse of the penalty.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes or, for a matrix of labels, the numbers of its columns.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Notes
    -----
    The best weights lie in the space that the training rows span. With more than twice as many features as rows they
    are fitted in that space, and the model contains its standardised training data.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench.baselines.logistic import StandardisedLogistic
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = StandardisedLogistic(C=0.1).fit(X, y)
    >>> model.predict_proba(X_test).shape
    (143, 2)
    >>> model.score(X_test, y_test) > 0.95
    True
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Standardise the features and fit the regression.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a 0/1 matrix of labels.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._model = self._regression(self._training_inputs(X), y)
        self.classes_ = self._model.classes_
        return self

    def _training_inputs(self, X: ArrayLike) -> Array:
        features = validate_data(self, X)
        standardised, self._standardisation = standardise(features)
        self._space = RowSpace.of(standardised.T) if is_wide(*features.shape) and standardised.any() else None
        return self._space.coordinates.T if self._space else standardised

    def _test_inputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        standardised = self._standardisation.apply(validate_data(self, X, reset=False))
        return self._space.coordinates_of(standardised.T).T if self._space else standardised

    def _regression(self, inputs: Array, y: ArrayLike) -> Any:
        model = l2_logistic(self.C, max_iter=2000)
        with warnings.catch_warnings():
            # A label that never varies gets a constant score, so this warning needs no action.
            warnings.filterwarnings("ignore", "Label .* is present in all training examples")
            return (OneVsRestClassifier(model) if np.ndim(y) == 2 else model).fit(inputs, y)

    def predict_proba(self, X: ArrayLike) -> Array:
        """Compute probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class or label. Each label has its own probability, so those rows need not sum to 1.
        """
        inputs = self._test_inputs(X)
        return self._model.predict_proba(inputs)

    def predict(self, X: ArrayLike) -> Array:
        """Predict classes or labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_labels)
            The most probable class, or every label that is more likely than not.
        """
        inputs = self._test_inputs(X)
        return self._model.predict(inputs)

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """Predict at every point of a grid, finding the standardisation and the row space once.

        Parameters
        ----------
        points : list of dict
            The parameters to set at each point of a grid.
        X_train : ndarray of shape (n_samples, n_features)
            The rows to fit on.
        y_train : ndarray
            Their targets.
        X_held_out : ndarray of shape (n_held_out, n_features)
            The rows to score.

        Returns
        -------
        predictions : list of (ndarray, ndarray)
            For each point, what a clone with those parameters would give from `predict` and `predict_proba`.
        """
        shared = clone(self)
        inputs, held_out = shared._training_inputs(X_train), shared._test_inputs(X_held_out)
        models = (clone(self).set_params(**point)._regression(inputs, y_train) for point in points)
        return [(model.predict(held_out), model.predict_proba(held_out)) for model in models]
