"""Multi-label classification, in which each row has any number of labels."""

from typing import Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import Predictions
from hetbench.core.tasks.base import ColumnReader, OutputColumns
from hetbench.core.tasks.choices import Classification, cuts_among


class MultiLabel(Classification):
    """A task in which each row has any number of labels. The codes are a matrix of 0 and 1."""

    name = "multi-label"
    family, noun = "multi-label", "label"
    default_methods = ("hetboost-auto", "pal-s-0.1", "ecc", "extra-trees", "logistic-regression", "dummy")
    main_metrics = ("auc", "micro-auc", "ndcg@3", "macro-f1", "hamming")
    tuning_metric, metric_for_rare = "auc", "macro-f1"
    is_multi_label = True
    is_headed_by_size = False  # as in the paper's Table 4

    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        if typed is not None:
            problem = Text(Option("positive"), f" names a class, but {dataset} is multi-label data.")
            raise InputError("unsuitable-option", problem, "Leave it out: each label is its own positive class.")
        return self

    def classes_in(self, values: Array) -> tuple[Array, Array]:
        return np.arange(len(self.names)), np.arange(len(self.names))

    def knows(self, values: Array) -> bool:
        return values.shape[1:] == (len(self.names),)

    def codes(self, values: Array) -> Array:
        return values.astype(np.int64)

    def matrix(self, y: Array) -> Array:
        return y >= 0.5

    def values(self, matrix: Array) -> Array:
        return matrix.astype(np.int64)

    def outcomes(self, y: Array) -> Array:
        return np.unique(y, axis=0, return_inverse=True)[1].ravel()

    def strata(self, y: Array) -> Array:
        return rarest_column(y)

    @staticmethod
    def suits(tags: Any) -> bool:
        classifier = tags.classifier_tags
        return classifier is not None and (classifier.multi_label or tags.target_tags.multi_output)

    @staticmethod
    def example_target(X: Array) -> Array:
        return (X[:, :3] > 0).astype(int)

    def can_be_fitted(self, y: Array) -> bool:
        return True

    def as_scores(self, returned: Array, source: str, seen: Array | None) -> Array:
        return returned

    def decide(self, margins: Array) -> Array:
        return margins > 0

    def as_choices(self, present: Array, absent: Array) -> Array:
        return np.stack([absent.T, present.T], axis=2)

    def from_choices(self, choices: Array) -> Array:
        return choices[:, :, 1].T

    def threshold_choices(self, held_out: Predictions) -> list[tuple[Predictions, list[Array]]]:
        # Every metric of labels is a mean over them, so each can have its own best threshold.
        choices = []
        for label in range(len(self.names)):
            one = Predictions(held_out.truth[:, [label]], held_out.scores[:, [label]], held_out.predicted[:, [label]])
            choices.append((one, [np.array([cut]) for cut in cuts_among(one.scores)]))
        return choices

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        return thresholds.clip(0, 1) if are_probabilities else thresholds

    def answer_columns(self, truth: Array, predicted: Array) -> tuple[OutputColumns, OutputColumns]:
        return self.by_name("true", self.values(truth)), self.by_name("predicted", self.values(predicted))

    def new_row_columns(self, predicted: Array) -> tuple[OutputColumns, OutputColumns]:
        joined = np.array(["; ".join(np.array(self.names)[row]) for row in predicted])
        return {"predicted": joined}, self.by_name("predicted", self.values(predicted))

    def read_indicators(self, prefix: str, column: ColumnReader) -> Array:
        return np.column_stack([column(f"{prefix}:{name}").astype(float) == 1 for name in self.names])


def rarest_column(marks: Array) -> Array:
    """Return, for each row of a 0/1 matrix, the rank by rarity of its rarest column. Rows of zeros rank last."""
    by_rarity = np.argsort(marks.sum(axis=0), kind="stable")
    return np.column_stack([marks[:, by_rarity], np.ones(len(marks))]).argmax(axis=1)
