"""Each method against the best one of a column, split by split."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hetbench.analysis.statistics import ALPHA, TIE, corrected_p, half_interval, holm, p_text, ranks, signed
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Scenario
from hetbench.views.formats import Styled, Table
from hetbench.views.tables import View, heading, loss, method_names, scored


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
class Contest:
    column: Scenario
    best: MethodSpec
    others: dict[str, Difference]  # by method id
    why_no_p: str


def _why_no_p(view: View, column: Scenario) -> str:
    info = view.run.info(column)
    if view.run.suite.reps == 1:
        return "there is only one split"
    if info.fixed_test_rows:
        return "every repetition has the same test rows, so the splits are not independent resamples"
    if info.groups:
        return "the splits hold out whole groups, so they are not independent resamples of rows"
    if (n_test := info.rows - column.n_train) > column.n_train:
        return f"with more test rows ({n_test:,}) than training rows ({column.n_train:,}) the test has little power"
    return ""


def contest(view: View, column: Scenario) -> Contest | None:
    """None unless two methods have scores on the same splits. One that ignores the features is never the best."""
    methods = scored(view, column)
    competitors = [method for method in methods if not method.is_floor]
    if len(methods) < 2 or not competitors:
        return None
    best = competitors[ranks([loss(view, method, column) for method in competitors]).argmin()]
    methods.remove(best)
    best_scores, why_no_p = view.cell(best, column).by_rep, _why_no_p(view, column)
    test_to_train = view.run.info(column).rows / column.n_train - 1
    others = {}
    for method in methods:
        scores = view.cell(method, column).by_rep
        gaps = np.array([scores[rep] - best_scores[rep] for rep in scores if rep in best_scores])
        if len(gaps):
            behind = gaps if view.metric.lower_is_better else -gaps
            wins, losses = int((behind < -TIE).sum()), int((behind > TIE).sum())
            p = math.nan if why_no_p else corrected_p(gaps, test_to_train)
            others[method.id] = Difference(gaps.mean(), half_interval(gaps), wins, len(gaps) - wins - losses, losses, p)
    adjusted = holm([other.p for other in others.values()])
    others = {id: replace(other, p=float(p)) for (id, other), p in zip(others.items(), adjusted, strict=True)}
    return Contest(column, best, others, why_no_p) if others else None


def contest_table(view: View, contest: Contest) -> Table:
    names, decimals = method_names(view), view.metric.decimals
    rows: list[list[str | Styled]] = []
    for id, other in sorted(contest.others.items(), key=lambda item: abs(item[1].mean)):
        ends = (signed(other.mean + side * other.half_interval, decimals) for side in (-1, 1))
        interval = "–" if math.isnan(other.half_interval) else " to ".join(ends)
        p = [] if contest.why_no_p else [Styled(p_text(other.p), "bold" if other.p < ALPHA else None)]
        record = f"{other.wins}–{other.ties}–{other.losses}"
        rows.append([names[id], signed(other.mean, decimals), interval, record, *p])
    header = ["Method", "Difference", "95% interval", "Won–tied–lost", *([] if contest.why_no_p else ["p (Holm)"])]

    notes = [f"No p-values: {contest.why_no_p}."] if contest.why_no_p else []
    if view.run.suite.reps > 1 and any(math.isnan(other.half_interval) for other in contest.others.values()):
        notes.append("–: the difference does not vary between splits, so its spread cannot be estimated.")
    if absent := [name for id, name in names.items() if id != contest.best.id and id not in contest.others]:
        notes.append(f"Left out, having failed or no score: {', '.join(absent)}.")
    return Table(f"{heading(view.run, contest.column)}: against {names[contest.best.id]}", header, [rows], notes)
