"""Support vector machines whose γ is divided by the number of features, so that one grid suits every data set."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.svm import SVC, SVR
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.baselines.standardising import standardise
from hetbench.core.arrays import Array
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.fitting.regressors import TargetScale
from hetbench.kernels.layout import VaryingColumns
from hetbench.kernels.row_space import is_wide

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
        svc = SVC(C=self.C, gamma=self.gamma, class_weight=self.class_weight, break_ties=True)
        self._machine = _Machine(svc, features, target)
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
        return self._machine.scores(validate_data(self, X, reset=False))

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
        scores = _grid_scores(SVC, [self.get_params() | point for point in points], X_train, y_train, X_held_out)
        classes = np.unique(y_train)
        return [_with_classes(own, classes) for own in scores]


class RadialSVR(RegressorMixin, BaseEstimator):
    """scikit-learn's SVR with the kernel of `RadialSVM`. `C` and `epsilon` are for the standardised target."""

    def __init__(self, C: float = 1.0, gamma: float = 1.0, epsilon: float = 0.1) -> None:
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, target = validate_data(self, X, y, y_numeric=True)
        self._scale = TargetScale.of(target)
        self._machine = _Machine(SVR(**self.get_params()), features, self._scale.standardised(target))
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._scale.restored(self._machine.scores(validate_data(self, X, reset=False)))

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """Predict at every point of a grid from one matrix of distances, if that fits in memory.

        Each prediction is returned twice, because in regression it is also the score.
        """
        scale, settings = TargetScale.of(y_train), [self.get_params() | point for point in points]
        scores = _grid_scores(SVR, settings, X_train, scale.standardised(y_train), X_held_out)
        return [(predicted, predicted) for predicted in map(scale.restored, scores)]


class _Machine:
    """An SVC or SVR that is fitted on the standardised non-constant features, with γ divided by their number."""

    def __init__(self, machine: SVC | SVR, X: Array, y: Array) -> None:
        self._varying = VaryingColumns.of(X)
        rows, self._standardisation = standardise(self._varying.apply(X))
        # libsvm takes one pair of rows at a time. With many features, a matrix product is many times faster.
        self._rows = rows if is_wide(*rows.shape) else None
        kernel = "rbf" if self._rows is None else "precomputed"
        self._machine = machine.set_params(kernel=kernel, gamma=machine.gamma / rows.shape[1])
        machine.fit(self._inputs(rows), y)

    def _inputs(self, rows: Array) -> Array:
        return rows if self._rows is None else np.exp(-self._machine.gamma * _squared_distances(rows, self._rows))

    def scores(self, X: Array) -> Array:
        return _scores(self._machine, self._inputs(self._standardisation.apply(self._varying.apply(X))))


def _scores(machine: SVC | SVR, inputs: Array) -> Array:
    return machine.decision_function(inputs) if isinstance(machine, SVC) else machine.predict(inputs)


def _squared_distances(rows: Array, training_rows: Array) -> Array:
    distances = rows @ training_rows.T
    norms, training_norms = (np.einsum("ij,ij->i", each, each) for each in (rows, training_rows))
    distances *= -2
    distances += norms[:, None]
    distances += training_norms
    return distances.clip(0, out=distances)


def _grid_scores(
    kind: Callable[..., SVC | SVR], settings: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
) -> list[Array]:
    """Return the held-out scores of a machine with each of these settings."""
    X_train, X_held_out, n = check_array(X_train), check_array(X_held_out), len(X_train)
    if n * (n + len(X_held_out)) > _MOST_DISTANCES:
        return [_Machine(kind(**own), X_train, y_train).scores(X_held_out) for own in settings]

    varying = VaryingColumns.of(X_train)
    rows, standardisation = standardise(varying.apply(X_train))
    held_out = standardisation.apply(varying.apply(X_held_out))
    distances = np.vstack([_squared_distances(rows, rows), _squared_distances(held_out, rows)])
    distances /= rows.shape[1]
    kernel, scores = np.empty_like(distances), {}
    with config_context(assume_finite=True):  # Otherwise every fit would check the whole kernel matrix again.
        for gamma in {own["gamma"] for own in settings}:
            np.exp(np.multiply(distances, -gamma, out=kernel), out=kernel)
            for at in (at for at, own in enumerate(settings) if own["gamma"] == gamma):
                # The precomputed kernel ignores gamma, but the machine still refuses a bad one.
                scores[at] = _scores(kind(kernel="precomputed", **settings[at]).fit(kernel[:n], y_train), kernel[n:])
    return [scores[at] for at in range(len(settings))]


def _with_classes(scores: Array, classes: Array) -> tuple[Array, Array]:
    """Return the classes that SVC would predict from these scores with `break_ties`, and the scores."""
    return classes[(scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)], scores
