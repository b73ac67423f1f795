"""How the target of each task is described in tables, notes and the methods paragraph."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from hetbench.core.metrics import TaskName
from hetbench.core.tasks import Profile, Task
from hetbench.core.text import count, listed, quoted, rounded

FEWEST_FOR_A_PERCENTAGE = 5  # rows
_UNBALANCED = 2  # Classes are unbalanced if the largest has this many times the rows of the smallest.
_RARE_LABEL = 0.1  # A label is rare if less than this share of the rows have it.


@dataclass(frozen=True)
class TaskWords(ABC):
    """The phrases for one task. A profile holds the class sizes, or the target's mean and sd, of some rows."""

    task: Task

    tuning_goal: ClassVar[str]  # what settings are tuned for by default
    summary_heading: ClassVar[str]  # the heading over a column of `summary` values

    @abstractmethod
    def kind(self, n_outputs: int) -> str:
        """Name the task, with its number of classes or labels."""

    @abstractmethod
    def description(self, profile: Profile) -> str:
        """Describe the target in a phrase that can follow "The data had"."""

    @abstractmethod
    def summary(self, profile: Profile) -> str:
        """Summarise the target in a few words, for a cell of a table."""

    def imbalance(self, profile: Profile) -> str:
        """Name any rare classes or labels, in a phrase that can follow a data set's name. Return "" for none."""
        return ""


class _ClassWords(TaskWords):
    tuning_goal, summary_heading, plural = "accuracy", "Prevalence", "classes"

    def kind(self, n_outputs: int) -> str:
        return f"{self.task.name}, {count(n_outputs, self.task.noun, self.plural)}"

    def description(self, profile: Profile) -> str:
        counts = listed(f"{size:,} '{name}'" for name, size in self._sizes(profile).items())
        return f"{count(len(self.task.names), self.task.noun, self.plural)} ({counts})"

    def summary(self, profile: Profile) -> str:
        return listed((f"{name} {_share(size, profile.rows)}" for name, size in self._sizes(profile).items()), 4)

    def imbalance(self, profile: Profile) -> str:
        is_unbalanced = profile.sizes and max(profile.sizes) >= _UNBALANCED * min(profile.sizes)
        return f"has unbalanced classes ({_rarest_first(self._sizes(profile))})" if is_unbalanced else ""

    def _sizes(self, profile: Profile) -> dict[str, int]:
        return dict(zip(self.task.names, profile.sizes, strict=False))  # A run may not have recorded the sizes.


class _BinaryWords(_ClassWords):
    def description(self, profile: Profile) -> str:
        return f"{super().description(profile)}, with '{self.task.positive_name}' as the positive class"

    def summary(self, profile: Profile) -> str:
        name = self.task.positive_name
        return f"{name} {_share(self._sizes(profile)[name], profile.rows)}"


class _LabelWords(_ClassWords):
    tuning_goal, plural = "label-averaged AUC", "labels"

    def imbalance(self, profile: Profile) -> str:
        rare = {name: size for name, size in self._sizes(profile).items() if size < _RARE_LABEL * profile.rows}
        return f"is unbalanced, with rare labels ({_rarest_first(rare)}, of {profile.rows:,} rows)" if rare else ""


class _RegressionWords(TaskWords):
    tuning_goal, summary_heading = "root mean squared error", "Mean ± sd"

    def kind(self, n_outputs: int) -> str:
        return self.task.name

    def description(self, profile: Profile) -> str:
        return f"a continuous target, {quoted(self.task.names[0])} (mean ± sd {self.summary(profile)})"

    def summary(self, profile: Profile) -> str:
        mean, sd = profile.mean or 0, profile.sd or 0
        return f"{rounded(mean, sd or mean)} ± {rounded(sd, sd)}"


_WORDS: dict[TaskName, type[TaskWords]] = {
    "binary": _BinaryWords,
    "multi-class": _ClassWords,
    "multi-label": _LabelWords,
    "regression": _RegressionWords,
}


def task_words(task: Task) -> TaskWords:
    """Return the phrases that describe this task's target."""
    return _WORDS[task.name](task)


def _share(size: int, n_rows: int) -> str:
    return f"{size / n_rows:.0%}" if n_rows >= FEWEST_FOR_A_PERCENTAGE else f"{size} of {n_rows}"


def _rarest_first(sizes: dict[str, int]) -> str:
    return listed(f"'{name}' {sizes[name]:,}" for name in sorted(sizes, key=sizes.__getitem__))
