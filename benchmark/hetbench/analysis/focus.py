"""One method against each of the others, across data sets: Wilcoxon's signed-rank test, with Holm's correction."""

from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from hetbench.analysis.ranking import distinct_datasets
from hetbench.analysis.statistics import ALPHA, TIE, holm, p_text, signed, signed_rank_p
from hetbench.core.errors import InputError, unknown
from hetbench.core.text import count
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Record, Styled, Table
from hetbench.views.tables import View, scored, views

_FEWEST_FOR_A_TEST = 6  # data sets: five wins in five have p = 0.0625


@dataclass(frozen=True)
class Duel:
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


def focused_views(run: Run, id: str, metric: str | None) -> list[tuple[View, MethodSpec]]:
    """Cut down to the data on which the method has a score, so that it is ranked even if it lacks some."""
    methods = {method.id: method for method in run.suite.methods}
    if id not in methods:
        raise InputError(unknown("method of this run", id, methods))
    cut = (replace(v, columns=[c for c in v.columns if methods[id] in scored(v, c)]) for v in views(run, metric))
    found = [(view, methods[id]) for view in cut if duels(view, methods[id])]
    if not found:
        raise InputError(f"{id} and another method have no data set on which both have a score. Choose another.")
    return found


def duel(view: View, focus: MethodSpec, rival: MethodSpec) -> Duel | None:
    """On the data that both have a score on. The columns of one data set count once, by their mean."""
    shared = [column for column in view.columns if {focus.id, rival.id} <= {m.id for m in scored(view, column)}]
    if not shared:
        return None
    by_dataset = distinct_datasets(view.run, shared)
    gaps = np.array([fmean(view.cell(focus, c).mean - view.cell(rival, c).mean for c in same) for same in by_dataset])
    ahead = -gaps if view.metric.lower_is_better else gaps
    wins, losses = int((ahead > TIE).sum()), int((ahead < -TIE).sum())
    return Duel(rival, wins, len(gaps) - wins - losses, losses, float(gaps.mean()), signed_rank_p(gaps))


def duels(view: View, focus: MethodSpec) -> list[Duel]:
    """The strongest rival first. One that ignores the features is none."""
    found = [d for m in view.methods if m.id != focus.id and not m.is_floor and (d := duel(view, focus, m))]
    adjusted = (replace(d, adjusted_p=float(p)) for d, p in zip(found, holm([d.p for d in found]), strict=True))
    return sorted(adjusted, key=lambda d: d.mean_difference, reverse=view.metric.lower_is_better)


def focus_table(view: View, focus: MethodSpec) -> Table:
    found = duels(view, focus)
    rows: list[list[str | Styled]] = [
        [
            *(d.rival.id, str(d.wins), str(d.ties), str(d.losses), signed(d.mean_difference, view.metric.decimals)),
            *(p_text(d.p), Styled(p_text(d.adjusted_p), "bold" if d.adjusted_p < ALPHA else None)),
        ]
        for d in found
    ]
    notes = [
        f"A win is a data set on which {focus.id} has the better mean, and a difference is its score minus the "
        "other's. p is from Wilcoxon's two-sided signed-rank test across data sets, and Holm's correction allows for "
        f"the {count(len(found), 'comparison')}. A large p does not show that two methods are equal."
    ]
    if any(d.n_datasets < _FEWEST_FOR_A_TEST for d in found):
        notes.append(f"With fewer than {_FEWEST_FOR_A_TEST} data sets, p cannot fall below {ALPHA}.")
    header = ["Against", "Wins", "Ties", "Losses", "Mean difference", "p", "p (Holm)"]
    return Table(f"{focus.id} against each other method: {view.metric.title}", header, [rows], notes)


def focus_records(view: View, focus: MethodSpec) -> list[Record]:
    return [
        {"method": focus.id, "against": d.rival.id, "metric": view.metric.name, "datasets": d.n_datasets}
        | {"wins": d.wins, "ties": d.ties, "losses": d.losses, "mean_difference": d.mean_difference}
        | {"p": d.p, "p_holm": d.adjusted_p}
        for d in duels(view, focus)
    ]
