"""The notes under a table: what is to be kept in mind about its scores, times and data."""

from collections.abc import Sequence

from hetbench.analysis.scoreboard import Scoreboard, data_spec
from hetbench.core.metrics import Metric, metric_named
from hetbench.core.text import count, listed
from hetbench.experiment.store.run import Cell, Run, Scenario

_UNBALANCED = 2  # times as many rows in the largest class as in the smallest


_RARE_LABEL = 0.1  # of the rows


def positive_classes(board: Scoreboard, metrics: Sequence[Metric]) -> list[str]:
    if not {"sensitivity", "specificity", "average-precision"} & {metric.name for metric in metrics}:
        return []
    positives = {scenario.dataset: board.run.info(scenario).positive for scenario in board.scenarios}
    return [
        f"The positive class{f' of {name}' if len(positives) > 1 else ''} is '{positive}'; --positive chooses another."
        for name, positive in positives.items()
        if positive is not None
    ]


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
    if any(board.run.info(scenario).fixed_test_rows for scenario in board.scenarios):
        notes.append("Every repetition has the same test rows, so the sd does not show the luck of the test set.")
    return notes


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
    for scenario in {scenario.dataset: scenario for scenario in scenarios if data_spec(run, scenario).file}.values():
        notes += filter(None, [_imbalance(run, scenario)])
        notes += [f"Warning from reading {scenario.dataset}: {warning}" for warning in run.info(scenario).warnings]
    return notes


def _imbalance(run: Run, scenario: Scenario) -> str:
    info, optimise = run.info(scenario), run.suite.optimise
    sizes = dict(sorted(info.target_sizes.items(), key=lambda item: item[1]))
    if info.task == "multi-label":
        sizes = {name: size for name, size in sizes.items() if size < _RARE_LABEL * info.rows}
    elif sizes and max(sizes.values()) < _UNBALANCED * min(sizes.values()):
        return ""
    if not sizes:
        return ""
    counts = listed(f"'{name}' {size:,}" for name, size in sizes.items())
    if info.task == "multi-label":
        fact, remedy = (
            f"{scenario.dataset} is unbalanced, with rare labels ({counts}, of {info.rows:,} rows)",
            "macro-f1",
        )
    else:
        fact, remedy = f"{scenario.dataset} has unbalanced classes ({counts})", "balanced-error"
    if optimise and metric_named(optimise, info.task).has_threshold:
        return f"{fact}. Decision thresholds were tuned by --optimise {optimise}."
    return f"{fact}, so a method can err seldom and still miss the rare ones. --optimise {remedy} tunes for them."
