"""What every task must know, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric, Predictions, TaskName, metric_named, metrics_of
from hetbench.core.text import count, listed

Columns = dict[str, Array]  # of a table, by name


_MOST_THRESHOLDS = 100


@dataclass(frozen=True)
class Task(ABC):
    names: tuple[Any, ...]  # of the classes or the labels, in the order of their codes
    positive: int | None = None  # the class that is looked for

    name: ClassVar[TaskName]
    family: ClassVar[str]  # tasks of one family have the same metrics, and so share a table
    noun: ClassVar[str]
    plural: ClassVar[str]
    default_methods: ClassVar[tuple[str, ...]]
    main_metrics: ClassVar[tuple[str, ...]]  # shown side by side for one data set
    tuning_metric: ClassVar[str]  # unless --optimise names another
    tuning_goal: ClassVar[str]  # that metric in words
    metric_for_rare: ClassVar[str]  # for --optimise, where some classes or labels are rare
    is_headed_by_size: ClassVar[bool] = True  # a built-in set in a table, even at one training size
    needs_every_stratum: ClassVar[bool]  # on both sides of a split
    score_sources: ClassVar[tuple[str, ...]] = ("predict_proba", "decision_function", "predict")  # the best first
    may_get_pairwise_scores: ClassVar[bool] = False  # from a decision function, as of an SVM

    def __str__(self) -> str:
        return self.name

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return metrics_of(self.name)

    def metric(self, name: str) -> Metric:
        return metric_named(name, self.name)

    @property
    def has_positive(self) -> bool:
        return self.positive is not None

    @property
    def positive_name(self) -> Any:
        return None if self.positive is None else self.names[self.positive]

    @property
    def n_scores(self) -> int:
        """How many a model has to learn."""
        return len(self.names)

    def measure(self, predictions: Predictions) -> dict[str, float]:
        """Every metric, and how many classes or labels had to be left out of the AUC."""
        values = {metric.name: metric.of(predictions) for metric in self.metrics}
        is_constant = predictions.truth.all(axis=0) | ~predictions.truth.any(axis=0)
        return values | {"labels_without_auc": int(is_constant.sum())}

    def guessed(self, truth: Array, probabilities: Array) -> Predictions:
        """Of a model that gives these probabilities: the same to every row, or a row of them to each."""
        probabilities = np.broadcast_to(probabilities, truth.shape)
        return Predictions(truth, probabilities, self.decide(probabilities - 0.5), probabilities, self.positive)

    def by_name(self, prefix: str, matrix: Array) -> Columns:
        return {f"{prefix}:{name}": column for name, column in zip(self.names, matrix.T, strict=True)}

    # Words. `sizes` has the number of rows of each class or label.

    def described(self, sizes: dict[str, int]) -> str:
        counts = listed(f"{size:,} '{name}'" for name, size in sizes.items())
        return f"{count(len(self.names), self.noun, self.plural)} ({counts})"

    def prevalence(self, sizes: Sequence[int], n_rows: int) -> str:
        return listed((f"{name} {share_text(size, n_rows)}" for name, size in zip(self.names, sizes, strict=True)), 4)

    @abstractmethod
    def imbalance(self, sizes: dict[str, int], n_rows: int) -> str:
        """To follow a data set's name. Empty where nothing is rare."""

    # The target

    @abstractmethod
    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        """Looking for the class that --positive names, or else for the rarest in `y`."""

    @abstractmethod
    def classes_in(self, values: Array) -> tuple[Array, Array]:
        """What scikit-learn calls `classes_` after a fit on these values, and the column of each among the scores."""

    @abstractmethod
    def knows(self, values: Array) -> bool:
        """Whether they are of this task's classes or labels."""

    @abstractmethod
    def codes(self, values: Array) -> Array: ...

    @abstractmethod
    def indicators(self, y: Array) -> Array: ...

    @abstractmethod
    def values(self, indicators: Array) -> Array: ...

    @abstractmethod
    def outcomes(self, y: Array) -> Array:
        """A number for each row, equal where the targets are."""

    @abstractmethod
    def strata(self, y: Array) -> Array:
        """A number for each row. A split gives each of its sides a fair share of every one."""

    # Models

    @staticmethod
    @abstractmethod
    def suits(tags: Any) -> bool:
        """Whether a classifier with these scikit-learn tags can do the task."""

    @staticmethod
    @abstractmethod
    def example_target(X: Array) -> Array:
        """Codes for a tiny fit on random rows."""

    @abstractmethod
    def can_be_fitted(self, y: Array) -> bool: ...

    @abstractmethod
    def as_matrix(self, returned: Array, source: str, seen: Array | None) -> Array:
        """Rows × classes or labels, from what an estimator's method `source` returned. `seen` is its `classes_`."""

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
    def held_out_columns(self, truth: Array, predicted: Array) -> tuple[Columns, Columns]: ...

    @abstractmethod
    def new_row_columns(self, predicted: Array) -> tuple[Columns, Columns]: ...

    @abstractmethod
    def read_indicators(self, prefix: str, column: Callable[[str], Array]) -> Array:
        """The "true" or the "predicted" ones, from a table that has `held_out_columns`."""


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
