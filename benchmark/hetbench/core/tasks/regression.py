"""A row has a number."""

from typing import Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.metrics import Predictions
from hetbench.core.strata import fractional_ranks, quantile_strata
from hetbench.core.tasks.base import ColumnReader, OutputColumns, Profile, Task
from hetbench.core.text import quoted, rounded


class Regression(Task):
    """Its codes are its values, and its matrix is one column of them."""

    name = "regression"
    family, noun, plural = "regression", "value of the target", "number"
    profile_heading = "Mean ± sd"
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
    tuning_metric, tuning_goal = "rmse", "root mean squared error"
    verdict_metric, signal_metric, chance = "r2", "spearman", 0
    # Every split's model predicts in the same units, and the variance of a few test rows is a poor yardstick for R².
    pools_splits = True
    score_sources = ("predict",)

    def guessed(self, truth: Array, means: Array) -> Predictions:
        predicted = np.broadcast_to(means, truth.shape)
        return Predictions(truth, predicted, predicted)

    def unlike_pairs(self, truth: Array, weights: Array) -> Array:
        return weights.sum(axis=1) ** 2 - (weights**2).sum(axis=1)  # ties are few

    def profile(self, y: Array) -> Profile:
        return Profile(len(y), [len(y)], float(y.mean()), float(y.std(ddof=1)) if np.ptp(y) else 0)

    def described(self, profile: Profile) -> str:
        return f"a numeric target, {quoted(self.names[0])} (mean ± sd {self.in_brief(profile)})"

    def in_brief(self, profile: Profile) -> str:
        mean, sd = profile.mean or 0, profile.sd or 0
        return f"{rounded(mean, sd or mean)} ± {rounded(sd, sd)}"

    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        if typed is not None:
            problem = f"--positive names a class, and the target of {dataset} is a number."
            raise InputError(f"{problem} Leave it out, or give --task classification.")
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
