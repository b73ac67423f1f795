"""The automatic booster as a scikit-learn classifier."""

from typing import Any, Self

from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax

from hetbench.auto.base import AutoBase
from hetbench.auto.combining import LogOdds
from hetbench.core.arrays import Array, Doubles
from hetbench.fitting.classifiers import ClassifierBase, probabilities, unfitted_on_failure, warns_of_misplaced_weights
from hetbench.fitting.losses import Logistic, Softmax


class AutoHetBoostClassifier(ClassifierBase, AutoBase):
    """A classifier that combines kernel ridge regressions, boosted trees and neural networks, and needs no tuning.

    Each learner is penalised by its own complexity. Scores on held-out rows decide the learners' weights, and calibrate
    the probabilities. X may have missing values, text columns and pandas categories, and needs no scaling. y may be
    binary, multi-class, or a 0/1 matrix of labels.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each feature's share of the reduction in squared error that the random trees achieved on the training rows.
    classes_ : ndarray of shape (n_classes,)
        The classes or, for a matrix of labels, the numbers of its columns.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Notes
    -----
    A fitted model, pickled or not, contains its training data, because kernel ridge regression predicts from it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from hetbench import AutoHetBoostClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = AutoHetBoostClassifier(random_state=0).fit(X, y)
    >>> model.predict([[5.0, 3.4, 1.5, 0.2], [6.9, 3.1, 5.8, 2.2]])
    array([0, 2])
    """

    _ONE_ROW = "Only one distinct row, of one class, has any weight. Give at least two."

    @warns_of_misplaced_weights
    @unfitted_on_failure
    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, *, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the learners, weight them on held-out rows, and calibrate the probabilities.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Numbers, text or categories, with or without missing values.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a 0/1 matrix of labels.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value are held out together. These are not sample weights.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts. A weight of 0 leaves it out.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        coded, target = self._checked(X, y, multi_output=True)
        self._fit(coded, self._indicators(target), groups, sample_weight)
        return self

    def _train(
        self, coded: Doubles, indicators: Array, row_weights: Doubles, groups: Array | None, rng: Generator
    ) -> None:
        strata = indicators if self._is_multilabel else indicators.argmax(axis=1)
        truth = (indicators[:, 1:] if self._is_binary else indicators).astype(float)
        loss = Logistic() if self._is_binary or self._is_multilabel else Softmax()
        at, scores = self._fit_learners(coded, truth, loss, strata, row_weights, groups, rng)
        self._calibration = LogOdds.of(scores, truth[at], row_weights[at], loss)

    @property
    def _is_binary(self) -> bool:
        return not self._is_multilabel and len(self.classes_) == 2

    def _logits(self, X: ArrayLike) -> Doubles:
        scores = self._scores(X)  # This comes first, because it checks that the model is fitted.
        return self._calibration.apply(scores)

    def decision_function(self, X: ArrayLike) -> Doubles:
        """Compute log-odds.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            A vector for two classes, positive for the second; otherwise one column for each class or label.
        """
        logits = self._logits(X)
        return logits[:, 0] if self._is_binary else logits

    def predict_proba(self, X: ArrayLike) -> Doubles:
        """Compute calibrated probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column for each class or label. Each label has its own probability, so those rows need not sum to 1.
        """
        logits = self._logits(X)
        if self._is_binary:
            return probabilities(logits, "logistic")
        return expit(logits) if self._is_multilabel else softmax(logits, axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict classes or labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_labels)
            The most probable class, or every label that is more likely than not, which may be none.
        """
        return self._labels(self.predict_proba(X), threshold=0.5)
