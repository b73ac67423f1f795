"""The figures on one data set's predictions and features."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from hetbench.analysis.verdict import Verdict
from hetbench.analysis.verdict.calibration import CalibrationCurve
from hetbench.analysis.verdict.panels import Panels
from hetbench.analysis.verdict.predictions import GRID, Curves, MeanPredictions
from hetbench.core.arrays import Array
from hetbench.views.figures.panels import NARROW_WIDTH, ROW_HEIGHT, remark, shortened, titled_figure
from hetbench.views.figures.plotting import GREY, PALETTE
from hetbench.views.figures.scores import Style, legend_key

if TYPE_CHECKING:
    import pandas as pd

MOST_COLOURS = 7
_MOST_NUMBERED, _MOST_NAMED = 10, 30  # A confusion matrix with more classes omits its counts, then its names.
_MOST_POINTS = 2000  # More points are drawn as a bitmap, which keeps the page small.
_CHANCE: Style = {"color": GREY, "linestyle": ":", "linewidth": 1.2}
_FAINT: Style = {"color": "#BBBBBB", "linewidth": 0.7}
_PALE, _BAND = "#B8C4CC", "#E3E3E3"


def _unit_square(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    axes.set_xlabel(x_label, fontsize=9)
    axes.set_ylabel(y_label, fontsize=9)
    axes.tick_params(labelsize=9)


def curves_figure(
    title: str,
    curves: Sequence[tuple[str, Curves]],
    others: str,
    share: float | None,
    band: tuple[Array, Array],
    narrow: bool,
) -> Figure:
    """Draw ROC and precision-recall curves. The first curve stands out, with `band` around it.

    Curves for which no colour is left are grey, and the legend calls them `others`. `share` is the prevalence of the
    positive class, which is the precision of guessing.
    """
    styles: list[Style] = [{"color": "black", "linewidth": 2.2, "zorder": 3}]
    styles += [{"color": colour, "linewidth": 1.2, "zorder": 2.5} for colour in PALETTE[: MOST_COLOURS - 1]]
    keys: list[Artist] = [legend_key(name, style) for (name, _), style in zip(curves, styles, strict=False)]
    if len(curves) > len(styles):
        keys.append(legend_key(others, _FAINT))
    keys += [Patch(color=_BAND, label="95% band of the black curve"), legend_key("chance", _CHANCE)]
    across = 1 if narrow else 2
    height = (6.4 if narrow else 3.7) + 0.2 * math.ceil(len(keys) / across)
    figure = titled_figure(title, NARROW_WIDTH if narrow else 8.5, height)
    roc, precision = figure.subplots(2, 1) if narrow else figure.subplots(1, 2)
    roc.fill_between(GRID, *band, color=_BAND, linewidth=0)
    for position, (_, curve) in enumerate(curves):
        style = styles[position] if position < len(styles) else _FAINT
        roc.plot([0, *GRID], [0, *curve.roc], **style)
        precision.plot(GRID, curve.precision, **style)
    roc.plot([0, 1], [0, 1], **_CHANCE)
    if share is not None:
        precision.plot([0, 1], [share, share], **_CHANCE)
    _unit_square(roc, "false positive rate (1 − specificity)", "sensitivity")
    _unit_square(precision, "recall (sensitivity)", "precision")
    figure.legend(handles=keys, loc="outside lower center", ncols=across)
    return figure


def confusion_figure(title: str, counts: Array, classes: Sequence[str], has_shares: Array, narrow: bool) -> Figure:
    """Draw a confusion matrix. `has_shares` says which true classes have enough rows for percentages."""
    n_classes, names = len(classes), [shortened(name, 12 if narrow else 20) for name in classes]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    width = NARROW_WIDTH if narrow else min(4.6 + 0.35 * n_classes, 9)
    figure = titled_figure(title, width, (0.85 if n_classes > 3 else 0.6) * width)
    axes = figure.add_subplot()
    edges = np.arange(n_classes + 1) - 0.5
    mesh = axes.pcolormesh(
        edges, edges, 100 * shares, cmap="Blues", vmin=0, vmax=100, rasterized=n_classes > _MOST_NAMED
    )
    axes.grid(False)
    axes.invert_yaxis()
    axes.set_xlabel("predicted class", fontsize=9)
    axes.set_ylabel("true class", fontsize=9)
    if n_classes <= _MOST_NAMED:
        is_crowded = n_classes * max(map(len, names)) > 7 * width
        axes.set_xticks(range(n_classes), names, rotation=90 if is_crowded else 0)
        axes.set_yticks(range(n_classes), names)
    axes.tick_params(labelsize=9 if n_classes <= _MOST_NUMBERED else 7, length=0)
    if n_classes > (_MOST_NUMBERED // 2 if narrow else _MOST_NUMBERED):
        figure.colorbar(mesh, label="% of the true class")
        return figure
    for (row, place), share in np.ndenumerate(shares):
        text = f"{share:.0%}\n({counts[row, place]:,})" if has_shares[row] else f"({counts[row, place]:,})"
        colour = "white" if share > 0.6 else "black"
        axes.text(place, row, text, ha="center", va="center", color=colour, fontsize=9 if n_classes < 5 else 8)
    return figure


def calibration_figure(title: str, found: CalibrationCurve, narrow: bool) -> Figure:
    """Plot observed frequencies against predicted probabilities, with an interval for each bin."""
    figure = titled_figure(title, NARROW_WIDTH if narrow else 5.5, 4.4)
    axes = figure.add_subplot()
    style: Style = {"color": PALETTE[0], "marker": "o", "markersize": 5}
    axes.plot([0, 1], [0, 1], **_CHANCE)
    axes.vlines(found.predicted, found.low, found.high, color=PALETTE[0], linewidth=1, alpha=0.6)
    axes.plot(found.predicted, found.observed, **style)
    _unit_square(axes, "predicted probability", "observed frequency")
    top = max(found.predicted.max(), found.high.max())  # The risks of a rare outcome fill only a corner of the square.
    axes.set(xlim=(-0.03 * top, 1.03 * top), ylim=(-0.03 * top, 1.03 * top))
    sizes = " to ".join(dict.fromkeys(f"{n:,.0f}" for n in (found.counts.min(), found.counts.max())))
    keys = [
        legend_key(f"a bin of {sizes} rows, with its 95% interval", style),
        legend_key("perfect calibration", _CHANCE),
    ]
    figure.legend(handles=keys, loc="outside lower center")
    return figure


def _scatter(axes: Axes, across: Array, up: Array, x_label: str, y_label: str) -> None:
    is_crowded = len(across) > _MOST_POINTS
    size, alpha = (4, 0.25) if is_crowded else (16, 0.6)
    axes.scatter(across, up, s=size, alpha=alpha, color=PALETTE[0], linewidths=0, rasterized=is_crowded)
    axes.set_xlabel(x_label, fontsize=9)
    axes.set_ylabel(y_label, fontsize=9)
    axes.tick_params(labelsize=9)
    axes.locator_params(nbins=5)


def predicted_figure(title: str, rows: MeanPredictions, narrow: bool) -> Figure:
    """Plot a regression's predicted values against the true ones."""
    width = NARROW_WIDTH if narrow else 5.5
    figure = titled_figure(title, width, width)
    axes = figure.add_subplot()
    ends = [extreme(np.concatenate([rows.true, rows.predicted])) for extreme in (np.min, np.max)]
    axes.plot(ends, ends, **_CHANCE)
    _scatter(axes, rows.true, rows.predicted, "true value", "predicted value")
    figure.legend(handles=[legend_key("a perfect prediction", _CHANCE)], loc="outside lower center")
    return figure


def residuals_figure(title: str, rows: MeanPredictions, narrow: bool) -> Figure:
    """Plot a regression's residuals against its predictions, beside their histogram."""
    figure = titled_figure(title, NARROW_WIDTH if narrow else 7.5, 3.8)
    points, counts = figure.subplots(1, 2, sharey=True, width_ratios=[4, 1])
    _scatter(points, rows.predicted, rows.residuals, "predicted value", "true minus predicted value")
    n_bins = int(np.clip(math.sqrt(len(rows.true)), 5, 40))
    counts.hist(rows.residuals, n_bins, orientation="horizontal", color=_PALE)
    counts.set_xlabel("rows", fontsize=9)
    counts.tick_params(labelsize=9)
    counts.tick_params(axis="y", length=0)
    for axes in points, counts:
        axes.axhline(0, **_CHANCE)
    return figure


def sites_figure(title: str, verdict: Verdict, narrow: bool) -> Figure:
    """Draw a forest plot of the score on each held-out site, with the overall estimate below."""
    sites, (value, low, high) = verdict.sites, verdict.score
    figure = titled_figure(title, NARROW_WIDTH if narrow else 6.5, 0.3 * len(sites) + 1.5)
    axes, largest = figure.add_subplot(), max(site.rows for site, *_ in sites)
    axes.axvline(verdict.chance, **_CHANCE)
    for row, (site, score, interval, _) in enumerate(sites):
        if interval:
            axes.hlines(row, interval.low, interval.high, color=PALETTE[0])
        if math.isnan(score):
            remark(axes, row, "no score", right=True)
        else:
            axes.plot(score, row, "s", color=PALETTE[0], markersize=3 + 6 * math.sqrt(site.rows / largest))
    last = len(sites) + 0.3
    axes.fill([low, value, high, value], [last, last - 0.25, last, last + 0.25], color="black")
    names = [f"{shortened(site.name, 14 if narrow else 24)} ({site.rows:,})" for site, *_ in sites]
    axes.set_yticks([*range(len(sites)), last], [*names, "Mean"])
    axes.set_ylim(last + 0.7, -0.7)
    axes.set_xlabel(f"{verdict.metric.title}, with its 95% interval", fontsize=9)
    axes.tick_params(labelsize=9)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    figure.legend(handles=[legend_key("ignoring the features", _CHANCE)], loc="outside lower center")
    return figure


def panel_sizes_figure(title: str, verdict: Verdict, panels: Panels, narrow: bool) -> Figure:
    """Plot each panel's score against its size, with the best method's score as a line across."""
    figure = titled_figure(title, NARROW_WIDTH if narrow else 6.5, 4.2)
    axes, sizes = figure.add_subplot(), [panel.size for panel in panels.by_size]
    values, lows, highs = np.transpose([panel.observed for panel in panels.by_size])
    style: Style = {"color": PALETTE[0], "marker": "o", "markersize": 5}
    best: Style = {"color": "black", "linewidth": 1.2}
    axes.axhspan(panels.best_observed.low, panels.best_observed.high, color=_BAND, linewidth=0, zorder=0)
    axes.axhline(panels.best_observed.value, **best)
    axes.axhline(verdict.chance, **_CHANCE)
    axes.vlines(sizes, lows, highs, color=PALETTE[0], linewidth=1)
    axes.plot(sizes, values, **style)
    keys: list[Artist] = [legend_key("a panel, with its 95% interval", style)]
    if chosen := panels.recommended:
        ring: Style = {"color": PALETTE[1], "marker": "o", "markersize": 11, "fillstyle": "none", "linestyle": ""}
        axes.plot(chosen.size, chosen.observed.value, **ring)
        keys.append(legend_key("the smallest that is not significantly worse", ring))
    keys += [
        legend_key(f"the best method, {shortened(verdict.best)}", best),
        Patch(color=_BAND, label="95% interval of the best method"),
        legend_key("chance", _CHANCE),
    ]
    if max(sizes) > 10 * min(sizes):
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(sizes, map(str, sizes))
    axes.set_xlabel("features in the panel", fontsize=9)
    axes.set_ylabel(verdict.metric.title, fontsize=9)
    axes.tick_params(labelsize=9)
    figure.legend(handles=keys, loc="outside lower center", ncols=1 if narrow else 2)
    return figure


def features_figure(title: str, features: "pd.DataFrame", narrow: bool) -> Figure:
    """Draw bars for the importance and the stability of these features."""
    figure = titled_figure(title, NARROW_WIDTH if narrow else 7.5, ROW_HEIGHT * len(features) + 1.2)
    importance, stability = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    rows, colours = range(len(features)), [PALETTE[0] if reliable else _PALE for reliable in features["reliable"]]
    for axes, column in (importance, "importance"), (stability, "stability"):
        axes.barh(rows, features[column], height=0.7, color=colours)
        axes.set_xlabel(column, fontsize=9)
        axes.tick_params(labelsize=9)
        axes.tick_params(axis="y", length=0)
        axes.grid(False, axis="y")
    importance.set_yticks(rows, [shortened(str(name), 16 if narrow else 30) for name in features["feature"]])
    importance.set_ylim(len(features) - 0.4, -0.6)
    importance.locator_params(axis="x", nbins=3 if narrow else 5)
    stability.set_xlim(0, 1)
    stability.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    keys = [Patch(color=PALETTE[0], label="reliable"), Patch(color=_PALE, label="not reliable")]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
    return figure
