"""Regression, in which each row has a numeric target."""

from typing import Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import Predictions
from hetbench.core.strata import fractional_ranks, quantile_strata
from hetbench.core.tasks.base import ColumnReader, OutputColumns, Profile, Task


class Regression(Task):
    """A task with a numeric target. Its codes are its values, and its matrix is one column of them."""

    name = "regression"
    family, noun = "regression", "value of the target"
    default_methods = (
        "hetboost-auto",
        "sq-s",
        "ridge",
        "elastic-net",
        "pls",
        "svm",
        "extra-trees",
        "hist-gradient-boosting",
        "dummy",
    )
    main_metrics = ("rmse", "mae", "r2", "spearman")
    tuning_metric = adapted_tuning_metric = "rmse"
    verdict_metric, signal_metric, chance = "r2", "spearman", 0
    # Every split's model predicts in the same units, and the variance of a few test rows is a poor yardstick for R².
    pools_splits = True
    score_sources = ("predict",)
    needs_regressor = True

    def guessed(self, truth: Array, means: Array) -> Predictions:
        predicted = np.broadcast_to(means, truth.shape)
        return Predictions(truth, predicted, predicted)

    def unlike_pairs(self, truth: Array, weights: Array) -> Array:
        return weights.sum(axis=1) ** 2 - (weights**2).sum(axis=1)  # equal targets are rare, and are ignored

    def profile(self, y: Array) -> Profile:
        return Profile(len(y), [len(y)], float(y.mean()), float(y.std(ddof=1)) if np.ptp(y) else 0)

    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        if typed is not None:
            raise InputError(
                "unsuitable-option",
                Text(Option("positive"), f" names a class, but the target of {dataset} is numeric."),
                "Leave it out.",
                Text("If the numbers stand for classes, give ", Option("task", "classification"), "."),
            )
        return self

    def matrix(self, y: Array) -> Array:
        return y.reshape(-1, 1)

    def values(self, matrix: Array) -> Array:
        return matrix[:, 0]

    def ranked(self, y: Array) -> Array:
        return self.matrix(fractional_ranks(y))

    def outcomes(self, y: Array) -> Array:
        return np.unique(y, return_inverse=True)[1]

    def strata(self, y: Array) -> Array:
        return quantile_strata(y)

    kinds = inner_strata = strata

    @staticmethod
    def suits(tags: Any) -> bool:
        return tags.estimator_type == "regressor" and tags.target_tags.single_output

    @staticmethod
    def example_target(X: Array) -> Array:
        return X[:, 0] + X[:, 1] ** 2

    def can_be_fitted(self, y: Array) -> bool:
        return bool(np.ptp(y) > 0)

    def as_scores(self, returned: Array, source: str, seen: Array | None) -> Array:
        return self.matrix(returned) if returned.ndim == 1 else returned

    def as_predicted(self, scores: Array) -> Array:
        return scores

    def held_out_columns(self, predictions: Predictions, score_kind: str) -> OutputColumns:
        return {"true": self.values(predictions.truth), "predicted": self.values(predictions.predicted)}

    def read_predictions(self, column: ColumnReader) -> Predictions:
        truth, predicted = (self.matrix(column(name).astype(float)) for name in ("true", "predicted"))
        return Predictions(truth, predicted, predicted)
