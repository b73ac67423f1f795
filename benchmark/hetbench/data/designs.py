"""How a study is laid out: which rows train and which test, what is independent, and how to say so.

A split depends on the data, the size and the repetition, never on a run's seed.
"""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.text import count
from hetbench.data.splits import Rows, Split, drawn_from_groups, training_side

if TYPE_CHECKING:
    from hetbench.data.dataset import Dataset

USUAL_TRAIN_FRACTION = 0.8
_FEWEST_TRAINING_ROWS = 4


@dataclass(frozen=True, kw_only=True)
class Design:
    """Stratified random splits, unless a subclass says otherwise. Its words need no data, so a stored run has them."""

    has_groups: bool = False  # then a group, and not a row, is the independent unit

    split_noun: ClassVar[str] = "stratified random split"
    caution: ClassVar[str] = ""  # to stand under a table of scores
    has_new_test_rows: ClassVar[bool] = True  # in each repetition

    # Rows

    def n_pool(self, n_rows: int) -> int:
        """How many of the first rows may train."""
        return n_rows

    def n_testable(self, n_rows: int) -> int:
        return n_rows

    def train_size(self, dataset: "Dataset", fraction: float = USUAL_TRAIN_FRACTION) -> int:
        return _share_of(len(dataset.y), fraction)

    def train_fraction(self, n_train: int, n_rows: int) -> float:
        """For further splits of the pool that are to be like this design's."""
        return n_train / n_rows

    def split(self, dataset: "Dataset", n_train: int, rep: int) -> Split:
        """Repetitions count from 1. With groups, the training set has about `n_train` rows and not exactly that."""
        _check_size(n_train, len(dataset.y), most=len(dataset.y) - 1)
        rng = np.random.default_rng(rep)
        trains = training_side(dataset.task, dataset.y, dataset.groups, n_train, rng)
        # Shuffled, because files are often sorted by class and some methods cut their training rows in order.
        return Split(rng.permutation(np.flatnonzero(trains)), np.flatnonzero(~trains), f"split {rep}")

    def shuffled(self, dataset: "Dataset", rng: np.random.Generator) -> "Dataset":
        """With its targets in a random order: those of whole groups if each has one, and otherwise within groups."""
        y = dataset.y.copy()
        units = np.arange(len(y)) if dataset.groups is None else dataset.groups
        _, first_rows, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
        if (y == y[first_rows][unit_of_row]).all():
            in_pool = first_rows < self.n_pool(len(y))
            for side in in_pool, ~in_pool:
                first_rows[side] = rng.permutation(first_rows[side])
            return replace(dataset, y=y[first_rows][unit_of_row])
        y[np.argsort(units, kind="stable")] = y[np.lexsort((rng.random(len(y)), units))]
        return replace(dataset, y=y)

    # Words

    @property
    def unit(self) -> str:
        return "group" if self.has_groups else "row"

    @property
    def has_exact_size(self) -> bool:
        return not self.has_groups

    @property
    def new_cases(self) -> str:
        """What the scores say something of."""
        return f"new {self.unit}s like these"

    def samples(self, n_rows: int, n_groups: int) -> str:
        return f"{n_rows:,} samples" + (f" in {count(n_groups, 'group')}" if self.has_groups else "")

    def tested_file(self, file: str | None, test_file: str | None) -> str | None:
        return file

    def test_rows(self, n_groups: int, test_file: str | None) -> str:
        return f"the rest, as whole groups ({n_groups:,} in all)" if self.has_groups else "the rest"

    def why_no_paired_test(self, n_train: int, n_rows: int) -> str:
        """Empty where the corrected t-test over its splits is sound."""
        if self.has_groups:
            return "the splits hold out whole groups, so they are not independent resamples of rows"
        if (n_test := n_rows - n_train) > n_train:
            return f"with more test rows ({n_test:,}) than training rows ({n_train:,}) the test has little power"
        return ""

    def sentence(self, reps: int, training: str) -> str:
        """For the methods section of a paper. `training` is such as "80 training samples"."""
        splits = count(reps, self.split_noun) if reps > 1 else self.split_noun
        groups = "; each group stayed whole on one side" if self.has_groups else ""
        return (
            f"All methods were assessed on the same {splits}, "
            f"with {training} and the rest held out for testing{groups}."
        )


@dataclass(frozen=True, kw_only=True)
class BuiltInSplits(Design):
    """As `datasets.yaml` declares them. They are random, unless a subclass says otherwise."""

    split_noun = "split"


@dataclass(frozen=True, kw_only=True)
class PublishedSplits(BuiltInSplits):
    orders: Rows = field(compare=False)  # of the rows, one for each repetition: the first ones train

    def split(self, dataset: "Dataset", n_train: int, rep: int) -> Split:
        _check_size(n_train, len(dataset.y), most=len(dataset.y) - 1)
        if rep > len(self.orders):
            raise InputError(f"it has {len(self.orders)} published splits. Lower --reps or --first-rep.")
        order = self.orders[rep - 1]
        return Split(order[:n_train], order[n_train:], f"split {rep}")


@dataclass(frozen=True, kw_only=True)
class CappedGroups(BuiltInSplits):
    """Each split first draws a few rows of every group, so that the largest groups do not decide the score."""

    most_rows: int

    def train_size(self, dataset: "Dataset", fraction: float = USUAL_TRAIN_FRACTION) -> int:
        return _share_of(len(self._drawn(dataset, rep=1)), fraction)

    def split(self, dataset: "Dataset", n_train: int, rep: int) -> Split:
        rows = self._drawn(dataset, rep)
        train, test, name = super().split(dataset.take(rows), n_train, rep)
        return Split(rows[train], rows[test], name)

    def _drawn(self, dataset: "Dataset", rep: int) -> Rows:
        assert dataset.groups is not None
        return drawn_from_groups(dataset.groups, self.most_rows, np.random.default_rng([rep, 1]))


@dataclass(frozen=True, kw_only=True)
class FixedTest(Design):
    n_test: int  # that many last rows are the test set of every repetition

    caution = "Every repetition has the same test rows, so the sd does not show the luck of the test set."
    has_new_test_rows = False

    def n_pool(self, n_rows: int) -> int:
        return n_rows - self.n_test

    def n_testable(self, n_rows: int) -> int:
        return self.n_test

    def train_size(self, dataset: "Dataset", fraction: float = USUAL_TRAIN_FRACTION) -> int:
        return dataset.n_pool

    def train_fraction(self, n_train: int, n_rows: int) -> float:
        return USUAL_TRAIN_FRACTION

    def split(self, dataset: "Dataset", n_train: int, rep: int) -> Split:
        _check_size(n_train, dataset.n_pool, most=dataset.n_pool)
        train, rng = np.arange(dataset.n_pool), np.random.default_rng(rep)
        if n_train < dataset.n_pool:
            groups = None if dataset.groups is None else dataset.groups[train]
            train = train[training_side(dataset.task, dataset.y[train], groups, n_train, rng)]
        return Split(rng.permutation(train), np.arange(dataset.n_pool, len(dataset.y)), f"split {rep}")

    @property
    def has_exact_size(self) -> bool:
        return True

    @property
    def new_cases(self) -> str:
        return f"new {self.unit}s like the test rows"

    def tested_file(self, file: str | None, test_file: str | None) -> str | None:
        return test_file

    def test_rows(self, n_groups: int, test_file: str | None) -> str:
        return f"always the {self.n_test:,} of {test_file}"

    def why_no_paired_test(self, n_train: int, n_rows: int) -> str:
        return "every repetition has the same test rows, so the splits are not independent resamples"

    def sentence(self, reps: int, training: str) -> str:
        times = "once" if reps == 1 else f"{reps} times"
        return f"Each method was fitted {times} on {training}, and tested on a fixed set of {self.n_test:,}."


def design_of(has_groups: bool, n_fixed_test: int = 0) -> Design:
    """Of a user's own data."""
    return FixedTest(has_groups=has_groups, n_test=n_fixed_test) if n_fixed_test else Design(has_groups=has_groups)


def _share_of(n_rows: int, fraction: float) -> int:
    return math.floor(round(fraction * n_rows, 6))


def _check_size(n_train: int, n_pool: int, most: int) -> None:
    if not _FEWEST_TRAINING_ROWS <= n_train <= most:
        problem = f"a training size of {n_train} does not fit its {n_pool} rows."
        raise InputError(f"{problem} Choose one from {_FEWEST_TRAINING_ROWS} to {most}.")
