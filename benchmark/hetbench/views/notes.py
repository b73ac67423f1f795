"""The notes under a table: what is to be kept in mind about its scores, times and data."""

from collections.abc import Sequence

from hetbench.analysis.scoreboard import Scoreboard
from hetbench.core.metrics import Metric
from hetbench.core.text import count, listed
from hetbench.experiment.store.run import Cell, Run, Scenario


def positive_classes(board: Scoreboard, metrics: Sequence[Metric]) -> list[str]:
    if not {"sensitivity", "specificity", "average-precision"} & {metric.name for metric in metrics}:
        return []
    tasks = {scenario.dataset: board.run.task(scenario) for scenario in board.scenarios}
    notes = []
    for dataset, task in tasks.items():
        if task.has_positive:
            whose = f" of {dataset}" if len(tasks) > 1 else ""
            notes.append(f"The positive class{whose} is '{task.positive_name}'; --positive chooses another.")
    return notes


def cautions(board: Scoreboard, cells: Sequence[Cell], marks_gaps: bool = True) -> list[str]:
    notes = []
    if left_out := [method.id for method in board.run.suite.methods if method not in board.methods]:
        notes.append(f"n/a for this kind of data: {', '.join(left_out)}.")
    if failures := sum(row.status == "failed" and row.scenario in board.scenarios for row in board.run.rows):
        notes.append(
            f"{count(failures, 'trial')} failed. A cell with a failure has no mean, and trials.csv has the cause."
        )
    if any(cell.status == "n/a" for cell in cells):
        notes.append("n/a: the method or the metric does not apply to that data.")
    if any(cell.status == "not recorded" for cell in cells):
        notes.append("not recorded: this run is older than that metric. Run it again to get it.")
    if any(cell.status == "ok" and len(cell.by_rep) < len(cell.rows) for cell in cells):
        where = "(k of n): the metric is undefined on the other" if marks_gaps else "Means leave out some"
        notes.append(f"{where} splits, whose test rows have one class.")
    of_designs = dict.fromkeys(board.run.design(scenario).caution for scenario in board.scenarios)
    return notes + [caution for caution in of_designs if caution]


def time_caution(run: Run) -> str:
    """To stand beside any fit times."""
    methods: dict[str, dict[str, None]] = {}
    for part in run.parts:
        methods.setdefault(part.processor, {}).update(dict.fromkeys(part.methods))
    if len(methods) == 1 and "; " not in run.description.processor:
        return ""
    where = "; ".join(f"{listed(ids, 4)} on {processor}" for processor, ids in methods.items())
    return f"The fit times are from different processors, so compare them only roughly: {where}."


def data_notes(run: Run, scenarios: Sequence[Scenario]) -> list[str]:
    """What is to be kept in mind about the user's own data, whichever way its scores are shown."""
    notes: list[str] = []
    one_of_each = {scenario.dataset: scenario for scenario in scenarios if run.spec(scenario).file}
    for scenario in one_of_each.values():
        notes += _imbalance(run, scenario)
        notes += [f"Warning from reading {scenario.dataset}: {warning}" for warning in run.info(scenario).warnings]
    return notes


def _imbalance(run: Run, scenario: Scenario) -> list[str]:
    info, task, optimise = run.info(scenario), run.task(scenario), run.suite.optimise
    imbalance = task.imbalance(info.target_sizes, info.rows)
    if not imbalance:
        return []
    fact = f"{scenario.dataset} {imbalance}"
    if optimise and task.metric(optimise).has_threshold:
        return [f"{fact}. Decision thresholds were tuned by --optimise {optimise}."]
    remedy = f"--optimise {task.metric_for_rare} tunes for them."
    return [f"{fact}, so a method can err seldom and still miss the rare ones. {remedy}"]
