"""Designs that cut the rows into parts and test on each in turn: folds, sites, and steps in time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.text import count, listed, quoted
from hetbench.data.designs.permutations import PermutationScheme, codes
from hetbench.data.designs.repeated import FEWEST_TRAINING_ROWS, USUAL_TRAIN_FRACTION, Design
from hetbench.data.designs.splits import Rows, Split

if TYPE_CHECKING:
    from hetbench.data.dataset import Dataset

_INNER_PERIODS = 6  # which make five steps
_ERAS = 6


@dataclass(frozen=True, kw_only=True)
class Partition(Design, ABC):
    """The parts decide the training sizes, so a run shows their mean."""

    remedy: ClassVar[str]  # for a split that leaves too little to train on

    @abstractmethod
    def sides(self, dataset: "Dataset", rep: int) -> tuple[Array, Array, str]:
        """Whether each row trains, whether it tests, and the split's name."""

    def split(self, dataset: "Dataset", n_train: int, rep: int) -> Split:
        trains, tests, name = self.sides(dataset, rep)
        remedy = self.remedy
        if dataset.groups is not None:
            trains = trains & ~np.isin(dataset.groups, dataset.groups[tests])
            remedy += ", or leave out --group, which keeps the tested groups from training"
        if trains.sum() < FEWEST_TRAINING_ROWS:
            raise InputError(f"{name} leaves {count(trains.sum(), 'row')} to train on. {remedy}.")
        if not dataset.task.can_be_fitted(dataset.y[trains]):
            raise InputError(f"{name} leaves only one {dataset.task.noun} to train on. {remedy}.")
        return Split(np.random.default_rng(rep).permutation(np.flatnonzero(trains)), np.flatnonzero(tests), name)

    def train_size(self, dataset: "Dataset", fraction: float = USUAL_TRAIN_FRACTION) -> int:
        return round(fmean(len(self.split(dataset, 0, rep).train) for rep in self.splits(1, 1)))

    def findings(self, dataset: "Dataset", n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        lopsided = [split.name for split in splits if not dataset.task.can_be_fitted(dataset.y[split.test])]
        metric = dataset.task.metric(dataset.task.verdict_metric).title.removeprefix("label-averaged ")
        if len(lopsided) == len(splits):
            yield Finding.of(
                "one-class-tested", f"Each split tests only one {dataset.task.noun}, so there is no {metric}."
            )
        elif lopsided:
            problem = f"Only one {dataset.task.noun} is tested in {listed(lopsided)}."
            yield Finding.of(
                "one-class-tested", f"{problem} The {metric} is undefined there, and its mean is of the rest."
            )

    @property
    def has_exact_size(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Folds(Partition):
    n_folds: int

    remedy, usual_reps = "Give more --folds", 2

    def splits(self, first_rep: int, reps: int) -> range:
        return range((first_rep - 1) * self.n_folds + 1, (first_rep - 1 + reps) * self.n_folds + 1)

    def sides(self, dataset: "Dataset", rep: int) -> tuple[Array, Array, str]:
        round_, fold = divmod(rep - 1, self.n_folds)
        tests = self._dealt(dataset, np.random.default_rng([round_, self.n_folds])) == fold
        return ~tests, tests, f"fold {fold + 1} of round {round_ + 1}"

    def _dealt(self, dataset: "Dataset", rng: np.random.Generator) -> Rows:
        """Each row's fold. Not by scikit-learn, whose folds of groups have changed between its versions."""
        units, strata = dataset.units, dataset.task.strata(dataset.y)
        counts = np.zeros((units.max() + 1, strata.max() + 1))
        np.add.at(counts, (units, strata), 1)
        if len(counts) < self.n_folds:
            raise InputError(f"its {count(len(counts), self.unit)} cannot fill {self.n_folds} folds. Lower --folds.")
        # Units that are alike stand together, those with most of the rarest stratum first, and are dealt out in turn.
        shares = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")] / counts.sum(axis=1, keepdims=True)
        lined_up = np.lexsort((rng.random(len(counts)), *-shares.T))
        turns = np.tile(np.arange(self.n_folds), (math.ceil(len(counts) / self.n_folds), 1))
        if self.has_groups:  # no two may be alike, and each round must still differ
            turns = rng.permuted(turns, axis=1)
        fold_of_unit = np.empty(len(counts), int)
        fold_of_unit[lined_up] = turns.ravel()[: len(counts)]
        return fold_of_unit[units]

    def spread(self, n_splits: int) -> str:
        return f"{n_splits} folds"

    def test_rows(self, n_groups: int, test_file: str | None) -> str:
        return f"each of {self.n_folds} folds" + (f" of whole groups ({n_groups:,} in all)" if self.has_groups else "")

    def sentence(self, n_splits: int, training: str) -> str:
        rounds = count(n_splits // self.n_folds, "round")
        groups = "; each group stayed whole in one fold" if self.has_groups else ""
        return (
            f"All methods were assessed by the same {rounds} of stratified {self.n_folds}-fold cross-validation, "
            f"with {training}{groups}."
        )


@dataclass(frozen=True, kw_only=True)
class Succession(Partition):
    """Each split tests on rows of its own kind, so the next kind may score like any of them."""

    column: str

    has_distinct_splits = True

    @property
    def _purging(self) -> str:
        return " Samples of a group that was tested were kept from training." if self.has_groups else ""

    def why_no_paired_test(self, n_train: int, n_rows: int) -> str:
        return f"the splits follow {quoted(self.column)}, so they are not random resamples"


@dataclass(frozen=True, kw_only=True)
class HoldOut(Succession):
    sites: tuple[str, ...]  # by their codes in the data set's `batches`

    remedy, usual_reps = "Give that column to --batch in place of --hold-out", 1

    def splits(self, first_rep: int, reps: int) -> range:
        if (first_rep, reps) != (1, 1):
            raise InputError("--hold-out tests on each value once, so leave out --reps and --first-rep.")
        return range(1, len(self.sites) + 1)

    def held_out(self, rep: int) -> str:
        return self.sites[rep - 1]

    def sides(self, dataset: "Dataset", rep: int) -> tuple[Array, Array, str]:
        tests = np.asarray(dataset.batches) == rep - 1
        return ~tests, tests, f"the split that holds out {quoted(self.held_out(rep))}"

    def inner_groups(self, dataset: "Dataset", rows: Rows) -> Rows | None:
        """The sites, unless leaving one out could take a whole class away."""
        assert dataset.batches is not None
        sites, y = dataset.batches[rows], dataset.y[rows]
        can_spare_any = all(
            (sites != site).any() and dataset.task.can_be_fitted(y[sites != site]) for site in np.unique(sites)
        )
        return sites if can_spare_any else super().inner_groups(dataset, rows)

    def left_out_together(self, dataset: "Dataset") -> Rows:
        return self.strata(dataset)

    @property
    def caution(self) -> str:
        return f"Each value of {quoted(self.column)} is the test set once, and all count alike in the mean."

    @property
    def inner_validation(self) -> str:
        return f"cross-validation that, where it could, held out whole values of {quoted(self.column)},"

    @property
    def new_cases(self) -> str:
        return f"a new value of {quoted(self.column)} like these, on average"

    def spread(self, n_splits: int) -> str:
        return f"{n_splits} values of {quoted(self.column)}"

    def test_rows(self, n_groups: int, test_file: str | None) -> str:
        return f"each value of {quoted(self.column)} in turn"

    def sentence(self, n_splits: int, training: str) -> str:
        return (
            f"Each of the {self.spread(n_splits)} ({listed(self.sites)}) was held out in turn as the test set, with "
            f"{training} on average, and their scores were averaged with equal weights.{self._purging}"
        )


@dataclass(frozen=True, kw_only=True)
class TimeSteps(Succession):
    n_steps: int

    remedy, usual_reps = "Lower --reps, which counts the steps", 5
    is_in_time_order, has_exact_shuffles = True, False

    def splits(self, first_rep: int, reps: int) -> range:
        if first_rep != 1:
            raise InputError("--time starts with the earliest rows, so leave out --first-rep.")
        return range(1, self.n_steps + 1)

    def sides(self, dataset: "Dataset", rep: int) -> tuple[Array, Array, str]:
        assert dataset.times is not None
        period = periods(dataset.times, self.n_steps + 1)
        if period.max() < self.n_steps:
            problem = f"{quoted(self.column)} has {count(period.max() + 1, 'different time')}, too few"
            raise InputError(f"{problem} for {count(self.n_steps, 'step')}. Lower --reps, or use --hold-out.")
        return period < rep, period == rep, f"step {rep}"

    def inner_groups(self, dataset: "Dataset", rows: Rows) -> Rows | None:
        assert dataset.times is not None
        period = periods(dataset.times[rows], _INNER_PERIODS)
        return period if period.any() else None

    def permutation_scheme(self, dataset: "Dataset") -> PermutationScheme:
        """Neighbours in time may be alike, so stretches move whole. That is sound only as far as stretches differ."""
        assert dataset.times is not None
        return PermutationScheme(self.left_out_together(dataset), super().strata(dataset), dataset.times)

    def left_out_together(self, dataset: "Dataset") -> Rows:
        assert dataset.times is not None
        return periods(dataset.times, max(math.isqrt(len(dataset.times)), 2 * _ERAS))

    def strata(self, dataset: "Dataset") -> Rows:
        """With a few eras, so that a drift of both the target and the features is not taken for signal."""
        assert dataset.times is not None
        return codes(super().strata(dataset), periods(dataset.times, _ERAS))

    @property
    def caution(self) -> str:
        return f"Each step trains on the earlier rows by {quoted(self.column)}, so the first ones train on few."

    @property
    def inner_validation(self) -> str:
        return "validation on later periods"

    @property
    def shuffled_part(self) -> str:
        return "the targets in blocks of time, which makes it approximate"

    @property
    def new_cases(self) -> str:
        return "the next rows in time, on average"

    def spread(self, n_splits: int) -> str:
        return f"{n_splits} steps in time"

    def test_rows(self, n_groups: int, test_file: str | None) -> str:
        return f"the next rows by {quoted(self.column)}"

    def sentence(self, n_splits: int, training: str) -> str:
        return (
            f"The samples were ordered by {quoted(self.column)} and cut into {n_splits + 1} periods. Each period but "
            f"the first was tested after training on all earlier ones, with {training} on average.{self._purging}"
        )


def periods(times: Array, n_periods: int) -> Rows:
    """Each row's period, from 0. They are as even as equal times allow, and as many unless the times are fewer."""
    distinct, positions, sizes = np.unique(times, return_inverse=True, return_counts=True)
    n_periods, rows_before = min(n_periods, len(distinct)), np.cumsum(sizes) - sizes
    starts = [0]
    for left in range(n_periods - 1, 0, -1):  # periods that are still to start
        due = rows_before[starts[-1]] + (len(times) - rows_before[starts[-1]]) / (left + 1)
        nearest = np.abs(rows_before - due).argmin()
        starts.append(int(np.clip(nearest, starts[-1] + 1, len(distinct) - left)))
    return np.searchsorted(starts, positions, side="right") - 1
