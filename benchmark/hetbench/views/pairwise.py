"""Tables that set methods against each other: one against each, each against the best, and all by rank."""

import math

from hetbench.analysis.pairwise import AgainstBest, against_rivals
from hetbench.analysis.ranking import Ranking, has_competitor
from hetbench.analysis.scoreboard import Scoreboard
from hetbench.analysis.statistics import ALPHA
from hetbench.core.text import count
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.views.formats import Record, Styled, Table
from hetbench.views.words import heading, method_names, p_text, signed

_FEWEST_FOR_A_TEST = 6  # data sets: five wins in five have p = 0.0625


def focus_table(board: Scoreboard, focus: MethodSpec) -> Table:
    found = against_rivals(board, focus)
    rows: list[list[str | Styled]] = [
        [
            *(d.rival.id, str(d.wins), str(d.ties), str(d.losses), signed(d.mean_difference, board.metric.decimals)),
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
    return Table(f"{focus.id} against each other method: {board.metric.title}", header, [rows], notes)


def focus_records(board: Scoreboard, focus: MethodSpec) -> list[Record]:
    return [
        {"method": focus.id, "against": d.rival.id, "metric": board.metric.name, "datasets": d.n_datasets}
        | {"wins": d.wins, "ties": d.ties, "losses": d.losses, "mean_difference": d.mean_difference}
        | {"p": d.p, "p_holm": d.adjusted_p}
        for d in against_rivals(board, focus)
    ]


def against_best_table(board: Scoreboard, comparison: AgainstBest) -> Table:
    names, decimals = method_names(board), board.metric.decimals
    rows: list[list[str | Styled]] = []
    for id, other in sorted(comparison.others.items(), key=lambda item: abs(item[1].mean)):
        ends = (signed(other.mean + side * other.half_interval, decimals) for side in (-1, 1))
        interval = "–" if math.isnan(other.half_interval) else " to ".join(ends)
        p = [] if comparison.why_no_p else [Styled(p_text(other.p), "bold" if other.p < ALPHA else None)]
        record = f"{other.wins}–{other.ties}–{other.losses}"
        rows.append([names[id], signed(other.mean, decimals), interval, record, *p])
    header = ["Method", "Difference", "95% interval", "Won–tied–lost", *([] if comparison.why_no_p else ["p (Holm)"])]

    notes = [f"No p-values: {comparison.why_no_p}."] if comparison.why_no_p else []
    if board.run.suite.reps > 1 and any(math.isnan(other.half_interval) for other in comparison.others.values()):
        notes.append("–: the difference does not vary between splits, so its spread cannot be estimated.")
    if absent := [name for id, name in names.items() if id != comparison.best.id and id not in comparison.others]:
        notes.append(f"Left out, having failed or no score: {', '.join(absent)}.")
    return Table(
        f"{heading(board.run, comparison.scenario)}: against {names[comparison.best.id]}", header, [rows], notes
    )


def ranking_table(board: Scoreboard, ranking: Ranking) -> Table:
    names = method_names(board)
    rows = [
        [names[method.id], f"{average:.2f}", *(f"{rank:g}" for rank in by_dataset)]
        for method, average, by_dataset in zip(ranking.methods, ranking.average, ranking.ranks.T, strict=True)
    ]
    headings = [[heading(board.run, scenario) for scenario in group] for group in ranking.datasets]
    header = ["Method", "Average rank", *(", ".join(group) for group in headings)]
    notes = []
    if any(len(group) > 1 for group in headings):
        notes.append("Columns of one data set count once: methods are ranked by their mean rank over those columns.")
    if floors := [names[method.id] for method in board.methods if method.is_floor]:
        notes.append(f"Left out, as a floor that ignores the features is no competitor: {', '.join(floors)}.")
    if absent := [names[m.id] for m in board.methods if m not in ranking.methods and not m.is_floor]:
        notes.append(f"Left out, for want of a score on some data set: {', '.join(absent)}.")
    if empty := [heading(board.run, scenario) for scenario in board.scenarios if not has_competitor(board, scenario)]:
        notes.append(f"Left out, since no competitor has a score there: {', '.join(empty)}.")
    return Table(f"Ranks by mean {board.metric.title} (1 is best)", header, [rows], notes)
