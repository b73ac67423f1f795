"""Ridge regression, the elastic net and partial least squares, on standardised features.

Each has one parameter to tune, and computes the models for all its values together, as a regularisation path.
"""

import warnings
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.baselines.logistic_path import logistic_path
from hetbench.core.arrays import Array
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.fitting.regressors import TargetScale
from hetbench.kernels.row_space import RowSpace, is_wide, rank

# Coordinate descent converges slowly at the smallest penalties. It gets scikit-learn's default number of sweeps, or
# more on small data.
_SWEEPS, _MOST_WORK = (1000, 20_000), 10**8


class Coefficients(NamedTuple):
    weights: Array  # features × outputs
    intercepts: Array


class _Linear(BaseEstimator):
    """The base of the linear models. A subclass combines a task with a way to compute the path."""

    _tuned: ClassVar[str]  # the name of the parameter that varies along the path

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        (self._coefficients,) = self.fit_path(X, y, [self._tuned_value()])
        return self

    def fit_path(self, X: ArrayLike, y: ArrayLike, values: Sequence[Any]) -> list[Coefficients]:
        """Fit the standardisation, and return the model for each value of the tuned parameter."""
        return self._path(*self._training_data(X, y), values)

    def path_predictions(self, path: list[Coefficients], X: Array) -> list[tuple[Array, Array]]:
        """Return the predictions and the scores of each model that `fit_path` returned."""
        standardised = self._scaler.transform(X)
        return [self._decode(standardised @ weights + intercepts) for weights, intercepts in path]

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """Return the held-out predictions and scores for each grid point, as a separate fit would give them.

        Points that differ only in the tuned parameter share one path.
        """
        models = [clone(self).set_params(**point) for point in points]
        families = [model.get_params() | {self._tuned: None} for model in models]
        results: dict[int, tuple[Array, Array]] = {}
        for first in {families.index(family) for family in families}:
            members, shared = [at for at, family in enumerate(families) if family == families[first]], models[first]
            values = [models[at]._tuned_value() for at in members]
            path = shared.fit_path(X_train, y_train, values)
            results.update(zip(members, shared.path_predictions(path, X_held_out), strict=True))
        return [results[at] for at in range(len(points))]

    def predict(self, X: ArrayLike) -> Array:
        return self._predictions_and_scores(X)[0]

    def _tuned_value(self) -> Any:
        value = getattr(self, self._tuned)
        if not (isinstance(value, Real) and float(value) > 0):
            raise ValueError(f"{self._tuned} must be a number above 0, not {value!r}.")
        return value

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        features, target = validate_data(self, X, y, dtype=np.float64)
        self._scaler = StandardScaler().set_output(transform="default")
        return self._scaler.fit_transform(features), self._targets(target)

    def _predictions_and_scores(self, X: ArrayLike) -> tuple[Array, Array]:
        check_is_fitted(self)
        standardised = self._scaler.transform(validate_data(self, X, reset=False, dtype=np.float64))
        return self._decode(standardised @ self._coefficients.weights + self._coefficients.intercepts)

    def _targets(self, y: Array) -> Array:
        """Return the target as a rows × outputs matrix."""
        raise NotImplementedError

    def _path(self, X: Array, Y: Array, values: Sequence[Any]) -> list[Coefficients]:
        """Return the fitted model for each value of the tuned parameter."""
        raise NotImplementedError

    def _decode(self, outputs: Array) -> tuple[Array, Array]:
        """Convert the linear model's outputs to its predictions and its scores."""
        raise NotImplementedError


class _Regressor(RegressorMixin, _Linear):
    def _targets(self, y: Array) -> Array:
        self._scale = TargetScale.of(y.astype(float))
        return self._scale.standardised(y.astype(float))[:, None]

    def _decode(self, outputs: Array) -> tuple[Array, Array]:
        predicted = self._scale.restored(outputs[:, 0])
        return predicted, predicted


class _Classifier(ClassifierMixin, _Linear):
    def _targets(self, y: Array) -> Array:
        """Return an indicator column for each class or, with two classes, only for the second."""
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        indicators = np.eye(len(self.classes_))[codes]
        return indicators[:, 1:] if len(self.classes_) == 2 else indicators


class Ridge(_Regressor):
    """Ridge regression, which minimises the sum of squared errors plus `alpha` times the sum of squared weights."""

    _tuned = "alpha"

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _path(self, X: Array, Y: Array, values: Sequence[float]) -> list[Coefficients]:
        left, lengths, right = np.linalg.svd(X, full_matrices=False)
        along = left.T @ Y
        return [
            Coefficients(right.T @ (along * (lengths / (lengths**2 + alpha))[:, None]), np.zeros(1)) for alpha in values
        ]


class _ElasticNet(_Linear):
    """The base of the elastic nets.

    `penalty` is relative to the smallest penalty that makes every weight zero. `l1_ratio` is the lasso's share of it.
    """

    _tuned = "penalty"

    def __init__(self, penalty: float = 0.01, l1_ratio: float = 0.5) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio

    def _path(self, X: Array, Y: Array, values: Sequence[float]) -> list[Coefficients]:
        if not (isinstance(self.l1_ratio, int | float) and 0 < self.l1_ratio <= 1):
            raise ValueError(f"l1_ratio must be a number above 0 and at most 1, not {self.l1_ratio!r}.")
        largest = np.abs(X.T @ (Y - Y.mean(axis=0))).max() / (len(X) * self.l1_ratio) or 1
        # Each solution is a warm start for the next, so even a single small penalty is reached fastest by halving.
        halves = 0.5 ** np.arange(1, -np.log2(min(values)))
        shares = sorted({*values, *(halves if len(values) == 1 else ())}, reverse=True)
        model_of = dict(zip(shares, self._solutions(X, Y, largest * np.array(shares)), strict=True))
        return [model_of[share] for share in values]

    def _solutions(self, X: Array, Y: Array, penalties: Array) -> Iterator[Coefficients]:
        raise NotImplementedError


class ElasticNetRegressor(_Regressor, _ElasticNet):
    """Least-squares regression with the elastic-net penalty."""

    def _solutions(self, X: Array, Y: Array, penalties: Array) -> Iterator[Coefficients]:
        sweeps = int(np.clip(_MOST_WORK / X.size, *_SWEEPS))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            path = enet_path(X, Y[:, 0], l1_ratio=self.l1_ratio, alphas=penalties, max_iter=sweeps)[1]
        return (Coefficients(weights[:, None], np.zeros(1)) for weights in path.T)


class ElasticNetClassifier(_Classifier, _ElasticNet):
    """Logistic regression with the elastic-net penalty. It is multinomial for more than two classes."""

    def _solutions(self, X: Array, Y: Array, penalties: Array) -> Iterator[Coefficients]:
        return map(Coefficients._make, logistic_path(X, Y, penalties, self.l1_ratio))

    def _decode(self, outputs: Array) -> tuple[Array, Array]:
        probabilities = expit(np.hstack([-outputs, outputs])) if outputs.shape[1] == 1 else softmax(outputs, axis=1)
        return self.classes_[probabilities.argmax(axis=1)], probabilities

    def predict_proba(self, X: ArrayLike) -> Array:
        return self._predictions_and_scores(X)[1]


class _PartialLeastSquares(_Linear):
    """The base of partial least squares. It uses fewer than `n_components` if the data's rank is lower."""

    _tuned = "n_components"

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _path(self, X: Array, Y: Array, values: Sequence[int]) -> list[Coefficients]:
        if any(value != int(value) for value in values):
            raise ValueError(f"n_components must be a whole number, not {values}.")
        if not (X.any() and np.ptp(Y)):
            return [Coefficients(np.zeros((X.shape[1], Y.shape[1])), Y.mean(axis=0)) for _ in values]
        space = RowSpace.of(X.T) if is_wide(*X.shape) else None
        inputs = space.coordinates.T if space else X
        # scikit-learn warns if the target is fitted exactly before the last component.
        with warnings.catch_warnings(action="ignore"):
            model = PLSRegression(min(int(max(values)), rank(inputs)), scale=False).fit(inputs, Y)
        rotations = space.features_of(model.x_rotations_) if space else model.x_rotations_
        # The first k components of a larger model are the model with k.
        return [Coefficients(rotations[:, :k] @ model.y_loadings_[:, :k].T, Y.mean(axis=0)) for k in map(int, values)]


class PLSRegressor(_Regressor, _PartialLeastSquares):
    """Partial least squares regression."""

    pass


class PLSClassifier(_Classifier, _PartialLeastSquares):
    """Partial least squares discriminant analysis (PLS-DA). It predicts the class with the highest fitted indicator."""

    def _decode(self, outputs: Array) -> tuple[Array, Array]:
        if outputs.shape[1] == 1:
            return self.classes_[(outputs[:, 0] > 0.5).astype(int)], outputs[:, 0] - 0.5
        return self.classes_[outputs.argmax(axis=1)], outputs

    def decision_function(self, X: ArrayLike) -> Array:
        return self._predictions_and_scores(X)[1]
