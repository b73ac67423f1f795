"""A model is a Pipeline: gaps and categories, then the tuned estimator. A trial scores one; `predict` uses one."""

import time
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.tasks import Task
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.outputs import Output, output_of, scores_of
from hetbench.experiment.model.tuning import InnerFolds, fit_estimator
from hetbench.experiment.plan.method import Method
from hetbench.kernels.classifiers import l2_logistic
from hetbench.kernels.encoding import Encoder


class TunedClassifier(ClassifierMixin, BaseEstimator):
    """A method, tuned on inner folds of the rows that it is then fitted on.

    It takes and gives the values that its task names, and the method's estimator sees their codes. With `calibrate`,
    one that gives no probabilities gets them from a logistic fit to its scores on the inner folds.
    """

    def __init__(
        self, method: Method, task: Task, seed: int = 0, optimise: str | None = None, calibrate: bool = False
    ) -> None:
        self.method = method
        self.task = task
        self.seed = seed
        self.optimise = optimise
        self.calibrate = calibrate

    def fit(self, X: Array, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        started, codes = time.perf_counter(), self.task.codes(np.asarray(y))
        units = None if groups is None else np.asarray(groups)
        metric = self.task.metric(self.optimise) if self.optimise and not self.method.spec.is_floor else None

        build = partial(self.method.build, self.seed)
        folds = InnerFolds(build, X, codes, units, self.task, self.seed)
        self.chosen_, self.rule_ = folds.choose(list(ParameterGrid(self.method.spec.grid)), metric)
        self.estimator_ = fit_estimator(build(**self.chosen_), X, codes, units)
        lacks_probabilities = self.calibrate and not hasattr(self.estimator_, "predict_proba")
        self.calibrators_ = _calibrators(folds.held_out(self.chosen_)) if lacks_probabilities else []
        self.classes_ = self.task.classes
        self.fit_seconds_ = time.perf_counter() - started
        return self

    def output(self, X: Array) -> Output:
        check_is_fitted(self, "fit_seconds_")
        output = output_of(self.estimator_, X, self.task)
        if self.rule_ is not None:
            output = output._replace(predicted=self.rule_.predicted(output.scores))
        if self.calibrators_:
            by_class = zip(self.calibrators_, output.scores.T, strict=True)
            chances = np.column_stack([fitted.predict_proba(scores[:, None])[:, 1] for fitted, scores in by_class])
            output = output._replace(probabilities=self.task.normalised(chances))
        return output

    def predict(self, X: Array) -> Array:
        return self.task.values(self.output(X).predicted)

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


def new_model(method: Method, dataset: Dataset, seed: int, optimise: str | None) -> Pipeline:
    """For rows like those of `dataset.X`, and the codes of `dataset.y`."""
    numbered = replace(dataset.task, names=tuple(range(len(dataset.task.names))))
    classifier = TunedClassifier(method, numbered, seed, optimise)
    # These count a constant column among those that a node has tried, so many of them leave it no choice.
    is_forest = method.factory() in (RandomForestClassifier, ExtraTreesClassifier)
    return Pipeline([("encoder", Encoder(dataset.categorical, is_forest)), ("classifier", classifier)])


def fit_on_rows(model: Pipeline, dataset: Dataset, rows: Array, seed: int) -> Pipeline:
    """A method with `subsample` takes its share of the rows."""
    if share := model[-1].method.spec.subsample:
        rows = np.random.default_rng(seed).permutation(rows)[: round(share * len(rows))]
    groups = None if dataset.groups is None else dataset.groups[rows]
    y = model[-1].task.values(dataset.indicators[rows])
    return model.fit(dataset.X[rows], y, classifier__groups=groups)


def model_output(model: Pipeline, X: Any) -> Output:
    return model[-1].output(model[:-1].transform(X))


def model_scores(model: Pipeline, X: Array) -> Array:
    return scores_of(model[-1].estimator_, model[:-1].transform(X), model[-1].task)
