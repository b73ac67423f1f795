"""Building a model: a Pipeline that encodes missing values and categories, and then applies the tuned estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric
from hetbench.core.tasks import TASKS, Classification, Task, task_of_values
from hetbench.core.tasks.base import OutputColumns
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.calibration import Calibration, calibrated
from hetbench.experiment.model.framing import EncodingFramer, Framer
from hetbench.experiment.model.outputs import SCORE_KINDS, Output, output_of, scores_of
from hetbench.experiment.model.panel import BatchColumn, batch_arguments, with_roles
from hetbench.experiment.model.regressors import FinalRegressor, TunedRegressor
from hetbench.experiment.model.tuned import Tuned, default_sklearn_config
from hetbench.experiment.model.tuning import FORESTS, GridPoint, InnerFolds, best_rule, fit_estimator
from hetbench.experiment.model.units import MedianScaler, needs_scaled_features
from hetbench.experiment.plan.command_method import CommandMethod
from hetbench.experiment.plan.method import Method
from hetbench.fitting.encoding import Encoder

# This estimator weights and calibrates its learners on the same held-out rows, so with fewer units it is overconfident.
CALIBRATES_ITSELF, _ENOUGH_FOR_ITS_OWN = "hetbench.AutoHetBoostClassifier", 500


class TunedClassifier(ClassifierMixin, Tuned[Classification]):
    """A tuned classifier that takes and returns the user's own values, while the method's estimator sees codes.

    `output` has a column for each code, whereas `predict_proba` follows `classes_`, which is in NumPy's sorted order.
    """

    step_name = "classifier"

    def _codes(self, values: Array) -> Array:
        # The values may not be the task's: `cross_val_predict`, for example, renumbers the classes.
        self.task_ = self.task if self.task.knows(values) else task_of_values(values)
        if self.task_ is not self.task:
            check_classification_targets(values)
        self.classes_, self._columns = self.task_.classes_in(values)
        return self.task_.codes(values)

    def predict(self, X: ArrayLike) -> Array:
        predicted = self.output(X).predicted
        return self.task_.values(predicted).astype(self.classes_.dtype)

    def predict_proba(self, X: ArrayLike) -> Array:
        if (probabilities := self.output(X).probabilities) is None:
            raise ValueError(f"{self.method.spec.id} gives no probabilities.")
        return probabilities[:, self._columns]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = any(TASKS[name].is_multi_label for name in self.method.spec.tasks)
        return tags


class FinalClassifier(TunedClassifier):
    """The classifier that a user is given. It always has probabilities, and any tuned threshold applies to those.

    A built-in method's probabilities are calibrated, and its predicted classes follow from them. A user's own estimator
    keeps its predicted classes, and its probabilities if it has any.
    """

    coverage = limits_ = None  # only a regressor has prediction intervals and limits

    def _fit(self, folds: InnerFolds, points: list[GridPoint], metric: Metric | None) -> GridPoint:
        point = folds.choose(points, metric)[0] if len(points) > 1 else points[0]
        self.estimator_ = fit_estimator(folds.build(**point), folds.X, folds.y, folds.groups)
        self.calibration_: Calibration | None = None
        self.rule_ = None
        if self._needs_calibration(folds):
            self.calibration_, rows, held_out = calibrated(self.estimator_, self.task_, folds, point)
        if metric is not None and metric.has_threshold:
            if self.calibration_ is None:
                rows, held_out = folds.held_out_scores(point, "predict_proba")
            if len(rows):
                predictions = self.task_.guessed(self.task_.matrix(folds.y[rows]), held_out)
                _, self.rule_ = best_rule(self.task_, predictions, SCORE_KINDS["predict_proba"], metric)
        return point

    def _needs_calibration(self, folds: InnerFolds) -> bool:
        if not self.method.spec.is_built_in:
            return not hasattr(self.estimator_, "predict_proba")
        n_units = len(folds.y if folds.groups is None else np.unique(folds.groups))
        return not (self.method.spec.estimator == CALIBRATES_ITSELF and n_units >= _ENOUGH_FOR_ITS_OWN)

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

    def answers(self, X: ArrayLike, named: Classification) -> OutputColumns:
        """Return the columns of the table of predictions for new rows. `named` has the names for the headings."""
        output = self.output(X)
        before, after = self.task.new_row_columns(output.predicted)
        return before | named.by_name("probability", output.scores) | after


_Models = tuple[type[Tuned[Any]], type[Tuned[Any]]]  # the model of a trial, and the final model
_CLASSIFIERS: _Models = TunedClassifier, FinalClassifier
_REGRESSORS: _Models = TunedRegressor, FinalRegressor


def new_model(method: Method, dataset: Dataset, seed: int, optimise: str | None, final: Task | None = None) -> Pipeline:
    """Return an unfitted model for rows like those of `dataset.X`.

    By default it is the model of a trial, which predicts codes. Given the task `final`, it is the model for a user,
    which predicts that task's own values.
    """
    task, method = dataset.task, with_roles(method.for_task(dataset.task.name), dataset)
    if isinstance(method, CommandMethod):
        method = replace(method, task=task)
    for_trials, for_users = _REGRESSORS if task.needs_regressor else _CLASSIFIERS
    numbered = replace(task, names=tuple(range(len(task.names))))
    last = (for_users if final else for_trials)(
        method, final or numbered, seed, optimise, dataset.design.is_in_time_order, dataset.is_adapted
    )
    # A forest counts constant columns among those that a node has tried, so the encoder must drop them.
    is_forest = method.factory() in FORESTS
    only = dataset.covariates if method.spec.covariates_only else None
    if method.is_panel:
        first = BatchColumn()
    elif method.spec.command:
        framer = Framer if method.takes_raw_columns else EncodingFramer
        first = framer(dataset.categorical, dataset.feature_names, only, dataset.category_names)
    elif method.takes_raw_columns:
        first = Framer(dataset.categorical, dataset.feature_names, only)
    else:
        first = Encoder(dataset.categorical, is_forest, only=only)
    dataset = dataset.with_preparation(method.spec.prepare)
    preparation = [("preparation", dataset.preparation_step())] if dataset.preparation else []
    is_scaled = dataset.is_adapted and needs_scaled_features(method.spec) and not method.takes_raw_columns
    scaler = [("scaler", MedianScaler())] if is_scaled else []
    return Pipeline([*preparation, ("encoder", first), *scaler, (last.step_name, last)])


def fit_on_rows(model: Pipeline, dataset: Dataset, rows: Array, seed: int) -> Pipeline:
    """Fit the model on these rows of the data set, or on a random share of them if its method has `subsample`."""
    if share := model[-1].method.spec.subsample:
        rows = np.random.default_rng(seed).permutation(rows)[: round(share * len(rows))]
    groups, batches = dataset.design.inner_groups(dataset, rows), batch_arguments(model, dataset, rows)
    y = model[-1].task.values(dataset.targets[rows])
    with default_sklearn_config():
        return model.fit(dataset.X[rows], y, **{f"{model[-1].step_name}__groups": groups}, **batches)


def model_output(model: Pipeline, X: Any) -> Output:
    return model[-1].output(model[:-1].transform(X))


def model_scores(model: Pipeline, X: Array) -> Array:
    return model[-1].scores(model[:-1].transform(X))
