"""A run's scores as a table with a row for each method. Its columns are data sets, or the metrics of one data set."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, product

from hetbench.analysis.scores.scoreboard import Scoreboard, direction
from hetbench.core.metrics import Metric
from hetbench.core.text import listed
from hetbench.experiment.store.run import Cell, Scenario
from hetbench.views.caveats import selection_caveats, time_caveats
from hetbench.views.formats import Emphasis, Record, Styled, Table
from hetbench.views.notes import cell_notes, data_notes, positive_classes, suite_note, variant_notes
from hetbench.views.numbers import cell_text
from hetbench.views.words import (
    averaged_over,
    has_n_in_heading,
    heading,
    marked,
    marked_ids,
    method_name,
    printed_names,
    run_title,
    single_score,
    training_rows,
    which_is_better,
)

EMPHASIS = "Bold: the best. Italics: the second best, if within one sd of the best."


def emphases(cells: Sequence[Cell], metric: Metric) -> list[Emphasis]:
    """Return each cell's emphasis: bold for the best as printed, italic for the second if within one sd of it."""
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


def _is_guessed(board: Scoreboard, scenario: Scenario) -> bool:
    """Return whether to say that no method beats the dummy. For a user's own data, the verdict says that."""
    return not (board.run.spec(scenario).file or board.is_as_in_the_paper) and scenario in board.guessed


def _guess_notes(board: Scoreboard) -> list[str]:
    guessed = listed(heading(board.run, scenario) for scenario in board.scenarios if _is_guessed(board, scenario))
    text = (
        f"On {guessed}, no method beats the dummy's {board.metric.name_in_text} by two standard errors, so none wins."
    )
    return [text] if guessed else []


def _scores(board: Scoreboard, scenario: Scenario) -> list[Styled]:
    """Return each method's cell on this scenario. Only competitors can get an emphasis."""
    competitors, metric = board.competitors, board.metric_on(scenario)
    marks = emphases([board.cell(method, scenario) for method in competitors], metric)
    by_id = {m.id: mark for m, mark in zip(competitors, marks, strict=True) if not _is_guessed(board, scenario)}
    return [Styled(cell_text(board.cell(m, scenario), metric), by_id.get(m.id)) for m in board.methods]


def _laid_out(
    board: Scoreboard,
    title: str,
    headings: list[str],
    shown: list[list[Styled]],
    notes: list[str],
    for_a_paper: bool = False,
) -> Table:
    """Assemble a table from its columns of cells, adding the methods' names and the notes that every table has."""
    if for_a_paper:
        names = printed_names(board, with_group=False)
    else:
        names = {m.id: marked(method_name(board.run, m, with_group=False), m) for m in board.methods}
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
        *suite_note(board.run),
        *variant_notes(board.methods, for_a_paper),
        *notes,
        *_guess_notes(board),
        *caveats,
        *data_notes(board.run, board.scenarios),
    ]
    key = f"{board.run.suite.name} {board.metric.name}"
    return Table(title, labels + headings, sections, notes, label_columns=len(labels), key=key)


def _spread(board: Scoreboard) -> str:
    return f"mean ± sd of {spread}" if (spread := averaged_over(board)) else single_score(board)


def table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    """Return the table of one metric, with a column for each data set and training size."""
    run, metric = board.run, board.metric
    title = f"{run_title(run)}: {metric.title} ({_spread(board)}; {which_is_better(metric)})"
    headings = [heading(run, scenario) for scenario in board.scenarios]
    notes = cell_notes(board, board.cells())
    if any(has_n_in_heading(run, scenario) for scenario in board.scenarios):
        notes.insert(0, "n is the number of training rows.")
    notes += positive_classes(board, [metric])
    if for_a_paper and len(board.competitors) > 1:
        notes.insert(0, EMPHASIS)
    shown = [_scores(board, scenario) for scenario in board.scenarios]
    return _laid_out(board, title, headings, shown, notes, for_a_paper)


def main_metrics_table(board: Scoreboard) -> Table:
    """Return the table of a single scenario, with a column for each main metric and one for the fit time."""
    run = board.run
    (scenario,) = board.scenarios
    task = run.task(scenario)
    metrics = [task.metric(name) for name in dict.fromkeys([board.metric.name, *task.main_metrics])]
    times = [run.cell(method.id, scenario, "seconds") for method in board.methods]
    shown = [_scores(replace(board, metric=metric), scenario) for metric in metrics]
    for cells in shown[1:]:  # A failure is shown only in the first column.
        cells[:] = [Styled("") if time.failures else cell for cell, time in zip(cells, times, strict=True)]
    seconds = [board.seconds(method, scenario) for method in board.methods]
    shown.append([Styled("" if math.isnan(mean) else f"{mean:.2f}") for mean in seconds])

    name = ": ".join(dict.fromkeys([run_title(run), scenario.dataset]))
    title = f"{name}, {training_rows(run, scenario)} ({_spread(board)})"
    headings = [*(metric.name + (f", {metric.unit}" if metric.unit else "") for metric in metrics), "fit, s"]
    lower = [metric.name for metric in metrics if metric.lower_is_better]
    notes = [f"Lower is better for {' and '.join(lower)}, and higher for the other scores."]
    if with_units := [metric.name for metric in metrics if metric.has_units]:
        notes[0] += f" {' and '.join(with_units)} are in the target's units."
    notes += [*time_caveats(board, marked_ids(board)), *positive_classes(board, metrics)]
    notes += cell_notes(board, [run.cell(m.id, scenario, metric.name) for m in board.methods for metric in metrics])
    return _laid_out(board, title, headings, shown, notes)


def records(board: Scoreboard) -> list[Record]:
    """Return each method's mean and sd on each scenario, as records for CSV or JSON."""
    result: list[Record] = []
    for method, scenario in product([*board.run.suite.methods, *board.published], board.scenarios):
        cell = board.cell(method, scenario)
        scores = {"mean": cell.mean, "std": cell.std, "reps": len(cell.by_rep), "status": cell.status}
        result.append({"method": method.id, **scenario._asdict(), "metric": board.metric.name, **scores})
    return result
