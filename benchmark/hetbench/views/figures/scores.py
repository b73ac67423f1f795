"""The figures of a scoreboard: scores, differences, times, penalties and ranks."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hetbench.analysis.gating.paper import published_cells
from hetbench.analysis.scores.pairwise import AgainstBest
from hetbench.analysis.scores.ranking import Ranking
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.statistics import ALPHA, Friedman, indistinct
from hetbench.core.metrics import Metric
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Scenario
from hetbench.views.figures.panels import (
    ROW_HEIGHT,
    figure_caveats,
    figure_labels,
    panels,
    remark,
    titled_figure,
    width_with_labels,
    with_direction,
)
from hetbench.views.figures.plotting import GREY, PALETTE, plain_log_ticks
from hetbench.views.leaderboard import shown_places
from hetbench.views.numbers import cell_text, p_clause, signed
from hetbench.views.words import averaged_over, headings, single_score

Style = dict[str, Any]

SPLIT: Style = {"marker": "o", "markersize": 4, "color": PALETTE[0], "alpha": 0.55, "mew": 0, "linestyle": ""}
MEAN: Style = {"marker": "|", "markersize": 12, "color": "black", "mew": 1.8, "linestyle": ""}
_PUBLISHED: Style = {"marker": "D", "markersize": 6, "color": PALETTE[1], "mfc": "none", "mew": 1.3, "linestyle": ""}
_DIFFERENCE: Style = {"marker": "o", "markersize": 5, "color": PALETTE[0]}
_BEST: Style = {"marker": "*", "markersize": 10, "color": "black", "linestyle": ""}
_COLOURS, _MARKERS = PALETTE[:7], "os^DvP<X>*"  # Their numbers are coprime, which gives 70 different styles.
SHORTEST_TIME = 0.001  # A run rounds its times to this, and a logarithmic axis has no zero.


def legend_key(label: str, style: Style) -> Line2D:
    """Return a legend entry with this label and style."""
    # Older versions of matplotlib drop a label that begins with an underscore.
    return Line2D([], [], label=f" {label}" if label.startswith("_") else label, **style)


def method_styles(ids: Iterable[str]) -> dict[str, Style]:
    """Return a different combination of colour and marker for each method, by id."""
    return {
        id: {"color": _COLOURS[i % len(_COLOURS)], "marker": _MARKERS[i % len(_MARKERS)], "markersize": 7, "ls": ""}
        for i, id in enumerate(ids)
    }


def off_scale(board: Scoreboard, scenario: Scenario) -> MethodSpec | None:
    """Return the worst method if showing it would squeeze the others into a third of the axis, or else None."""
    methods = sorted(board.scored(scenario), key=lambda method: board.loss(method, scenario))
    if len(methods) < 4:
        return None
    rest = [score for method in methods[:-1] for score in board.cell(method, scenario).by_rep.values()]
    whole = np.ptp([*rest, board.cell(methods[-1], scenario).mean])
    return methods[-1] if whole > 3 * np.ptp(rest) > 0 else None


def _point_off_scale(axes: Axes, board: Scoreboard, row: int, value: str) -> None:
    right = board.metric.lower_is_better
    remark(axes, row, f"{value}, off scale →" if right else f"← {value}, off scale", right)


def scores_figure(board: Scoreboard, narrow: bool) -> Figure:
    """Plot every split's score for each method, with its mean and any published mean."""
    labels, printed = figure_labels(board), published_cells(board)
    legend = [legend_key("one split", SPLIT), legend_key("mean", MEAN)]
    if printed:
        legend.append(legend_key("published mean", _PUBLISHED))
    figure, all_axes = panels(
        board,
        headings(board.run, board.scenarios),
        narrow,
        title=f"Each split's {with_direction(board.metric)}",
        x_label=board.metric.title,
        height=ROW_HEIGHT * (len(labels) + 1),
        rows=list(labels.values()),
        legend=legend,
    )
    for axes, scenario in zip(all_axes, board.scenarios, strict=True):
        far, decimals = off_scale(board, scenario), board.metric_on(scenario).decimals
        for row, method in enumerate(board.methods):
            cell = board.cell(method, scenario)
            if cell.status != "ok":
                remark(axes, row, cell_text(cell, board.metric))
            elif method is far:
                _point_off_scale(axes, board, row, f"mean {cell.mean:z.{decimals}f}")
            else:
                offsets = np.linspace(-0.3, 0.3, len(cell.by_rep) + 2)[1:-1]  # Offsets keep equal scores apart.
                axes.plot(list(cell.by_rep.values()), row + offsets, **SPLIT)
                axes.plot(cell.mean, row, **MEAN)
                if comparison := printed.get((method.id, scenario)):
                    axes.plot(comparison.theirs.mean, row, **_PUBLISHED)
        if not board.scored(scenario):
            axes.set_xticks([])
    return figure


def differences_figure(board: Scoreboard, comparisons: list[AgainstBest], reference: str, narrow: bool) -> Figure:
    """Plot each method's mean difference from `reference`, such as "the best method", with its interval."""
    labels, worse = figure_labels(board), "right" if board.metric.lower_is_better else "left"
    compared = {id for comparison in comparisons for id in (comparison.best.id, *comparison.others)}
    methods = [method for method in board.methods if method.competes or method.id in compared]
    label = "mean and 95% interval" if averaged_over(board) else single_score(board)
    figure, all_axes = panels(
        board,
        headings(board.run, [comparison.scenario for comparison in comparisons]),
        narrow,
        title=f"Each method minus {reference}, split by split ({worse} is worse)",
        x_label=f"difference in {board.metric.name_in_text}{', percentage points' if board.metric.unit else ''}",
        height=ROW_HEIGHT * (len(methods) + 1),
        rows=[labels[method.id] for method in methods],
        legend=[legend_key(label, _DIFFERENCE), legend_key(reference, _BEST)],
    )
    for axes, comparison in zip(all_axes, comparisons, strict=True):
        axes.axvline(0, color=GREY, linewidth=1)
        far, decimals = off_scale(board, comparison.scenario), board.metric_on(comparison.scenario).decimals
        for row, method in enumerate(methods):
            other = comparison.others.get(method.id)
            if method is comparison.best:
                axes.plot(0, row, **_BEST)
            elif other is None:
                status = board.cell(method, comparison.scenario).status
                remark(axes, row, "n/a" if status == "ok" else status)
            elif method is far:
                _point_off_scale(axes, board, row, signed(other.mean, decimals))
            else:
                axes.plot(other.interval, [row, row], PALETTE[0])
                axes.plot(other.mean, row, **_DIFFERENCE)
    return figure


def time_figure(board: Scoreboard, narrow: bool) -> Figure:
    """Plot each method's mean score against its mean fit time."""
    labels, seconds = figure_labels(board), board.mean_seconds()
    styles = method_styles(id for id in labels if any(id in times for times in seconds.values()))
    figure, all_axes = panels(
        board,
        headings(board.run, seconds),
        narrow,
        title=f"Mean {with_direction(board.metric)} against fit time",
        x_label="seconds a fit (log scale)",
        height=2.1,
        legend=[legend_key(labels[id], style) for id, style in styles.items()],
        shows_times=True,
    )
    for axes, (scenario, times) in zip(all_axes, seconds.items(), strict=True):
        far = off_scale(board, scenario)
        shown = {id: max(time, SHORTEST_TIME) for id, time in times.items()}
        axes.set(xscale="log", xlim=(min(shown.values()) / 2, max(shown.values()) * 2))
        for id, time in shown.items():
            mean = board.run.cell(id, scenario, board.metric.name).mean
            if far and id == far.id:
                _mark_at_edge(axes, board.metric_on(scenario), time, mean, styles[id])
            else:
                axes.plot(time, mean, alpha=0.85, **styles[id])
        axes.margins(y=0.25 if far else 0.1)
        axes.tick_params(which="minor", labelsize=8)
        plain_log_ticks(axes.xaxis)
    return figure


def _mark_at_edge(axes: Axes, metric: Metric, time: float, mean: float, style: Style) -> None:
    """Mark a method whose score is off the scale at the edge of the panel, with its value."""
    y, arrow = (0.95, "↑") if metric.lower_is_better else (0.05, "↓")
    where, is_left = axes.get_xaxis_transform(), time**2 < np.prod(axes.get_xlim())
    axes.plot(time, y, transform=where, **style)
    text = f"{arrow} {mean:z.{metric.decimals}f}, off scale"
    offset, side = ((7, -3), "left") if is_left else ((-7, -3), "right")
    axes.annotate(text, (time, y), offset, xycoords=where, textcoords="offset points", ha=side, color=GREY, fontsize=8)


def eta_text(eta: float) -> str:
    return f"{eta:g}" if eta == 0 or eta >= 0.01 else np.format_float_scientific(eta, 2, trim="-", exp_digits=1)


def eta_figure(board: Scoreboard, narrow: bool) -> Figure:
    """Draw how many splits chose each value of the penalty η, for each method."""
    chosen, n_splits = board.chosen_etas(), max(len(board.run.splits(scenario)) for scenario in board.scenarios)
    labels = {id: label for id, label in figure_labels(board).items() if any(id in ids for ids in chosen.values())}
    etas = sorted(board.eta_counts())
    figure, all_axes = panels(
        board,
        headings(board.run, chosen),
        narrow,
        title=f"How many splits, of {n_splits}, chose each penalty η by cross-validation",
        x_label="η (stronger to the right)",
        height=0.28 * len(labels),
        rows=list(labels.values()),
    )
    for axes, by_method in zip(all_axes, chosen.values(), strict=True):
        counts = np.array([[by_method.get(id, Counter())[eta] for eta in etas] for id in labels])
        edges = np.arange(len(etas) + 1) - 0.5, np.arange(len(labels) + 1) - 0.5
        axes.grid(False)
        axes.pcolormesh(*edges, counts, cmap="Blues", vmin=0, vmax=n_splits, edgecolors="white")
        axes.set_xticks(range(len(etas)), map(eta_text, etas), rotation=90 if len(etas) > 5 else 0)
        for row, place in zip(*counts.nonzero(), strict=True):
            colour = "white" if counts[row, place] > 0.6 * n_splits else "black"
            axes.text(place, row, str(counts[row, place]), ha="center", va="center", color=colour, fontsize=9)
    return figure


def rank_figure(board: Scoreboard, ranking: Ranking, test: Friedman, narrow: bool) -> Figure:
    """Draw the critical-difference diagram. It has a row for each method, so that it also fits a phone."""
    places = shown_places(board, ranking) if board.is_league else list(range(len(ranking.methods)))
    labels, average, n_methods, n_rows = (
        figure_labels(board),
        ranking.average[places],
        len(ranking.methods),
        len(places),
    )
    stretches = indistinct(average, test)
    top = -1.6 - 0.6 * len(stretches)  # The bars lie above the methods' rows, and the ruler above the bars.
    title = f"Average rank by {board.metric.title} on {len(ranking.datasets)} data sets (Friedman {p_clause(test.p)})"
    figure = titled_figure(
        title, width_with_labels(board, narrow), ROW_HEIGHT * (n_rows - top) + 1.3, figure_caveats(board)
    )
    axes = figure.add_subplot()

    axes.plot(average, range(n_rows), "o", color=PALETTE[0], zorder=3)
    for row, rank in enumerate(average):
        axes.annotate(f"{rank:.2f}", (rank, row), (-6, -3), textcoords="offset points", ha="right", fontsize=8)
    for level, stretch in enumerate(stretches):
        y, ends = -1 - 0.6 * level, [stretch[0], stretch[-1]]
        axes.plot(average[ends], [y, y], color="black", linewidth=3.5, solid_capstyle="round")
        axes.vlines(average[stretch], y, stretch, color=GREY, linewidth=0.6)
    if stretches:
        axes.plot([], [], color="black", linewidth=3.5, label=f"joins methods not told apart at the {ALPHA:.0%} level")
    ruler = f"Nemenyi's critical difference, {test.critical_difference:.2f}"
    axes.plot([1, 1 + test.critical_difference], [top, top], color=PALETTE[1], marker="|", markersize=8, label=ruler)

    axes.set_yticks(range(n_rows), [labels[ranking.methods[place].id] for place in places])
    right = max(n_methods, 1 + test.critical_difference)
    axes.set(xlim=(1 - 0.15 * right, 1.03 * right), ylim=(n_rows - 0.4, top - 0.7))
    axes.set_xticks([tick for tick in MaxNLocator(integer=True).tick_values(1, n_methods) if 1 <= tick <= n_methods])
    axes.set_xlabel("average rank (1 is best)")
    axes.tick_params(labelsize=9)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="x")
    figure.legend(loc="outside lower center")
    return figure
