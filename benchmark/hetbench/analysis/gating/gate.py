"""The regression gate: has a run changed from a baseline by more than a tolerance, and by more than noise?

Trials are paired by split, so a cell's differences hold only seed and rounding noise. Ten of them estimate that noise
poorly, and three hardly at all. Each cell therefore borrows a few degrees of freedom from the other cells of its
scenario (a moderated t-test), and the level is divided among the cells (Bonferroni).

A deterministic method has no seed noise. Its differences are all real, however they vary, so any loss beyond the
tolerance fails. Only another processor's rounding can move it, and a little noise is allowed for that.

A cost, such as the fit time, is judged only if it is asked for, and by a rule of its own: see `CostChange`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from statistics import fmean, median, variance
from typing import Literal

from scipy import stats

from hetbench.analysis.scores.scoreboard import Scoreboard, direction, scoreboards
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import COSTS, TABARENA_LOSS, Metric
from hetbench.experiment.store.run import Run, Scenario

LEVEL = 0.005  # the probability of any false "worse" in one comparison of two runs
BORROWED_DEGREES = 4  # the degrees of freedom that a cell's variance takes from other cells
MIN_PAIRS = 3  # the fewest paired splits from which noise is estimated
# The next three are multiples of the metric's tolerance.
GROSS = 10  # Erratic damage inflates its own noise, so a loss this large never passes as noise.
WIDEST = 20  # With a wider threshold than this, "same" would mean almost nothing.
ROUNDING = 4  # A deterministic method is allowed at most this much noise on another processor.
GROSS_SHARE = 0.5  # of the baseline's log loss, which a gross loss in that extra metric must also exceed
EXACT = 1e-9
# Predicted classes can stay the same while their order or their probabilities get worse, so these are judged as well.
EXTRA_METRICS = ("auc", "log-loss")

ALARMS = ("worse", "changed", "newly failed", "missing")
UNJUDGED = ("not comparable", "other processor", "not recorded", "too few pairs", "too noisy")
Outcome = Literal["Passed", "Failed", "Cannot judge"]


@dataclass(frozen=True)
class Change:
    """The change in one metric of one cell, from the baseline to the run. A cell is a method on a scenario."""

    method: str
    scenario: Scenario
    metric: Metric
    pairs: list[tuple[float, float]] = field(default_factory=list)  # the run's value and the baseline's
    n_unpaired: int = 0  # splits that both ran, and on which only one has a value
    new_failures: int = 0
    is_missing: bool = False  # the baseline has the cell, or this metric of it, and the run does not
    is_comparable: bool = True
    is_recorded: bool = True  # false if either run is older than the metric
    is_extra: bool = False  # the metric is judged beside the run's own, without having been asked for
    is_deterministic: bool = False
    has_same_processor: bool = False
    noise: float = math.inf  # the largest change that noise could explain, if there are enough pairs to tell
    given_tolerance: float | None = None

    @property
    def differences(self) -> list[float]:
        return [new - old for new, old in self.pairs]

    @cached_property
    def variance(self) -> float:
        return variance(self.differences)

    @property
    def loss(self) -> float:
        """The mean change, signed so that a positive value is worse."""
        return -direction(self.metric) * fmean(self.differences)

    @property
    def means(self) -> tuple[float, float]:
        """The run's mean and the baseline's mean, over the paired splits."""
        if not (self.pairs and self.is_comparable):
            return math.nan, math.nan
        return fmean(new for new, _ in self.pairs), fmean(old for _, old in self.pairs)

    @property
    def at_size(self) -> Metric:
        """The metric, with the decimals and the default tolerance that suit the baseline's score."""
        return self.metric.at_size(self.means[1])

    @property
    def tolerance(self) -> float:
        return self.given_tolerance or self.at_size.tolerance

    @property
    def has_noise(self) -> bool:
        return not (self.is_deterministic and self.has_same_processor)

    @property
    def can_be_judged(self) -> bool:
        has_seed_noise = self.has_noise and not self.is_deterministic
        return self.is_comparable and len(self.pairs) >= (MIN_PAIRS if has_seed_noise else 1)

    @property
    def shows_noise(self) -> bool:
        """Whether there is noise, and enough pairs to estimate it from."""
        return self.has_noise and self.is_comparable and len(self.pairs) >= MIN_PAIRS

    @property
    def threshold(self) -> float:
        """The size that a change must exceed to count as better or worse."""
        if not self.can_be_judged:
            return math.nan
        if not self.has_noise:
            return self.tolerance
        noise = min(self.noise, ROUNDING * self.at_size.tolerance) if self.is_deterministic else self.noise
        return max(noise, self.tolerance)

    @property
    def verdict(self) -> str:
        if not self.is_comparable:
            return "not comparable"
        if self.new_failures:
            return "newly failed"
        if self.is_missing:
            return "missing"
        if not self.is_recorded:
            return "not recorded"
        if not self.can_be_judged:
            return "too few pairs"
        return self._verdict_on_values()

    def _verdict_on_values(self) -> str:
        if abs(self.loss) > self.threshold:
            return "worse" if self.loss > 0 else "better"
        if self.is_deterministic:
            return "same"
        is_gross = self.loss > GROSS * self.tolerance
        if self.is_extra:
            # The seed moves a sound method's log loss in proportion to its size, and often by many tolerances.
            is_within_its_size = math.isinf(self.metric.span) and self.loss <= GROSS_SHARE * abs(self.means[1])
            return "too noisy" if is_gross and not is_within_its_size else "same"
        return "too noisy" if is_gross or self.threshold > WIDEST * self.tolerance else "same"

    @property
    def is_excused_by_noise(self) -> bool:
        return self.verdict in ("same", "too noisy") and self.loss > self.tolerance


class ExactChange(Change):
    """A change in which every split counts, whichever way it moved, because changes can cancel in a mean."""

    @property
    def can_be_judged(self) -> bool:
        return self.is_comparable and bool(self.pairs or self.n_unpaired)

    @property
    def threshold(self) -> float:
        return EXACT if self.can_be_judged else math.nan

    @property
    def n_changed(self) -> int:
        return self.n_unpaired + sum(abs(difference) > EXACT for difference in self.differences)

    @property
    def largest(self) -> float:
        return max(self.differences, key=abs, default=math.nan)

    def _verdict_on_values(self) -> str:
        return "changed" if self.n_changed else "same"


class CostChange(Change):
    """A change in time or memory, which counts if the median over the splits moves by more than a wide tolerance.

    A busy machine slows all the splits alike, so their spread says nothing of the noise and no t-test applies.
    """

    @property
    def means(self) -> tuple[float, float]:
        if not self.can_be_judged:
            return math.nan, math.nan
        return median(new for new, _ in self.pairs), median(old for _, old in self.pairs)

    @property
    def loss(self) -> float:
        return self.means[0] - self.means[1]

    @property
    def tolerance(self) -> float:
        return self.given_tolerance or max(self.metric.tolerance * self.means[1], self.metric.least_tolerance)

    @property
    def has_noise(self) -> bool:
        return False

    def _verdict_on_values(self) -> str:
        return "same" if abs(self.loss) <= self.threshold else "worse" if self.loss > 0 else "better"

    @property
    def _suits_processor(self) -> bool:
        return self.has_same_processor or not self.metric.is_time

    @property
    def can_be_judged(self) -> bool:
        return super().can_be_judged and self._suits_processor

    @property
    def verdict(self) -> str:
        verdict = super().verdict
        return "other processor" if verdict == "too few pairs" and not self._suits_processor else verdict


def changes(
    run: Run, baseline: Run, metrics: Sequence[str] = (), tolerance: float | None = None, partial: bool = False
) -> list[Change]:
    """Return a change for each metric of each cell of the baseline; if `partial`, only of those that the run has too.

    Without `metrics`, the metric of the baseline's table is judged, and the extra ones wherever both runs have them.
    """
    found = _paired(run, baseline, metrics or [None], partial)
    if tolerance is not None:
        found = _with_tolerance(found, tolerance)
    if not metrics:
        found += _extra_changes(run, baseline, partial)
    noisy = [change for change in found if change.shows_noise]
    return [replace(change, noise=_noise(change, noisy)) if change.shows_noise else change for change in found]


def exact_changes(run: Run, baseline: Run, metrics: Sequence[str] = (), partial: bool = False) -> list[ExactChange]:
    """Return the changes in every metric that both runs recorded, or else in those that are given."""
    if costs := [name for name in metrics if name in COSTS]:
        cause = Text(
            f"{costs[0]} differs whenever a trial is repeated, so it cannot be compared with ", Option("exact")
        )
        raise InputError("unsuitable-metric", Text(cause, "."), "Compare it in a command of its own.")
    own = [metric.name for scenario in baseline.scenarios for metric in baseline.task(scenario).metrics]
    found = _paired(run, baseline, metrics or list(dict.fromkeys(own)), partial)
    # A metric that only the baseline has is one more change, and is shown as such.
    found = [replace(change, is_missing=change.is_missing and not change.n_unpaired) for change in found]
    return [ExactChange(**vars(change)) for change in found if change.is_recorded or metrics]


def _paired(run: Run, baseline: Run, metrics: Sequence[str | None], partial: bool) -> list[Change]:
    """Pair the trials of the two runs, and return a change for each cell and metric, without its noise."""
    boards = [board for name in metrics for board in _boards(baseline, name)]
    each = (change for board in boards for change in _changes_on(board, run))
    found = list({(change.metric.name, change.method, change.scenario): change for change in each}.values())
    shared = [change for change in found if _has_cell(run, change)]
    if not shared:
        cause = "The two runs have no cell in common: no method, data set and training size that both ran."
        raise InputError("nothing-to-compare", cause, "Compare two runs of the same suite.")
    # A method may lack one of several metrics in both runs, as an SVM lacks a log loss. The others then judge it.
    scored = {(change.method, change.scenario) for change in shared if change.pairs}
    shared = [c for c in shared if c.pairs or c.n_unpaired or not c.is_recorded or (c.method, c.scenario) not in scored]
    absent = {(change.method, change.scenario): change for change in reversed(found) if not _has_cell(run, change)}
    return shared if partial else shared + list(reversed(absent.values()))


def _boards(run: Run, metric: str | None = None) -> list[Scoreboard]:
    """Return the run's scoreboards by this metric. By default they are never by a cost, even if its suite shows one."""
    if run.suite.metric in COSTS:
        suite = run.suite.model_copy(update={"metric": None})
        run = replace(run, description=run.description.model_copy(update={"suite": suite}))
    return scoreboards(run, metric)


def _has_cell(run: Run, change: Change) -> bool:
    return bool(run.cell(change.method, change.scenario, change.metric.name).rows)


def _extra_changes(run: Run, baseline: Run, partial: bool) -> list[Change]:
    """Return the changes in the metrics that are judged without having been asked for."""
    names = {*EXTRA_METRICS, *(board.metric.name for board in _boards(run))} - {TABARENA_LOSS}
    # TabArena's loss already judges the order of the rows or their probabilities, so it needs no extras.
    boards = [
        replace(board, metric=metric)
        for board in _boards(baseline)
        for metric in baseline.task(board.scenarios[0]).metrics
        if metric.name in names and board.metric.name not in (metric.name, TABARENA_LOSS)
    ]
    found = [replace(change, is_extra=True) for board in boards for change in _changes_on(board, run)]
    # An estimator that has stopped giving probabilities must not pass for want of a log loss.
    return [c for c in found if c.can_be_judged or (c.is_missing and _has_cell(run, c) and not partial)]


def _changes_on(baseline: Scoreboard, run: Run) -> list[Change]:
    cells = product(baseline.methods, baseline.scenarios)
    found = (_pair(run, baseline.run, method.id, scenario, baseline.metric) for method, scenario in cells)
    return [change for change in found if change]


def _with_tolerance(found: list[Change], tolerance: float) -> list[Change]:
    """Give every change the user's tolerance, after checking that one value can suit them all."""
    if not 0 < tolerance < math.inf:
        remedy = "Give a positive number, in the metric's units."
        raise InputError("bad-tolerance", f"A tolerance of {tolerance:g} cannot be used.", remedy)
    if len({(change.metric.tolerance, change.metric.has_units, change.metric.unit) for change in found}) > 1:
        metrics = " and ".join(dict.fromkeys(change.metric.name for change in found))
        raise InputError(
            "bad-tolerance",
            f"One tolerance cannot suit both {metrics}, whose units differ.",
            Text("Compare on one metric at a time, such as ", Option("metric", "auc"), "."),
            Text("Without ", Option("tolerance"), ", each metric has its own."),
        )
    return [replace(change, given_tolerance=tolerance) for change in found]


def _pair(run: Run, baseline: Run, method: str, scenario: Scenario, metric: Metric) -> Change | None:
    """Return the change in one cell, or None if the method does not apply there in the baseline."""
    new, old = (source.unpooled_cell(method, scenario, metric.name) for source in (run, baseline))
    if all(row.status == "n/a" for row in old.rows):
        return None
    if not new.rows:
        return Change(method, scenario, metric, is_missing=True)
    old_rows = {row.rep: row for row in old.rows}
    shared = [(row, old_rows[row.rep]) for row in new.rows if row.rep in old_rows]
    same_data = run.info(scenario).checksum == baseline.info(scenario).checksum
    # The protocol changes how built-in methods are fitted, and what any grid is tuned for.
    spec = next(spec for spec in run.suite.methods if spec.id == method)
    has_protocol = (spec.is_built_in and not spec.is_dummy) or bool(spec.grid)
    same_protocol = not has_protocol or run.spec(scenario).is_adapted == baseline.spec(scenario).is_adapted
    # If one run did not record whether the method is deterministic, the other run decides.
    findings = {source.description.deterministic.get(method) for source in (run, baseline)} - {None}
    processor = run.processor(method, [scenario])
    return (CostChange if metric.is_cost else Change)(
        method,
        scenario,
        metric,
        pairs=[(value, old.by_rep[rep]) for rep, value in new.by_rep.items() if rep in old.by_rep],
        n_unpaired=sum((metric.name in now.values) != (metric.name in before.values) for now, before in shared),
        new_failures=sum(now.status != "ok" and before.status == "ok" for now, before in shared),
        is_missing=new.status == "n/a" and any(metric.name in before.values for _, before in shared),
        is_comparable=same_data and same_protocol and all(now.split == before.split for now, before in shared),
        is_recorded=new.is_recorded and old.is_recorded,
        is_deterministic=findings == {True},
        has_same_processor=processor is not None and processor == baseline.processor(method, [scenario]),
    )


def _noise(change: Change, judged: list[Change]) -> float:
    """Return the largest mean change that noise could explain, by the moderated t-test."""
    column = [other for other in judged if other.scenario == change.scenario and other.metric == change.metric]
    # A method with no randomness says nothing about the others' noise.
    lenders = [other for other in column if other is not change and other.variance > 0 and not other.is_deterministic]
    own_degrees = len(change.pairs) - 1
    borrowed = min(BORROWED_DEGREES, sum(len(other.pairs) - 1 for other in lenders))
    squares = own_degrees * change.variance
    if lenders:
        # The median is used so that one broken method does not hide another.
        squares += borrowed * median(other.variance for other in lenders)
    degrees = own_degrees + borrowed
    return float(stats.t.isf(LEVEL / len(judged), degrees)) * math.sqrt(squares / degrees / len(change.pairs))


def outcome(changes: Sequence[Change]) -> Outcome:
    """Return the result of the whole comparison. A failure outranks a cell that cannot be judged."""
    verdicts = {change.verdict for change in changes}
    if verdicts & set(ALARMS):
        return "Failed"
    return "Cannot judge" if verdicts & set(UNJUDGED) else "Passed"
