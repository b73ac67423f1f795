"""Designs that cut the rows into parts and test on each part in turn: folds, sites, and steps in time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import ClassVar, Literal

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import count, listed, quoted
from hetbench.data.designs.observations import Observations
from hetbench.data.designs.permutations import PermutationScheme, codes
from hetbench.data.designs.repeated import DEFAULT_TRAIN_FRACTION, FEWEST_TRAINING_ROWS, Design
from hetbench.data.designs.splits import Rows, Split

FEWEST_TEST_ROWS = 10  # Folds or sites with fewer rows than this, on average, are not scored alone.

_INNER_PERIODS = 6  # Six periods make five steps of inner validation.
_LAGS, _FEWEST_FOR_LAGS = 3, 20  # previous values that a series is regressed on, and the rows that this needs
_FEWEST_OF_ANOTHER = 5  # rows with another target, in a first period that had to be extended
_ERAS = 6  # Drift over time is removed by centring within this many long periods.


@dataclass(frozen=True, kw_only=True)
class Partition(Design, ABC):
    """A design that tests on each of its parts in turn. Training sizes vary, so a run reports their mean."""

    remedy: ClassVar[Text]  # what to do if a split leaves too little to train on

    @abstractmethod
    def sides(self, data: Observations, rep: int) -> tuple[Array, Array, str]:
        """Return a mask of the training rows, a mask of the test rows, and the name of the split."""

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        trains, tests, name = self.sides(data, rep)
        remedies = [self.remedy]
        if data.groups is not None:
            trains = trains & ~np.isin(data.groups, data.groups[tests])
            remedies.append(Text("Without ", Option("group"), ", the other rows of a tested group could train too."))
        if trains.sum() < FEWEST_TRAINING_ROWS:
            raise InputError("no-valid-split", f"{name} leaves {count(trains.sum(), 'row')} to train on.", *remedies)
        if not data.task.can_be_fitted(data.y[trains]):
            raise InputError("no-valid-split", f"{name} leaves only one {data.task.noun} to train on.", *remedies)
        return Split(np.random.default_rng(rep).permutation(np.flatnonzero(trains)), np.flatnonzero(tests), name)

    def train_size(self, data: Observations, fraction: float = DEFAULT_TRAIN_FRACTION) -> int:
        return round(fmean(len(self.split(data, 0, rep).train) for rep in self.splits(1, 1)))

    def findings(self, data: Observations, n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        if self.has_tiny_splits(len(data.y)):
            return
        constant = [split.name for split in splits if not data.task.can_be_fitted(data.y[split.test])]
        noun, metric = data.task.noun, data.task.metric(data.task.verdict_metric).short_title
        if len(constant) == len(splits):
            yield Finding.of("one-class-tested", f"Each split tests only one {noun}, so there is no {metric}.")
        elif constant:
            effect = f"The {metric} is undefined there, so its mean is over the other splits."
            yield Finding.of("one-class-tested", f"Only one {noun} is tested in {listed(constant)}. {effect}")

    @property
    def has_exact_size(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class KFolds(Partition):
    """Repeated stratified k-fold cross-validation. Each repetition is one round through the folds."""

    n_folds: int

    remedy = Text("Give more ", Option("folds"), ".")
    default_reps = 2

    def splits(self, first_rep: int, reps: int) -> range:
        return range((first_rep - 1) * self.n_folds + 1, (first_rep - 1 + reps) * self.n_folds + 1)

    def round_of(self, rep: int) -> int:
        return (rep - 1) // self.n_folds + 1

    def has_tiny_splits(self, n_rows: int) -> bool:
        return n_rows < FEWEST_TEST_ROWS * self.n_folds

    def sides(self, data: Observations, rep: int) -> tuple[Array, Array, str]:
        round_, fold = divmod(rep - 1, self.n_folds)
        tests = self._fold_of_each_row(data, np.random.default_rng([round_, self.n_folds])) == fold
        return ~tests, tests, f"fold {fold + 1} of round {round_ + 1}"

    def _fold_of_each_row(self, data: Observations, rng: np.random.Generator) -> Rows:
        """Return each row's fold. scikit-learn is not used, as its grouped folds differ between its versions."""
        units, strata = data.units, data.task.strata(data.y)
        counts = np.zeros((units.max() + 1, strata.max() + 1))
        np.add.at(counts, (units, strata), 1)
        if len(counts) < self.n_folds:
            cause = f"its {count(len(counts), self.unit)} cannot fill {self.n_folds} folds."
            raise InputError("too-many-splits", cause, Text("Lower ", Option("folds"), "."))
        # Sort the units by their share of each stratum, the rarest first, and deal them to the folds like cards.
        shares = counts[:, np.argsort(-counts.sum(axis=0), kind="stable")] / counts.sum(axis=1, keepdims=True)
        order = np.lexsort((rng.random(len(counts)), *-shares.T))
        turns = np.tile(np.arange(self.n_folds), (math.ceil(len(counts) / self.n_folds), 1))
        if self.has_groups:  # Groups may have no ties to break at random, and each round must still differ.
            turns = rng.permuted(turns, axis=1)
        fold_of_unit = np.empty(len(counts), int)
        fold_of_unit[order] = turns.ravel()[: len(counts)]
        return fold_of_unit[units]


@dataclass(frozen=True, kw_only=True)
class ByColumn(Partition):
    """A design whose splits follow a column of the user's, so that each tests on a different population."""

    column: str

    has_distinct_splits = True


@dataclass(frozen=True, kw_only=True)
class HoldOut(ByColumn):
    """A design that holds out each site, or other value of a column, in turn."""

    sites: tuple[str, ...]  # the column's values, indexed by the codes in the data's `batches`

    remedy = Text("Give that column to ", Option("batch"), " in place of ", Option("hold_out"), ".")
    default_reps = 1

    def splits(self, first_rep: int, reps: int) -> range:
        if (first_rep, reps) != (1, 1):
            raise InputError(
                "conflicting-options",
                Text(Option("hold_out"), " tests on each value once."),
                Text("Leave out ", Option("reps"), " and ", Option("first_rep"), "."),
            )
        return range(1, len(self.sites) + 1)

    @property
    def unit(self) -> Literal["group", "row"]:
        return "group" if self.pools_rounds else super().unit

    def round_of(self, rep: int) -> int:
        return 1

    def has_tiny_splits(self, n_rows: int) -> bool:
        return n_rows < FEWEST_TEST_ROWS * len(self.sites)

    def held_out(self, rep: int) -> str:
        return self.sites[rep - 1]

    def sides(self, data: Observations, rep: int) -> tuple[Array, Array, str]:
        tests = np.asarray(data.batches) == rep - 1
        return ~tests, tests, f"the split that holds out {quoted(self.held_out(rep))}"

    def inner_groups(self, data: Observations, rows: Rows) -> Rows | None:
        """Return the sites as the inner groups, unless leaving one out could remove a whole class."""
        assert data.batches is not None
        sites, y = data.batches[rows], data.y[rows]
        can_spare_any = all(
            (sites != site).any() and data.task.can_be_fitted(y[sites != site]) for site in np.unique(sites)
        )
        return sites if can_spare_any else super().inner_groups(data, rows)

    def left_out_together(self, data: Observations) -> Rows:
        return self.strata(data)


@dataclass(frozen=True, kw_only=True)
class TimeSteps(ByColumn):
    """A design that cuts time into periods, and tests on each period after training on the earlier ones."""

    n_steps: int

    remedy = Text("Lower ", Option("reps"), ", which counts the steps.")
    default_reps = 5
    is_in_time_order, has_exact_permutations = True, False

    def splits(self, first_rep: int, reps: int) -> range:
        if first_rep != 1:
            cause = Text(Option("time"), " starts with the earliest rows.")
            raise InputError("conflicting-options", cause, Text("Leave out ", Option("first_rep"), "."))
        return range(1, self.n_steps + 1)

    def sides(self, data: Observations, rep: int) -> tuple[Array, Array, str]:
        period = self._periods(data)
        if period.max() < self.n_steps:
            times, steps = count(period.max() + 1, "different time"), count(self.n_steps, "step")
            raise InputError(
                "too-many-splits",
                f"{quoted(self.column)} has {times}, too few for {steps}.",
                Text("Lower ", Option("reps"), ", or use ", Option("hold_out"), "."),
            )
        return period < rep, period == rep, f"step {rep}"

    def _periods(self, data: Observations) -> Rows:
        """Return each row's period. If the first has only one target, it is extended until it has a few of another."""
        assert data.times is not None
        period = periods(data.times, self.n_steps + 1)
        if data.task.can_be_fitted(data.y[period == 0]):
            return period
        outcomes = data.task.outcomes(data.y)
        times_of_others = np.sort(data.times[outcomes != outcomes[period.argmin()]])
        is_later = data.times > times_of_others[:_FEWEST_OF_ANOTHER].max(initial=-np.inf)
        if is_later.all() or not is_later.any() or not data.task.can_be_fitted(data.y[is_later]):
            return period
        period[~is_later], period[is_later] = 0, 1 + periods(data.times[is_later], self.n_steps)
        return period

    def inner_groups(self, data: Observations, rows: Rows) -> Rows | None:
        assert data.times is not None
        period = periods(data.times[rows], _INNER_PERIODS)
        return period if period.any() else None

    def permutation_scheme(self, data: Observations) -> PermutationScheme:
        """Permute whole blocks of time, since even the innovations of neighbouring rows may be a little correlated."""
        assert data.times is not None
        if _has_short_groups(data):
            return PermutationScheme(data.units, super().strata(data))
        return PermutationScheme(self.left_out_together(data), super().strata(data), data.times)

    def left_out_together(self, data: Observations) -> Rows:
        assert data.times is not None
        if _has_short_groups(data):
            return data.units
        return periods(data.times, max(math.isqrt(len(data.times)), 2 * _ERAS))

    def strata(self, data: Observations) -> Rows:
        """Return strata that include a few long periods, so that a common drift does not pass for signal."""
        assert data.times is not None
        return codes(super().strata(data), periods(data.times, _ERAS))

    def innovations(self, data: Observations, values: Array, rows: Rows | slice = slice(None)) -> Array:
        """Return each column less its regression on its own previous values, within long groups if there are any.

        Two independent series that change slowly look related by chance, but their innovations do not.
        """
        assert data.times is not None
        is_one_series = data.groups is None or _has_short_groups(data)
        series = np.zeros(len(values), int) if is_one_series else data.units[rows]
        order = np.lexsort((data.times[rows], series))
        has_past = np.flatnonzero(series[order][_LAGS:] == series[order][:-_LAGS]) + _LAGS
        if len(has_past) < _FEWEST_FOR_LAGS:
            return values
        # Rows × columns × (the present value, and then the previous ones)
        lagged = np.stack([values[order[has_past - lag]] for lag in range(_LAGS + 1)], axis=2).astype(float)
        lagged -= lagged.mean(axis=0)
        present, past = lagged[:, :, 0], lagged[:, :, 1:]
        inverse = np.linalg.pinv(np.einsum("ijk,ijl->jkl", past, past), hermitian=True)
        slopes = np.einsum("jkl,jl->jk", inverse, np.einsum("ijk,ij->jk", past, present))
        result = np.zeros(values.shape, np.result_type(values, np.float32))
        result[order[has_past]] = present - np.einsum("ijk,jk->ij", past, slopes)
        return result


def _has_short_groups(data: Observations) -> bool:
    """Return whether the rows are a few visits of each of many subjects, and not one or more long series."""
    return data.groups is not None and bool(np.median(np.bincount(data.units)) < 2 * _LAGS)


def periods(times: Array, n_periods: int) -> Rows:
    """Return each row's period, counted from 0, with the periods as equal in size as tied times allow.

    There are fewer than `n_periods` only if there are fewer distinct times.
    """
    distinct, positions, sizes = np.unique(times, return_inverse=True, return_counts=True)
    n_periods, rows_before = min(n_periods, len(distinct)), np.cumsum(sizes) - sizes
    starts = [0]
    for left in range(n_periods - 1, 0, -1):  # This many periods have yet to start.
        ideal_start = rows_before[starts[-1]] + (len(times) - rows_before[starts[-1]]) / (left + 1)
        nearest = np.abs(rows_before - ideal_start).argmin()
        starts.append(int(np.clip(nearest, starts[-1] + 1, len(distinct) - left)))
    return np.searchsorted(starts, positions, side="right") - 1
