"""A fitted booster of scikit-learn regressors, and its scores on new samples."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hetbench.core.arrays import Doubles, Floats, Indices


def predictions(regressors: list[Any], compressed: Doubles) -> Doubles:
    return np.column_stack([regressor.predict(compressed) for regressor in regressors])


class Compression(NamedTuple):
    """The k × d matrix R that compresses one learner's input.

    It is stored as the features that it selects, or as a seed, because a thousand Gaussian matrices can fill the
    memory.
    """

    size: int
    features: Indices | None = None
    seed: int = 0

    def matrix(self, n_features: int) -> Any:
        shape = self.size, n_features
        if self.features is None:
            return np.random.default_rng(self.seed).normal(0, n_features**-0.5, shape)
        return csr_array((np.ones(self.size), (np.arange(self.size), self.features)), shape)

    def apply(self, X: Floats) -> Doubles:
        """Compress a features × samples matrix, and return it as samples × k."""
        return (self.matrix(len(X)) @ X if self.features is None else X[self.features].astype(float)).T


class RegressorLearner(NamedTuple):
    """One round's learner, h(x) = a·g(Rx)/magnitude + b, with one regressor g for each output.

    The shrinkage ε is already included in a and b.
    """

    compression: Compression
    regressors: list[Any]
    magnitude: Doubles  # the largest |g| on the training rows
    a: Doubles
    b: Doubles

    def scores(self, X: Floats) -> Doubles:
        return self.a * predictions(self.regressors, self.compression.apply(X)) / self.magnitude + self.b

    def importances(self, n_features: int) -> Doubles:
        """Divide |a| among the features by the regressor's importances or |coefficients|, or else equally."""
        k = self.compression.size
        totals, magnitudes = np.zeros(n_features), abs(self.compression.matrix(n_features))
        for a, regressor in zip(self.a, self.regressors, strict=True):
            own = getattr(regressor, "feature_importances_", getattr(regressor, "coef_", ()))
            shares = (np.abs(own).ravel() if np.size(own) == k else np.ones(k)) @ magnitudes
            totals += abs(a) * shares / (shares.sum() or 1)
        return totals


class RegressorSum(NamedTuple):
    """The sum F of the learners. Like a `TanhSum`, it scores n samples that are laid out as features × samples."""

    learners: list[RegressorLearner]

    @property
    def sizes(self) -> Indices:
        return np.array([learner.compression.size for learner in self.learners])

    def scores(self, X: Floats, n: int) -> Doubles:
        return np.asarray(sum(learner.scores(X[:, :n]) for learner in self.learners))

    def staged_scores(self, X: Floats, n: int) -> Iterator[Doubles]:
        return map(np.copy, accumulate(learner.scores(X[:, :n]) for learner in self.learners))

    def importances(self, n_features: int) -> Doubles:
        return np.asarray(sum(learner.importances(n_features) for learner in self.learners))
