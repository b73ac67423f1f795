"""A model is a Pipeline: gaps and categories, then the tuned estimator. A trial scores one; `predict` uses one."""

import time
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric
from hetbench.core.tasks import Task, task_of_values
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.calibration import Calibration, calibrated
from hetbench.experiment.model.outputs import SCORE_KINDS, Output, output_of, scores_of
from hetbench.experiment.model.tuning import GridPoint, InnerFolds, best_rule, decided_by, fit_estimator
from hetbench.experiment.plan.method import Method
from hetbench.kernels.encoding import Encoder

THRESHOLD = "decision_threshold"  # its key in `chosen_`

# It weighs its learners on the same held-out rows that then calibrate it, so with few rows or groups it is too sure.
_CALIBRATES_ITSELF, _ENOUGH_FOR_ITS_OWN = "hetbench.AutoHetBoostClassifier", 500


def _usual_settings() -> AbstractContextManager[None]:
    """A method works as in a worker process, whatever the caller has told scikit-learn about its own estimators."""
    return config_context(enable_metadata_routing=False, transform_output="default")


class TunedClassifier(ClassifierMixin, BaseEstimator):
    """A method, tuned on inner folds of the rows that it is then fitted on.

    It takes and gives the user's own values, and the method's estimator sees their codes. `output` has a column for
    each code, while `predict_proba` follows `classes_`, which is in NumPy's order.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self, method: Method, task: Task, seed: int = 0, optimise: str | None = None, in_time_order: bool = False
    ) -> None:
        self.method = method
        self.task = task
        self.seed = seed
        self.optimise = optimise
        self.in_time_order = in_time_order

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        started, features, values = time.perf_counter(), np.asarray(X), np.asarray(y)
        check_consistent_length(features, values, groups)
        values = column_or_1d(values, warn=True) if values.shape[1:] == (1,) else values
        # `cross_val_predict`, for one, numbers the classes anew.
        self.task_ = self.task if self.task.knows(values) else task_of_values(values)
        if self.task_ is not self.task:
            check_classification_targets(values)
        self.classes_, self._columns = self.task_.classes_in(values)
        self.n_features_in_ = features.shape[1]

        units = None if groups is None else np.asarray(groups)
        build = partial(self.method.build, self.seed)
        folds = InnerFolds(build, features, self.task_.codes(values), units, self.task_, self.seed, self.in_time_order)
        metric = self.task_.metric(self.optimise) if self.optimise and not self.method.spec.is_floor else None
        with _usual_settings():
            point = self._fit(folds, list(ParameterGrid(self.method.spec.grid)), metric)
        self.chosen_ = point if self.rule_ is None else point | {THRESHOLD: self.rule_.on_scores}
        self.fit_seconds_ = time.perf_counter() - started
        return self

    def _fit(self, folds: InnerFolds, points: list[GridPoint], metric: Metric | None) -> GridPoint:
        point, self.rule_ = folds.choose(points, metric)
        self.estimator_ = fit_estimator(folds.build(**point), folds.X, folds.y, folds.groups)
        return point

    def output(self, X: ArrayLike) -> Output:
        check_is_fitted(self, "fit_seconds_")
        with _usual_settings():
            return decided_by(self.rule_, self._before_threshold(np.asarray(X)))

    def _before_threshold(self, X: Array) -> Output:
        return output_of(self.estimator_, X, self.task_)

    def predict(self, X: ArrayLike) -> Array:
        predicted = self.output(X).predicted
        return self.task_.values(predicted).astype(self.classes_.dtype)

    def predict_proba(self, X: ArrayLike) -> Array:
        if (probabilities := self.output(X).probabilities) is None:
            raise ValueError(f"{self.method.spec.id} gives no probabilities.")
        return probabilities[:, self._columns]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = "multi-label" in self.method.spec.tasks
        return tags


class FinalClassifier(TunedClassifier):
    """The one that a user is given. It always has probabilities, and any tuned threshold applies to those.

    A built-in method's are calibrated, and its classes follow from them. A user's own estimator keeps its classes, and
    its probabilities if it has any.
    """

    def _fit(self, folds: InnerFolds, points: list[GridPoint], metric: Metric | None) -> GridPoint:
        point = folds.choose(points, metric)[0] if len(points) > 1 else points[0]
        self.estimator_ = fit_estimator(folds.build(**point), folds.X, folds.y, folds.groups)
        self.calibration_: Calibration | None = None
        self.rule_ = None
        if self._needs_calibration(folds):
            self.calibration_, rows, held_out = calibrated(self.estimator_, folds, point)
        if metric is not None and metric.has_threshold:
            if self.calibration_ is None:
                rows, held_out = folds.probabilities(point)
            if len(rows):
                predictions = self.task_.guessed(self.task_.indicators(folds.y[rows]), held_out)
                _, self.rule_ = best_rule(self.task_, predictions, SCORE_KINDS["predict_proba"], metric)
        return point

    def _needs_calibration(self, folds: InnerFolds) -> bool:
        if not self.method.spec.is_built_in:
            return not hasattr(self.estimator_, "predict_proba")
        n_units = len(folds.y if folds.groups is None else np.unique(folds.groups))
        return not (self.method.spec.estimator == _CALIBRATES_ITSELF and n_units >= _ENOUGH_FOR_ITS_OWN)

    def _before_threshold(self, X: Array) -> Output:
        if self.calibration_ is None:
            probabilities = scores_of(self.estimator_, X, self.task_, "predict_proba")
        else:
            probabilities = self.calibration_.probabilities(X)
        if self.method.spec.is_built_in:
            predicted = self.task_.decide(probabilities - 0.5)
        else:
            predicted = output_of(self.estimator_, X, self.task_).predicted
        return Output(probabilities, predicted, probabilities, SCORE_KINDS["predict_proba"])

    @property
    def threshold_in_words(self) -> str:
        """Empty if none was tuned."""
        if self.rule_ is None:
            return ""
        return f"As tuned by --optimise {self.optimise}, {self.task_.decision_in_words(self.rule_.on_scores)}."


def new_model(method: Method, dataset: Dataset, seed: int, optimise: str | None) -> Pipeline:
    """For rows like those of `dataset.X`, and the codes of `dataset.y`."""
    numbered = replace(dataset.task, names=tuple(range(len(dataset.task.names))))
    classifier = TunedClassifier(method, numbered, seed, optimise, in_time_order=dataset.design.is_in_time_order)
    # These count a constant column among those that a node has tried, so many of them leave it no choice.
    is_forest = method.factory() in (RandomForestClassifier, ExtraTreesClassifier)
    only = dataset.covariates if method.spec.covariates_only else None
    return Pipeline([("encoder", Encoder(dataset.categorical, is_forest, only=only)), ("classifier", classifier)])


def fit_on_rows(model: Pipeline, dataset: Dataset, rows: Array, seed: int) -> Pipeline:
    """A method with `subsample` takes its share of the rows."""
    if share := model[-1].method.spec.subsample:
        rows = np.random.default_rng(seed).permutation(rows)[: round(share * len(rows))]
    groups = dataset.design.inner_groups(dataset, rows)
    y = model[-1].task.values(dataset.indicators[rows])
    with _usual_settings():
        return model.fit(dataset.X[rows], y, classifier__groups=groups)


def model_output(model: Pipeline, X: Any) -> Output:
    return model[-1].output(model[:-1].transform(X))


def model_scores(model: Pipeline, X: Array) -> Array:
    return scores_of(model[-1].estimator_, np.asarray(model[:-1].transform(X)), model[-1].task)
