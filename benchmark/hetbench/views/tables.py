"""A run as a table: methods down, and across either data sets, as in the paper, or the metrics of one data set."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from hetbench.core.metrics import Metric, Task, check_metric, metric_named, metrics_of
from hetbench.core.text import count, listed
from hetbench.experiment.plan.suite import DataSpec, MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario
from hetbench.views.formats import Emphasis, Record, Styled, Table

_AS_IN_THE_PAPER = ("table3", "table4", "table4-published")  # suites whose tables keep the printed names and layout
_MAIN_METRICS: dict[Task, tuple[str, ...]] = {
    "binary": ("error", "balanced-error", "auc", "sensitivity", "specificity"),
    "multi-class": ("error", "balanced-error", "auc", "macro-f1"),
    "multi-label": ("auc", "micro-auc", "ndcg@3", "macro-f1", "hamming"),
}
_MANY = 6  # data sets, which then go down a table and not across
_UNBALANCED = 2  # times as many rows in the largest class as in the smallest
_RARE_LABEL = 0.1  # of the rows


@dataclass(frozen=True)
class View:
    """The part of a run that shares one metric. A run with single-label and multi-label data has two."""

    run: Run
    metric: Metric
    columns: list[Scenario]
    methods: list[MethodSpec]
    is_asked_for: bool = False  # the metric

    def cell(self, method: MethodSpec, column: Scenario) -> Cell:
        return self.run.cell(method.id, column, self.metric.name)

    @property
    def is_as_in_the_paper(self) -> bool:
        return self.run.suite.name in _AS_IN_THE_PAPER

    @property
    def has_many_datasets(self) -> bool:
        return len({column.dataset for column in self.columns}) >= _MANY


def views(run: Run, metric: str | None = None) -> list[View]:
    tasks = [run.info(column).task for column in run.scenarios]
    check_metric(metric, tasks)
    result = []
    for metrics in dict.fromkeys(map(metrics_of, tasks)):
        columns = [column for column in run.scenarios if metrics_of(run.info(column).task) == metrics]
        here = {run.info(column).task for column in columns}
        # A method that only applies to the other table is left to it.
        methods = [m for m in run.suite.methods if here & set(m.tasks) or not set(tasks) & set(m.tasks)]
        asked = metric, run.suite.metric
        chosen = next((m for name in (*asked, run.suite.optimise) for m in metrics if m.name == name), metrics[0])
        if methods:
            result.append(View(run, chosen, columns, methods, chosen.name in asked))
    return result


def label_of(method: MethodSpec) -> str:
    """Stored runs have the floor's earlier label, which did not explain itself."""
    return "Ignores features" if method.is_floor and method.label == "Frequencies" else method.label


def method_name(run: Run, method: MethodSpec, with_group: bool = True) -> str:
    """The label with the id that options take, or the id alone where a built-in label only respells it."""
    label = f"{method.group if with_group else ''} {label_of(method)}".strip()
    if run.suite.name in _AS_IN_THE_PAPER:
        return label or method.id
    respells = method.base == method.id and re.sub(r"\W+", "-", label.lower()) in method.id
    return method.id if respells or label in ("", method.id) else f"{label} ({method.id})"


def method_names(view: View) -> dict[str, str]:
    """By id. Methods that share a name are told apart by their ids."""
    names = {method.id: method_name(view.run, method) for method in view.methods}
    uses = Counter(names.values())
    return {id: name if uses[name] == 1 else id for id, name in names.items()}


def loss(view: View, method: MethodSpec, column: Scenario) -> float:
    """The mean score, signed so that lower is better."""
    return view.cell(method, column).mean * (1 if view.metric.lower_is_better else -1)


def scored(view: View, column: Scenario) -> list[MethodSpec]:
    return [method for method in view.methods if view.cell(method, column).status == "ok"]


def data_spec(run: Run, column: Scenario) -> DataSpec:
    return next(spec for spec in run.suite.datasets if spec.name == column.dataset)


def training_rows(run: Run, column: Scenario) -> str:
    is_rough = run.info(column).groups and not data_spec(run, column).test
    return f"{'about ' if is_rough else ''}{column.n_train:,} training rows"


def heading(run: Run, column: Scenario) -> str:
    spec = data_spec(run, column)
    if spec.file:
        return f"{spec.name}, {training_rows(run, column)}"
    name = spec.name.replace("-", " ").capitalize()
    if run.info(column).task == "multi-label" and len(spec.train_sizes) == 1:
        return name
    return f"{name} n {'≈' if run.info(column).groups else '='} {column.n_train}"


def mean_and_sd(mean: float, sd: float, decimals: int) -> str:
    return f"{mean:.{decimals}f}" + ("" if math.isnan(sd) else f" ± {sd:.{decimals}f}")


def cell_text(cell: Cell, metric: Metric) -> str:
    if cell.status == "failed":
        return f"failed {cell.failures} of {len(cell.rows)}"
    if cell.status != "ok":
        return cell.status
    partial = f" ({len(cell.by_rep)} of {len(cell.rows)})" if len(cell.by_rep) < len(cell.rows) else ""
    return mean_and_sd(cell.mean, cell.std, metric.decimals) + partial


def emphases(cells: Sequence[Cell], metric: Metric) -> list[Emphasis]:
    """Bold for the best as printed; italics for the second best when it is within one sd of the best."""
    sign = 1 if metric.lower_is_better else -1
    shown = [round(sign * cell.mean, metric.decimals) for cell in cells]
    ranked = sorted({value for value in shown if not math.isnan(value)})
    if sum(cell.status == "ok" for cell in cells) < 2:
        return [None] * len(cells)
    best = cells[shown.index(ranked[0])]

    def emphasis(cell: Cell, value: float) -> Emphasis:
        if value == ranked[0]:
            return "bold"
        return "italic" if value in ranked[1:2] and abs(cell.mean - best.mean) <= best.std else None

    return list(map(emphasis, cells, shown))


def _scores(view: View, column: Scenario) -> list[Styled]:
    """A cell for each method. One that ignores the features is no competitor, so it is never marked."""
    competitors = [method for method in view.methods if not method.is_floor]
    marks = emphases([view.cell(method, column) for method in competitors], view.metric)
    by_id = {method.id: mark for method, mark in zip(competitors, marks, strict=True)}
    return [Styled(cell_text(view.cell(m, column), view.metric), by_id.get(m.id)) for m in view.methods]


def _laid_out(view: View, title: str, headings: list[str], shown: list[list[Styled]], notes: list[str]) -> Table:
    has_groups = any(method.group for method in view.methods)
    sections = []
    for group, rows in groupby(zip(view.methods, *shown, strict=True), lambda row: row[0].group):
        section = []
        for position, (method, *cells) in enumerate(rows):
            name = method_name(view.run, method, with_group=False)
            section.append([*(["" if position else group] if has_groups else []), name, *cells])
        sections.append(section)
    header = [*([""] if has_groups else []), "Method", *headings]
    notes = [*filter(None, [view.run.suite.note]), *notes, *data_notes(view.run, view.columns)]
    return Table(title, header, sections, notes, label_columns=1 + has_groups)


def _spread(run: Run) -> str:
    return f"mean ± sd of {run.suite.reps} splits" if run.suite.reps > 1 else "one split"


def table(view: View) -> Table:
    """One metric, with a column for each data set and training size."""
    run, metric = view.run, view.metric
    direction = "lower" if metric.lower_is_better else "higher"
    title = f"{run.suite.title or run.suite.name}: {metric.title} ({_spread(run)}; {direction} is better)"
    headings = [heading(run, column) for column in view.columns]
    notes = cautions(view, [view.cell(method, column) for method in view.methods for column in view.columns])
    if any(re.search(r" n [=≈] \d+$", text) for text in headings):
        notes.insert(0, "n is the number of training rows.")
    notes += positive_classes(view, [metric])
    return _laid_out(view, title, headings, [_scores(view, column) for column in view.columns], notes)


def main_metrics_table(view: View) -> Table:
    run, (column,) = view.run, view.columns
    task = run.info(column).task
    metrics = [metric_named(name, task) for name in dict.fromkeys([view.metric.name, *_MAIN_METRICS[task]])]
    times = [run.cell(method.id, column, "seconds") for method in view.methods]
    shown = [_scores(replace(view, metric=metric), column) for metric in metrics]
    for cells in shown[1:]:  # a failure is said once
        cells[:] = [Styled("") if time.failures else cell for cell, time in zip(cells, times, strict=True)]
    shown.append([Styled(f"{time.mean:.2f}" if time.status == "ok" else "") for time in times])

    name = ": ".join(dict.fromkeys([run.suite.title or run.suite.name, column.dataset]))
    title = f"{name}, {training_rows(run, column)} ({_spread(run)})"
    headings = [*(metric.name + (", %" if "%" in metric.title else "") for metric in metrics), "fit, s"]
    lower = [metric.name for metric in metrics if metric.lower_is_better]
    notes = [f"Lower is better for {' and '.join(lower)}, and higher for the other scores."]
    notes += [*filter(None, [time_caution(run)]), *positive_classes(view, metrics)]
    notes += cautions(view, [run.cell(m.id, column, metric.name) for m in view.methods for metric in metrics])
    return _laid_out(view, title, headings, shown, notes)


def positive_classes(view: View, metrics: Sequence[Metric]) -> list[str]:
    if not {"sensitivity", "specificity", "average-precision"} & {metric.name for metric in metrics}:
        return []
    positives = {column.dataset: view.run.info(column).positive for column in view.columns}
    return [
        f"The positive class{f' of {name}' if len(positives) > 1 else ''} is '{positive}'; --positive chooses another."
        for name, positive in positives.items()
        if positive is not None
    ]


def cautions(view: View, cells: Sequence[Cell], marks_gaps: bool = True) -> list[str]:
    notes = []
    if left_out := [method.id for method in view.run.suite.methods if method not in view.methods]:
        notes.append(f"n/a for this kind of data: {', '.join(left_out)}.")
    if failures := sum(row.status == "failed" and row.scenario in view.columns for row in view.run.rows):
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
    if any(view.run.info(column).fixed_test_rows for column in view.columns):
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


def data_notes(run: Run, columns: Sequence[Scenario]) -> list[str]:
    """What is to be kept in mind about the user's own data, whichever way its scores are shown."""
    notes: list[str] = []
    for column in {column.dataset: column for column in columns if data_spec(run, column).file}.values():
        notes += filter(None, [_imbalance(run, column)])
        notes += [f"Warning from reading {column.dataset}: {warning}" for warning in run.info(column).warnings]
    return notes


def _imbalance(run: Run, column: Scenario) -> str:
    info, optimise = run.info(column), run.suite.optimise
    sizes = dict(sorted(info.target_sizes.items(), key=lambda item: item[1]))
    if info.task == "multi-label":
        sizes = {name: size for name, size in sizes.items() if size < _RARE_LABEL * info.rows}
    elif sizes and max(sizes.values()) < _UNBALANCED * min(sizes.values()):
        return ""
    if not sizes:
        return ""
    counts = listed(f"'{name}' {size:,}" for name, size in sizes.items())
    if info.task == "multi-label":
        fact, remedy = f"{column.dataset} is unbalanced, with rare labels ({counts}, of {info.rows:,} rows)", "macro-f1"
    else:
        fact, remedy = f"{column.dataset} has unbalanced classes ({counts})", "balanced-error"
    if optimise and metric_named(optimise, info.task).has_threshold:
        return f"{fact}. Decision thresholds were tuned by --optimise {optimise}."
    return f"{fact}, so a method can err seldom and still miss the rare ones. --optimise {remedy} tunes for them."


def records(view: View) -> list[Record]:
    return [
        {"method": method.id, "dataset": column.dataset, "n_train": column.n_train, "metric": view.metric.name}
        | {"mean": cell.mean, "std": cell.std, "reps": len(cell.by_rep), "status": cell.status}
        for method in view.run.suite.methods
        for column in view.columns
        for cell in [view.cell(method, column)]
    ]
