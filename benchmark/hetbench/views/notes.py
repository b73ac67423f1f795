"""The notes under a table: what is to be kept in mind about its scores, times and data."""

import json
from collections.abc import Mapping, Sequence

from hetbench.analysis.scores import variants
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.metrics import Metric
from hetbench.core.text import count
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario
from hetbench.views.formats import Aside


def variant_notes(methods: Sequence[MethodSpec], printed_names: Mapping[str, str] | None = None) -> list[str]:
    """What each method is that `hetbench list methods` would not explain. A paper gets names in place of ids."""
    by_text: dict[str, dict[str, None]] = {}
    for method in methods:
        name, text = method.id, _explanation(method)
        if printed_names:
            base, with_, rest = text.partition(" with ")
            name = f"“{printed_names[method.id].removesuffix(' (changed)')}”"  # it may hold commas and equals signs
            text = catalogue.methods()[base].full_label + with_ + rest if base in catalogue.methods() else text
        if text:
            by_text.setdefault(text, {})[name] = None
    return [f"{', '.join(whose)}: {text.removesuffix('.')}." for text, whose in by_text.items()]


def _explanation(method: MethodSpec) -> str:
    if method.swept:  # its name has the values
        return ""
    original, changes = variants.original(method), variants.changes(method).items()
    settings = ", ".join(f"{name} = {v if isinstance(v, str) else json.dumps(v)}" for name, v in changes)
    if variants.is_changed(method):
        return f"changed from the built-in method, with {settings}"
    if original is None:
        return "" if method.is_object else method.about
    if method.id != original.id and method.about != original.about:
        return method.about
    return f"{original.id} with {settings}" if settings else ""


def positive_classes(board: Scoreboard, metrics: Sequence[Metric]) -> list[str]:
    if not {"sensitivity", "specificity", "average-precision"} & {metric.name for metric in metrics}:
        return []
    tasks = {scenario.dataset: board.run.task(scenario) for scenario in board.scenarios}
    notes = []
    for dataset, task in tasks.items():
        if task.has_positive:
            whose = f" of {dataset}" if len(tasks) > 1 else ""
            notes.append(f"The positive class{whose} is '{task.positive_name}'. Choose another with --positive.")
    return notes


def cautions(board: Scoreboard, cells: Sequence[Cell], marks_gaps: bool = True) -> list[str]:
    notes = []
    if left_out := [method.id for method in board.run.suite.methods if method not in board.methods]:
        notes.append(f"n/a for this kind of data: {', '.join(left_out)}.")
    if failures := sum(row.status == "failed" and row.scenario in board.scenarios for row in board.run.rows):
        notes += [f"{count(failures, 'trial')} failed.", Aside("The causes are in trials.csv.")]
    if any(cell.status == "n/a" for cell in cells):
        notes.append("n/a: the method or the metric does not apply to that data.")
    if any(cell.status == "not recorded" for cell in cells):
        notes.append("not recorded: this run is older than that metric. Run it again to get it.")
    if any(cell.status == "ok" and len(cell.by_rep) < len(cell.rows) for cell in cells):
        where = "(k of n): the metric is undefined on the other" if marks_gaps else "Means leave out some"
        notes.append(f"{where} splits, whose test rows have one class, or one value.")
    of_designs = dict.fromkeys(board.run.design(scenario).caution for scenario in board.scenarios)
    return notes + [caution for caution in of_designs if caution]


def data_notes(run: Run, scenarios: Sequence[Scenario]) -> list[str]:
    """What is to be kept in mind about the user's own data, whichever way its scores are shown."""
    notes: list[str] = []
    one_of_each = {scenario.dataset: scenario for scenario in scenarios if run.spec(scenario).file}
    for scenario in one_of_each.values():
        notes += _imbalance(run, scenario)
        notes += [Aside(f"Warning from reading {scenario.dataset}: {text}") for text in run.info(scenario).warnings]
    return notes


def _imbalance(run: Run, scenario: Scenario) -> list[str]:
    info, task, optimise = run.info(scenario), run.task(scenario), run.suite.optimise
    imbalance = task.imbalance(info.target_sizes, info.rows)
    if not imbalance:
        return []
    fact = f"{scenario.dataset} {imbalance}"
    if optimise and task.metric(optimise).has_threshold:
        return [f"{fact}. Decision thresholds were tuned for {optimise}."]
    remedy = f"--optimise {task.metric_for_rare} tunes for them."
    return [f"{fact}, so a method can err seldom and still miss the rare ones. {remedy}"]
