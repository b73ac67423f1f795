"""A run as a table: methods down, and across either data sets, as in the paper, or the metrics of one data set."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, product

from hetbench.analysis.scores.scoreboard import Scoreboard, direction
from hetbench.core.metrics import Metric
from hetbench.experiment.store.run import Cell, Scenario
from hetbench.views.caveats import selection_caveats, time_caveats
from hetbench.views.formats import Emphasis, Record, Styled, Table
from hetbench.views.notes import cautions, data_notes, positive_classes, variant_notes
from hetbench.views.words import (
    averaged_over,
    cell_text,
    heading,
    marked,
    marked_ids,
    method_name,
    printed_names,
    run_title,
    training_rows,
    which_is_better,
)

EMPHASIS = "Bold: the best. Italics: the second best, if within one sd of the best."


def emphases(cells: Sequence[Cell], metric: Metric) -> list[Emphasis]:
    """Bold for the best as printed; italics for the second best when it is within one sd of the best."""
    shown = [round(-direction(metric) * cell.mean, metric.decimals) for cell in cells]
    ranked = sorted({value for value in shown if not math.isnan(value)})
    if sum(cell.status == "ok" for cell in cells) < 2:
        return [None] * len(cells)
    best = cells[shown.index(ranked[0])]

    def emphasis(cell: Cell, value: float) -> Emphasis:
        if value == ranked[0]:
            return "bold"
        return "italic" if value in ranked[1:2] and abs(cell.mean - best.mean) <= best.std else None

    return list(map(emphasis, cells, shown))


def _scores(board: Scoreboard, scenario: Scenario) -> list[Styled]:
    """A cell for each method. One that ignores the features is no competitor, so it is never marked."""
    competitors, metric = board.competitors, board.metric_on(scenario)
    marks = emphases([board.cell(method, scenario) for method in competitors], metric)
    by_id = {method.id: mark for method, mark in zip(competitors, marks, strict=True)}
    return [Styled(cell_text(board.cell(m, scenario), metric), by_id.get(m.id)) for m in board.methods]


def _laid_out(
    board: Scoreboard,
    title: str,
    headings: list[str],
    shown: list[list[Styled]],
    notes: list[str],
    for_a_paper: bool = False,
) -> Table:
    if for_a_paper:
        names, explained = printed_names(board, with_group=False), variant_notes(board.methods, printed_names(board))
    else:
        names = {m.id: marked(method_name(board.run, m, with_group=False), m) for m in board.methods}
        explained = variant_notes(board.methods)
    has_groups = any(method.group for method in board.methods)
    sections = []
    for group, rows in groupby(zip(board.methods, *shown, strict=True), lambda row: row[0].group):
        section = []
        for position, (method, *cells) in enumerate(rows):
            name = names[method.id]
            labels = ["" if position else group, name] if has_groups else [name]
            section.append([*labels, *cells])
        sections.append(section)
    labels = ["", "Method"] if has_groups else ["Method"]
    caveats = selection_caveats(board, printed_names(board) if for_a_paper else marked_ids(board))
    notes = [
        *filter(None, [board.run.suite.note]),
        *explained,
        *notes,
        *caveats,
        *data_notes(board.run, board.scenarios),
    ]
    key = f"{board.run.suite.name} {board.metric.name}"
    return Table(title, labels + headings, sections, notes, label_columns=len(labels), key=key)


def _spread(board: Scoreboard) -> str:
    return f"mean ± sd of {spread}" if (spread := averaged_over(board)) else "one split"


def table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    """One metric, with a column for each data set and training size."""
    run, metric = board.run, board.metric
    title = f"{run_title(run)}: {metric.title} ({_spread(board)}; {which_is_better(metric)})"
    headings = [heading(run, scenario) for scenario in board.scenarios]
    notes = cautions(board, board.cells())
    if any(re.search(r" n [=≈] \d+$", text) for text in headings):
        notes.insert(0, "n is the number of training rows.")
    notes += positive_classes(board, [metric])
    if for_a_paper and len(board.competitors) > 1:
        notes.insert(0, EMPHASIS)
    shown = [_scores(board, scenario) for scenario in board.scenarios]
    return _laid_out(board, title, headings, shown, notes, for_a_paper)


def main_metrics_table(board: Scoreboard) -> Table:
    run = board.run
    (scenario,) = board.scenarios
    task = run.task(scenario)
    metrics = [task.metric(name) for name in dict.fromkeys([board.metric.name, *task.main_metrics])]
    times = [run.cell(method.id, scenario, "seconds") for method in board.methods]
    shown = [_scores(replace(board, metric=metric), scenario) for metric in metrics]
    for cells in shown[1:]:  # a failure is said once
        cells[:] = [Styled("") if time.failures else cell for cell, time in zip(cells, times, strict=True)]
    seconds = [board.seconds(method, scenario) for method in board.methods]
    shown.append([Styled("" if math.isnan(mean) else f"{mean:.2f}") for mean in seconds])

    name = ": ".join(dict.fromkeys([run_title(run), scenario.dataset]))
    title = f"{name}, {training_rows(run, scenario)} ({_spread(board)})"
    headings = [*(metric.name + (", %" if "%" in metric.title else "") for metric in metrics), "fit, s"]
    lower = [metric.name for metric in metrics if metric.lower_is_better]
    notes = [f"Lower is better for {' and '.join(lower)}, and higher for the other scores."]
    if with_units := [metric.name for metric in metrics if metric.has_units]:
        notes[0] += f" {' and '.join(with_units)} are in the target's units."
    notes += [*time_caveats(board, marked_ids(board)), *positive_classes(board, metrics)]
    notes += cautions(board, [run.cell(m.id, scenario, metric.name) for m in board.methods for metric in metrics])
    return _laid_out(board, title, headings, shown, notes)


def records(board: Scoreboard) -> list[Record]:
    result: list[Record] = []
    for method, scenario in product(board.run.suite.methods, board.scenarios):
        cell = board.cell(method, scenario)
        scores = {"mean": cell.mean, "std": cell.std, "reps": len(cell.by_rep), "status": cell.status}
        result.append({"method": method.id, **scenario._asdict(), "metric": board.metric.name, **scores})
    return result
