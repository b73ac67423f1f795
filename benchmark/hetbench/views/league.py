"""The table of a run on many data sets: these down, methods across, and under them each method's standing."""

import math
from collections import Counter
from statistics import fmean, median

from hetbench.analysis.ranking import ranking
from hetbench.analysis.statistics import TIE
from hetbench.core.metrics import Metric
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Scenario
from hetbench.views.formats import Styled, Table
from hetbench.views.tables import View, cautions, data_notes, data_spec, loss, positive_classes, scored, time_caution


def brief_decimals(metric: Metric) -> int:
    """So that a dozen columns fit a page."""
    return 1 if "%" in metric.title else metric.decimals


def row_name(view: View, column: Scenario) -> str:
    has_several_sizes = len(data_spec(view.run, column).train_sizes) > 1
    return f"{column.dataset}, n = {column.n_train}" if has_several_sizes else column.dataset


def winners(view: View, column: Scenario) -> list[MethodSpec]:
    losses = [(method, loss(view, method, column)) for method in scored(view, column) if not method.is_floor]
    least = min((value for _, value in losses), default=math.nan)
    return [method for method, value in losses if value <= least + TIE] if len(losses) > 1 else []


def median_seconds(view: View, method: MethodSpec) -> float:
    """Over the data sets, of the mean over the splits. NaN unless it has a time on each."""
    times = [view.run.cell(method.id, column, "seconds").mean for column in view.columns]
    return math.nan if any(map(math.isnan, times)) else median(times)


def _number(value: float, decimals: int) -> str:
    return "–" if math.isnan(value) else f"{value:.{decimals}f}"


def league_table(view: View) -> Table:
    run, metric, ranked = view.run, view.metric, ranking(view)
    decimals = brief_decimals(metric)
    best = {column: [method.id for method in winners(view, column)] for column in view.columns}

    def shown(cell: Cell, is_best: bool) -> Styled:
        if cell.status != "ok":
            return Styled("–" if cell.status == "not run" else cell.status)
        return Styled(_number(cell.mean, decimals), "bold" if is_best else None)

    rows: list[list[str | Styled]] = [
        [row_name(view, column), *(shown(view.cell(m, column), m.id in best[column]) for m in view.methods)]
        for column in view.columns
    ]
    means = [fmean(view.cell(method, column).mean for column in view.columns) for method in view.methods]
    ranks = {m.id: rank for m, rank in zip(ranked.methods, ranked.average, strict=True)} if ranked else {}
    wins = Counter(id for ids in best.values() for id in ids)
    standing: list[list[str | Styled]] = [
        ["Mean", *(_number(mean, decimals) for mean in means)],
        ["Mean rank", *(_number(ranks.get(method.id, math.nan), 1) for method in view.methods)],
        ["Wins", *("–" if method.is_floor else str(wins[method.id]) for method in view.methods)],
        ["Fit time, s", *(_seconds(median_seconds(view, method)) for method in view.methods)],
    ]
    if not _has_rivals(view):
        del standing[1:3]
    direction = "lower" if metric.lower_is_better else "higher"
    splits = f"mean of {run.suite.reps} splits" if run.suite.reps > 1 else "one split"
    title = f"{run.suite.title or run.suite.name}: {metric.title} ({splits}; {direction} is better)"
    header = ["Data set", *(method.id for method in view.methods)]
    return Table(title, header, [rows, standing], _notes(view, list(ranks)), has_narrow_columns=True)


def _has_rivals(view: View) -> bool:
    return sum(not method.is_floor for method in view.methods) > 1


def _seconds(seconds: float) -> str:
    return _number(seconds, 3 if seconds < 0.01 else 2 if seconds < 0.1 else 1 if seconds < 100 else 0)


def _notes(view: View, ranked: list[str]) -> list[str]:
    of_ranks = "Rank 1 is the best. A win is a row's best score, shared or not. " * _has_rivals(view)
    notes = [view.run.suite.note, f"{of_ranks}The fit time is the median over the rows.", time_caution(view.run)]
    unranked = [method.id for method in view.methods if method.id not in ranked and not method.is_floor]
    if unranked and _has_rivals(view):
        notes.append(
            f"Not ranked, for want of a score on every data set: {', '.join(unranked)}. "
            "`hetbench show RUN --focus METHOD` ranks one on those that it has."
        )
    cells = [view.cell(method, column) for method in view.methods for column in view.columns]
    if any(cell.status == "not run" for cell in cells):
        notes.append("–: not run.")
    notes += cautions(view, [cell for cell in cells if cell.status != "not run"], marks_gaps=False)
    return [*filter(None, notes), *positive_classes(view, [view.metric]), *data_notes(view.run, view.columns)]
