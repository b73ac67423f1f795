"""Two methods at a time: each against the best, split by split, and one against the others, across data sets."""

import math
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from hetbench.analysis.ranking import distinct_datasets
from hetbench.analysis.scoreboard import TIE, Scoreboard, loss, scoreboards, scored
from hetbench.analysis.statistics import corrected_p, half_interval, holm, ranks, signed_rank_p
from hetbench.core.errors import InputError, unknown
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario


@dataclass(frozen=True)
class Difference:
    """A method's score minus the best method's. Wins are the method's own."""

    mean: float
    half_interval: float
    wins: int
    ties: int
    losses: int
    p: float


@dataclass(frozen=True)
class AgainstBest:
    scenario: Scenario
    best: MethodSpec
    others: dict[str, Difference]  # by method id
    why_no_p: str


def _why_no_p(board: Scoreboard, scenario: Scenario) -> str:
    info = board.run.info(scenario)
    if board.run.suite.reps == 1:
        return "there is only one split"
    if info.fixed_test_rows:
        return "every repetition has the same test rows, so the splits are not independent resamples"
    if info.groups:
        return "the splits hold out whole groups, so they are not independent resamples of rows"
    if (n_test := info.rows - scenario.n_train) > scenario.n_train:
        return f"with more test rows ({n_test:,}) than training rows ({scenario.n_train:,}) the test has little power"
    return ""


def against_best(board: Scoreboard, scenario: Scenario) -> AgainstBest | None:
    """None unless two methods have scores on the same splits. One that ignores the features is never the best."""
    methods = scored(board, scenario)
    competitors = [method for method in methods if not method.is_floor]
    if len(methods) < 2 or not competitors:
        return None
    best = competitors[ranks([loss(board, method, scenario) for method in competitors]).argmin()]
    methods.remove(best)
    best_scores, why_no_p = board.cell(best, scenario).by_rep, _why_no_p(board, scenario)
    test_to_train = board.run.info(scenario).rows / scenario.n_train - 1
    others = {}
    for method in methods:
        scores = board.cell(method, scenario).by_rep
        gaps = np.array([scores[rep] - best_scores[rep] for rep in scores if rep in best_scores])
        if len(gaps):
            behind = gaps if board.metric.lower_is_better else -gaps
            wins, losses = int((behind < -TIE).sum()), int((behind > TIE).sum())
            p = math.nan if why_no_p else corrected_p(gaps, test_to_train)
            others[method.id] = Difference(gaps.mean(), half_interval(gaps), wins, len(gaps) - wins - losses, losses, p)
    adjusted = holm([other.p for other in others.values()])
    others = {id: replace(other, p=float(p)) for (id, other), p in zip(others.items(), adjusted, strict=True)}
    return AgainstBest(scenario, best, others, why_no_p) if others else None


@dataclass(frozen=True)
class HeadToHead:
    """Wins and differences are the focus's own."""

    rival: MethodSpec
    wins: int
    ties: int
    losses: int
    mean_difference: float
    p: float
    adjusted_p: float = 1.0

    @property
    def n_datasets(self) -> int:
        return self.wins + self.ties + self.losses


def focused_scoreboards(run: Run, id: str, metric: str | None) -> list[tuple[Scoreboard, MethodSpec]]:
    """Cut down to the data on which the method has a score, so that it is ranked even if it lacks some."""
    methods = {method.id: method for method in run.suite.methods}
    if id not in methods:
        raise InputError(unknown("method of this run", id, methods))
    cut = (
        replace(v, scenarios=[c for c in v.scenarios if methods[id] in scored(v, c)]) for v in scoreboards(run, metric)
    )
    found = [(board, methods[id]) for board in cut if against_rivals(board, methods[id])]
    if not found:
        raise InputError(f"{id} and another method have no data set on which both have a score. Choose another.")
    return found


def head_to_head(board: Scoreboard, focus: MethodSpec, rival: MethodSpec) -> HeadToHead | None:
    """On the data that both have a score on. The scenarios of one data set count once, by their mean."""
    shared = [
        scenario for scenario in board.scenarios if {focus.id, rival.id} <= {m.id for m in scored(board, scenario)}
    ]
    if not shared:
        return None
    by_dataset = distinct_datasets(board.run, shared)
    gaps = np.array([fmean(board.cell(focus, c).mean - board.cell(rival, c).mean for c in same) for same in by_dataset])
    ahead = -gaps if board.metric.lower_is_better else gaps
    wins, losses = int((ahead > TIE).sum()), int((ahead < -TIE).sum())
    return HeadToHead(rival, wins, len(gaps) - wins - losses, losses, float(gaps.mean()), signed_rank_p(gaps))


def against_rivals(board: Scoreboard, focus: MethodSpec) -> list[HeadToHead]:
    """The strongest rival first. One that ignores the features is none."""
    found = [d for m in board.methods if m.id != focus.id and not m.is_floor and (d := head_to_head(board, focus, m))]
    adjusted = (replace(d, adjusted_p=float(p)) for d, p in zip(found, holm([d.p for d in found]), strict=True))
    return sorted(adjusted, key=lambda d: d.mean_difference, reverse=board.metric.lower_is_better)
