"""What every task must know, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric, Predictions, TaskName, metric_named, metrics_of

OutputColumns = dict[str, Array]  # of a table, by name
ColumnReader = Callable[[str], Array]


class Profile(NamedTuple):
    """What a run keeps of the targets of some rows."""

    rows: int
    sizes: Sequence[int]  # the rows of each class or label; for a number, all of them
    mean: float | None = None  # these two are of a number
    sd: float | None = None

    @property
    def totals(self) -> Sequence[float]:
        """The sum of each column of the targets' matrix."""
        return self.sizes if self.mean is None else [self.rows * self.mean]

    @property
    def varies(self) -> bool:
        return bool(self.sd) or any(0 < size < self.rows for size in self.sizes)


@dataclass(frozen=True)
class Task(ABC):
    names: tuple[Any, ...]  # of the classes or the labels, in the order of their codes; or of the one number
    positive: int | None = None  # the class that is looked for

    name: ClassVar[TaskName]
    family: ClassVar[str]  # tasks of one family have the same metrics, and so share a table
    noun: ClassVar[str]
    plural: ClassVar[str]
    profile_heading: ClassVar[str]  # over a column of `in_brief`
    default_methods: ClassVar[tuple[str, ...]]
    main_metrics: ClassVar[tuple[str, ...]]  # shown side by side for one data set
    tuning_metric: ClassVar[str]  # unless --optimise names another
    tuning_goal: ClassVar[str]  # that metric in words
    verdict_metric: ClassVar[str]  # likewise
    signal_metric: ClassVar[str]  # it asks only whether rows are put in order, so that chance always scores the same
    chance: ClassVar[float]  # by that metric
    pools_splits: ClassVar[bool]  # a verdict scores the test rows of all the splits together, and not split by split
    metric_for_rare: ClassVar[str] = ""  # for --optimise, where some classes or labels are rare
    is_headed_by_size: ClassVar[bool] = True  # a built-in set in a table, even at one training size
    needs_every_stratum: ClassVar[bool] = False  # on both sides of a split
    score_sources: ClassVar[tuple[str, ...]]  # an estimator's methods, the best first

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
        return {metric.name: metric.of(predictions) for metric in self.metrics}

    @abstractmethod
    def guessed(self, truth: Array, means: Array) -> Predictions:
        """Of a model that expects these of the targets' matrix: the same of every row, or a row of them of each."""

    @abstractmethod
    def unlike_pairs(self, truth: Array, weights: Array) -> Array:
        """For each weighting of the rows, how many ordered pairs of them differ in their target."""

    # Words

    @abstractmethod
    def profile(self, y: Array) -> Profile: ...

    @abstractmethod
    def described(self, profile: Profile) -> str:
        """To follow "The data had"."""

    @abstractmethod
    def in_brief(self, profile: Profile) -> str: ...

    def imbalance(self, sizes: dict[str, int], n_rows: int) -> str:
        """To follow a data set's name. Empty where nothing is rare."""
        return ""

    # The target

    @abstractmethod
    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        """Looking for the class that --positive names, or else for the rarest in `y`."""

    @abstractmethod
    def matrix(self, y: Array) -> Array: ...

    @abstractmethod
    def values(self, matrix: Array) -> Array: ...

    @abstractmethod
    def ranked(self, y: Array) -> Array:
        """The matrix on a scale from 0 to 1, on which no few rows outweigh the rest."""

    @abstractmethod
    def outcomes(self, y: Array) -> Array:
        """A code for each row, equal where the targets are."""

    def kinds(self, y: Array) -> Array:
        """A code for each row, equal where the targets are much the same."""
        return self.outcomes(y)

    @abstractmethod
    def strata(self, y: Array) -> Array:
        """A code for each row. A split gives each of its sides a fair share of every one."""

    def inner_strata(self, y: Array) -> Array:
        """What inner folds are stratified by. They leave a matrix of labels unstratified."""
        return y

    # Models

    @staticmethod
    @abstractmethod
    def suits(tags: Any) -> bool:
        """Whether an estimator with these scikit-learn tags can do the task."""

    @staticmethod
    @abstractmethod
    def example_target(X: Array) -> Array:
        """Codes for a tiny fit on random rows."""

    @abstractmethod
    def can_be_fitted(self, y: Array) -> bool: ...

    @abstractmethod
    def as_scores(self, returned: Array, source: str, seen: Array | None) -> Array:
        """A column for each name, from what an estimator's method `source` returned. `seen` is its `classes_`."""

    @abstractmethod
    def as_predicted(self, scores: Array) -> Array:
        """A matrix like the targets', from the scores that stand for what `predict` returned."""

    # The table of held-out predictions

    @abstractmethod
    def held_out_columns(self, predictions: Predictions, score_kind: str) -> OutputColumns: ...

    @abstractmethod
    def read_predictions(self, column: ColumnReader) -> Predictions:
        """From a table that has `held_out_columns`."""
