"""What is predicted: one of two classes, one of several, or any number of labels.

A target comes in three forms. Its *values* are the user's own. Its *codes* are what a data set and an estimator hold,
`y`. Its *indicators* are what metrics compare: a matrix of rows × classes or labels.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError, unknown
from hetbench.core.metrics import Metric, Predictions, TaskName, metric_named, metrics_of
from hetbench.core.text import count, listed

Columns = dict[str, Array]  # of a table, by name

_PEERS = ("svm", "extra-trees", "hist-gradient-boosting", "logistic-regression", "dummy")
_MOST_THRESHOLDS = 100
_UNBALANCED = 2  # times as many rows in the largest class as in the smallest
_RARE_LABEL = 0.1  # of the rows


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
        return listed((f"{name} {_share(size, n_rows)}" for name, size in zip(self.names, sizes, strict=True)), 4)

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
    def covering(self, values: Array) -> "Task":
        """This task or, if the values are of other classes or labels, theirs."""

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


class Classes(Task):
    """Each row has one. Its code is the class's position among the names."""

    family, noun, plural = "single-label", "class", "classes"
    tuning_metric, tuning_goal, metric_for_rare = "error", "accuracy", "balanced-error"
    needs_every_stratum = True

    def imbalance(self, sizes: dict[str, int], n_rows: int) -> str:
        is_unbalanced = sizes and max(sizes.values()) >= _UNBALANCED * min(sizes.values())
        return f"has unbalanced classes ({_rarest_first(sizes)})" if is_unbalanced else ""

    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        if typed is None:
            sizes = self.indicators(y).sum(axis=0)
            return replace(self, positive=int(np.flatnonzero(sizes == sizes.min())[-1]))
        for spelling in str, str.casefold, _as_number:
            matching = [code for code, name in enumerate(self.names) if spelling(name) == spelling(typed)]
            if len(matching) == 1:
                return replace(self, positive=matching[0])
        raise InputError(f"{dataset}: {unknown('--positive class', typed, self.names)}")

    @property
    def classes(self) -> Array:
        return np.array(self.names)

    def classes_in(self, values: Array) -> tuple[Array, Array]:
        classes = np.unique(values)
        return classes, self.codes(classes)

    def covering(self, values: Array) -> Task:
        is_known = values.ndim == 1 and set(values.tolist()) <= set(self.classes.tolist())
        return self if is_known else _task_of_values(values)

    def codes(self, values: Array) -> Array:
        code_of = {name: code for code, name in enumerate(self.classes.tolist())}
        if strangers := set(values.tolist()) - code_of.keys():
            raise ValueError(f"y has the class {strangers.pop()!r}, which is not among {list(code_of)}.")
        return np.array([code_of[name] for name in values.tolist()])

    def indicators(self, y: Array) -> Array:
        return y.reshape(-1, 1) == np.arange(len(self.names))

    def values(self, indicators: Array) -> Array:
        return self.classes[indicators.argmax(axis=1)]

    def outcomes(self, y: Array) -> Array:
        return y

    strata = outcomes

    def can_be_fitted(self, y: Array) -> bool:
        return bool(np.ptp(y) > 0)

    def as_matrix(self, returned: Array, source: str, seen: Array | None) -> Array:
        every = np.arange(len(self.names))
        if source == "predict":
            if not np.isin(returned, every).all():
                raise ValueError("predict must return one of the training classes for each row")
            return self.indicators(returned).astype(float)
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
        return self.indicators(margins.argmax(axis=1))

    def as_choices(self, present: Array, absent: Array) -> Array:
        return present[None]

    def from_choices(self, choices: Array) -> Array:
        return choices[0]

    def held_out_columns(self, truth: Array, predicted: Array) -> tuple[Columns, Columns]:
        return {"true": self.values(truth), "predicted": self.values(predicted)}, {}

    def new_row_columns(self, predicted: Array) -> tuple[Columns, Columns]:
        return {"predicted": self.values(predicted)}, {}

    def read_indicators(self, prefix: str, column: Callable[[str], Array]) -> Array:
        return self.indicators(self.codes(column(prefix)))


class Binary(Classes):
    name = "binary"
    default_methods = ("hetboost-auto", "log-s", *_PEERS)
    main_metrics = ("error", "balanced-error", "auc", "sensitivity", "specificity")
    # Two classes' probabilities saturate into ties, where the decision function does not.
    score_sources = ("decision_function", "predict_proba", "predict")

    @property
    def n_scores(self) -> int:
        return 1

    def prevalence(self, sizes: Sequence[int], n_rows: int) -> str:
        return f"{self.positive_name} {_share(sizes[self.positive or 0], n_rows)}"

    def described(self, sizes: dict[str, int]) -> str:
        return f"{super().described(sizes)}, with '{self.positive_name}' as the positive class"

    @staticmethod
    def suits(tags: Any) -> bool:
        return tags.target_tags.single_output

    @staticmethod
    def example_target(X: Array) -> Array:
        return np.arange(len(X)) % 2

    def threshold_choices(self, held_out: Predictions) -> list[tuple[Predictions, list[Array]]]:
        return [(held_out, [np.array([0, cut]) for cut in _cuts(np.diff(held_out.scores, axis=1))])]

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        """One number, for the positive class's score. The two scores sum to 1, or else to 0."""
        lead = 2 * thresholds[self.positive] - thresholds.sum()
        return np.clip((1 + lead) / 2, 0, 1) if are_probabilities else lead / 2

    def decision_in_words(self, stated: Any) -> str:
        return f"a row is called '{self.positive_name}' where that class's probability is above {stated:.4g}"


class MultiClass(Classes):
    name = "multi-class"
    default_methods = ("hetboost-auto", "pal-s-0.1", *_PEERS)
    main_metrics = ("error", "balanced-error", "auc", "macro-f1")
    may_get_pairwise_scores = True

    @staticmethod
    def suits(tags: Any) -> bool:
        return tags.target_tags.single_output and tags.classifier_tags.multi_class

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

    def decision_in_words(self, stated: Any) -> str:
        each = _beside_names(self.names, stated)
        return f"a row gets the class whose probability is the greatest multiple of its threshold ({each})"


class MultiLabel(Task):
    """Each row has any of them. The codes are a matrix of 0 and 1."""

    name = "multi-label"
    family, noun, plural = "multi-label", "label", "labels"
    default_methods = ("hetboost-auto", "pal-s-0.1", "ecc", "extra-trees", "logistic-regression", "dummy")
    main_metrics = ("auc", "micro-auc", "ndcg@3", "macro-f1", "hamming")
    tuning_metric, tuning_goal, metric_for_rare = "auc", "label-averaged AUC", "macro-f1"
    is_headed_by_size = False  # as in the paper's Table 4
    needs_every_stratum = False

    def imbalance(self, sizes: dict[str, int], n_rows: int) -> str:
        rare = {name: size for name, size in sizes.items() if size < _RARE_LABEL * n_rows}
        return f"is unbalanced, with rare labels ({_rarest_first(rare)}, of {n_rows:,} rows)" if rare else ""

    def with_positive(self, y: Array, typed: str | None = None, dataset: str = "") -> Self:
        if typed is not None:
            raise InputError(
                f"--positive names a class, and {dataset} has labels, each its own positive. Leave it out."
            )
        return self

    def classes_in(self, values: Array) -> tuple[Array, Array]:
        return np.arange(len(self.names)), np.arange(len(self.names))

    def covering(self, values: Array) -> Task:
        return self if values.shape[1:] == (len(self.names),) else _task_of_values(values)

    def codes(self, values: Array) -> Array:
        return values.astype(np.int64)

    def indicators(self, y: Array) -> Array:
        return y >= 0.5

    def values(self, indicators: Array) -> Array:
        return indicators.astype(np.int64)

    def outcomes(self, y: Array) -> Array:
        return np.unique(y, axis=0, return_inverse=True)[1].ravel()

    def strata(self, y: Array) -> Array:
        return rarest_column(y)

    @staticmethod
    def suits(tags: Any) -> bool:
        return tags.classifier_tags.multi_label or tags.target_tags.multi_output

    @staticmethod
    def example_target(X: Array) -> Array:
        return (X[:, :3] > 0).astype(int)

    def can_be_fitted(self, y: Array) -> bool:
        return True

    def as_matrix(self, returned: Array, source: str, seen: Array | None) -> Array:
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
            choices.append((one, [np.array([cut]) for cut in _cuts(one.scores)]))
        return choices

    def stated_thresholds(self, thresholds: Array, are_probabilities: bool) -> Array:
        return thresholds.clip(0, 1) if are_probabilities else thresholds

    def decision_in_words(self, stated: Any) -> str:
        return f"a row gets each label whose probability is above its threshold ({_beside_names(self.names, stated)})"

    def held_out_columns(self, truth: Array, predicted: Array) -> tuple[Columns, Columns]:
        return self.by_name("true", self.values(truth)), self.by_name("predicted", self.values(predicted))

    def new_row_columns(self, predicted: Array) -> tuple[Columns, Columns]:
        joined = np.array(["; ".join(np.array(self.names)[row]) for row in predicted])
        return {"predicted": joined}, self.by_name("predicted", self.values(predicted))

    def read_indicators(self, prefix: str, column: Callable[[str], Array]) -> Array:
        return np.column_stack([column(f"{prefix}:{name}").astype(float) == 1 for name in self.names])


TASKS: dict[TaskName, type[Task]] = {task.name: task for task in (Binary, MultiClass, MultiLabel)}


def task_of(y: Array, names: Sequence[Any] | None = None) -> Task:
    """That of these codes. Without names, the classes or the labels go by their numbers."""
    if y.ndim == 2:
        return MultiLabel(tuple(names or range(y.shape[1])))
    names = tuple(names or range(y.max() + 1))
    return (Binary if len(names) == 2 else MultiClass)(names).with_positive(y)


def _task_of_values(values: Array) -> Task:
    if values.ndim == 2:
        return task_of(values)
    classes, codes = np.unique(values, return_inverse=True)
    return task_of(codes, classes.tolist())


def rarest_column(marks: Array) -> Array:
    """For each row of a 0/1 matrix, the rank by rarity of its rarest column; one more for rows that have none."""
    by_rarity = np.argsort(marks.sum(axis=0), kind="stable")
    return np.column_stack([marks[:, by_rarity], np.ones(len(marks))]).argmax(axis=1)


def _share(size: int, n_rows: int) -> str:
    return f"{size / n_rows:.0%}" if n_rows >= 5 else f"{size} of {n_rows}"


def _rarest_first(sizes: dict[str, int]) -> str:
    return listed(f"'{name}' {sizes[name]:,}" for name in sorted(sizes, key=sizes.__getitem__))


def _beside_names(names: Sequence[Any], values: Sequence[float]) -> str:
    return ", ".join(f"'{name}' {value:.4g}" for name, value in zip(names, values, strict=True))


def _as_number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _cuts(scores: Array) -> Array:
    """Thresholds between neighbouring scores, and beyond both ends."""
    distinct = np.unique(scores)
    cuts = np.concatenate([distinct[:1] - 1, (distinct[1:] + distinct[:-1]) / 2, distinct[-1:] + 1])
    # Closer together towards the ends, where the threshold for a rare class lies.
    shares = (1 - np.cos(np.linspace(0, np.pi, _MOST_THRESHOLDS))) / 2
    return cuts if len(cuts) <= _MOST_THRESHOLDS else np.unique(np.quantile(cuts, shares, method="nearest"))
