"""The table of a run on many data sets: these down, methods across, and under them each method's standing."""

import math
from collections import Counter
from statistics import fmean, median

from hetbench.analysis.ranking import ranking
from hetbench.analysis.scoreboard import TIE, Scoreboard, data_spec, loss, scored
from hetbench.core.metrics import Metric
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Scenario
from hetbench.views.formats import Styled, Table
from hetbench.views.notes import cautions, data_notes, positive_classes, time_caution


def brief_decimals(metric: Metric) -> int:
    """So that a dozen columns fit a page."""
    return 1 if "%" in metric.title else metric.decimals


def row_name(board: Scoreboard, scenario: Scenario) -> str:
    has_several_sizes = len(data_spec(board.run, scenario).train_sizes) > 1
    return f"{scenario.dataset}, n = {scenario.n_train}" if has_several_sizes else scenario.dataset


def winners(board: Scoreboard, scenario: Scenario) -> list[MethodSpec]:
    losses = [(method, loss(board, method, scenario)) for method in scored(board, scenario) if not method.is_floor]
    least = min((value for _, value in losses), default=math.nan)
    return [method for method, value in losses if value <= least + TIE] if len(losses) > 1 else []


def median_seconds(board: Scoreboard, method: MethodSpec) -> float:
    """Over the data sets, of the mean over the splits. NaN unless it has a time on each."""
    times = [board.run.cell(method.id, scenario, "seconds").mean for scenario in board.scenarios]
    return math.nan if any(map(math.isnan, times)) else median(times)


def _number(value: float, decimals: int) -> str:
    return "–" if math.isnan(value) else f"{value:.{decimals}f}"


def league_table(board: Scoreboard) -> Table:
    run, metric, ranked = board.run, board.metric, ranking(board)
    decimals = brief_decimals(metric)
    best = {scenario: [method.id for method in winners(board, scenario)] for scenario in board.scenarios}

    def shown(cell: Cell, is_best: bool) -> Styled:
        if cell.status != "ok":
            return Styled("–" if cell.status == "not run" else cell.status)
        return Styled(_number(cell.mean, decimals), "bold" if is_best else None)

    rows: list[list[str | Styled]] = [
        [row_name(board, scenario), *(shown(board.cell(m, scenario), m.id in best[scenario]) for m in board.methods)]
        for scenario in board.scenarios
    ]
    means = [fmean(board.cell(method, scenario).mean for scenario in board.scenarios) for method in board.methods]
    ranks = {m.id: rank for m, rank in zip(ranked.methods, ranked.average, strict=True)} if ranked else {}
    wins = Counter(id for ids in best.values() for id in ids)
    standing: list[list[str | Styled]] = [
        ["Mean", *(_number(mean, decimals) for mean in means)],
        ["Mean rank", *(_number(ranks.get(method.id, math.nan), 1) for method in board.methods)],
        ["Wins", *("–" if method.is_floor else str(wins[method.id]) for method in board.methods)],
        ["Fit time, s", *(_seconds(median_seconds(board, method)) for method in board.methods)],
    ]
    if not _has_rivals(board):
        del standing[1:3]
    direction = "lower" if metric.lower_is_better else "higher"
    splits = f"mean of {run.suite.reps} splits" if run.suite.reps > 1 else "one split"
    title = f"{run.suite.title or run.suite.name}: {metric.title} ({splits}; {direction} is better)"
    header = ["Data set", *(method.id for method in board.methods)]
    return Table(title, header, [rows, standing], _notes(board, list(ranks)), has_narrow_columns=True)


def _has_rivals(board: Scoreboard) -> bool:
    return sum(not method.is_floor for method in board.methods) > 1


def _seconds(seconds: float) -> str:
    return _number(seconds, 3 if seconds < 0.01 else 2 if seconds < 0.1 else 1 if seconds < 100 else 0)


def _notes(board: Scoreboard, ranked: list[str]) -> list[str]:
    of_ranks = "Rank 1 is the best. A win is a row's best score, shared or not. " * _has_rivals(board)
    notes = [board.run.suite.note, f"{of_ranks}The fit time is the median over the rows.", time_caution(board.run)]
    unranked = [method.id for method in board.methods if method.id not in ranked and not method.is_floor]
    if unranked and _has_rivals(board):
        notes.append(
            f"Not ranked, for want of a score on every data set: {', '.join(unranked)}. "
            "`hetbench show RUN --focus METHOD` ranks one on those that it has."
        )
    cells = [board.cell(method, scenario) for method in board.methods for scenario in board.scenarios]
    if any(cell.status == "not run" for cell in cells):
        notes.append("–: not run.")
    notes += cautions(board, [cell for cell in cells if cell.status != "not run"], marks_gaps=False)
    return [*filter(None, notes), *positive_classes(board, [board.metric]), *data_notes(board.run, board.scenarios)]
