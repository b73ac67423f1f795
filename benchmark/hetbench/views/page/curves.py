"""The sections that follow a score along an axis: the values of a swept parameter, or the training size."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from hetbench.analysis.gating.paper import has_only_printed_scenarios
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.text import file_name, listed
from hetbench.experiment.plan.suite import MethodSpec, Swept
from hetbench.experiment.store.run import Scenario
from hetbench.views.figures.panels import figure_labels, panels, shortened, with_direction
from hetbench.views.figures.scores import MEAN, SPLIT, Style, legend_key, method_styles
from hetbench.views.page.sections import Chart, Section
from hetbench.views.words import headings

_LOGARITHMIC_FROM = 5  # The axis is logarithmic if the largest size is this many times the smallest.
_ONLY_LINE: Style = MEAN | {"marker": "o", "markersize": 5, "linestyle": "-", "mew": 1}


def sweep_sections(board: Scoreboard) -> list[Section]:
    """Return a section for each parameter sweep in the scoreboard."""
    by_sweep: dict[Swept, list[MethodSpec]] = defaultdict(list)
    for method in board.methods:
        if method.swept:
            by_sweep[method.swept].append(method)
    text = (
        "Every value has the same splits and the same seeds. The best value here was picked on the test rows, so its "
        "score flatters it: to tune a parameter, give the method a grid."
    )
    sections = []
    for swept, methods in by_sweep.items():
        parameters = [swept.parameter, *swept.crossed_with]
        title = f"Sweep of {listed(parameters)} in {swept.method}"
        values = dict.fromkeys(_value(method, swept.parameter) for method in methods)
        alt = f"Mean {board.metric.title} at each value: {listed(values)}. The table has the numbers."
        name = file_name("-".join(["sweep", swept.method, *parameters]))
        sections.append(Section(title, [text], Chart(name, alt, partial(sweep_figure, board, swept, methods))))
    return sections


def _value(method: MethodSpec, parameter: str) -> str:
    value = method.params[parameter]
    return value if isinstance(value, str) else json.dumps(value)


def sweep_figure(board: Scoreboard, swept: Swept, methods: list[MethodSpec], narrow: bool) -> Figure:
    """Plot the score at each value of a swept parameter, with a line for each combination of any others.

    The values are spaced evenly in the order given, as they need not be numbers.
    """
    is_averaged = board.has_many_datasets
    shown = [board.scenarios] if is_averaged else [[scenario] for scenario in board.scenarios]
    mean = "Mean ratio to the best on" if board.mixes_units(board.scenarios) else "Mean of"
    titles = [f"{mean} {len(board.scenarios)} data sets"] if is_averaged else headings(board.run, board.scenarios)
    values = list(dict.fromkeys(_value(method, swept.parameter) for method in methods))
    lines: dict[str, dict[int, MethodSpec]] = defaultdict(dict)  # by name, and by place on the axis
    for method in methods:
        name = ", ".join(f"{other} = {_value(method, other)}" for other in swept.crossed_with) or "mean"
        lines[name][values.index(_value(method, swept.parameter))] = method
    has_one_line = len(lines) == 1
    styles = dict.fromkeys(lines, _ONLY_LINE) if has_one_line else _line_styles(lines)
    legend = [legend_key("one split", SPLIT)] if has_one_line else []
    parameter, ticks = shortened(swept.parameter), [shortened(value, 16) for value in values]
    figure, all_axes = panels(
        board,
        titles,
        narrow,
        title=f"{shortened(swept.method)}: {with_direction(board.metric)} at each value of {parameter}",
        x_label=parameter,
        height=2.3,
        legend=legend + [legend_key(shortened(name, 44), style) for name, style in styles.items()],
    )
    for axes, scenarios in zip(all_axes, shown, strict=True):
        for name, line in lines.items():
            for place, method in line.items() if has_one_line else ():
                scores = board.means_by_split(method, scenarios)
                axes.plot(place + np.linspace(-0.15, 0.15, len(scores) + 2)[1:-1], scores, **SPLIT)
            places = sorted(line)
            axes.plot(places, [board.mean(line[place], scenarios) for place in places], **styles[name])
        is_crowded = sum(len(tick) + 2 for tick in ticks) > 34
        axes.set_xticks(range(len(ticks)), ticks, rotation=90 if is_crowded else 0)
    return figure


def _line_styles(names: Iterable[str]) -> dict[str, Style]:
    return {name: style | {"ls": "-", "markersize": 5} for name, style in method_styles(names).items()}


def learning_curve_sections(board: Scoreboard) -> list[Section]:
    """Return the section on score against training size, if any data set was run at several sizes."""
    by_dataset: dict[str, list[Scenario]] = defaultdict(list)
    for scenario in board.scenarios:
        if board.scored(scenario):
            by_dataset[scenario.dataset].append(scenario)
    curves = {name: scenarios for name, scenarios in by_dataset.items() if len(scenarios) > 1}
    if not curves or has_only_printed_scenarios(board):
        return []
    text = "Each method's mean at each training size. If a curve still moves at its end, more rows may help."
    alt = f"Mean {board.metric.title} against the number of training rows, for {listed(curves)}."
    chart = Chart("learning-curve", alt, partial(learning_curve_figure, board, curves))
    return [Section("Learning curve", [text], chart)]


def learning_curve_figure(board: Scoreboard, curves: dict[str, list[Scenario]], narrow: bool) -> Figure:
    """Plot each method's mean score against the training size, with a panel for each data set."""
    labels = figure_labels(board)
    # The dummy learns nothing, and would squeeze the other curves.
    methods = board.competitors or board.methods
    styles = _line_styles(method.id for method in methods)
    figure, all_axes = panels(
        board,
        list(curves),
        narrow,
        title=f"Mean {with_direction(board.metric)} against training size",
        x_label="training rows",
        height=2.6,
        legend=[legend_key(labels[id], style) for id, style in styles.items()],
    )
    for axes, scenarios in zip(all_axes, curves.values(), strict=True):
        sizes = [scenario.n_train for scenario in scenarios]
        for method in methods:
            axes.plot(sizes, [board.cell(method, scenario).mean for scenario in scenarios], **styles[method.id])
        if max(sizes) >= _LOGARITHMIC_FROM * min(sizes):
            axes.set_xscale("log")
            axes.minorticks_off()
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes], rotation=90 if len(sizes) > 6 else 0)
    return figure
