"""The base class of all designs, and the designs that draw a new random split for each repetition."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import count
from hetbench.data.designs.observations import Observations
from hetbench.data.designs.permutations import PermutationScheme, codes
from hetbench.data.designs.splits import Rows, Split, drawn_from_groups, training_side

DEFAULT_TRAIN_FRACTION = 0.8
FEWEST_TRAINING_ROWS = 4
FEW_GROUPS = 10


@dataclass(frozen=True, kw_only=True)
class Design:
    """Repeated stratified random splits. Other designs are subclasses, which override what differs."""

    has_groups: bool = False  # if so, a group and not a row is the independent unit
    pools_rounds: bool = False  # the splits are too small to be scored alone, so those of a round are scored together

    default_reps: ClassVar[int] = 10
    has_new_test_rows: ClassVar[bool] = True  # each repetition draws its own test rows
    has_distinct_splits: ClassVar[bool] = False  # each split tests a different population, such as a site
    is_in_time_order: ClassVar[bool] = False  # if so, inner folds must also predict only later rows
    has_exact_permutations: ClassVar[bool] = True  # a permutation test is exact, and not approximate
    is_validation: ClassVar[bool] = False  # the method is chosen on some splits, and its final model tested on another

    @property
    def unit(self) -> Literal["group", "row"]:
        """The independent unit, which is what resampling draws."""
        return "group" if self.has_groups else "row"

    @property
    def has_exact_size(self) -> bool:
        """Whether every training set has exactly the stated number of rows."""
        return not self.has_groups

    @property
    def resamples_rows(self) -> bool:
        """Whether each split is a new random draw of independent rows, as the corrected t-test assumes."""
        return self.has_new_test_rows and not (self.has_groups or self.has_distinct_splits or self.pools_rounds)

    @property
    def for_choosing(self) -> "Design":
        """The design of the splits on which a method is chosen."""
        return self

    # Splits

    def splits(self, first_rep: int, reps: int) -> Sequence[int]:
        """Return the numbers of the splits that these repetitions consist of. A run calls such a number `rep`."""
        return range(first_rep, first_rep + reps)

    def has_one_split(self, first_rep: int) -> bool:
        """Return whether a run that starts at this repetition has one split, however many it asks for."""
        return False

    def only_chooses(self, rep: int) -> bool:
        """Return whether this split serves only to choose a method, and so has no part in the run's scores."""
        return False

    def validates(self, rep: int) -> bool:
        """Return whether this split tests the final model, which is the one that a user is given."""
        return False

    def round_of(self, rep: int) -> int:
        """Return the number of the round that this split is part of. A round tests no row twice."""
        return rep

    def has_tiny_splits(self, n_rows: int) -> bool:
        """Return whether a new run on this many rows must pool the splits of each round."""
        return False

    def held_out(self, rep: int) -> str:
        """Return the name of the site that this split tests on, or "" if the design holds out no sites."""
        return ""

    def n_pool(self, n_rows: int) -> int:
        """Return how many of the leading rows may be trained on."""
        return n_rows

    def n_testable(self, n_rows: int) -> int:
        """Return how many of the rows can ever be in a test set."""
        return n_rows

    def train_size(self, data: Observations, fraction: float = DEFAULT_TRAIN_FRACTION) -> int:
        """Return the number of training rows, given the fraction to train on if the design has that choice."""
        return share_of(len(data.y), fraction)

    def train_fraction(self, n_train: int, n_rows: int) -> float:
        """Return the training fraction for further splits of the trainable rows that are to resemble these."""
        return n_train / n_rows

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        """Return split number `rep`, counted from 1. With groups, `n_train` is met only approximately."""
        check_size(n_train, len(data.y), most=len(data.y) - 1)
        rng = np.random.default_rng(rep)
        trains = training_side(data.task, data.y, data.groups, n_train, rng)
        # The rows are shuffled, because files are often sorted by class and some methods cut folds in row order.
        return Split(rng.permutation(np.flatnonzero(trains)), np.flatnonzero(~trains), f"split {rep}")

    def inner_groups(self, data: Observations, rows: Rows) -> Rows | None:
        """Return a code for each of these training rows, such that inner folds keep equal codes together."""
        return None if data.groups is None else data.groups[rows]

    def of_rows(self, rows: Rows, n_rows: int) -> "Design":
        """Return the design for a subset of the rows, which must keep their order."""
        return self

    def findings(self, data: Observations, n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        """Yield the notes and warnings that these splits call for."""
        yield from uneven_sizes(n_train, splits)
        if data.groups is not None:
            yield from _untested_groups(data.groups, splits)

    # Tests of signal

    def strata(self, data: Observations) -> Rows:
        """Return each row's stratum, such as its batch. Differences between strata do not count as signal."""
        return np.zeros(len(data.y), int) if data.batches is None else codes(data.batches)

    def permutation_scheme(self, data: Observations) -> PermutationScheme:
        """Return the rule by which a permutation test may exchange targets between rows."""
        return PermutationScheme(data.units, self.strata(data))

    def left_out_together(self, data: Observations) -> Rows:
        """Return a code for each row, such that no row may be predicted from rows with the same code."""
        return data.units

    def innovations(self, data: Observations, values: Array, rows: Rows | slice = slice(None)) -> Array:
        """Return what is new in each row of `values`, which belong to `rows`. Independent rows are wholly new."""
        return values


@dataclass(frozen=True, kw_only=True)
class BuiltInSplits(Design):
    """The splits of a built-in data set, as `datasets.yaml` declares them. They are random by default."""

    def findings(self, data: Observations, n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        return uneven_sizes(n_train, splits)


@dataclass(frozen=True, kw_only=True)
class PublishedSplits(BuiltInSplits):
    """The very splits that a paper used."""

    orders: Rows = field(compare=False)  # a row order for each repetition, whose first rows train

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        check_size(n_train, len(data.y), most=len(data.y) - 1)
        if rep > len(self.orders):
            raise InputError(
                "too-many-splits",
                f"it has {len(self.orders)} published splits.",
                Text("Lower ", Option("reps"), " or ", Option("first_rep"), "."),
                Text("Lower ", Option("rep"), "."),
            )
        order = self.orders[rep - 1]
        return Split(order[:n_train], order[n_train:], f"split {rep}")


@dataclass(frozen=True, kw_only=True)
class CappedGroups(BuiltInSplits):
    """Random splits that first draw a few rows of each group, so that the largest groups do not decide the score."""

    most_rows: int

    def train_size(self, data: Observations, fraction: float = DEFAULT_TRAIN_FRACTION) -> int:
        return share_of(len(self._drawn(data, rep=1)), fraction)

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        rows = self._drawn(data, rep)
        assert data.groups is not None
        drawn = Observations(data.X[rows], data.y[rows], data.task, groups=data.groups[rows])
        train, test, name = super().split(drawn, n_train, rep)
        return Split(rows[train], rows[test], name)

    def _drawn(self, data: Observations, rep: int) -> Rows:
        assert data.groups is not None
        return drawn_from_groups(data.groups, self.most_rows, np.random.default_rng([rep, 1]))


def uneven_sizes(n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
    """Warn if whole groups make a training set over 10% larger or smaller than was asked for."""
    sizes = [len(split.train) for split in splits]
    if min(sizes) < 0.9 * n_train or max(sizes) > 1.1 * n_train:
        message = f"The groups are uneven, so the training sets have {min(sizes)} to {max(sizes)} rows, not {n_train}."
        yield Finding.of("uneven-groups", message)


def _untested_groups(groups: Rows, splits: Sequence[Split]) -> Iterator[Finding]:
    """Report groups that no split tests, and test sets that repeat.

    Random splits always miss a few of many groups. That is a warning only if the groups are few, or if far more are
    missed than chance would explain.
    """
    n_groups, tested = len(np.unique(groups)), [frozenset(groups[split.test].tolist()) for split in splits]
    n_untested, n_different = n_groups - len(frozenset().union(*tested)), len(set(tested))
    n_expected_untested = n_groups * math.prod(1 - len(some) / n_groups for some in tested)
    problems = []
    if n_different < len(splits):
        problems.append(f"have only {count(n_different, 'different test set')}")
    if n_untested:
        problems.append(f"never test {n_untested:,} of the {n_groups:,} groups")
    remedies = [Text("With ", Option("folds"), ", every group is tested equally often.")]
    if n_groups <= FEW_GROUPS:
        instead = Text("give ", Option("hold_out"), " in place of ", Option("group"))
        remedies.append(Text(f"If the {n_groups} groups are sites or studies, ", instead, ", to score each."))
    if problems and len(splits) > 1:
        is_serious = n_different < len(splits) or n_groups <= 2 * FEW_GROUPS or n_untested > 2 * n_expected_untested + 2
        cause = f"The {len(splits)} splits {', and '.join(problems)}."
        yield Finding.of("untested-groups" if is_serious else "some-untested-groups", cause, *remedies)
    elif n_groups <= FEW_GROUPS:
        yield Finding.of("few-groups", f"There are only {n_groups} groups.", *remedies)


def share_of(n_rows: int, fraction: float) -> int:
    return math.floor(round(fraction * n_rows, 6))


def check_size(n_train: int, n_pool: int, most: int) -> None:
    if not FEWEST_TRAINING_ROWS <= n_train <= most:
        problem = f"a training size of {n_train} does not fit its {n_pool} rows."
        raise InputError("train-size", problem, f"Choose one from {FEWEST_TRAINING_ROWS} to {most}.")
