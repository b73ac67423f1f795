"""Figures for a run on many data sets, where a panel for each would be too many."""

import math
from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hetbench.analysis.scores.ranking import Ranking
from hetbench.analysis.scores.scoreboard import TIE, Scoreboard
from hetbench.views.figures.panels import (
    NARROW_WIDTH,
    ROW_HEIGHT,
    figure_caveats,
    figure_labels,
    shortened,
    titled_figure,
    width_with_labels,
)
from hetbench.views.figures.plotting import FOCUS, GREY, PALETTE, plain_log_ticks
from hetbench.views.figures.scores import SHORTEST_TIME, Style, legend_key
from hetbench.views.leaderboard import elo_note, place, shown_methods, shown_places
from hetbench.views.league import row_name
from hetbench.views.numbers import brief_decimals

_LABEL_HEIGHT, _CHARACTER_WIDTH = 0.15, 0.068  # inches
_DARKEST_AT = 0.9  # The darkest shade starts at this quantile, so that one outlier does not fade the rest.
_FITTED: Style = {"marker": "o", "markersize": 6, "color": PALETTE[0], "linestyle": ""}
_PUBLISHED: Style = _FITTED | {"color": GREY, "mfc": "white"}


def leaderboard_figure(board: Scoreboard, ranking: Ranking, narrow: bool) -> Figure:
    """Plot each method's Elo with its interval. Its place is written too, since some rows may be hidden."""
    labels, places = figure_labels(board), shown_places(board, ranking)
    methods, published = [ranking.methods[at] for at in places], {method.id for method in board.published}
    title = f"Elo by {board.metric.title} on {len(ranking.datasets)} data sets"
    width, height = width_with_labels(board, narrow), ROW_HEIGHT * len(places) + (1 if published else 0.7)
    figure = titled_figure(title, width, height, [elo_note(ranking), *figure_caveats(board)])
    axes = figure.add_subplot()
    for row, (at, method) in enumerate(zip(places, methods, strict=True)):
        elo, low, high = (values[at] for values in ranking.elo)
        style = _PUBLISHED if method.id in published else _FITTED
        style = style | {"color": FOCUS} if method.id == board.focus else style
        axes.plot([low, high], [row, row], color=style["color"], linewidth=1.4)
        axes.plot(elo, row, **style)
    axes.set_yticks(range(len(places)), [labels[method.id] for method in methods])
    axes.set(ylim=(len(places) - 0.4, -0.6), xlabel="Elo (right is better)")
    values = axes.secondary_yaxis("right")
    values.set_yticks(range(len(places)), [f"{ranking.elo.value[at]:.0f} (no. {place(ranking, at)})" for at in places])
    for side in axes, values:
        side.tick_params(labelsize=9)
        side.tick_params(axis="y", length=0)
    if published:
        keys = [legend_key("fitted in this run", _FITTED), legend_key("published by TabArena", _PUBLISHED)]
        figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return figure


def rank_time_figure(board: Scoreboard, ranking: Ranking, narrow: bool) -> Figure:
    """Plot each method's mean rank against its median fit time."""
    labels, width, height = figure_labels(board), NARROW_WIDTH if narrow else 8.5, 4.6
    title = f"Mean rank by {board.metric.title} on {len(ranking.datasets)} data sets, against fit time"
    figure = titled_figure(title, width, height, figure_caveats(board, shows_times=True))
    axes = figure.add_subplot()
    seconds = np.array([board.median_seconds(method) for method in ranking.methods])
    is_timed = ~np.isnan(seconds)
    times, ranks = np.maximum(seconds[is_timed], SHORTEST_TIME), ranking.average[is_timed]
    axes.plot(times, ranks, "o", color=PALETTE[0], markersize=7, zorder=3)
    # The others keep their place in the ranking, as lines across all times.
    untimed = [
        (method, rank)
        for method, rank, has_time in zip(ranking.methods, ranking.average, is_timed, strict=True)
        if not has_time and method in board.fitted
    ]
    for _, rank in untimed:
        axes.axhline(rank, color=GREY, linestyle=":", linewidth=1)
    if untimed:
        side = axes.secondary_yaxis("right")
        side.set_yticks([rank for _, rank in untimed], [labels[method.id] for method, _ in untimed], fontsize=8)
    room = (
        1 + (1.6 if narrow else 0.5) * max(math.log10(times.max() / times.min()), 1) / 2
    )  # This leaves room for the labels.
    shown = [*ranks, *(rank for _, rank in untimed)]
    low, high = min(shown), max(shown)
    margin = 0.4 + 0.05 * (high - low)
    axes.set(
        xscale="log", xlim=(times.min() / 1.5, times.max() * 10 ** (room - 1) * 1.5), ylim=(high + margin, low - margin)
    )
    axes.set(xlabel="median seconds a fit (log scale; left is quicker)", ylabel="mean rank (the top is best)")
    plain_log_ticks(axes.xaxis)
    names = [labels[method.id] for method in compress(ranking.methods, is_timed)]
    _label_points(axes, times, ranks, names, width - (2.2 if untimed else 0.9), height - 0.9)
    return figure


def _label_points(
    axes: Axes, times: np.ndarray, ranks: np.ndarray, labels: list[str], width: float, height: float
) -> None:
    """Put a label to the right of each point, moved up or down where it would cover another label or point."""
    (left, right), (bottom, top) = np.log(axes.get_xlim()), axes.get_ylim()
    xs, ys = (np.log(times) - left) / (right - left) * width, (ranks - bottom) / (top - bottom) * height
    taken = [(x - 0.05, x + 0.05, y) for x, y in zip(xs, ys, strict=True)]
    shifts = [_LABEL_HEIGHT / 2 * step * side for step in range(2 * len(labels)) for side in (-1, 1)]
    for label, x, y, time, rank in zip(labels, xs, ys, times, ranks, strict=True):
        start, end = x + 0.1, x + 0.1 + _CHARACTER_WIDTH * len(label)
        in_the_way = np.array([level for first, last, level in taken if first <= end and last >= start])
        free = (shift for shift in shifts if (np.abs(y + shift - in_the_way) >= _LABEL_HEIGHT).all())
        shift = next(free, 0.0)
        taken.append((start, end, y + shift))
        line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "relpos": (0, 0.5), "shrinkA": 0} if shift else None
        axes.annotate(
            label, (time, rank), (7, 72 * shift), textcoords="offset points", va="center", fontsize=9, arrowprops=line
        )


def _distance_text(distance: float, decimals: int) -> str:
    """Write a distance that is not zero. A cell has no room for more decimals, so a tiny one gets an upper bound."""
    return f"<{10**-decimals:.{decimals}f}" if round(distance, decimals) == 0 else f"{distance:.{decimals}f}"


def distances_figure(board: Scoreboard, narrow: bool) -> Figure:
    """Draw a cell for each data set and method, which is darker the further the method is behind the best."""
    shown, labels = shown_methods(board), figure_labels(board)
    is_shown = [method in shown for method in board.competitors]
    methods = list(compress(board.competitors, is_shown))
    to_best = np.array([board.distances_from_best(scenario) for scenario in board.scenarios])[:, is_shown]
    distances, has_failed = np.ma.masked_invalid(to_best), np.isinf(to_best)
    width = NARROW_WIDTH if narrow else min(3.4 + 0.55 * len(methods), 10.5)
    title, decimals = f"How far behind the best, in {board.metric.title}", brief_decimals(board.metric)
    if board.metric.has_units:
        title, distances, decimals = f"{title}, as a percentage of the best", 100 * distances, 0
    figure = titled_figure(
        title, width, ROW_HEIGHT * len(distances) + (4.4 if board.published else 2.3), figure_caveats(board)
    )
    axes = figure.add_subplot()
    darkest = max(float(np.quantile(distances.compressed(), _DARKEST_AT)), board.metric.tolerance)
    edges = np.arange(len(methods) + 1) - 0.5, np.arange(len(distances) + 1) - 0.5
    mesh = axes.pcolormesh(*edges, distances, cmap="Oranges", vmin=0, vmax=darkest, edgecolors="white")
    figure.colorbar(
        mesh, location="bottom", extend="max", shrink=0.6, aspect=25, pad=0.01, fraction=0.3 / len(distances) + 0.01
    )
    has_room = (width - 2) / len(methods) > 0.42
    for (row, column), distance in np.ndenumerate(distances.filled(np.nan)):
        text = _distance_text(distance, decimals) if has_room else ""
        if math.isnan(distance):
            text = ("failed" if has_room else "×") if has_failed[row, column] else "–"
        elif distance < TIE:
            text = "0" if board.scenarios[row] in board.guessed else "★"
        colour = "white" if distance > 0.6 * darkest else "black"
        axes.text(column, row, text, ha="center", va="center", fontsize=8, color=colour)
    is_upright = narrow or board.published
    axes.set_xticks(
        range(len(methods)),
        [labels[m.id] for m in methods],
        rotation=90 if is_upright else 40,
        ha="center" if is_upright else "left",
        rotation_mode="default" if is_upright else "anchor",
    )
    axes.set_yticks(range(len(distances)), [shortened(row_name(board, scenario), 28) for scenario in board.scenarios])
    axes.set_ylim(len(distances) - 0.5, -0.5)
    axes.tick_params(labelsize=9, length=0, labeltop=True, labelbottom=False)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    return figure
