"""The base class of the tuned classifier and regressor, which wrap a method as a scikit-learn estimator."""

import time
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric
from hetbench.core.tasks import Task
from hetbench.experiment.model.outputs import Output, output_of, scores_of
from hetbench.experiment.model.tuning import EtaScorer, GridPoint, InnerFolds, decided_by, fit_estimator, is_eta_search
from hetbench.experiment.plan.method import Method

THRESHOLD = "decision_threshold"  # the key of a tuned threshold in `chosen_`
_SVM = "hetbench.baselines.svm.RadialSVM"

OwnTask = TypeVar("OwnTask", bound=Task)


def default_sklearn_config() -> AbstractContextManager[None]:
    """Return a context in which a method works as in a worker process, whatever the caller has set in scikit-learn."""
    return config_context(enable_metadata_routing=False, transform_output="default")


class Tuned(BaseEstimator, Generic[OwnTask]):
    """A method, tuned on inner folds of the rows that it is then fitted on."""

    __metadata_request__fit: ClassVar = {"groups": True}

    step_name: ClassVar[str]  # its name as a step of a Pipeline
    task_: OwnTask

    def __init__(
        self,
        method: Method,
        task: OwnTask,
        seed: int = 0,
        optimise: str | None = None,
        in_time_order: bool = False,
        is_adapted: bool = False,
    ) -> None:
        self.method = method
        self.task = task
        self.seed = seed
        self.optimise = optimise
        self.in_time_order = in_time_order
        self.is_adapted = is_adapted

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        started, features, values = time.perf_counter(), self.features(X), np.asarray(y)
        check_consistent_length(features, values, groups)
        codes = self._codes(column_or_1d(values, warn=True) if values.shape[1:] == (1,) else values)
        self.n_features_in_ = features.shape[1]

        folds = self.inner_folds(features, codes, None if groups is None else np.asarray(groups))
        with default_sklearn_config():
            point = self._fit(folds, list(ParameterGrid(self.method.spec.grid)), self._goal)
        self.chosen_: dict[str, Any] = point if self.rule_ is None else point | {THRESHOLD: self.rule_.on_scores}
        self.fit_seconds_ = time.perf_counter() - started
        return self

    def inner_folds(self, X: Array, codes: Array, groups: Array | None) -> InnerFolds:
        build = partial(self._build, **self._class_weight(codes))
        return InnerFolds(build, X, codes, groups, self.task_, self.seed, self.in_time_order, self.is_adapted)

    @property
    def _goal(self) -> Metric | None:
        """The metric to tune for, or None for the default of the paper's protocol."""
        name = self.optimise or (self.task_.adapted_tuning_metric if self.is_adapted else None)
        return self.task_.metric(name) if name and not self.method.spec.is_dummy else None

    def _class_weight(self, codes: Array) -> dict[str, str]:
        """Return the setting that lets the SVM rank a rare class. Unweighted, its loss is least if it ignores one."""
        spec, goal = self.method.spec, self._goal
        is_unset = spec.is_built_in and spec.estimator == _SVM and "class_weight" not in spec.params
        is_needed = self.is_adapted and goal and goal.compares_rows and self.task_.has_rare_class(codes)
        return {"class_weight": "balanced"} if is_unset and is_needed else {}

    def _build(self, **point: Any) -> Any:
        """Return a new estimator. On a user's data, a booster that tunes itself is told what to tune for."""
        estimator, goal = self.method.build(self.seed, **point), self._goal
        if goal and self.is_adapted and self.method.spec.is_built_in and is_eta_search(estimator):
            # The threshold is tuned afterwards, so for a metric that has one it is the ranking that matters here.
            name = self.task_.adapted_tuning_metric if goal.has_threshold else goal.name
            if estimator.scoring is None and name != self.task_.tuning_metric:
                estimator.set_params(scoring=EtaScorer(self.task_, name))
        return estimator

    def features(self, X: Any) -> Any:
        """Return the rows in the form that the method's estimator takes."""
        return X if self.method.takes_frame else np.asarray(X)

    def _codes(self, values: Array) -> Array:
        """Convert the user's target values to the codes that the estimator is fitted on, and set `task_`."""
        raise NotImplementedError

    def _fit(self, folds: InnerFolds, points: list[GridPoint], metric: Metric | None) -> GridPoint:
        """Tune and fit the estimator, and return the chosen point of the grid."""
        point, self.rule_ = folds.choose(points, metric)
        self.estimator_ = fit_estimator(folds.build(**point), folds.X, folds.y, folds.groups)
        return point

    def output(self, X: ArrayLike) -> Output:
        """Return the scores and predictions for these rows, with any tuned threshold applied."""
        check_is_fitted(self, "fit_seconds_")
        with default_sklearn_config():
            return decided_by(self.rule_, self._before_threshold(self.features(X)))

    def scores(self, X: ArrayLike) -> Array:
        """Return only the method's own scores for these rows, which is quicker than the whole output."""
        return scores_of(self.estimator_, self.features(X), self.task_)

    def _before_threshold(self, X: Array) -> Output:
        return output_of(self.estimator_, X, self.task_)
