"""What all classification tasks share: a model scores each class or label, and thresholds make the decisions."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.tasks.base import ColumnReader, OutputColumns, Profile, Task

_MOST_THRESHOLDS = 100


class Classification(Task):
    """A task whose target matrix holds *indicators*: whether each row has each class or label."""

    verdict_metric, signal_metric, chance = "auc", "auc", 0.5
    adapted_tuning_metric = "auc"
    pools_splits = False
    score_sources: ClassVar[tuple[str, ...]] = ("predict_proba", "decision_function", "predict")

    def measure(self, predictions: Predictions) -> dict[str, float]:
        """Return every metric, and the number of classes or labels that had to be left out of the AUC."""
        is_constant = predictions.truth.all(axis=0) | ~predictions.truth.any(axis=0)
        return super().measure(predictions) | {"labels_without_auc": int(is_constant.sum())}

    def guessed(self, truth: Array, means: Array) -> Predictions:
        probabilities = np.broadcast_to(means, truth.shape)
        return Predictions(truth, probabilities, self.decide(probabilities - 0.5), probabilities, self.positive)

    def unlike_pairs(self, truth: Array, weights: Array) -> Array:
        return ((weights @ truth) * (weights @ ~truth)).sum(axis=1)

    def profile(self, y: Array) -> Profile:
        return Profile(len(y), self.matrix(y).sum(axis=0).tolist())

    def ranked(self, y: Array) -> Array:
        return self.matrix(y)

    def as_predicted(self, scores: Array) -> Array:
        return scores >= 0.5

    @abstractmethod
    def classes_in(self, values: Array) -> tuple[Array, Array]:
        """Return scikit-learn's `classes_` for a fit on these values, and the column of each among the scores."""

    @abstractmethod
    def knows(self, values: Array) -> bool:
        """Return whether all these values are classes or labels of this task."""

    @abstractmethod
    def codes(self, values: Array) -> Array:
        """Convert the user's own values to codes."""

    # Thresholds

    @abstractmethod
    def decide(self, margins: Array) -> Array:
        """Return the predicted indicators, given how far each score is above its threshold."""

    @abstractmethod
    def as_choices(self, present: Array, absent: Array) -> Array:
        """Rearrange values by class or label into an array of choices × rows × outcomes.

        A *choice* is a question with exactly one outcome for each row: which class it has, or whether it has one label.
        `present` and `absent` are rows × classes or labels, and hold the values for having and for lacking each.
        """

    @abstractmethod
    def from_choices(self, choices: Array) -> Array:
        """Undo `as_choices`, and return its argument `present`."""

    def decides_by_logs(self, are_probabilities: bool) -> bool:
        """Return whether thresholds apply to the logarithms of the scores."""
        return False

    @abstractmethod
    def threshold_choices(self, held_out: Predictions) -> list[tuple[Predictions, list[Array]]]:
        """Split predictions into parts that can be tuned separately, each with its candidate thresholds."""

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        """Convert the internal thresholds, one for each class or label, to the form that is shown to the user."""
        return thresholds

    # Tables of predictions. Each pair is the columns that stand before the scores, and those that stand after them.

    @abstractmethod
    def answer_columns(self, truth: Array, predicted: Array) -> tuple[OutputColumns, OutputColumns]: ...

    @abstractmethod
    def new_row_columns(self, predicted: Array) -> tuple[OutputColumns, OutputColumns]: ...

    @abstractmethod
    def read_indicators(self, prefix: str, column: ColumnReader) -> Array:
        """Read the "true" or the "predicted" indicators from a table that has the columns of `answer_columns`."""

    def by_name(self, prefix: str, matrix: Array) -> OutputColumns:
        return {f"{prefix}:{name}": column for name, column in zip(self.names, matrix.T, strict=True)}

    def held_out_columns(self, predictions: Predictions, score_kind: str) -> OutputColumns:
        truth, scores, predicted, probabilities, _ = predictions
        before, after = self.answer_columns(truth, predicted)
        chances = self.by_name("probability", np.full(scores.shape, np.nan) if probabilities is None else probabilities)
        return before | self.by_name("score", scores) | {"score_kind": np.array(score_kind)} | after | chances

    def read_predictions(self, column: ColumnReader) -> Predictions:
        scores, probabilities = (
            np.column_stack([column(f"{prefix}:{name}") for name in self.names]).astype(float)
            for prefix in ("score", "probability")
        )
        truth, predicted = self.read_indicators("true", column), self.read_indicators("predicted", column)
        return Predictions(truth, scores, predicted, probabilities, self.positive)


def cuts_among(scores: Array) -> Array:
    """Return candidate thresholds: between neighbouring scores, and beyond both ends."""
    distinct = np.unique(scores)
    cuts = np.concatenate([distinct[:1] - 1, (distinct[1:] + distinct[:-1]) / 2, distinct[-1:] + 1])
    # They are closer together towards the ends, where the threshold for a rare class lies.
    shares = (1 - np.cos(np.linspace(0, np.pi, _MOST_THRESHOLDS))) / 2
    return cuts if len(cuts) <= _MOST_THRESHOLDS else np.unique(np.quantile(cuts, shares, method="nearest"))
