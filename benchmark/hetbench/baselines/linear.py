"""Ridge, the elastic net and partial least squares, on standardised features.

Each has one setting to tune, and finds the models for all its values together, along a path.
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
from hetbench.fitting.classifiers import all_or_nothing
from hetbench.fitting.regressors import TargetScale
from hetbench.kernels.row_space import RowSpace, is_wide, rank

# Coordinate descent is slow to settle at the smallest penalties. It gets scikit-learn's usual sweeps, or more if cheap.
_SWEEPS, _MOST_WORK = (1000, 20_000), 10**8


class Line(NamedTuple):
    weights: Array  # features × outputs
    intercepts: Array


class _Linear(BaseEstimator):
    _tuned: ClassVar[str]  # the parameter that `_path` follows

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        (self._line,) = self._path(*self._training_data(X, y), [self._tuned_value()])
        return self

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """For each point, what a clone with those parameters would predict, and its scores."""
        models = [clone(self).set_params(**point) for point in points]
        families = [model.get_params() | {self._tuned: None} for model in models]
        answers = {}
        for first in {families.index(family) for family in families}:
            members, shared = [at for at, family in enumerate(families) if family == families[first]], models[first]
            values = [models[at]._tuned_value() for at in members]
            lines = shared._path(*shared._training_data(X_train, y_train), values)
            held_out = shared._scaler.transform(X_held_out)
            for at, (weights, intercepts) in zip(members, lines, strict=True):
                answers[at] = shared._answers(held_out @ weights + intercepts)
        return [answers[at] for at in range(len(points))]

    def predict(self, X: ArrayLike) -> Array:
        return self._answers_for(X)[0]

    def _tuned_value(self) -> Any:
        value = getattr(self, self._tuned)
        if not (isinstance(value, Real) and float(value) > 0):
            raise ValueError(f"{self._tuned} must be a number above 0, not {value!r}.")
        return value

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        features, target = validate_data(self, X, y, dtype=np.float64)
        self._scaler = StandardScaler().set_output(transform="default")
        return self._scaler.fit_transform(features), self._targets(target)

    def _answers_for(self, X: ArrayLike) -> tuple[Array, Array]:
        check_is_fitted(self)
        standardised = self._scaler.transform(validate_data(self, X, reset=False, dtype=np.float64))
        return self._answers(standardised @ self._line.weights + self._line.intercepts)

    def _targets(self, y: Array) -> Array:
        """Rows × outputs."""
        raise NotImplementedError

    def _path(self, X: Array, Y: Array, values: Sequence[Any]) -> list[Line]:
        raise NotImplementedError

    def _answers(self, outputs: Array) -> tuple[Array, Array]:
        """The predictions, and the scores."""
        raise NotImplementedError


class _Regressor(RegressorMixin, _Linear):
    def _targets(self, y: Array) -> Array:
        self._scale = TargetScale.of(y.astype(float))
        return self._scale.standardised(y.astype(float))[:, None]

    def _answers(self, outputs: Array) -> tuple[Array, Array]:
        predicted = self._scale.restored(outputs[:, 0])
        return predicted, predicted


class _Classifier(ClassifierMixin, _Linear):
    def _targets(self, y: Array) -> Array:
        """An indicator for each class, or for the second of two."""
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        indicators = np.eye(len(self.classes_))[codes]
        return indicators[:, 1:] if len(self.classes_) == 2 else indicators


class Ridge(_Regressor):
    """Least squares, with `alpha` times the sum of the squared weights added to the sum of the squared errors."""

    _tuned = "alpha"

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _path(self, X: Array, Y: Array, values: Sequence[float]) -> list[Line]:
        left, lengths, right = np.linalg.svd(X, full_matrices=False)
        along = left.T @ Y
        return [Line(right.T @ (along * (lengths / (lengths**2 + alpha))[:, None]), np.zeros(1)) for alpha in values]


class _ElasticNet(_Linear):
    """`penalty` is a share of the smallest one that leaves no feature, and `l1_ratio` the share of it that is lasso."""

    _tuned = "penalty"

    def __init__(self, penalty: float = 0.01, l1_ratio: float = 0.5) -> None:
        self.penalty = penalty
        self.l1_ratio = l1_ratio

    def _path(self, X: Array, Y: Array, values: Sequence[float]) -> list[Line]:
        if not (isinstance(self.l1_ratio, int | float) and 0 < self.l1_ratio <= 1):
            raise ValueError(f"l1_ratio must be a number above 0 and at most 1, not {self.l1_ratio!r}.")
        largest = np.abs(X.T @ (Y - Y.mean(axis=0))).max() / (len(X) * self.l1_ratio) or 1
        # Each solution starts the next, so even one small penalty is soonest reached by halves.
        halves = 0.5 ** np.arange(1, -np.log2(min(values)))
        shares = sorted({*values, *(halves if len(values) == 1 else ())}, reverse=True)
        line_of = dict(zip(shares, self._solutions(X, Y, largest * np.array(shares)), strict=True))
        return [line_of[share] for share in values]

    def _solutions(self, X: Array, Y: Array, penalties: Array) -> Iterator[Line]:
        raise NotImplementedError


class ElasticNetRegressor(_Regressor, _ElasticNet):
    def _solutions(self, X: Array, Y: Array, penalties: Array) -> Iterator[Line]:
        sweeps = int(np.clip(_MOST_WORK / X.size, *_SWEEPS))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            path = enet_path(X, Y[:, 0], l1_ratio=self.l1_ratio, alphas=penalties, max_iter=sweeps)[1]
        return (Line(weights[:, None], np.zeros(1)) for weights in path.T)


class ElasticNetClassifier(_Classifier, _ElasticNet):
    """Logistic regression, multinomial for several classes."""

    def _solutions(self, X: Array, Y: Array, penalties: Array) -> Iterator[Line]:
        return map(Line._make, logistic_path(X, Y, penalties, self.l1_ratio))

    def _answers(self, outputs: Array) -> tuple[Array, Array]:
        chances = expit(np.hstack([-outputs, outputs])) if outputs.shape[1] == 1 else softmax(outputs, axis=1)
        return self.classes_[chances.argmax(axis=1)], chances

    def predict_proba(self, X: ArrayLike) -> Array:
        return self._answers_for(X)[1]


class _PartialLeastSquares(_Linear):
    """With at most `n_components`: data that has fewer dimensions gets fewer."""

    _tuned = "n_components"

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def _path(self, X: Array, Y: Array, values: Sequence[int]) -> list[Line]:
        if any(value != int(value) for value in values):
            raise ValueError(f"n_components must be a whole number, not {values}.")
        if not (X.any() and np.ptp(Y)):
            return [Line(np.zeros((X.shape[1], Y.shape[1])), Y.mean(axis=0)) for _ in values]
        space = RowSpace.of(X.T) if is_wide(*X.shape) else None
        inputs = space.coordinates.T if space else X
        with warnings.catch_warnings(action="ignore"):  # that the target is used up before the components are
            model = PLSRegression(min(int(max(values)), rank(inputs)), scale=False).fit(inputs, Y)
        rotations = space.features_of(model.x_rotations_) if space else model.x_rotations_
        # The first k components of a larger model are the model with k.
        return [Line(rotations[:, :k] @ model.y_loadings_[:, :k].T, Y.mean(axis=0)) for k in map(int, values)]


class PLSRegressor(_Regressor, _PartialLeastSquares):
    pass


class PLSClassifier(_Classifier, _PartialLeastSquares):
    """Discriminant analysis (PLS-DA): a row gets the class whose indicator is predicted highest."""

    def _answers(self, outputs: Array) -> tuple[Array, Array]:
        if outputs.shape[1] == 1:
            return self.classes_[(outputs[:, 0] > 0.5).astype(int)], outputs[:, 0] - 0.5
        return self.classes_[outputs.argmax(axis=1)], outputs

    def decision_function(self, X: ArrayLike) -> Array:
        return self._answers_for(X)[1]
