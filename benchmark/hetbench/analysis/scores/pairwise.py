"""Two methods at a time: each against the best, split by split, and one against the others, across data sets."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from hetbench.analysis.scores.ranking import distinct_datasets
from hetbench.analysis.scores.scoreboard import Scoreboard, direction, scoreboards
from hetbench.analysis.statistics import Tally, corrected_p, half_interval, holm, ranks, signed_rank_p, tally
from hetbench.analysis.verdict import Verdict
from hetbench.core.errors import InputError, unknown_name
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.experiment.store.selection import selected


@dataclass(frozen=True)
class Difference:
    """A method's score minus the best method's. Wins are the method's own."""

    mean: float
    half_interval: float
    tally: Tally
    p: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.half_interval, self.mean + self.half_interval


@dataclass(frozen=True)
class AgainstBest:
    scenario: Scenario
    best: MethodSpec
    others: dict[str, Difference]  # by method id
    why_no_p: str


def against_best(board: Scoreboard, scenario: Scenario) -> AgainstBest | None:
    """None unless two methods have scores on the same splits. One that ignores the features is never the best."""
    run, competitors = board.run, board.scored_competitors(scenario)
    if not competitors:
        return None
    best = competitors[ranks([board.loss(method, scenario) for method in competitors]).argmin()]
    best_scores, n_rows = board.cell(best, scenario).by_rep, run.info(scenario).rows
    why_no_p = run.design(scenario).why_no_paired_test(scenario.n_train, n_rows)
    if len(run.splits(scenario)) == 1:
        why_no_p = "there is only one split"
    others, unit = {}, board.unit(scenario)
    for method in board.scored(scenario):
        scores = board.cell(method, scenario).by_rep
        gaps = np.array([scores[rep] - best_scores[rep] for rep in scores if rep in best_scores]) / unit
        if method is not best and len(gaps):
            p = math.nan if why_no_p else corrected_p(gaps, n_rows / scenario.n_train - 1)
            wins = tally(direction(board.metric) * gaps)
            others[method.id] = Difference(unit * gaps.mean(), unit * half_interval(gaps), wins, p)
    adjusted = holm([other.p for other in others.values()])
    others = {id: replace(others[id], p=float(p)) for id, p in zip(others, adjusted, strict=True)}
    return AgainstBest(scenario, best, others, why_no_p) if others else None


def with_intervals_of(verdict: Verdict, comparison: AgainstBest) -> AgainstBest:
    """So that a page says one thing of how far each method is behind."""
    others = {
        id: replace(comparison.others[id], half_interval=gap.high - gap.value, p=math.nan)
        for id, gap in verdict.behind.items()
        if id in comparison.others
    }
    return replace(comparison, others=others, why_no_p="the intervals, which are the verdict's, say as much")


@dataclass(frozen=True)
class HeadToHead:
    """Wins and differences are the focus's own."""

    rival: MethodSpec
    tally: Tally
    mean_difference: float  # for a metric with units, in percent of the rival's score
    p: float
    adjusted_p: float = 1.0


def focused_scoreboards(run: Run, id: str, metric: str | None) -> list[tuple[Scoreboard, MethodSpec]]:
    """Keep the data sets that the method was run on, failures included, so that it is ranked even if it lacks some."""
    methods = {method.id: method for method in run.suite.methods}
    if id not in methods:
        raise unknown_name("method of this run", id, methods)
    focus, found = methods[id], []
    tried = [s.dataset for board in scoreboards(run, metric) for s in board.scenarios if board.can_rank(focus, s)]
    for board in scoreboards(_narrowed(run, id, set(tried)), metric) if tried else ():
        cut = replace(board, scenarios=[scenario for scenario in board.scenarios if board.can_rank(focus, scenario)])
        if against_rivals(cut, focus):
            found.append((cut, focus))
    if not found:
        raise InputError(f"{id} and another method have no data set on which both have a score. Choose another.")
    return found


def _narrowed(run: Run, id: str, datasets: Collection[str]) -> Run:
    names = [spec.name for spec in run.suite.datasets]
    part = selected(run, datasets=[name for name in names if name in datasets])
    has_trials = {row.dataset for row in run.rows if row.method == id}
    not_run = tuple(name for name in names if name not in has_trials)
    others = tuple(name for name in part.left_out.datasets if name not in not_run)
    return replace(part, left_out=part.left_out._replace(datasets=others, focus=id, without_focus=not_run))


def head_to_head(board: Scoreboard, focus: MethodSpec, rival: MethodSpec) -> HeadToHead | None:
    """Compare two methods on the data that both were tried on. The scenarios of one data set count once."""
    shared = [s for s in board.scenarios if board.can_rank(focus, s) and board.can_rank(rival, s)]
    if not shared:
        return None

    def score(method: MethodSpec, scenario: Scenario) -> float:
        if board.metric.has_units:  # so that a data set with large units does not outweigh the rest
            return math.log(board.ratio_to_best(method, scenario))
        return board.score(method, scenario)

    differences, gains = [], []
    for same in distinct_datasets(board.run, shared):
        differences.append(fmean(score(focus, scenario) - score(rival, scenario) for scenario in same))
        # A failure loses by more than any score could, even to a method that does worse than the dummy.
        lead = sum(board.ranks_last(rival, scenario) - board.ranks_last(focus, scenario) for scenario in same)
        gain = math.copysign(math.inf, lead) if lead else direction(board.metric) * differences[-1]
        gains.append(0 if math.isnan(gain) else gain)
    mean = 100 * math.expm1(fmean(differences)) if board.metric.has_units else fmean(differences)
    return HeadToHead(rival, tally(np.array(gains, float)), mean, signed_rank_p(np.array(gains, float)))


def against_rivals(board: Scoreboard, focus: MethodSpec) -> list[HeadToHead]:
    """The strongest rival first."""
    attempts = [head_to_head(board, focus, rival) for rival in board.competitors if rival.id != focus.id]
    pairs = [pair for pair in attempts if pair]
    adjusted = holm([pair.p for pair in pairs])
    pairs = [replace(pair, adjusted_p=float(p)) for pair, p in zip(pairs, adjusted, strict=True)]

    def lead(pair: HeadToHead) -> tuple[float, int]:
        gain = direction(board.metric) * pair.mean_difference
        return math.inf if math.isnan(gain) else gain, pair.tally.wins - pair.tally.losses

    return sorted(pairs, key=lead)
