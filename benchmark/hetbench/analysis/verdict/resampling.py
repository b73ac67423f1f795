"""How far a run's mean score can be trusted, from its held-out predictions. docs/reference/statistics.md explains it.

The bootstrap is that of Tsamardinos, Greasidou and Borboudakis (2018): draw units (rows, or groups) with all their
predictions, choose the best method on those drawn, and score it on those left out.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from hetbench.analysis.scores.scoreboard import TIE, direction
from hetbench.analysis.statistics import ALPHA
from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric, Predictions
from hetbench.core.tasks import Classification, Task
from hetbench.data.designs import Design
from hetbench.data.designs.permutations import codes
from hetbench.experiment.store.predictions import HeldOutSplit

# A large run gets fewer resamples, and then fewer splits. Leaving splits out can only widen an interval.
_MOST_RESAMPLES, _FEWEST_RESAMPLES, _MOST_SPLITS = 300, 50, 50
_MOST_WORK = 4 * 10**7  # resamples × predicted values
_MOST_AT_ONCE = 10**6  # weighted values in memory
_WIDEST_LOG = 10


class Interval(NamedTuple):
    """A value, with its 95% interval."""

    value: float
    low: float
    high: float


class Resamples:
    """The scores of some methods on the same resamples of the units that a run held out.

    With `within_batches`, rows are compared only with those of their own batch.
    """

    def __init__(
        self,
        task: Task,
        design: Design,
        metric: Metric,
        splits: Mapping[int, HeldOutSplit],
        methods: Sequence[str],
        within_batches: bool = False,
    ) -> None:
        self._task, self._design, self.metric, self._within_batches = task, design, metric, within_batches
        self._all_splits = list(splits.values())
        values_a_split = np.mean([len(split.rows) for split in splits.values()]) * len(task.names) * (len(methods) + 1)
        affordable = int(np.clip(_MOST_WORK // (_FEWEST_RESAMPLES * values_a_split), 1, _MOST_SPLITS))
        self._splits = self._all_splits if design.has_distinct_splits else self._all_splits[:affordable]
        n_resamples = int(
            np.clip(_MOST_WORK // (len(self._splits) * values_a_split), _FEWEST_RESAMPLES, _MOST_RESAMPLES)
        )

        # All the predictions stand in one line, split after split.
        self._rows = codes(np.concatenate([split.rows for split in self._splits]))
        self._units = codes(np.concatenate([split.units for split in self._splits]))
        self.n_units = int(self._units.max()) + 1
        self._truth = np.vstack([split.truth for split in self._splits])
        self._split_of = np.repeat(np.arange(len(self._splits)), [len(split.rows) for split in self._splits])
        self._cells = self._compared_apart()
        self._check_enough_units()

        self._rng = np.random.default_rng(0)
        counts = self._rng.multinomial(self.n_units, np.full(self.n_units, 1 / self.n_units), n_resamples)
        weights = np.vstack([np.ones(self.n_units), counts, counts == 0])
        scores = np.column_stack([self._scores(self._pooled(id), weights, self._units, self._cells) for id in methods])
        whole, drawn, left_out = scores[0], *np.split(scores[1:], 2)
        is_defined = ~np.isnan(drawn + left_out).any(axis=1)
        if is_defined.sum() < _FEWEST_RESAMPLES / 5:
            raise InputError("Too few rows were held out to judge from. Run it with more --reps, or with more data.")
        self._position = {id: position for position, id in enumerate(methods)}
        self._whole, self._left_out = whole, left_out[is_defined]
        self._chosen_on, self._drawn = drawn[is_defined], drawn[~np.isnan(drawn).any(axis=1)]

    def whole(self, method: str) -> float:
        return float(self._whole[self._position[method]])

    def by_split(self, method: str) -> dict[int, float]:
        """What each split brings to the pooled score: the jackknife's pseudo-values, whose mean is about that score."""
        n_splits = len(self._splits)
        if n_splits == 1:
            return {}
        without_each = self._scores(self._pooled(method), 1 - np.eye(n_splits), self._split_of, self._cells)
        values = n_splits * self.whole(method) - (n_splits - 1) * without_each
        return {number: float(value) for number, value in enumerate(values) if not math.isnan(value)}

    def luck_of_choice(self, competitors: Sequence[str]) -> float:
        """By how much the best mean among these flatters its method, signed as a change of the score."""
        sign, among = direction(self.metric), [self._position[id] for id in competitors]
        left_out = sign * self._left_out[:, among]
        # A difference, and not the left-out score itself: some metrics, such as F1, shift with the number of rows.
        rechosen = left_out[np.arange(len(left_out)), (sign * self._chosen_on[:, among]).argmax(axis=1)]
        return sign * max(float(np.mean(left_out[:, (sign * self._whole[among]).argmax()] - rechosen)), 0)

    def interval(self, method: str, value: float, by_split: Sequence[float] = ()) -> Interval:
        """The beta interval for a share, from as many cases as would give the score's variance.

        A nearly perfect score hardly varies between resamples, however few the rows, so the cases are also counted.
        """
        least, most = self.metric.bounds
        value = float(np.clip(value, least, most))
        standard_error, t = self._uncertainty(self._drawn[:, self._position[method]], by_split)
        if math.isinf(self.metric.span) and self._task.pools_splits:
            return self._ratio_interval(method, value, t * standard_error)
        if math.isinf(most):
            return Interval(value, max(value - t * standard_error, least), value + t * standard_error)
        share, n_cases = (value - least) / (most - least), self.n_cases
        if standard_error > TIE and 0 < share < 1:
            n_cases = min(n_cases, share * (1 - share) / (standard_error / (most - least)) ** 2)
        n_cases *= (special.ndtri(1 - ALPHA / 2) / t) ** 2
        right, wrong = n_cases * share, n_cases * (1 - share)
        low, high = special.betaincinv(right + 1, wrong + 1, [ALPHA / 2, 1 - ALPHA / 2])
        low, high = low if right >= 1 else 0, high if wrong >= 1 else 1  # less than one case rules out no bound
        return Interval(value, float(least + (most - least) * low), float(least + (most - least) * high))

    def _ratio_interval(self, method: str, value: float, half: float) -> Interval:
        """For a mean of errors, or R². Its distance from a perfect score may as well be double as half."""
        perfect = self.metric.bounds[0 if self.metric.lower_is_better else 1]
        factor = math.exp(min(half / (abs(self.whole(method) - perfect) or math.inf), _WIDEST_LOG))
        return Interval(value, *sorted(perfect + (value - perfect) * ratio for ratio in (factor, 1 / factor)))

    def difference(self, method: str, other: str, value: float, by_split: Sequence[float]) -> Interval:
        """Of the first one's score less the other's. Two that agree on every row may still differ on the next."""
        gaps = self._drawn[:, self._position[method]] - self._drawn[:, self._position[other]]
        half = math.prod(self._uncertainty(gaps, by_split))
        half = half if math.isinf(self.metric.span) else max(half, self.metric.span / self.n_cases)
        return Interval(value, value - half, value + half)

    def p_of_signal(self, method: str, score: float) -> float:
        """One-sided and cautious: of so high a score from noise, which varies at least as much as guesses do."""
        of_guesses = 2 * self.metric.span**2 / (3 * self.n_cases)
        variance = max(self._drawn[:, self._position[method]].var(ddof=1) * (1 + self._overlap), of_guesses)
        return float(special.stdtr(self._degrees, (self._task.chance - score) / math.sqrt(variance)))

    def _uncertainty(self, drawn: Array, by_split: Sequence[float]) -> tuple[float, float]:
        """The standard error, and how many of them make half of an interval."""
        from_testing = float(drawn.var(ddof=1))
        between_splits = np.var(by_split, ddof=1) / len(by_split) if len(by_split) > 1 else 0
        # The bootstrap sees a unit as a test case, but it also trains the models that predict the others. That can
        # add as much again.
        variance = max(from_testing, between_splits) + self._overlap * from_testing
        degrees = self._degrees
        if self._design.has_distinct_splits and len(by_split) > 1:
            degrees = min(degrees, len(by_split) - 1)
        return math.sqrt(variance), float(special.stdtrit(degrees, 1 - ALPHA / 2))

    @property
    def _degrees(self) -> float:
        return max(min(self.n_cases / 2, self.n_units - 1), 1)

    @cached_property
    def _overlap(self) -> float:
        """The share of the variance that would remain if every unit were tested equally often.

        The rest is the luck of which were tested, which training cannot add to.
        """
        times_tested = np.bincount(self._rows)
        return float(times_tested.mean() ** 2 / np.mean(times_tested**2))

    @cached_property
    def n_cases(self) -> float:
        """On how many cases the metric rests, to judge by how it varies if a coin makes each one right or wrong.

        A group whose rows agree in their target is one case. Otherwise each row is.
        """
        if not isinstance(self._task, Classification):  # a number is never just right or wrong
            return self.n_units
        truth, outcomes = self._truth, codes(self._truth)
        is_mixed = np.bincount(np.unique(np.column_stack([self._units, outcomes]), axis=0)[:, 0]) > 1
        cases = codes(self._units, np.where(is_mixed[self._units], self._rows, 0))
        heads = self._rng.random((len(self._drawn), cases.max() + 1)) < 0.5
        both = self._task.guessed(np.vstack([truth, truth]), np.vstack([truth, ~truth]).astype(float))
        scores = self._scores(
            both,
            np.hstack([heads, ~heads]),
            np.concatenate([cases, cases + heads.shape[1]]),
            np.tile(self._cells, 2),
            np.tile(1 / np.bincount(self._rows)[self._rows], 2),
        )
        least, most = self.metric.bounds
        variance = np.nanvar(scores, ddof=1)
        if math.isinf(most) or not variance > TIE:
            return float(heads.shape[1])
        return float(min((np.nanmean(scores) - least) * (most - np.nanmean(scores)) / variance, heads.shape[1]))

    def _compared_apart(self) -> Array:
        """A code for each prediction. The metric is found among those of each code, and then averaged."""
        split_of = self._split_of
        if self._within_batches:
            return codes(split_of, np.concatenate([split.batches for split in self._splits]))
        return split_of if self._design.has_distinct_splits else np.zeros_like(split_of)

    def _check_enough_units(self) -> None:
        has, lacks = np.zeros((2, self.n_units, self._truth.shape[1]), bool)
        if isinstance(self._task, Classification):
            np.logical_or.at(has, self._units, self._truth)
            np.logical_or.at(lacks, self._units, ~self._truth)
        else:
            has[:] = lacks[:] = True
        self.units_with = has.sum(axis=0)  # each class or label
        if np.minimum(self.units_with, lacks.sum(axis=0)).max() < 2:
            problem = f"Only one {self._design.unit}{'' if has.all() else ' of a class'} was ever held out."
            raise InputError(f"{problem} Run it with --folds or more --reps, or with more data.")

    def _pooled(self, method: str) -> Predictions:
        parts = [split.by_method[method] for split in self._splits]
        scores = [part.scores for part in parts]
        if self.metric.compares_rows:  # each split's model has its own scale
            scores = list(map(quantiles, scores))
        chances = [part.probabilities for part in parts if part.probabilities is not None]
        predicted = np.vstack([part.predicted for part in parts])
        probabilities = np.vstack(chances) if len(chances) == len(parts) else None
        return Predictions(self._truth, np.vstack(scores), predicted, probabilities, self._task.positive)

    def _scores(self, p: Predictions, weights: Array, units: Array, cells: Array, shares: Array | None = None) -> Array:
        """For each weighting of the units, the mean over the cells in which the metric is then defined."""
        if self.metric.name == "auc" and self._task.n_scores == 1:  # both classes have the same
            p = Predictions(p.truth[:, 1:], p.scores[:, 1:], p.predicted[:, 1:])
        totals, counted = np.zeros((2, len(weights)))
        for cell in np.unique(cells):
            at = np.flatnonzero(cells == cell)
            own = p.of_rows(at)
            step = max(_MOST_AT_ONCE // own.truth.size, 1)
            for some in (slice(start, start + step) for start in range(0, len(weights), step)):
                by_row = weights[some][:, units[at]] * (1.0 if shares is None else shares[at])
                scores = self.metric.weighted(own, by_row)
                worth = self._worth(own.truth, by_row)
                totals[some] += np.nan_to_num(scores) * worth
                counted[some] += ~np.isnan(scores) * worth
        return np.divide(totals, counted, out=np.full(len(weights), np.nan), where=counted > 0)

    def _worth(self, truth: Array, weights: Array) -> Array | float:
        """How much the rows of a batch can say of an order: their pairs of unlike rows, over their number."""
        if not self._within_batches:
            return 1.0
        return self._task.unlike_pairs(truth, weights) / weights.sum(axis=1).clip(TIE)


def quantiles(scores: Array) -> Array:
    """Each score's place in its column, from 0 to 1, ties sharing theirs. SciPy's ranks take ten times as long."""
    places = [
        np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right")
        for ordered, column in zip(np.sort(scores.T), scores.T, strict=True)
    ]
    return np.column_stack(places) / (2 * len(scores))
