"""Support vector machines whose γ is divided by the number of features, so that one grid suits every data set."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.core.arrays import Array
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.fitting.regressors import TargetScale
from hetbench.kernels.layout import VaryingColumns

_MOST_DISTANCES = 25_000_000  # This many distances and their kernel values take 400 MB.


class RadialSVM(ClassifierMixin, BaseEstimator):
    """scikit-learn's SVC with the kernel exp(−gamma·‖x − x′‖²/d), on the d non-constant features, standardised.

    Parameters
    ----------
    C : float, default=1.0
        The inverse of the penalty.
    gamma : float, default=1.0
        How fast the kernel falls with distance. It is exp(−2·gamma) at the mean squared distance between two rows.
    class_weight : dict, "balanced" or None, default=None
        As in SVC. Without weights, the machine may give up on a rare class, and then ranks the rows poorly.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench.baselines.svm import RadialSVM
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = RadialSVM(C=10, gamma=0.3).fit(X, y)
    >>> model.score(X_test, y_test) > 0.95
    True
    """

    def __init__(self, C: float = 1.0, gamma: float = 1.0, class_weight: Any = None) -> None:
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Standardise the features and fit the machine.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples,)
            Two or more classes.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        features, target = validate_data(self, X, y)
        self._varying = VaryingColumns.of(features)
        features = self._varying.apply(features)
        svc = SVC(C=self.C, gamma=self.gamma / features.shape[1], class_weight=self.class_weight, break_ties=True)
        self._model = make_pipeline(StandardScaler(), svc).fit(features, target)
        self.classes_ = svc.classes_
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Compute SVC's decision values.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            A vector for two classes, positive for the second; otherwise one column for each class.
        """
        check_is_fitted(self)
        return self._model.decision_function(self._varying.apply(validate_data(self, X, reset=False)))

    def predict(self, X: ArrayLike) -> Array:
        """Predict classes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            The class with the highest decision value.
        """
        return _with_classes(self.decision_function(X), self.classes_)[0]

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """Predict at every point of a grid from one matrix of distances, if that fits in memory.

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
            For each point, what a clone with those parameters would give from `predict` and `decision_function`.
        """
        machines = [clone(self).set_params(**point) for point in points]
        n = len(X_train)
        if n * (n + len(X_held_out)) > _MOST_DISTANCES:
            fitted = (clone(machine).fit(X_train, y_train) for machine in machines)
            return [_with_classes(machine.decision_function(X_held_out), machine.classes_) for machine in fitted]

        predictions = {}
        for gamma, kernel in _kernels(X_train, X_held_out, {machine.gamma for machine in machines}):
            for machine in (machine for machine in machines if machine.gamma == gamma):
                # The precomputed kernel ignores gamma, but SVC still refuses a bad one.
                svc = SVC(kernel="precomputed", **machine.get_params()).fit(kernel[:n], y_train)
                predictions[machine] = _with_classes(svc.decision_function(kernel[n:]), svc.classes_)
        return [predictions[machine] for machine in machines]


class RadialSVR(RegressorMixin, BaseEstimator):
    """scikit-learn's SVR with the kernel of `RadialSVM`. `C` and `epsilon` are for the standardised target."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0, epsilon: float = 0.1) -> None:
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, target = validate_data(self, X, y, y_numeric=True)
        self._varying, self._scale = VaryingColumns.of(features), TargetScale.of(target)
        features = self._varying.apply(features)
        svr = SVR(C=self.C, gamma=self.gamma / features.shape[1], epsilon=self.epsilon)
        self._model = make_pipeline(StandardScaler(), svr).fit(features, self._scale.standardised(target))
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._scale.restored(self._model.predict(self._varying.apply(validate_data(self, X, reset=False))))

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """Predict at every point of a grid from one matrix of distances, if that fits in memory.

        Each prediction is returned twice, because in regression it is also the score.
        """
        machines, n = [clone(self).set_params(**point) for point in points], len(X_train)
        if n * (n + len(X_held_out)) > _MOST_DISTANCES:
            return [(machine.fit(X_train, y_train).predict(X_held_out),) * 2 for machine in machines]
        scale, predictions = TargetScale.of(y_train), {}
        for gamma, kernel in _kernels(X_train, X_held_out, {machine.gamma for machine in machines}):
            for machine in (machine for machine in machines if machine.gamma == gamma):
                svr = SVR(kernel="precomputed", **machine.get_params()).fit(kernel[:n], scale.standardised(y_train))
                predictions[machine] = scale.restored(svr.predict(kernel[n:]))
        return [(predictions[machine], predictions[machine]) for machine in machines]


def _kernels(X_train: Array, X_held_out: Array, gammas: Iterable[float]) -> Iterator[tuple[float, Array]]:
    """Yield each γ with its kernel matrix, which overwrites the previous one.

    The matrix has a column for each training row. Its rows are the training rows, followed by the held-out rows.
    """
    rows, n = check_array(np.vstack([X_train, X_held_out])), len(X_train)
    rows = VaryingColumns.of(rows[:n]).apply(rows)
    rows = StandardScaler().fit(rows[:n]).transform(rows).astype(float, copy=False)
    distances = euclidean_distances(rows, rows[:n], squared=True)
    distances /= rows.shape[1]
    kernel = np.empty_like(distances)
    for gamma in gammas:
        yield gamma, np.exp(np.multiply(distances, -gamma, out=kernel), out=kernel)


def _with_classes(scores: Array, classes: Array) -> tuple[Array, Array]:
    """Return the classes that SVC would predict from these scores with `break_ties`, and the scores."""
    return classes[(scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)], scores
