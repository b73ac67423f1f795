"""A model is a Pipeline: gaps and categories, then the tuned estimator. A trial scores one; `predict` uses one."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions, metric_named
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.outputs import Output, Target, output_of, scores_of
from hetbench.experiment.model.tuning import InnerFolds, fit_estimator
from hetbench.experiment.plan.method import Method
from hetbench.kernels.classifiers import l2_logistic
from hetbench.kernels.encoding import Encoder


class Goal(NamedTuple):
    optimise: str | None = None  # the metric that tuning is for
    positive: int = 1  # the class that is looked for, where there are classes


class TunedClassifier(ClassifierMixin, BaseEstimator):
    """A method, tuned on inner folds of the rows that it is then fitted on.

    The method's estimator sees classes as their positions in `classes`. With `calibrate`, one that gives no
    probabilities gets them from a logistic fit to its scores on the inner folds.
    """

    def __init__(
        self,
        method: Method,
        seed: int = 0,
        goal: Goal | None = None,
        classes: Sequence[Any] | None = None,
        calibrate: bool = False,
    ) -> None:
        self.method = method
        self.seed = seed
        self.goal = goal
        self.classes = classes
        self.calibrate = calibrate

    def fit(self, X: Array, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        started, codes = time.perf_counter(), self._coded(np.asarray(y))
        units = None if groups is None else np.asarray(groups)
        optimise, positive = self.goal or Goal()
        self.target_ = Target(len(self.classes_), codes.ndim == 2)
        self.positive_ = None if self.target_.is_multilabel else positive
        metric = None
        if optimise and not self.method.spec.is_floor:
            metric = metric_named(optimise, "multi-label" if self.target_.is_multilabel else "multi-class")

        build = partial(self.method.build, self.seed)
        folds = InnerFolds(build, X, codes, units, self.target_, self.positive_, self.seed)
        self.chosen_, self.rule_ = folds.choose(list(ParameterGrid(self.method.spec.grid)), metric)
        self.estimator_ = fit_estimator(build(**self.chosen_), X, codes, units)
        lacks_probabilities = self.calibrate and not hasattr(self.estimator_, "predict_proba")
        self.calibrators_ = _calibrators(folds.held_out(self.chosen_)) if lacks_probabilities else []
        self.fit_seconds_ = time.perf_counter() - started
        return self

    def _coded(self, y: Array) -> Array:
        """Sets `classes_`."""
        if y.ndim == 2:
            self.classes_ = np.arange(y.shape[1])
            return y.astype(np.int64)
        self.classes_ = np.unique(y) if self.classes is None else np.array(self.classes)
        code_of = {name: code for code, name in enumerate(self.classes_.tolist())}
        if strangers := set(y.tolist()) - code_of.keys():
            raise ValueError(f"y has the class {strangers.pop()!r}, which is not among {self.classes_.tolist()}.")
        return np.array([code_of[name] for name in y.tolist()])

    def output(self, X: Array) -> Output:
        check_is_fitted(self, "fit_seconds_")
        output = output_of(self.estimator_, X, self.target_)
        if self.rule_ is not None:
            output = output._replace(predicted=self.rule_.predicted(output.scores))
        if self.calibrators_:
            by_class = zip(self.calibrators_, output.scores.T, strict=True)
            chances = np.column_stack([fitted.predict_proba(scores[:, None])[:, 1] for fitted, scores in by_class])
            totals = 1 if self.target_.is_multilabel else chances.sum(axis=1, keepdims=True)
            output = output._replace(probabilities=chances / totals)
        return output

    def predict(self, X: Array) -> Array:
        predicted = self.output(X).predicted
        return predicted.astype(int) if self.target_.is_multilabel else self.classes_[predicted.argmax(axis=1)]

    def predict_proba(self, X: Array) -> Array:
        if (probabilities := self.output(X).probabilities) is None:
            raise ValueError(f"{self.method.spec.id} gives no probabilities, and had too few rows to learn them.")
        return probabilities


def _calibrators(held_out: Predictions | None) -> list[LogisticRegression]:
    """Platt's method, class by class. His soft targets keep probabilities from 0 and 1 where the scores separate."""
    if held_out is None:
        return []
    calibrators = []
    for truth, scores in zip(held_out.truth.T, held_out.scores.T, strict=True):
        soft = np.where(truth, (truth.sum() + 1) / (truth.sum() + 2), 1 / ((~truth).sum() + 2))
        twice, sides = np.tile(scores, 2)[:, None], np.repeat([0, 1], len(scores))
        calibrators.append(l2_logistic(1e4, max_iter=100).fit(twice, sides, np.concatenate([1 - soft, soft])))
    return calibrators


def new_model(method: Method, dataset: Dataset, seed: int, goal: Goal) -> Pipeline:
    """For rows like those of `dataset.X`, and the codes of `dataset.y`."""
    classifier = TunedClassifier(method, seed, goal, range(len(dataset.target_names)))
    # These count a constant column among those that a node has tried, so many of them leave it no choice.
    is_forest = method.factory() in (RandomForestClassifier, ExtraTreesClassifier)
    return Pipeline([("encoder", Encoder(dataset.categorical, is_forest)), ("classifier", classifier)])


def fit_on_rows(model: Pipeline, dataset: Dataset, rows: Array, seed: int) -> Pipeline:
    """A method with `subsample` takes its share of the rows."""
    if share := model[-1].method.spec.subsample:
        rows = np.random.default_rng(seed).permutation(rows)[: round(share * len(rows))]
    groups = None if dataset.groups is None else dataset.groups[rows]
    y = dataset.y[rows] if dataset.task == "multi-label" else np.array(model[-1].classes)[dataset.y[rows]]
    return model.fit(dataset.X[rows], y, classifier__groups=groups)


def model_output(model: Pipeline, X: Any) -> Output:
    return model[-1].output(model[:-1].transform(X))


def model_scores(model: Pipeline, X: Array) -> Array:
    return scores_of(model[-1].estimator_, model[:-1].transform(X), model[-1].target_)
