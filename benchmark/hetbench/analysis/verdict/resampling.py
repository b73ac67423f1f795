"""Confidence intervals for a run's scores, from its held-out predictions.

The bootstrap is that of Tsamardinos, Greasidou and Borboudakis (2018). It draws units (rows, or groups) with all their
predictions, chooses the best method on those drawn, and scores it on those left out. docs/reference/statistics.md
explains the formulas.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from hetbench.analysis.scores.scoreboard import TIE, direction
from hetbench.analysis.statistics import ALPHA, quantile_ranks
from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import Metric, Predictions
from hetbench.core.tasks import Task
from hetbench.data.designs import Design
from hetbench.data.designs.permutations import codes
from hetbench.experiment.store.predictions import HeldOutSplit, joined

# A large run gets fewer resamples, and then fewer splits. Leaving splits out can only widen an interval.
_MOST_RESAMPLES, _FEWEST_RESAMPLES, _MOST_SPLITS = 300, 50, 50
_MOST_WORK = 4 * 10**7  # resamples × predicted values
_MOST_AT_ONCE = 10**6  # weighted values in memory
_WIDEST_LOG = 10  # limits the logarithm of a ratio interval's factor, which could overflow


class Interval(NamedTuple):
    """A value, with its 95% interval."""

    value: float
    low: float
    high: float


class Resamples:
    """The scores of several methods on the same bootstrap resamples of the units that a run tested.

    With `within_batches`, rows are compared only with other rows of their batch.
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

        # These arrays have an entry for each prediction, with the splits one after another.
        self._rows = codes(np.concatenate([split.rows for split in self._splits]))
        self._units = codes(np.concatenate([split.units for split in self._splits]))
        self.n_units = int(self._units.max()) + 1
        self._truth = np.vstack([split.truth for split in self._splits])
        self._split_of = np.repeat(np.arange(len(self._splits)), [len(split.rows) for split in self._splits])
        self._sets = self._comparison_sets()
        self._check_enough_units()

        self._rng = np.random.default_rng(0)
        counts = self._rng.multinomial(self.n_units, np.full(self.n_units, 1 / self.n_units), n_resamples)
        weights = np.vstack([np.ones(self.n_units), counts, counts == 0])
        scores = np.column_stack([self._scores(self._pooled(id), weights, self._units, self._sets) for id in methods])
        whole, drawn, left_out = scores[0], *np.split(scores[1:], 2)
        is_defined = ~np.isnan(drawn + left_out).any(axis=1)
        if is_defined.sum() < _FEWEST_RESAMPLES / 5:
            remedy = Text("Run it with more ", Option("reps", command="run"), ", or with more data.")
            raise InputError("too-few-tested", "Too few rows were held out to judge from.", remedy)
        self._position = {id: position for position, id in enumerate(methods)}
        self._whole, self._left_out = whole, left_out[is_defined]
        self._chosen_on, self._drawn = drawn[is_defined], drawn[~np.isnan(drawn).any(axis=1)]

    def whole(self, method: str) -> float:
        """Return the method's score on all the predictions together, without resampling."""
        return float(self._whole[self._position[method]])

    def by_split(self, method: str) -> dict[int, float]:
        """Return each split's jackknife pseudo-value, which is its contribution to the pooled score."""
        n_splits = len(self._splits)
        if n_splits == 1:
            return {}
        without_each = self._scores(self._pooled(method), 1 - np.eye(n_splits), self._split_of, self._sets)
        values = n_splits * self.whole(method) - (n_splits - 1) * without_each
        return {number: float(value) for number, value in enumerate(values) if not math.isnan(value)}

    def selection_bias(self, competitors: Sequence[str]) -> float:
        """Return how much choosing the best of these methods inflates its score. Subtract it to correct the score."""
        sign, among = direction(self.metric), [self._position[id] for id in competitors]
        left_out = sign * self._left_out[:, among]
        # Only a difference of left-out scores is used, because metrics such as F1 shift with the number of rows.
        rechosen = left_out[np.arange(len(left_out)), (sign * self._chosen_on[:, among]).argmax(axis=1)]
        return sign * max(float(np.mean(left_out[:, (sign * self._whole[among]).argmax()] - rechosen)), 0)

    def bias_of_rule(
        self, competitors: Sequence[str], choose: Callable[[Mapping[str, float]], str], chosen: str
    ) -> float:
        """Return how much a rule that picks a method from their scores inflates the score of the one that it chose."""
        sign, among = direction(self.metric), [self._position[id] for id in competitors]
        choices = [choose(dict(zip(competitors, scores, strict=True))) for scores in self._chosen_on[:, among]]
        rechosen = self._left_out[np.arange(len(choices)), [self._position[id] for id in choices]]
        return sign * max(sign * float(np.mean(self._left_out[:, self._position[chosen]] - rechosen)), 0)

    def interval(self, method: str, value: float, by_split: Sequence[float] = ()) -> Interval:
        """Return the 95% interval around `value`, which is the method's estimated score.

        A bounded score is treated as a proportion, and gets a beta interval from as many cases as would give its
        variance. That number is at most `n_cases`, because a nearly perfect score hardly varies between resamples,
        however few the rows are.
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
        low, high = low if right >= 1 else 0, high if wrong >= 1 else 1  # Under one case cannot exclude an end.
        return Interval(value, float(least + (most - least) * low), float(least + (most - least) * high))

    def _ratio_interval(self, method: str, value: float, half: float) -> Interval:
        """Return an interval that is symmetric in the logarithm of the distance from a perfect score.

        It suits mean errors and R², which are skewed: that distance is as likely to double as to halve.
        """
        perfect = self.metric.bounds[0 if self.metric.lower_is_better else 1]
        factor = math.exp(min(half / (abs(self.whole(method) - perfect) or math.inf), _WIDEST_LOG))
        return Interval(value, *sorted(perfect + (value - perfect) * ratio for ratio in (factor, 1 / factor)))

    def difference(self, method: str, other: str, value: float, by_split: Sequence[float]) -> Interval:
        """Return the 95% interval around `value`, which is the score of `method` minus that of `other`.

        It has a minimum width, because two methods that agree on every tested row may still differ on the next.
        """
        differences = self._drawn[:, self._position[method]] - self._drawn[:, self._position[other]]
        half = math.prod(self._uncertainty(differences, by_split))
        half = half if math.isinf(self.metric.span) else max(half, self.metric.span / self.n_cases)
        return Interval(value, value - half, value + half)

    def p_of_signal(self, method: str, score: float) -> float:
        """Return a conservative one-sided p-value for the score against chance.

        The variance is taken to be at least that of random guesses.
        """
        of_guesses = 2 * self.metric.span**2 / (3 * self.n_cases)
        variance = max(self._drawn[:, self._position[method]].var(ddof=1) * (1 + self._training_share), of_guesses)
        return float(special.stdtr(self._degrees_of_freedom, (self._task.chance - score) / math.sqrt(variance)))

    def _uncertainty(self, drawn: Array, by_split: Sequence[float]) -> tuple[float, float]:
        """Return the standard error, and the quantile of Student's t that turns it into half an interval."""
        from_testing = float(drawn.var(ddof=1))
        between_splits = np.var(by_split, ddof=1) / len(by_split) if len(by_split) > 1 else 0
        # The bootstrap treats a unit only as a test case. But the unit also trains the models that predict the others,
        # which can add as much variance again.
        variance = max(from_testing, between_splits) + self._training_share * from_testing
        degrees = self._degrees_of_freedom
        if self._design.has_distinct_splits and len(by_split) > 1:
            degrees = min(degrees, len(by_split) - 1)
        return math.sqrt(variance), float(special.stdtrit(degrees, 1 - ALPHA / 2))

    @property
    def _degrees_of_freedom(self) -> float:
        return max(min(self.n_cases / 2, self.n_units - 1), 1)

    @cached_property
    def _training_share(self) -> float:
        """The share of the bootstrap variance that would remain if every row were tested equally often.

        The rest comes from which rows happened to be tested, and reusing rows for training cannot add to that part.
        """
        if self._design.is_validation:  # The interval is for one fitted model, which no test row has trained.
            return 0
        times_tested = np.bincount(self._rows)
        return float(times_tested.mean() ** 2 / np.mean(times_tested**2))

    @cached_property
    def n_cases(self) -> float:
        """The effective number of cases behind the metric, estimated from its variance under random guessing.

        A group whose rows all have the same target is one case. Otherwise each row is one.
        """
        if self._task.needs_regressor:  # A predicted number is never simply right or wrong.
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
            np.tile(self._sets, 2),
            np.tile(1 / np.bincount(self._rows)[self._rows], 2),
        )
        least, most = self.metric.bounds
        variance = np.nanvar(scores, ddof=1)
        if math.isinf(most) or not variance > TIE:
            return float(heads.shape[1])
        return float(min((np.nanmean(scores) - least) * (most - np.nanmean(scores)) / variance, heads.shape[1]))

    def _comparison_sets(self) -> Array:
        """Return a code for each prediction. The metric is computed within each code, and then averaged."""
        split_of = self._split_of
        if self._within_batches:
            return codes(split_of, np.concatenate([split.batches for split in self._splits]))
        return split_of if self._design.has_distinct_splits else np.zeros_like(split_of)

    def _check_enough_units(self) -> None:
        """Count the tested units of each class or label, and raise InputError if they are too few to resample."""
        has, lacks = np.zeros((2, self.n_units, self._truth.shape[1]), bool)
        if self._task.needs_regressor:
            has[:] = lacks[:] = True
        else:
            np.logical_or.at(has, self._units, self._truth)
            np.logical_or.at(lacks, self._units, ~self._truth)
        self.units_with = has.sum(axis=0)  # the number of tested units with each class or label
        if np.minimum(self.units_with, lacks.sum(axis=0)).max() < 2:
            problem = f"Only one {self._design.unit}{'' if has.all() else ' of a class'} was ever held out."
            folds, reps = Option("folds", command="run"), Option("reps", command="run")
            remedy = Text("Run it with ", folds, " or more ", reps, ", or with more data.")
            raise InputError("too-few-tested", problem, remedy)

    def _pooled(self, method: str) -> Predictions:
        """Return the method's predictions from all the splits, joined into one set."""
        parts = [split.by_method[method] for split in self._splits]
        if self.metric.compares_rows:  # Each split's model scores on its own scale.
            parts = [part._replace(scores=quantile_ranks(part.scores)) for part in parts]
        return joined(parts)._replace(positive=self._task.positive)

    def _scores(self, p: Predictions, weights: Array, units: Array, sets: Array, shares: Array | None = None) -> Array:
        """Return the metric for each weighting of the units, averaged over the sets in which it is defined."""
        if self.metric.name == "auc" and self._task.n_scores == 1:  # Both classes have the same AUC.
            p = Predictions(p.truth[:, 1:], p.scores[:, 1:], p.predicted[:, 1:])
        totals, counted = np.zeros((2, len(weights)))
        for code in np.unique(sets):
            at = np.flatnonzero(sets == code)
            own = p.of_rows(at)
            step = max(_MOST_AT_ONCE // own.truth.size, 1)
            for some in (slice(start, start + step) for start in range(0, len(weights), step)):
                by_row = weights[some][:, units[at]] * (1.0 if shares is None else shares[at])
                scores = self.metric.weighted(own, by_row)
                set_weight = self._set_weight(own.truth, by_row)
                totals[some] += np.nan_to_num(scores) * set_weight
                counted[some] += ~np.isnan(scores) * set_weight
        return np.divide(totals, counted, out=np.full(len(weights), np.nan), where=counted > 0)

    def _set_weight(self, truth: Array, weights: Array) -> Array | float:
        """Return a set's weight in the mean. A batch weighs its pairs of rows with unlike targets, over its size."""
        if not self._within_batches:
            return 1.0
        return self._task.unlike_pairs(truth, weights) / weights.sum(axis=1).clip(TIE)
