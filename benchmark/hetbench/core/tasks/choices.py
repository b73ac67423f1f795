"""What classes and labels share: a model scores each, and a threshold turns the scores into a choice."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.tasks.base import ColumnReader, OutputColumns, Profile, Task
from hetbench.core.text import count, listed

_MOST_THRESHOLDS = 100


class Classification(Task):
    """Its matrix holds *indicators*: whether each row has each class or label."""

    profile_heading = "Prevalence"
    verdict_metric, signal_metric, chance = "auc", "auc", 0.5
    pools_splits = False
    score_sources: ClassVar[tuple[str, ...]] = ("predict_proba", "decision_function", "predict")
    may_get_pairwise_scores: ClassVar[bool] = False  # from a decision function, as of an SVM

    def measure(self, predictions: Predictions) -> dict[str, float]:
        """With how many classes or labels had to be left out of the AUC."""
        is_constant = predictions.truth.all(axis=0) | ~predictions.truth.any(axis=0)
        return super().measure(predictions) | {"labels_without_auc": int(is_constant.sum())}

    def guessed(self, truth: Array, means: Array) -> Predictions:
        probabilities = np.broadcast_to(means, truth.shape)
        return Predictions(truth, probabilities, self.decide(probabilities - 0.5), probabilities, self.positive)

    def unlike_pairs(self, truth: Array, weights: Array) -> Array:
        return ((weights @ truth) * (weights @ ~truth)).sum(axis=1)

    def profile(self, y: Array) -> Profile:
        return Profile(len(y), self.matrix(y).sum(axis=0).tolist())

    def described(self, profile: Profile) -> str:
        counts = listed(f"{size:,} '{name}'" for name, size in zip(self.names, profile.sizes, strict=True))
        return f"{count(len(self.names), self.noun, self.plural)} ({counts})"

    def in_brief(self, profile: Profile) -> str:
        named = zip(self.names, profile.sizes, strict=True)
        return listed((f"{name} {share_text(size, profile.rows)}" for name, size in named), 4)

    def ranked(self, y: Array) -> Array:
        return self.matrix(y)

    def as_predicted(self, scores: Array) -> Array:
        return scores >= 0.5

    @abstractmethod
    def classes_in(self, values: Array) -> tuple[Array, Array]:
        """What scikit-learn calls `classes_` after a fit on these values, and the column of each among the scores."""

    @abstractmethod
    def knows(self, values: Array) -> bool:
        """Whether they are of this task's classes or labels."""

    @abstractmethod
    def codes(self, values: Array) -> Array: ...

    # Thresholds

    @abstractmethod
    def decide(self, margins: Array) -> Array:
        """Indicators, from how far each score is above its threshold."""

    @abstractmethod
    def as_choices(self, present: Array, absent: Array) -> Array:
        """Choices × rows × outcomes, of which each row has exactly one: its class, or whether it has a label.

        Both are rows × classes or labels, with the value that stands for each one's presence and for its absence.
        """

    @abstractmethod
    def from_choices(self, choices: Array) -> Array:
        """The `present` of `as_choices`."""

    def decides_by_logs(self, are_probabilities: bool) -> bool:
        """Whether thresholds apply to the logarithms of the scores."""
        return False

    @abstractmethod
    def threshold_choices(self, held_out: Predictions) -> list[tuple[Predictions, list[Array]]]:
        """The parts of these predictions that can be tuned apart, each with the thresholds that are worth trying."""

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        """For a reader, from one for each class or label."""
        return thresholds

    @abstractmethod
    def decision_in_words(self, stated: Any) -> str:
        """How these stated thresholds turn probabilities into predictions."""

    # Tables of predictions. Each pair is the columns that stand before the scores, and those that stand after them.

    @abstractmethod
    def answer_columns(self, truth: Array, predicted: Array) -> tuple[OutputColumns, OutputColumns]: ...

    @abstractmethod
    def new_row_columns(self, predicted: Array) -> tuple[OutputColumns, OutputColumns]: ...

    @abstractmethod
    def read_indicators(self, prefix: str, column: ColumnReader) -> Array:
        """The "true" or the "predicted" ones, from a table that has `answer_columns`."""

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


def share_text(size: int, n_rows: int) -> str:
    return f"{size / n_rows:.0%}" if n_rows >= 5 else f"{size} of {n_rows}"


def rarest_first(sizes: dict[str, int]) -> str:
    return listed(f"'{name}' {sizes[name]:,}" for name in sorted(sizes, key=sizes.__getitem__))


def beside_names(names: Sequence[Any], values: Sequence[float]) -> str:
    return ", ".join(f"'{name}' {value:.4g}" for name, value in zip(names, values, strict=True))


def cuts_among(scores: Array) -> Array:
    """Thresholds between neighbouring scores, and beyond both ends."""
    distinct = np.unique(scores)
    cuts = np.concatenate([distinct[:1] - 1, (distinct[1:] + distinct[:-1]) / 2, distinct[-1:] + 1])
    # Closer together towards the ends, where the threshold for a rare class lies.
    shares = (1 - np.cos(np.linspace(0, np.pi, _MOST_THRESHOLDS))) / 2
    return cuts if len(cuts) <= _MOST_THRESHOLDS else np.unique(np.quantile(cuts, shares, method="nearest"))
