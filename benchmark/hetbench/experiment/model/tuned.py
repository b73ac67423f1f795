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
from hetbench.experiment.model.outputs import Output, output_of
from hetbench.experiment.model.tuning import GridPoint, InnerFolds, decided_by, fit_estimator
from hetbench.experiment.plan.method import Method

THRESHOLD = "decision_threshold"  # the key of a tuned threshold in `chosen_`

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
        self, method: Method, task: OwnTask, seed: int = 0, optimise: str | None = None, in_time_order: bool = False
    ) -> None:
        self.method = method
        self.task = task
        self.seed = seed
        self.optimise = optimise
        self.in_time_order = in_time_order

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        started, features, values = time.perf_counter(), self.features(X), np.asarray(y)
        check_consistent_length(features, values, groups)
        codes = self._codes(column_or_1d(values, warn=True) if values.shape[1:] == (1,) else values)
        self.n_features_in_ = features.shape[1]

        units = None if groups is None else np.asarray(groups)
        build = partial(self.method.build, self.seed)
        folds = InnerFolds(build, features, codes, units, self.task_, self.seed, self.in_time_order)
        metric = self.task_.metric(self.optimise) if self.optimise and not self.method.spec.is_dummy else None
        with default_sklearn_config():
            point = self._fit(folds, list(ParameterGrid(self.method.spec.grid)), metric)
        self.chosen_: dict[str, Any] = point if self.rule_ is None else point | {THRESHOLD: self.rule_.on_scores}
        self.fit_seconds_ = time.perf_counter() - started
        return self

    def features(self, X: Any) -> Any:
        """Return the rows in the form that the method's estimator takes."""
        return X if self.method.takes_raw_columns else np.asarray(X)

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

    def _before_threshold(self, X: Array) -> Output:
        return output_of(self.estimator_, X, self.task_)
