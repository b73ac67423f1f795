"""The stack's members. Each fits a model at every point of a grid, sharing the work among the points where it can."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.svm import SVC, SVR

from hetbench.baselines.linear import ElasticNetClassifier, ElasticNetRegressor, PLSClassifier, PLSRegressor
from hetbench.baselines.stack.inputs import N_SCREENED
from hetbench.core.arrays import Array

_MOST_KERNEL_ROWS = 3000  # The time of a kernel method grows with the cube of its rows.


@dataclass
class Member:
    """A kind of model, with the name of its input and the points of its grid.

    The target is a standardised number or, with `n_classes`, codes from 0 of which each occurs.
    """

    input: str
    points: Sequence[Any]

    def fit(self, X: Array, y: Array, n_classes: int, seed: int) -> Self:
        raise NotImplementedError

    def scores(self, X: Array) -> list[Array]:
        """Return a matrix for each point, with a column for each class or one for a number."""
        raise NotImplementedError


def _columns(scores: Array, n_classes: int) -> Array:
    """Return the scores as a matrix. For two classes, a vector is the second's lead."""
    return np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 and n_classes else scores.reshape(len(scores), -1)


def _logs(probabilities: Array) -> Array:
    return np.log(probabilities + 0.01)  # A forest's probability may be exactly zero.


class _KernelMember(Member):
    """A kernel method. A point is the kernel's name, its sharpness γ and the penalty."""

    def fit(self, X: Array, y: Array, n_classes: int, seed: int) -> Self:
        rows = np.random.default_rng(seed).permutation(len(X))[:_MOST_KERNEL_ROWS]
        rows = np.union1d(rows, np.unique(y, return_index=True)[1]) if n_classes else rows
        self._mean, self._n_classes = X.mean(axis=0), n_classes
        self._rows = X[rows] - self._mean
        self._lengths = np.square(self._rows).sum(axis=1)
        self._unit = self._lengths.mean() or 1
        kernels = self._kernels(self._rows)
        self._models = [self._fitted(kernels[name, gamma], y[rows], penalty) for name, gamma, penalty in self.points]
        return self

    def scores(self, X: Array) -> list[Array]:
        kernels = self._kernels(X - self._mean)
        return [self._scores(model, kernels[point[:2]]) for model, point in zip(self._models, self.points, strict=True)]

    def _kernels(self, centred: Array) -> dict[tuple[str, float], Array]:
        products = centred @ self._rows.T
        distances = (np.square(centred).sum(axis=1)[:, None] + self._lengths - 2 * products).clip(0) / self._unit
        kernels = {}
        for name, gamma in {point[:2] for point in self.points}:
            if name == "linear":
                kernels[name, gamma] = products / self._unit
            else:
                kernels[name, gamma] = np.exp(-gamma * (distances if name == "gaussian" else np.sqrt(distances)))
        return kernels

    def _fitted(self, kernel: Array, y: Array, penalty: float) -> Any:
        raise NotImplementedError

    def _scores(self, model: Any, kernel: Array) -> Array:
        raise NotImplementedError


class KernelRidge(_KernelMember):
    """Kernel ridge regression of the number, or of the classes' indicators.

    It is scikit-learn's KernelRidge on a centred target. That class checks its input for longer than a small fit takes.
    """

    def _fitted(self, kernel: Array, y: Array, penalty: float) -> Any:
        target = np.eye(self._n_classes)[y] if self._n_classes else y[:, None]
        system = kernel.copy().T  # LAPACK overwrites only a column-major matrix.
        system[np.diag_indices(len(y))] += penalty
        factor = cho_factor(system, lower=True, overwrite_a=True, check_finite=False)
        return cho_solve(factor, target - target.mean(axis=0), check_finite=False), target.mean(axis=0)

    def _scores(self, model: Any, kernel: Array) -> Array:
        return kernel @ model[0] + model[1]


class SupportVectors(_KernelMember):
    """A support vector machine whose C is the inverse of the penalty."""

    def _fitted(self, kernel: Array, y: Array, penalty: float) -> Any:
        return (SVC if self._n_classes else SVR)(kernel="precomputed", C=1 / penalty).fit(kernel, y)

    def _scores(self, model: Any, kernel: Array) -> Array:
        return _columns((model.decision_function if self._n_classes else model.predict)(kernel), self._n_classes)


class _Path(Member):
    """A linear model whose points lie on one regularisation path."""

    estimators: ClassVar[tuple[Any, Any]]  # the regressor and the classifier

    def fit(self, X: Array, y: Array, n_classes: int, seed: int) -> Self:
        self._estimator, self._n_classes = self.estimators[n_classes > 0](), n_classes
        self._path = self._estimator.fit_path(X, y, self.points)
        return self

    def scores(self, X: Array) -> list[Array]:
        return [scores for _, scores in self._estimator.path_predictions(self._path, X)]


class ElasticNet(_Path):
    """The elastic net. A point is its relative penalty."""

    estimators = ElasticNetRegressor, ElasticNetClassifier

    def scores(self, X: Array) -> list[Array]:
        return [_logs(each) if self._n_classes else each[:, None] for each in super().scores(X)]


class PartialLeastSquares(_Path):
    """Partial least squares. A point is its number of components."""

    estimators = PLSRegressor, PLSClassifier

    def scores(self, X: Array) -> list[Array]:
        return [_columns(each, self._n_classes) for each in super().scores(X)]


@dataclass
class Forest(Member):
    """A forest. A point is the least number of rows in a leaf."""

    forest: Any  # its class, with any fixed settings
    n_trees: int

    def fit(self, X: Array, y: Array, n_classes: int, seed: int) -> Self:
        d, self._n_classes = X.shape[1], n_classes
        settings = {"max_features": max(round(d**0.5), min(d // 2, 20)), "random_state": seed}
        self._forests = [self.forest(self.n_trees, min_samples_leaf=n, **settings).fit(X, y) for n in self.points]
        return self

    def scores(self, X: Array) -> list[Array]:
        return [_logs(each.predict_proba(X)) if self._n_classes else each.predict(X)[:, None] for each in self._forests]


@dataclass
class Boosting(Member):
    """LightGBM. A point is the share of the rounds that is used."""

    n_rounds: int
    settings: dict[str, Any]

    def fit(self, X: Array, y: Array, n_classes: int, seed: int) -> Self:
        import lightgbm

        settings: dict[str, Any] = {"objective": "binary" if n_classes else "regression", "learning_rate": 0.07}
        self._n_rounds, self._n_classes = self.n_rounds, n_classes
        if n_classes > 2:  # Each round grows a tree for every class, so there are fewer and longer steps.
            self._n_rounds = max(self.n_rounds // n_classes, self.n_rounds // 10, 1)
            settings = {"objective": "multiclass", "num_class": n_classes, "learning_rate": 0.15}
        settings |= {"min_child_samples": 5, "reg_lambda": 1, "subsample": 0.8, "subsample_freq": 1, "max_bin": 63}
        settings |= {"colsample_bytree": min(0.7, 75 / X.shape[1]), "feature_pre_filter": False}
        settings |= {"seed": seed, "num_threads": 1, "verbosity": -1, "force_col_wise": True} | self.settings
        self._booster = lightgbm.train(settings, lightgbm.Dataset(X, y), self._rounds(max(self.points)))
        return self

    def _rounds(self, share: float) -> int:
        return max(round(share * self._n_rounds), 1)

    def scores(self, X: Array) -> list[Array]:
        predict = self._booster.predict
        raw = (predict(X, num_iteration=self._rounds(share), raw_score=True, num_threads=1) for share in self.points)
        return [_columns(np.asarray(each), self._n_classes) for each in raw]


_RIDGE_POINTS = [
    *product(["linear"], [0], [10, 1, 0.1, 0.01, 1e-4, 1e-6]),
    *product(["gaussian"], [0.05], [0.1, 0.01, 1e-3, 1e-5]),
    *product(["gaussian"], [0.3], [1, 0.2, 0.02]),
    *product(["gaussian"], [1.5], [1, 0.1]),
    *product(["exponential"], [0.5], [1, 0.2, 0.01]),
]
_SVM_POINTS = [*product(["gaussian"], [0.03], [0.3, 0.03]), *product(["gaussian"], [0.2, 1], [1, 0.1])]
_SHARES = 0.05, 0.1, 0.2, 0.4, 0.7, 1


def members_for(inputs: Collection[str], n_features: int, is_regression: bool, n_trees: int) -> list[Member]:
    """Return the unfitted members for these inputs."""
    if is_regression:
        extra, random = partial(ExtraTreesRegressor, bootstrap=True), RandomForestRegressor
    else:
        extra, random = ExtraTreesClassifier, RandomForestClassifier
    few = "important" if "important" in inputs else "screened"
    return [
        *(KernelRidge(name, _RIDGE_POINTS) for name in inputs if name != "screened" or n_features > N_SCREENED),
        SupportVectors("standard", _SVM_POINTS),
        SupportVectors("weighted", _SVM_POINTS),
        ElasticNet("screened", [0.5, 0.2, 0.1, 0.05, 0.02, 0.005]),
        PartialLeastSquares("spectra" if "spectra" in inputs else "standard", [1, 2, 3, 5, 8, 12, 20]),
        Forest("screened", [1], extra, n_trees),
        Forest(few, [3], random, n_trees),
        Boosting("screened", _SHARES, 5 * n_trees, {"num_leaves": 4}),
        Boosting("screened", _SHARES, 4 * n_trees, {"num_leaves": 20}),
    ]
