"""The notes under a table of scores, which say what to keep in mind about its methods, cells and data."""

import json
from collections.abc import Sequence

from hetbench.analysis.scores import variants
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.messages import spelled
from hetbench.core.metrics import Metric
from hetbench.core.text import count
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario
from hetbench.views.designs import design_words
from hetbench.views.formats import Aside
from hetbench.views.preparations import preparation_notes
from hetbench.views.tasks import task_words
from hetbench.views.words import paper_labels


class ReadingWarning(Aside):
    """A note that repeats a warning from when the data was read."""


class SafeguardNote(str):
    """A note that says what a safeguard found and did."""


class UndoNote(SafeguardNote, Aside):
    """A note that says how to undo a safeguard's decision."""


def suite_note(run: Run) -> list[str]:
    """Return the suite's own note, if it has one. It is an aside, because it often names commands or options."""
    return [Aside(run.suite.note)] if run.suite.note else []


def variant_notes(methods: Sequence[MethodSpec], for_a_paper: bool = False) -> list[str]:
    """Explain each method that `hetbench list methods` does not. A paper gets labels in place of ids."""
    labels, by_text = paper_labels(methods), dict[str, dict[str, None]]()
    for method in methods:
        name = f"“{labels[method.id]}”" if for_a_paper else method.id  # A label may hold commas and equals signs.
        if text := _explanation(method, for_a_paper):
            by_text.setdefault(text, {})[name] = None
    return [f"{', '.join(whose)}: {text.removesuffix('.')}." for text, whose in by_text.items()]


def _explanation(method: MethodSpec, for_a_paper: bool) -> str:
    """Say how the method differs from the built-in one that it is based on, or else what it is."""
    if method.swept:  # Its name already gives the values.
        return ""
    original, changes = variants.original(method), variants.changes(method).items()
    settings = ", ".join(f"{name} = {v if isinstance(v, str) else json.dumps(v)}" for name, v in changes)
    if variants.is_changed(method):
        return f"changed from the built-in method, with {settings}"
    if original is None:
        return "" if method.is_object else method.about
    if method.id != original.id and method.about != original.about:
        return method.about
    return f"{original.full_label if for_a_paper else original.id} with {settings}" if settings else ""


def positive_classes(board: Scoreboard, metrics: Sequence[Metric]) -> list[str]:
    """Name each data set's positive class, if any of these metrics depends on it."""
    if not {"sensitivity", "specificity", "average-precision"} & {metric.name for metric in metrics}:
        return []
    tasks = {scenario.dataset: board.run.task(scenario) for scenario in board.scenarios}
    notes = []
    for dataset, task in tasks.items():
        if task.has_positive:
            whose = f" of {dataset}" if len(tasks) > 1 else ""
            notes.append(f"The positive class{whose} is '{task.positive_name}'.")
    return [*notes, Aside(f"Choose another positive class with {spelled('positive')}.")] if notes else []


def cell_notes(board: Scoreboard, cells: Sequence[Cell], counts_splits: bool = True) -> list[str]:
    """Explain the cells that lack a full score, and add any caution that the design calls for.

    `counts_splits` says whether the table shows "(k of n)" in a cell whose mean leaves out some splits.
    """
    notes = []
    tasks = {board.run.info(scenario).task for scenario in board.scenarios}
    if left_out := [m.id for m in board.run.suite.methods if m not in board.methods and tasks.isdisjoint(m.tasks)]:
        notes.append(f"n/a for this kind of data: {', '.join(left_out)}.")
    if failures := sum(row.status == "failed" and row.scenario in board.scenarios for row in board.run.rows):
        notes += [f"{count(failures, 'trial')} failed.", Aside("The causes are in trials.csv.")]
    if any(cell.status == "n/a" for cell in cells):
        notes.append("n/a: the method or the metric does not apply to that data.")
    if any(cell.status == "not recorded" for cell in cells):
        remedy = ", or that method or system cannot give it" if board.metric.is_cost else ". Run it again to get it"
        notes.append(f"not recorded: this run is older than that metric{remedy}.")
    if any(cell.status == "ok" and len(cell.by_rep) < cell.n_parts for cell in cells):
        where = "(k of n): the metric is undefined on the other" if counts_splits else "Means leave out some"
        notes.append(f"{where} splits, whose test rows have one class, or one value.")
    of_designs = dict.fromkeys(design_words(board.run, scenario).caution() for scenario in board.scenarios)
    return notes + [caution for caution in of_designs if caution]


def data_notes(run: Run, scenarios: Sequence[Scenario]) -> list[str]:
    """Return the notes on the data: its preparation, and any imbalance, safeguards or warnings in the user's own."""
    one_of_each = {scenario.dataset: scenario for scenario in scenarios if run.spec(scenario).file}
    kinds = _imbalance, safeguard_notes, reading_warnings
    notes = [note for one in one_of_each.values() for kind in kinds for note in kind(run, one)]
    return [*preparation_notes(run, scenarios), *notes]


def safeguard_notes(run: Run, scenario: Scenario) -> list[str]:
    """Say what each safeguard found in this scenario's data, what it did, and how to undo that."""
    if run.spec(scenario).no_safeguards:
        return [SafeguardNote("The safeguards were off, so a leak or a batch in the data would pass as signal.")]
    whose = f" on {scenario.dataset}" if len(run.suite.datasets) > 1 else ""
    notes: list[str] = []
    for decision in run.info(scenario).safeguards:
        notes += [
            SafeguardNote(f"Safeguard{whose}: {decision.statement}"),
            UndoNote(decision.undo_remedy),
        ]
    return notes


def reading_warnings(run: Run, scenario: Scenario) -> list[str]:
    """Return the warnings that the run recorded when it read this scenario's data."""
    return [ReadingWarning(f"Warning from reading {scenario.dataset}: {text}") for text in run.info(scenario).warnings]


def without_reading_warnings(notes: Sequence[str]) -> list[str]:
    """Drop the warnings and the safeguards' decisions, for output that gives them in another place."""
    return [note for note in notes if not isinstance(note, ReadingWarning | SafeguardNote)]


def _imbalance(run: Run, scenario: Scenario) -> list[str]:
    info, task, optimise = run.info(scenario), run.task(scenario), run.suite.optimise
    imbalance = task_words(task).imbalance(info.profile)
    if not imbalance:
        return []
    fact = f"{scenario.dataset} {imbalance}"
    if optimise and task.metric(optimise).has_threshold:
        return [f"{fact}. Decision thresholds were tuned for {optimise}."]
    remedy = Aside(f"{spelled('optimise', task.metric_for_rare)} tunes for the rare ones.")
    return [f"{fact}, so a method can have a low error and still miss the rare ones.", remedy]
