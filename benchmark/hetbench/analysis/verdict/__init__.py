"""What a run says about a user's data: is there signal, which method to use, and what to expect of it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hetbench.analysis.scores.scoreboard import TIE
from hetbench.analysis.statistics import ALPHA
from hetbench.analysis.verdict.batches import BatchEffect, SiteScore, batch_effect, site_scores
from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric
from hetbench.core.text import quoted
from hetbench.experiment.store.predictions import HeldOut, held_out
from hetbench.experiment.store.run import Cell, Run, Scenario

FEWEST_SHUFFLES = math.ceil(1 / ALPHA) - 1  # with fewer, reruns on shuffled targets can never be significant

# The two ways to show signal share the 5% of false claims. The methods' own scores get more if they are the only way.
QUICK_LEVEL, METHODS_LEVEL, METHODS_ALONE_LEVEL = 0.045, 0.005, 0.025


@dataclass(frozen=True)
class Signal:
    """Whether the features say anything of the target: within batches, if there are any."""

    quick_p: float  # of the exact test that a run keeps; NaN for a run that has none
    methods_p: float  # of the best score by the signal metric
    n_reruns: int  # of the whole comparison, on shuffled targets
    n_reruns_as_good: int

    @property
    def reruns_p(self) -> float:
        return (self.n_reruns_as_good + 1) / (self.n_reruns + 1) if self.n_reruns else math.nan

    @property
    def is_shown_without_reruns(self) -> bool:
        if math.isnan(self.quick_p):
            return self.methods_p <= METHODS_ALONE_LEVEL
        return self.quick_p <= QUICK_LEVEL or self.methods_p <= METHODS_LEVEL

    @property
    def is_shown(self) -> bool:
        return self.reruns_p <= ALPHA if self.n_reruns >= FEWEST_SHUFFLES else self.is_shown_without_reruns


@dataclass(frozen=True)
class Verdict:
    """On one scenario of a run's table."""

    scenario: Scenario
    metric: Metric  # that chose the method
    method: str
    score: Interval
    behind: dict[str, Interval]  # how far each other competitor is, in the metric's units; positive for worse
    chance: float  # what ignoring the features scores by that metric
    signal_metric: Metric
    signal_score: Interval  # of the method that is best by it, which need not be the chosen one
    signal: Signal
    n_tested: dict[str, int]  # the rows, or groups, that were ever held out with each class or label
    batch: BatchEffect | None = None
    sites: Sequence[SiteScore] = ()
    covariates: float = math.nan  # their score alone
    gain: Interval | None = None  # the chosen method's score less theirs

    @property
    def beats_chance(self) -> bool:
        return self.signal.is_shown

    @property
    def as_good(self) -> list[str]:
        """The other methods that cannot be told from the chosen one."""
        return [id for id, gap in self.behind.items() if gap.low <= TIE * self.metric.tolerance]

    @property
    def has_gain(self) -> bool:
        if self.gain is None:
            return False
        return self.gain.high < 0 if self.metric.lower_is_better else self.gain.low > 0


@dataclass(frozen=True)
class NoVerdict:
    scenario: Scenario
    reason: str


def deciding_metric(run: Run, scenario: Scenario) -> Metric:
    task = run.task(scenario)
    return task.metric(run.suite.optimise or task.verdict_metric)


def _competitors(run: Run, scenario: Scenario, metric: Metric) -> dict[str, Cell]:
    """By id. A method that ignores the features, or has a failed trial, cannot win."""
    cells = {method.id: run.cell(method.id, scenario, metric.name) for method in run.suite.methods if method.competes}
    if competitors := _usable(run, scenario, cells):
        return competitors
    if (column := run.spec(scenario).hold_out) and run.info(scenario).is_confounded:
        raise InputError(
            f"The target and {quoted(column)} cannot be told apart, as all the rows of each of its values have the "
            "same target. If those values are subjects, give --group and --folds in place of --hold-out."
        )
    problem = f"No method that uses the features has a score ({metric.title}) on {scenario.dataset}."
    if any(cell.failures for cell in cells.values()):
        raise InputError(f"{problem} One with a failed trial does not count, and trials.csv has the cause.")
    raise InputError(f"{problem} Run one that has, with --methods.")


def _usable(run: Run, scenario: Scenario, cells: dict[str, Cell]) -> dict[str, Cell]:
    """Splits that are pooled need no score of their own, which those of one row have not."""
    is_pooled = pools_splits(run, scenario)
    return {
        id: cell
        for id, cell in cells.items()
        if cell.status == "ok" or (is_pooled and cell.rows and all(row.status == "ok" for row in cell.rows))
    }


def pools_splits(run: Run, scenario: Scenario) -> bool:
    return run.task(scenario).pools_splits and not run.design(scenario).has_distinct_splits


def _best(scores: dict[str, float], metric: Metric) -> str:
    return (min if metric.lower_is_better else max)(scores, key=scores.__getitem__)


def winner(run: Run, scenario: Scenario) -> str:
    """The id of the method that the verdict names."""
    metric = deciding_metric(run, scenario)
    cells = _competitors(run, scenario, metric)
    if pools_splits(run, scenario) and len(cells) > 1:
        with suppress(InputError):  # no predictions were kept, or too few
            return _choose(run, scenario, held_out(run, scenario), metric).method
    return _best({id: cell.mean for id, cell in cells.items()}, metric)


class _Choice(NamedTuple):
    """Of the best method by one metric."""

    method: str
    score: Interval
    resamples: Resamples
    plain: dict[str, float]  # the score of each competitor and of the covariates alone, not allowing for the choice
    by_rep: dict[str, dict[int, float]]  # theirs on each split

    def against(self, other: str, allows_for_choice: bool) -> Interval:
        """The best method's score less the other's."""
        own, theirs = self.by_rep[self.method], self.by_rep[other]
        gaps = [own[rep] - theirs[rep] for rep in own if rep in theirs]
        value = (self.score.value if allows_for_choice else self.plain[self.method]) - self.plain[other]
        return self.resamples.difference(self.method, other, value, gaps)


def _choose(run: Run, scenario: Scenario, predictions: HeldOut, metric: Metric) -> _Choice:
    task, design, competitors = run.task(scenario), run.design(scenario), _competitors(run, scenario, metric)
    cells = competitors | _covariates_alone(run, scenario, metric)
    if pools_splits(run, scenario):
        resamples = Resamples(task, design, metric, predictions.splits, list(cells))
        plain, by_rep = {id: resamples.whole(id) for id in cells}, {id: resamples.by_split(id) for id in cells}
    else:
        plain, by_rep = {id: cell.mean for id, cell in cells.items()}, {id: cell.by_rep for id, cell in cells.items()}
        scored = by_rep[_best({id: plain[id] for id in competitors}, metric)]
        resamples = Resamples(task, design, metric, {rep: predictions.splits[rep] for rep in scored}, list(cells))
    best = _best({id: plain[id] for id in competitors}, metric)
    value = plain[best] - resamples.luck_of_choice(list(competitors))
    return _Choice(best, resamples.interval(best, value, list(by_rep[best].values())), resamples, plain, by_rep)


def _covariates_alone(run: Run, scenario: Scenario, metric: Metric) -> dict[str, Cell]:
    """The row of the table that they have, if they have one."""
    cells = {m.id: run.cell(m.id, scenario, metric.name) for m in run.suite.methods if m.covariates_only}
    return _usable(run, scenario, cells)


def judge(run: Run, scenario: Scenario, predictions: HeldOut, metric: Metric | None = None) -> Verdict:
    info, task = run.info(scenario), run.task(scenario)
    metric, signal_metric = metric or deciding_metric(run, scenario), task.metric(task.signal_metric)
    choice = _choose(run, scenario, predictions, metric)
    by_signal = choice if metric == signal_metric else _choose(run, scenario, predictions, signal_metric)
    sites = site_scores(run, scenario, predictions, choice.method, metric)
    competitors = _competitors(run, scenario, signal_metric)
    # A held-out site is scored alone, so its score is already one within a batch.
    batch = batch_effect(run, scenario, predictions, list(competitors)) if info.batches and not sites else None

    shuffled, best_mean = info.shuffled_aucs.get(scenario.n_train, []), max(cell.mean for cell in competitors.values())
    signal = Signal(
        quick_p=math.nan if info.signal_p is None else info.signal_p,
        methods_p=batch.p if batch else by_signal.resamples.p_of_signal(by_signal.method, by_signal.score.value),
        n_reruns=len(shuffled),
        n_reruns_as_good=sum(other >= best_mean - TIE for other in shuffled),
    )
    rivals = [id for id in _competitors(run, scenario, metric) if id != choice.method]
    verdict = Verdict(
        scenario,
        metric.at_size(choice.score.value),
        choice.method,
        choice.score,
        behind={id: _as_loss(choice.against(id, allows_for_choice=False), metric) for id in rivals},
        chance=task.chance if metric == signal_metric else _chance(run, scenario, metric, predictions),
        signal_metric=signal_metric,
        signal_score=by_signal.score,
        signal=signal,
        n_tested=dict(zip(task.names, choice.resamples.units_with.tolist(), strict=True)),
        batch=batch,
        sites=sites,
    )
    for id in _covariates_alone(run, scenario, metric):
        verdict = replace(verdict, covariates=choice.plain[id], gain=choice.against(id, allows_for_choice=True))
    return verdict


def _as_loss(lead: Interval, metric: Metric) -> Interval:
    return Interval(-lead.value, -lead.high, -lead.low) if metric.lower_is_better else lead


def _chance(run: Run, scenario: Scenario, metric: Metric, predictions: HeldOut) -> float:
    """The score of always expecting the mean target: as in the table, if that has the row and is not pooled."""
    info, task = run.info(scenario), run.task(scenario)
    truths = [split.truth for split in predictions.splits.values()]
    floors = [run.cell(m.id, scenario, metric.name) for m in run.suite.methods if m.is_dummy and not m.params]
    if pools_splits(run, scenario):
        truths = [np.vstack(truths)]
    elif scored := [cell for cell in floors if cell.status == "ok"]:
        return scored[0].mean
    scores = [metric.of(task.guessed(truth, np.array(info.profile.totals) / info.rows)) for truth in truths]
    return fmean(score for score in scores if not math.isnan(score))


def verdict_on(
    run: Run, scenario: Scenario, metric: Metric | None = None
) -> tuple[Verdict | NoVerdict, HeldOut | None]:
    """With the predictions that it rests on, which are slow to read again."""
    predictions = None
    try:
        if run.info(scenario).supports_verdict:  # that all trials failed says more than that they left no predictions
            _competitors(run, scenario, deciding_metric(run, scenario))
        predictions = held_out(run, scenario)
        return judge(run, scenario, predictions, metric), predictions
    except InputError as error:
        return NoVerdict(scenario, str(error)), predictions


def verdicts(run: Run) -> list[Verdict | NoVerdict]:
    """One for each scenario. Raises InputError if none can be given."""
    found = [verdict_on(run, scenario)[0] for scenario in run.scenarios]
    reasons = [verdict.reason for verdict in found if isinstance(verdict, NoVerdict)]
    if len(reasons) == len(found):
        raise InputError(reasons[0])
    return found
