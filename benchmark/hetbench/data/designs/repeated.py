"""What every design can say, and the designs that split all the rows anew for each repetition."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.text import count
from hetbench.data.designs.permutations import PermutationScheme, codes
from hetbench.data.designs.splits import Rows, Split, drawn_from_groups, training_side

if TYPE_CHECKING:
    from hetbench.data.dataset import Dataset

USUAL_TRAIN_FRACTION = 0.8
FEWEST_TRAINING_ROWS = 4
FEW_GROUPS = 10


@dataclass(frozen=True, kw_only=True)
class Design:
    """Stratified random splits, unless a subclass says otherwise. Its words need no data, so a stored run has them."""

    has_groups: bool = False  # then a group, and not a row, is the independent unit

    split_noun: ClassVar[str] = "stratified random split"
    usual_reps: ClassVar[int] = 10
    has_new_test_rows: ClassVar[bool] = True  # in each repetition
    has_distinct_splits: ClassVar[bool] = False  # each tests on another kind of row, such as another site's
    is_in_time_order: ClassVar[bool] = False  # then inner folds, too, must only predict forwards
    has_exact_shuffles: ClassVar[bool] = True

    # Rows

    def splits(self, first_rep: int, reps: int) -> range:
        """Their numbers, which a run calls `rep`."""
        return range(first_rep, first_rep + reps)

    def held_out(self, rep: int) -> str:
        """The value of the user's column that this split tests on, if it follows one."""
        return ""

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

    def inner_groups(self, dataset: "Dataset", rows: Rows) -> Rows | None:
        """For these training rows: a code for each, which inner folds keep together."""
        return None if dataset.groups is None else dataset.groups[rows]

    def of_rows(self, rows: Rows, n_rows: int) -> "Design":
        """For a sample of the rows, in their order."""
        return self

    def findings(self, dataset: "Dataset", n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        """What the user should know of these splits."""
        yield from _uneven_sizes(n_train, splits)
        if dataset.groups is not None:
            yield from _unfair_to_groups(dataset.groups, splits)

    # Tests of signal

    def strata(self, dataset: "Dataset") -> Rows:
        """A code for each row. What sets these apart, such as a batch, is not signal."""
        return np.zeros(len(dataset.y), int) if dataset.batches is None else codes(dataset.batches)

    def permutation_scheme(self, dataset: "Dataset") -> PermutationScheme:
        return PermutationScheme(dataset.units, self.strata(dataset))

    def left_out_together(self, dataset: "Dataset") -> Rows:
        """A code for each row. A row's score must owe nothing to the rows of its own code."""
        return dataset.units

    # Words

    @property
    def caution(self) -> str:
        """To stand under a table of scores."""
        return ""

    @property
    def inner_validation(self) -> str:
        return "5-fold cross-validation"

    @property
    def shuffled_part(self) -> str:
        return "the targets of whole groups" if self.has_groups else "the targets"

    def spread(self, n_splits: int) -> str:
        """What a mean is taken over."""
        return f"{n_splits} splits"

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

    def sentence(self, n_splits: int, training: str) -> str:
        """For the methods section of a paper. `training` is such as "80 training samples"."""
        splits = count(n_splits, self.split_noun) if n_splits > 1 else self.split_noun
        groups = "; each group stayed whole on one side" if self.has_groups else ""
        return (
            f"All methods were assessed on the same {splits}, "
            f"with {training} and the rest held out for testing{groups}."
        )


@dataclass(frozen=True, kw_only=True)
class BuiltInSplits(Design):
    """As `datasets.yaml` declares them. They are random, unless a subclass says otherwise."""

    split_noun = "split"

    def findings(self, dataset: "Dataset", n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        return _uneven_sizes(n_train, splits)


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

    def left_out_together(self, dataset: "Dataset") -> Rows:
        return (np.arange(len(dataset.y)) >= dataset.n_pool).astype(int)

    def strata(self, dataset: "Dataset") -> Rows:
        return codes(super().strata(dataset), self.left_out_together(dataset))

    def of_rows(self, rows: Rows, n_rows: int) -> "Design":
        return replace(self, n_test=int(np.count_nonzero(rows >= self.n_pool(n_rows))))

    def findings(self, dataset: "Dataset", n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        return _uneven_sizes(n_train, splits)

    @property
    def caution(self) -> str:
        return "Every repetition has the same test rows, so the sd does not show the luck of the test set."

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

    def sentence(self, n_splits: int, training: str) -> str:
        times = "once" if n_splits == 1 else f"{n_splits} times"
        return f"Each method was fitted {times} on {training}, and tested on a fixed set of {self.n_test:,}."


def design_of(has_groups: bool, n_fixed_test: int = 0) -> Design:
    """Of a user's own data."""
    return FixedTest(has_groups=has_groups, n_test=n_fixed_test) if n_fixed_test else Design(has_groups=has_groups)


def _uneven_sizes(n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
    sizes = [len(split.train) for split in splits]
    if min(sizes) < 0.9 * n_train or max(sizes) > 1.1 * n_train:
        message = f"The groups are uneven, so the training sets have {min(sizes)} to {max(sizes)} rows, not {n_train}."
        yield Finding.of("uneven-groups", message)


def _unfair_to_groups(groups: Rows, splits: Sequence[Split]) -> Iterator[Finding]:
    """Random splits always pass over a few of many groups. That matters once they are few, or most are passed over."""
    n_groups, tested = len(np.unique(groups)), [frozenset(groups[split.test].tolist()) for split in splits]
    n_untested, n_different = n_groups - len(frozenset().union(*tested)), len(set(tested))
    by_chance = n_groups * math.prod(1 - len(some) / n_groups for some in tested)
    problems = []
    if n_different < len(splits):
        problems.append(f"have only {count(n_different, 'different test set')}")
    if n_untested:
        problems.append(f"never test {n_untested:,} of the {n_groups:,} groups")
    remedy = "With --folds, every group is tested equally often."
    if n_groups <= FEW_GROUPS:
        remedy += f" If the {n_groups} groups are sites or studies, give --hold-out in place of --group, to score each."
    if problems and len(splits) > 1:
        is_serious = n_different < len(splits) or n_groups <= 2 * FEW_GROUPS or n_untested > 2 * by_chance + 2
        message = f"The {len(splits)} splits {', and '.join(problems)}. {remedy}"
        yield Finding.of("untested-groups" if is_serious else "some-untested-groups", message)
    elif n_groups <= FEW_GROUPS:
        yield Finding.of("few-groups", f"There are only {n_groups} groups. {remedy}")


def _share_of(n_rows: int, fraction: float) -> int:
    return math.floor(round(fraction * n_rows, 6))


def _check_size(n_train: int, n_pool: int, most: int) -> None:
    if not FEWEST_TRAINING_ROWS <= n_train <= most:
        problem = f"a training size of {n_train} does not fit its {n_pool} rows."
        raise InputError(f"{problem} Choose one from {FEWEST_TRAINING_ROWS} to {most}.")
