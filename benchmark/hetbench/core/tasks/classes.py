"""Binary and multi-class classification, in which each row has exactly one class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import unknown_name
from hetbench.core.metrics import Predictions
from hetbench.core.tasks.base import ColumnReader, OutputColumns
from hetbench.core.tasks.choices import Classification, cuts_among
from hetbench.core.tasks.class_names import positive_candidates

_PEERS = ("svm", "extra-trees", "hist-gradient-boosting", "logistic-regression", "dummy")
_RARE = 4  # a class is rare if another has this many times its rows


class Classes(Classification):
    """A task in which each row has one class. The code of a class is its position among the names."""

    family, noun = "single-label", "class"
    tuning_metric, metric_for_rare = "error", "balanced-error"
    needs_every_stratum = True

    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        if typed is None:
            return self._with_rarest(range(len(self.names)), y)
        for spelling in str, str.casefold, _as_number:
            matching = [code for code, name in enumerate(self.names) if spelling(name) == spelling(typed)]
            if len(matching) == 1:
                return replace(self, positive=matching[0])
        error = unknown_name("positive class", typed, self.names)
        error.prefix(f"{dataset}: ")
        raise error

    def with_positive_by_name(self, y: Array) -> Self:
        return self._with_rarest(positive_candidates(self.names), y)

    def _with_rarest(self, candidates: Sequence[int], y: Array) -> Self:
        sizes = self.matrix(y).sum(axis=0)
        return replace(self, positive=min(reversed(candidates), key=sizes.__getitem__))  # a tie goes to the last

    def has_rare_class(self, y: Array) -> bool:
        sizes = np.unique(y, return_counts=True)[1]
        return bool(sizes.max() >= _RARE * sizes.min())

    @property
    def classes(self) -> Array:
        return np.array(self.names)

    def classes_in(self, values: Array) -> tuple[Array, Array]:
        classes = np.unique(values)
        return classes, self.codes(classes)

    def knows(self, values: Array) -> bool:
        return values.ndim == 1 and set(values.tolist()) <= set(self.classes.tolist())

    def codes(self, values: Array) -> Array:
        code_of = {name: code for code, name in enumerate(self.classes.tolist())}
        if unknown := set(values.tolist()) - code_of.keys():
            raise ValueError(f"y has the class {unknown.pop()!r}, which is not among {list(code_of)}.")
        return np.array([code_of[name] for name in values.tolist()])

    def matrix(self, y: Array) -> Array:
        return y.reshape(-1, 1) == np.arange(len(self.names))

    def values(self, matrix: Array) -> Array:
        return self.classes[matrix.argmax(axis=1)]

    def outcomes(self, y: Array) -> Array:
        return y

    strata = outcomes

    def can_be_fitted(self, y: Array) -> bool:
        return bool(np.ptp(y) > 0)

    def as_scores(self, returned: Array, source: str, seen: Array | None) -> Array:
        every = np.arange(len(self.names))
        if source == "predict":
            if not np.isin(returned, every).all():
                raise ValueError("predict must return one of the training classes for each row")
            return self.matrix(returned).astype(float)
        seen = every if seen is None else seen
        is_second_class_only = returned.size == len(returned) and len(seen) == 2
        if is_second_class_only:
            returned = np.column_stack([1 - returned if source == "predict_proba" else -returned, returned])
        if returned.shape[1:] != (len(seen),):
            raise ValueError(f"{source} returned shape {returned.shape} for {len(seen)} classes")
        lowest = min(returned.min(), 0)  # for a class that training did not see
        matrix = np.full((len(returned), len(every)), lowest, float)
        matrix[:, np.asarray(seen, int)] = returned
        return matrix

    def decide(self, margins: Array) -> Array:
        return self.matrix(margins.argmax(axis=1))

    def as_choices(self, present: Array, absent: Array) -> Array:
        return present[None]

    def from_choices(self, choices: Array) -> Array:
        return choices[0]

    def answer_columns(self, truth: Array, predicted: Array) -> tuple[OutputColumns, OutputColumns]:
        return {"true": self.values(truth), "predicted": self.values(predicted)}, {}

    def new_row_columns(self, predicted: Array) -> tuple[OutputColumns, OutputColumns]:
        return {"predicted": self.values(predicted)}, {}

    def read_indicators(self, prefix: str, column: ColumnReader) -> Array:
        return self.matrix(self.codes(column(prefix)))


class Binary(Classes):
    name = "binary"
    default_methods = ("hetboost-auto", "log-s", *_PEERS)
    main_metrics = ("error", "balanced-error", "auc", "sensitivity", "specificity")
    # Two classes' probabilities saturate into ties, where the decision function does not.
    score_sources = ("decision_function", "predict_proba", "predict")

    @property
    def n_scores(self) -> int:
        return 1

    @staticmethod
    def suits(tags: Any) -> bool:
        return tags.classifier_tags is not None and tags.target_tags.single_output

    @staticmethod
    def example_target(X: Array) -> Array:
        return np.arange(len(X)) % 2

    def threshold_choices(self, held_out: Predictions) -> list[tuple[Predictions, list[Array]]]:
        return [(held_out, [np.array([0, cut]) for cut in cuts_among(np.diff(held_out.scores, axis=1))])]

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        """Return a single threshold for the positive class's score, given that the two scores sum to 1 or to 0."""
        lead = 2 * thresholds[self.positive] - thresholds.sum()
        return np.clip((1 + lead) / 2, 0, 1) if are_probabilities else lead / 2


class MultiClass(Classes):
    name = "multi-class"
    default_methods = ("hetboost-auto", "pal-s-0.1", *_PEERS)
    main_metrics = ("error", "balanced-error", "auc", "macro-f1")

    @staticmethod
    def suits(tags: Any) -> bool:
        return Binary.suits(tags) and tags.classifier_tags.multi_class

    @staticmethod
    def example_target(X: Array) -> Array:
        return np.arange(len(X)) % 3

    def decides_by_logs(self, are_probabilities: bool) -> bool:
        return are_probabilities

    def threshold_choices(self, held_out: Predictions) -> list[tuple[Predictions, list[Array]]]:
        # One number says how far rare classes are favoured: a threshold for each would follow the noise.
        log_priors = np.log((held_out.truth.sum(axis=0) + 1) / len(held_out.truth))
        return [(held_out, [power * log_priors for power in np.linspace(0, 2, 9)])]

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        return thresholds / thresholds.sum() if are_probabilities else thresholds

    def looks_pairwise(self, decision_values: Array, predicted: Array) -> bool:
        # Three classes have three pairs, so the shape cannot tell. Such values mostly disagree with the predictions.
        agrees = (predicted & self.decide(decision_values)).any(axis=1)
        return bool(agrees.mean() < 0.5)


def _as_number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
