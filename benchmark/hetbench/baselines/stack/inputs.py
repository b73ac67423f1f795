"""The inputs that the stack's members choose among: the features, scaled, prepared or selected in several ways."""

from collections.abc import Set
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, QuantileTransformer, normalize

from hetbench.core.arrays import Array
from hetbench.fitting.preparation import Counts, Log, Spectra

_MANY_FEATURES = 50  # With this many, a row may be a profile of like measurements.
N_SCREENED = 500  # Screening keeps this many features, for the members whose time depends most on their number.
_N_CORRELATED, _N_IMPORTANT = 50, 15


class Step(NamedTuple):
    """A transformer, and the name of the input that it is applied to."""

    source: str
    transformer: Any


class Scaler(TransformerMixin, BaseEstimator):
    """A standardiser that keeps rare values from dominating distances, and extreme new values from dominating fits."""

    def fit(self, X: Array, y: Any = None) -> Self:
        low, high = X.min(axis=0), X.max(axis=0)
        has_two_values = np.equal(X, low).sum(axis=0) + np.equal(X, high).sum(axis=0) == len(X)
        scale = np.where(has_two_values, (high - low) / 2, np.maximum(X.std(axis=0), (high - low) / 8))
        self.mean_, self.limits_ = X.mean(axis=0), (low - scale, high + scale)
        self.scale_ = np.where(high > low, scale, 1)
        return self

    def transform(self, X: Array) -> Array:
        return (X.clip(*self.limits_) - self.mean_) / self.scale_


class TfIdf(TransformerMixin, BaseEstimator):
    """The square roots of counts, weighted by inverse document frequency, in rows of length 1."""

    def fit(self, X: Array, y: Any = None) -> Self:
        self.weights_ = 1 + np.log((1 + len(X)) / (1 + np.count_nonzero(X, axis=0)))
        return self

    def transform(self, X: Array) -> Array:
        return normalize(np.sqrt(X.clip(0)) * self.weights_)


class ImportanceWeights(TransformerMixin, BaseEstimator):
    """A transformer that multiplies each feature by the square root of its importance in a forest."""

    def __init__(self, forest: Any) -> None:
        self.forest = forest

    def fit(self, X: Array, y: Array) -> Self:
        self.weights_ = np.sqrt(clone(self.forest).fit(X, y).feature_importances_.clip(0))
        return self

    def transform(self, X: Array) -> Array:
        return X * self.weights_


def _standardised_rows(X: Array) -> Array:
    return normalize(X - X.mean(axis=1, keepdims=True))


def _variances(X: Array, y: Any) -> Array:
    return X.var(axis=0)


def _are_skewed(X: Array) -> Array:
    centred = X - X.mean(axis=0)
    return (centred**3).mean(axis=0) > centred.std(axis=0) ** 3


def _are_spectra(X: Array) -> bool:
    """Return whether neighbouring columns are strongly correlated."""
    scores = (X - X.mean(axis=0)) / X.std(axis=0)
    return bool(np.median((scores[:, 1:] * scores[:, :-1]).mean(axis=0)) > 0.9)


def steps_for(X: Array, is_regression: bool, n_trees: int, seed: int) -> dict[str, Step]:
    """Return the inputs that suit these features, each after its source. The source "raw" is the features themselves.

    The choice ignores the target, so it can be made once for all folds.
    """
    n, d = X.shape
    f_test, trees = (f_regression, ExtraTreesRegressor) if is_regression else (f_classif, ExtraTreesClassifier)
    forest = trees(n_trees, max_features=min(max(d // 3, 1), 50), min_samples_leaf=2, bootstrap=True, random_state=seed)
    steps = {
        "standard": Step("raw", Scaler()),
        "screened": Step("standard", SelectKBest(f_test, k=min(d, N_SCREENED))),
        "weighted": Step("screened", ImportanceWeights(forest)),
    }
    if d > 2 * _N_IMPORTANT:
        steps["important"] = Step("weighted", SelectKBest(_variances, k=_N_IMPORTANT))
    if d > 2 * _N_CORRELATED:
        steps["correlated"] = Step("screened", SelectKBest(f_test, k=_N_CORRELATED))

    prepared: dict[str, Any] = {}
    is_graded = ((X.min(axis=0) < X) & (X.max(axis=0) > X)).any(axis=0)
    if len(skewed := np.flatnonzero(is_graded & (X.min(axis=0) >= 0) & _are_skewed(X))):
        prepared["log"] = Log(skewed.tolist())
    if is_graded.any() and d <= N_SCREENED:
        prepared["ranks"] = QuantileTransformer(n_quantiles=min(n // 2, 100), random_state=seed)
    if d >= _MANY_FEATURES and X.min() >= 0 and np.mean(X == 0) > 0.3:
        steps["tf-idf"] = Step("raw", TfIdf())
        if is_graded.mean() > 0.5:
            prepared["counts"] = Counts(range(d))
    elif d >= _MANY_FEATURES:
        prepared["rows"] = FunctionTransformer(_standardised_rows)
        if _are_spectra(X):
            prepared["spectra"] = Spectra(range(d))
    return steps | {name: Step("raw", make_pipeline(first, Scaler())) for name, first in prepared.items()}


def needed(steps: dict[str, Step], inputs: Set[str]) -> dict[str, Step]:
    """Return only the steps that lead to these inputs."""
    names = set(inputs)
    for name, step in reversed(steps.items()):
        if name in names:
            names.add(step.source)
    return {name: step for name, step in steps.items() if name in names}


class Inputs:
    """The steps, fitted on some training rows."""

    def __init__(self, steps: dict[str, Step]) -> None:
        self.steps = {name: Step(source, clone(transformer)) for name, (source, transformer) in steps.items()}

    def fit_transform(self, X: Array, y: Array) -> dict[str, Array]:
        inputs = {"raw": X}
        for name, (source, transformer) in self.steps.items():
            inputs[name] = transformer.fit_transform(inputs[source], y)
        return inputs

    def transform(self, X: Array) -> dict[str, Array]:
        inputs = {"raw": X}
        for name, (source, transformer) in self.steps.items():
            inputs[name] = transformer.transform(inputs[source])
        return inputs
