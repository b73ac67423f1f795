"""The stacked classifier and regressor, which cross-validate every candidate, weight them, and refit those in use."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils import check_scalar, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.baselines.stack import combining
from hetbench.baselines.stack.inputs import Inputs, Step, needed, steps_for
from hetbench.baselines.stack.members import Forest, Member, members_for
from hetbench.core.arrays import Array
from hetbench.core.seeds import generator
from hetbench.core.strata import quantile_strata
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.fitting.folds import N_FOLDS, FoldRows, shuffled_folds
from hetbench.fitting.regressors import TargetScale
from hetbench.kernels.layout import VaryingColumns

_BATCH = 2000  # rows to predict at once, which bounds the size of the kernel matrices
_N_KEPT = 3  # The best points of each member's grid go to the combiner.
_N_CONTINUED, _ENOUGH_TO_JUDGE = 4, 100  # If the first fold holds out this many rows, only the best points go on.
_MORE_TREES = 4  # A forest is this many times larger in the final model than in a fold.


class _Fitted:
    """The inputs and the members, fitted on some rows. Those rows may lack some of the `n_classes` classes."""

    def __init__(
        self, steps: dict[str, Step], members: list[Member], X: Array, y: Array, n_classes: int, seed: int
    ) -> None:
        self.n_classes, self.inputs = n_classes, Inputs(needed(steps, {member.input for member in members}))
        self.seen: Array
        self.seen, target = np.unique(y, return_inverse=True) if n_classes else (np.empty(0, int), y)
        # A fold may have constant features, and a path may not converge. The held-out error judges the result.
        with warnings.catch_warnings(action="ignore"):
            inputs = self.inputs.fit_transform(X, target)
            self.members = [replace(each).fit(inputs[each.input], target, len(self.seen), seed) for each in members]

    def scores(self, X: Array) -> Array:
        """Return an array of candidates × rows × outputs. A candidate is a member at one point of its grid."""
        return np.concatenate([self._batch_scores(X[rows]) for rows in gen_batches(len(X), _BATCH)], axis=1)

    def _batch_scores(self, X: Array) -> Array:
        inputs = self.inputs.transform(X)
        scores = np.array([each for member in self.members for each in member.scores(inputs[member.input])])
        if not self.n_classes:
            return scores
        widened = np.repeat(scores.min(axis=2, keepdims=True), self.n_classes, axis=2)
        widened[:, :, self.seen] = scores
        return widened


def _narrowed(members: list[Member], is_kept: Array) -> list[Member]:
    """Return the members with only the kept candidates as their points."""
    flags = iter(is_kept)
    narrowed = (replace(member, points=[point for point in member.points if next(flags)]) for member in members)
    return [member for member in narrowed if member.points]


def _are_best(members: list[Member], residuals: Array, n_best: int) -> Array:
    """Return whether each candidate is among the best of its member."""
    ends = np.cumsum([len(member.points) for member in members])
    by_member = np.split(np.square(residuals).sum(axis=1), ends[:-1])
    return np.concatenate([errors.argsort(kind="stable").argsort() < n_best for errors in by_member])


class _Stack(BaseEstimator):
    """The base of the stacks. `n_estimators` scales the number of trees in the forests and in LightGBM.

    After fitting, `members_` has the members in use, and `weights_` the weight of each of their points in turn.
    """

    _library = "lightgbm"  # the optional package that it needs

    def __init__(self, n_estimators: int = 60, random_state: Any = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        check_scalar(self.n_estimators, "n_estimators", int, min_val=1)
        features, target = validate_data(self, X, y, dtype=np.float64)
        self._varying, seed = VaryingColumns.of(features), int(generator(self.random_state).integers(2**31))
        features, (codes, n_classes) = self._varying.apply(features), self._coded(target)
        steps = steps_for(features, is_regressor(self), self.n_estimators, seed)
        members = members_for(steps, features.shape[1], is_regressor(self), self.n_estimators)

        scores, truths = [], []
        for train, held_out in self._folds(codes, groups, seed):
            fitted = _Fitted(steps, members, features[train], codes[train], n_classes, seed)
            scores.append(fitted.scores(features[held_out]))
            truths.append(codes[held_out])
            if len(scores) == 1 and len(held_out) >= _ENOUGH_TO_JUDGE:
                goes_on = _are_best(members, self._calibrated(scores[0], truths[0])[1], _N_CONTINUED)
                members, scores[0] = _narrowed(members, goes_on), scores[0][goes_on]

        truth = np.concatenate(truths)
        factors, residuals = self._calibrated(np.concatenate(scores, axis=1), truth)
        weights, is_kept = np.zeros(len(residuals)), _are_best(members, residuals, _N_KEPT)
        weights[is_kept] = combining.weights(residuals[is_kept], len(truth))
        self.weights_, self._factors = weights[weights > 0], factors[weights > 0]
        self.members_ = [
            replace(member, n_trees=_MORE_TREES * member.n_trees) if isinstance(member, Forest) else member
            for member in _narrowed(members, weights > 0)
        ]
        self._fitted = _Fitted(steps, self.members_, features, codes, n_classes, seed)
        return self

    def _folds(self, codes: Array, groups: ArrayLike | None, seed: int) -> FoldRows:
        units = None if groups is None else np.asarray(groups)
        if is_regressor(self):
            return shuffled_folds(N_FOLDS, quantile_strata(codes), units, seed)
        if folds := [fold for fold in shuffled_folds(N_FOLDS, codes, units, seed) if np.ptp(codes[fold[0]])]:
            return folds
        raise ValueError("Every inner fold would train on a single class. Give more rows or more groups.")

    def _coded(self, target: Array) -> tuple[Array, int]:
        """Return the target as the members take it, and the number of classes, which is 0 for a number."""
        raise NotImplementedError

    def _calibrated(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        """Return the factor on each candidate's scores, and the residuals of its predictions as one row."""
        raise NotImplementedError

    def _scores(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        features = self._varying.apply(validate_data(self, X, reset=False, dtype=np.float64))
        return self._factors[:, None, None] * self._fitted.scores(features)


class StackClassifier(ClassifierMixin, _Stack):
    """A weighted mean of the calibrated probabilities of kernel methods, linear models, forests and LightGBM."""

    def _coded(self, target: Array) -> tuple[Array, int]:
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        return codes, len(self.classes_)

    def _calibrated(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        indicators = np.eye(len(self.classes_))[truth]
        factors = np.array([combining.sharpness(each, indicators) for each in scores])
        return factors, (softmax(factors[:, None, None] * scores, axis=2) - indicators).reshape(len(scores), -1)

    def predict_proba(self, X: ArrayLike) -> Array:
        probabilities = softmax(self._scores(X), axis=2)
        return np.tensordot(self.weights_, probabilities, 1).clip(max=1)

    def predict(self, X: ArrayLike) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class StackRegressor(RegressorMixin, _Stack):
    """A weighted mean of the predictions of kernel methods, linear models, forests and LightGBM."""

    def _coded(self, target: Array) -> tuple[Array, int]:
        self._scale = TargetScale.of(target.astype(float))
        return self._scale.standardised(target.astype(float)), 0

    def _calibrated(self, scores: Array, truth: Array) -> tuple[Array, Array]:
        return np.ones(len(scores)), scores[:, :, 0] - truth

    def predict(self, X: ArrayLike) -> Array:
        predictions = self._scores(X)[:, :, 0]
        return self._scale.restored(self.weights_ @ predictions)
