"""Comparisons of two methods: each against the best on one data set, and one against each across data sets."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from statistics import fmean

import numpy as np

from hetbench.analysis.scores.lineup import shown_boards
from hetbench.analysis.scores.ranking import distinct_datasets
from hetbench.analysis.scores.scoreboard import Scoreboard, direction
from hetbench.analysis.statistics import Tally, corrected_p, half_interval, holm, ranks, signed_rank_p, tally
from hetbench.analysis.verdict import Verdict
from hetbench.core.errors import InputError, unknown_name
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.experiment.store.selection import selected
from hetbench.experiment.store.tabarena import published_methods


@dataclass(frozen=True)
class Difference:
    """A method's score minus the best method's. The tally counts the splits that this method won, tied and lost."""

    mean: float
    half_interval: float
    tally: Tally
    p: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.half_interval, self.mean + self.half_interval


class WhyNoP(Enum):
    """A reason why the corrected t-test is not made."""

    ONE_SPLIT = auto()
    NOT_RESAMPLES = auto()  # the splits are not independent draws of rows
    LARGE_TEST_SET = auto()  # with more test rows than training rows, the test has little power
    HAS_VERDICT = auto()  # the verdict's intervals answer the same question


@dataclass(frozen=True)
class AgainstBest:
    """The difference of each method from the best one, on one scenario."""

    scenario: Scenario
    best: MethodSpec
    others: dict[str, Difference]  # by method id
    why_no_p: WhyNoP | None


def against_best(board: Scoreboard, scenario: Scenario, recommended: str | None = None) -> AgainstBest | None:
    """Compare each method with the best one, split by split. Return None unless two methods share a split.

    The dummy is compared too, but is never taken as the best. A `recommended` method takes the place of the best.
    """
    run, competitors = board.run, board.scored_competitors(scenario)
    competitors = [method for method in competitors if method.id == recommended] or competitors
    if not competitors:
        return None
    best = competitors[ranks([board.loss(method, scenario) for method in competitors]).argmin()]
    best_scores, why_no_p = board.cell(best, scenario).by_rep, _why_no_p(run, scenario)
    test_to_train = run.info(scenario).rows / scenario.n_train - 1
    others, unit = {}, board.unit(scenario)
    for method in board.scored(scenario):
        scores = board.cell(method, scenario).by_rep
        differences = np.array([scores[rep] - best_scores[rep] for rep in scores if rep in best_scores]) / unit
        if method is not best and len(differences):
            p = math.nan if why_no_p else corrected_p(differences, test_to_train)
            wins = tally(direction(board.metric) * differences)
            others[method.id] = Difference(unit * differences.mean(), unit * half_interval(differences), wins, p)
    adjusted = holm([other.p for other in others.values()])
    others = {id: replace(others[id], p=float(p)) for id, p in zip(others, adjusted, strict=True)}
    return AgainstBest(scenario, best, others, why_no_p) if others else None


def _why_no_p(run: Run, scenario: Scenario) -> WhyNoP | None:
    if len(run.splits(scenario)) == 1:
        return WhyNoP.ONE_SPLIT
    if not run.design(scenario).resamples_rows:
        return WhyNoP.NOT_RESAMPLES
    return WhyNoP.LARGE_TEST_SET if run.info(scenario).rows > 2 * scenario.n_train else None


def with_intervals_of(verdict: Verdict, comparison: AgainstBest) -> AgainstBest:
    """Replace the comparison's intervals by the verdict's, so that a report shows only one kind."""
    others = {
        id: replace(comparison.others[id], half_interval=difference.high - difference.value, p=math.nan)
        for id, difference in verdict.behind.items()
        if id in comparison.others
    }
    return replace(comparison, others=others, why_no_p=WhyNoP.HAS_VERDICT)


@dataclass(frozen=True)
class HeadToHead:
    """The record of the method in focus against one rival. Wins and differences are those of the focus."""

    rival: MethodSpec
    tally: Tally
    mean_difference: float  # for a metric with units, in percent of the rival's score
    p: float
    adjusted_p: float = 1.0


def method_ids(run: Run) -> list[str]:
    """Return the ids of the run's methods, and of the published ones that it is shown with."""
    return [method.id for method in (*run.suite.methods, *published_methods(run, run.scenarios))]


def focused_scoreboards(run: Run, id: str, metric: str | None) -> list[tuple[Scoreboard, MethodSpec]]:
    """Return the scoreboards, cut down to the data sets that this method was tried on, each with the method."""
    if id not in method_ids(run):
        raise unknown_name("method of this run", id, method_ids(run))

    def cut(part: Run) -> Iterator[tuple[Scoreboard, MethodSpec]]:
        for board in shown_boards(replace(part, left_out=part.left_out._replace(focus=id)), metric):
            if any(method.id == id for method in board.untimed):
                problem = f"{id} was timed on another processor than most of the methods."
                raise InputError("several-processors", problem, "Run the methods to compare on one machine.")
            for focus in (method for method in board.methods if method.id == id):
                yield replace(board, scenarios=[s for s in board.scenarios if board.can_rank(focus, s)]), focus

    tried = {scenario.dataset for board, _ in cut(run) for scenario in board.scenarios}
    found = [(board, focus) for board, focus in (cut(_narrowed(run, id, tried)) if tried else ()) if _has_rival(board)]
    if not found:
        cause = f"There is no data set on which both {id} and another method have a score."
        raise InputError("nothing-to-compare", cause, "Choose another method.")
    return found


def _has_rival(board: Scoreboard) -> bool:
    return any(board.can_rank(m, s) for m in board.competitors if m.id != board.focus for s in board.scenarios)


def _narrowed(run: Run, id: str, datasets: Collection[str]) -> Run:
    """Return the part of the run on these data sets, with a record of why the others were left out."""
    names = [spec.name for spec in run.suite.datasets]
    part = selected(run, datasets=[name for name in names if name in datasets])
    has_trials = {row.dataset for row in run.rows if row.method == id} or set(datasets)  # A published row has none.
    not_run = tuple(name for name in names if name not in has_trials)
    others = tuple(name for name in part.left_out.datasets if name not in not_run)
    return replace(part, left_out=part.left_out._replace(datasets=others, without_focus=not_run))


def head_to_head(board: Scoreboard, focus: MethodSpec, rival: MethodSpec) -> HeadToHead | None:
    """Compare two methods on the data that both were tried on. The scenarios of one data set count once."""
    shared = [s for s in board.scenarios if board.can_rank(focus, s) and board.can_rank(rival, s)]
    if not shared:
        return None

    def score(method: MethodSpec, scenario: Scenario) -> float:
        if board.metric.has_units:  # Ratios keep a data set with large units from outweighing the rest.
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
    """Compare the method with each other competitor, any set aside included, and return the strongest rival first."""
    board = replace(board, methods=[*board.methods, *board.variants])
    attempts = [head_to_head(board, focus, rival) for rival in board.competitors if rival.id != focus.id]
    pairs = [pair for pair in attempts if pair]
    adjusted = holm([pair.p for pair in pairs])
    pairs = [replace(pair, adjusted_p=float(p)) for pair, p in zip(pairs, adjusted, strict=True)]

    def lead(pair: HeadToHead) -> tuple[float, int]:
        gain = direction(board.metric) * pair.mean_difference
        return math.inf if math.isnan(gain) else gain, pair.tally.wins - pair.tally.losses

    return sorted(pairs, key=lead)
