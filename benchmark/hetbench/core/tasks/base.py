"""The interface of a task, and the behaviour that all tasks share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from hetbench.core.arrays import Array
from hetbench.core.metrics import Metric, Predictions, TaskName, metric_named, metrics_of

OutputColumns = dict[str, Array]  # the columns of a table of predictions, by name
ColumnReader = Callable[[str], Array]


class Profile(NamedTuple):
    """The summary that a run keeps of the targets of some rows."""

    rows: int
    sizes: Sequence[int]  # the number of rows with each class or label; in regression, of all rows
    mean: float | None = None  # the mean and the standard deviation are set only in regression
    sd: float | None = None

    @property
    def totals(self) -> Sequence[float]:
        """The sum of each column of the target matrix."""
        return self.sizes if self.mean is None else [self.rows * self.mean]

    @property
    def varies(self) -> bool:
        return bool(self.sd) or any(0 < size < self.rows for size in self.sizes)


@dataclass(frozen=True)
class Task(ABC):
    """A kind of prediction problem, with the names of one data set's classes, labels or numeric target."""

    names: tuple[Any, ...]  # in the order of their codes
    positive: int | None = None  # the code of the positive class, which sensitivity refers to

    name: ClassVar[TaskName]
    family: ClassVar[str]  # tasks of one family have the same metrics, and so share a table
    noun: ClassVar[str]  # what a message calls one value of the target, such as "class"
    default_methods: ClassVar[tuple[str, ...]]
    main_metrics: ClassVar[tuple[str, ...]]  # shown side by side for one data set
    tuning_metric: ClassVar[str]  # what the paper's protocol tunes for, unless the user names another metric
    adapted_tuning_metric: ClassVar[str]  # the same for a user's data: it prefers what `verdict_metric` prefers
    verdict_metric: ClassVar[str]  # what the verdict judges, unless the user names another metric
    signal_metric: ClassVar[str]  # depends only on the ranking of rows, so that chance always scores the same
    chance: ClassVar[float]  # the score of random predictions on `signal_metric`
    pools_splits: ClassVar[bool]  # a verdict scores the test rows of all the splits together, and not split by split
    metric_for_rare: ClassVar[str] = ""  # the metric to suggest tuning for if some classes or labels are rare
    is_headed_by_size: ClassVar[bool] = True  # a table always shows the training size of a built-in data set
    needs_every_stratum: ClassVar[bool] = False  # each stratum must have rows on both sides of a split
    score_sources: ClassVar[tuple[str, ...]]  # the estimator methods that can give scores, in order of preference
    needs_regressor: ClassVar[bool] = False  # if not, it needs a classifier
    is_multi_label: ClassVar[bool] = False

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
        """The number of outputs that a model has to learn."""
        return len(self.names)

    def measure(self, predictions: Predictions) -> dict[str, float]:
        return {metric.name: metric.of(predictions) for metric in self.metrics}

    @abstractmethod
    def guessed(self, truth: Array, means: Array) -> Predictions:
        """Return the predictions of a model that expects these means of the target matrix, overall or for each row."""

    @abstractmethod
    def unlike_pairs(self, truth: Array, weights: Array) -> Array:
        """Return, for each weighting of the rows, the number of ordered pairs of rows whose targets differ."""

    # The target

    @abstractmethod
    def profile(self, y: Array) -> Profile:
        """Summarise these codes, for the record of a run."""

    @abstractmethod
    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        """Return the task with the positive class that the user typed, or else with the rarest class in `y`."""

    def with_positive_by_name(self, y: Array) -> Self:
        """Return the task with the positive class that the names suggest, such as "yes", or else the rarest in `y`."""
        return self

    def has_rare_class(self, y: Array) -> bool:
        """Return whether some class is so much rarer in `y` than the commonest that models will seldom predict it."""
        return False

    @abstractmethod
    def matrix(self, y: Array) -> Array:
        """Convert codes to the target matrix."""

    @abstractmethod
    def values(self, matrix: Array) -> Array:
        """Convert the target matrix to the user's own values."""

    @abstractmethod
    def ranked(self, y: Array) -> Array:
        """Return the target matrix on a scale from 0 to 1, on which outliers cannot dominate."""

    @abstractmethod
    def outcomes(self, y: Array) -> Array:
        """Return an integer for each row, which is the same for rows with equal targets."""

    def kinds(self, y: Array) -> Array:
        """Return an integer for each row, which is the same for rows with equal or similar targets."""
        return self.outcomes(y)

    @abstractmethod
    def strata(self, y: Array) -> Array:
        """Return the stratum of each row. Each side of a split gets a proportional share of every stratum."""

    def inner_strata(self, y: Array) -> Array:
        """Return what the inner folds are stratified by. A matrix of labels leaves them unstratified."""
        return y

    # Models

    @staticmethod
    @abstractmethod
    def suits(tags: Any) -> bool:
        """Return whether an estimator with these scikit-learn tags can do the task."""

    @staticmethod
    @abstractmethod
    def example_target(X: Array) -> Array:
        """Return made-up codes for the random rows `X`, for a tiny warm-up fit."""

    @abstractmethod
    def can_be_fitted(self, y: Array) -> bool:
        """Return whether these codes vary enough to fit a model to."""

    @abstractmethod
    def as_scores(self, returned: Array, source: str, seen: Array | None) -> Array:
        """Convert what the estimator's method `source` returned to a column for each name. `seen` is its `classes_`."""

    @abstractmethod
    def as_predicted(self, scores: Array) -> Array:
        """Convert the result of `as_scores` for the method `predict` to the form of the target matrix."""

    def looks_pairwise(self, decision_values: Array, predicted: Array) -> bool:
        """Return whether a decision function seems to score pairs of classes, as an SVM's can, and not classes."""
        return False

    # The table of held-out predictions

    @abstractmethod
    def held_out_columns(self, predictions: Predictions, score_kind: str) -> OutputColumns:
        """Return the columns in which a run stores these predictions."""

    @abstractmethod
    def read_predictions(self, column: ColumnReader) -> Predictions:
        """Read predictions back from a table that has the columns of `held_out_columns`."""
