"""A run beside the numbers that the paper prints."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hetbench.analysis.gate import Judgement
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric, metrics_of
from hetbench.core.specs import Spec, read_yaml
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario
from hetbench.views.formats import Record, Table
from hetbench.views.tables import View, cell_text, heading, mean_and_sd

PRINTED_SPLITS = range(1, 11)


class PrintedTable(Spec):
    recipe: str  # the suite that reproduces it
    least_tolerance: float  # a cell is reproduced within the larger of its printed sd and this
    not_judged_with: str | None = None  # an estimator that the paper describes, and did not use for this table
    has_shuffled_headings: bool = False
    note: str = ""


class _Miss(Spec):
    method: str
    dataset: str
    n_train: int
    why: str


class _Paper(Spec):
    tables: dict[str, PrintedTable]
    explained_misses: list[_Miss]


class Published(NamedTuple):
    table: PrintedTable
    metric: str
    mean: float
    std: float
    printed_under: str  # the heading of its column, which in Table 4 is not always its data set


@cache
def _paper() -> _Paper:
    return read_yaml(Path(__file__).with_name("paper.yaml"), _Paper)


@cache
def published() -> dict[tuple[str, Scenario], Published]:
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        return {
            (row["method"], Scenario(row["dataset"], int(row["n_train"]))): Published(
                _paper().tables[row["table"]],
                row["metric"],
                float(row["mean"]),
                float(row["std"]),
                row["printed_under"],
            )
            for row in csv.DictReader(file)
        }


def has_only_printed_columns(view: View) -> bool:
    return view.is_as_in_the_paper and set(view.columns) <= {column for _, column in published()}


def explained_misses() -> dict[tuple[str, Scenario], str]:
    return {(miss.method, Scenario(miss.dataset, miss.n_train)): miss.why for miss in _paper().explained_misses}


@dataclass(frozen=True)
class Comparison:
    method: MethodSpec
    column: Scenario
    metric: Metric
    ours: Cell
    theirs: Published
    is_judged: bool  # not where the run follows the paper's text and the printed number did not
    explanation: str

    @property
    def difference(self) -> float:
        return self.ours.mean - self.theirs.mean

    @property
    def tolerance(self) -> float:
        return max(self.theirs.std, self.theirs.table.least_tolerance)

    @property
    def verdict(self) -> str:
        if self.ours.status != "ok":
            return "failed"
        if not self.is_judged:
            return "not judged"
        if abs(self.difference) <= self.tolerance:
            return "reproduced"
        return "miss, explained" if self.explanation else "miss"


def _recipe(table: PrintedTable) -> dict[str, MethodSpec]:
    suite, _ = catalogue.load_suite(str(catalogue.suite_files()[table.recipe]))
    return {method.id: catalogue.completed(method) for method in suite.methods}


def comparisons(run: Run) -> list[Comparison]:
    """One for each cell of the run that the paper prints."""
    own_files = {spec.name for spec in run.suite.datasets if spec.file}
    explained = explained_misses()
    pairs = [
        (m, c)
        for m in run.suite.methods
        for c in run.scenarios
        if (m.id, c) in published() and c.dataset not in own_files and run.cell(m.id, c, "seconds").rows
    ]
    tables = [(published()[method.id, column].table, method) for method, column in pairs]
    not_judged = {table for table, method in tables if method.estimator == table.not_judged_with}
    result = []
    for method, column in pairs:
        theirs = published()[method.id, column]
        metric = next(metric for metric in metrics_of(run.info(column).task) if metric.name == theirs.metric)
        ours, why = run.cell(method.id, column, metric.name), explained.get((method.id, column), "")
        result.append(Comparison(method, column, metric, ours, theirs, theirs.table not in not_judged, why))
    return result


def against_paper(run: Run) -> Judgement:
    cells = comparisons(run)
    if not cells:
        recipes = " or ".join(table.recipe for table in _paper().tables.values())
        raise InputError(f"The paper prints none of this run's cells. Compare a run of {recipes}.")
    is_shuffled = any(cell.theirs.table.has_shuffled_headings for cell in cells)
    rows = [
        [
            *(cell.method.id, heading(run, cell.column), *[cell.theirs.printed_under.capitalize()] * is_shuffled),
            cell_text(cell.ours, cell.metric),
            mean_and_sd(cell.theirs.mean, cell.theirs.std, 2),
            f"{cell.difference:+.{cell.metric.decimals}f}" if cell.ours.status == "ok" else "",
            *(f"{cell.tolerance:g}", cell.verdict),
        ]
        for cell in cells
    ]
    records: list[Record] = [
        {"method": cell.method.id, **cell.column._asdict(), "metric": cell.metric.name}
        | {"mean": cell.ours.mean, "std": cell.ours.std, "published_mean": cell.theirs.mean}
        | {"published_std": cell.theirs.std, "difference": cell.difference, "tolerance": cell.tolerance}
        | {"verdict": cell.verdict, "printed_under": cell.theirs.printed_under}
        for cell in cells
    ]
    metrics = " and ".join(dict.fromkeys(cell.metric.title for cell in cells))
    header = [
        "Method",
        "Data",
        *["Printed under"] * is_shuffled,
        "This run",
        "Published",
        "Difference",
        "Tolerance",
        "Verdict",
    ]
    table = Table(f"{run.suite.name} against the paper: {metrics}", header, [rows], notes(run, cells), 2 + is_shuffled)
    if any(cell.verdict in ("miss", "failed") for cell in cells):
        return Judgement(table, records, "Failed")
    return Judgement(table, records, "Passed" if any(cell.is_judged for cell in cells) else "Cannot judge")


def agreement(run: Run) -> str:
    """How many cells match the paper, or nothing if it prints none of them."""
    if not (cells := comparisons(run)):
        return ""
    said = f"{sum(abs(cell.difference) <= cell.tolerance for cell in cells)} of {len(cells)} cells match the paper"
    if unjudged := [cell for cell in cells if not cell.is_judged]:
        said += (
            f", its numbers read as {unjudged[0].metric.title}. This is the experiment that it describes; the one that "
            f"appears to have been run is `hetbench run --suite {unjudged[0].theirs.table.recipe}`"
        )
    if run.suite.repetitions != PRINTED_SPLITS:
        said += f" (its means are of splits {PRINTED_SPLITS[0]} to {PRINTED_SPLITS[-1]}, and these are not)"
    return f"{said}."


def notes(run: Run, cells: list[Comparison]) -> list[str]:
    tables = dict.fromkeys(cell.theirs.table for cell in cells)
    said = [table.note for table in tables if table.note]
    said += [
        f"{c.method.id}, {heading(run, c.column)}: {c.explanation}" for c in cells if c.verdict == "miss, explained"
    ]
    judged = [cell for cell in cells if cell.is_judged]
    recipes = {table: _recipe(table) for table in tables}
    changed = dict.fromkeys(
        c.method.id for c in judged if c.method.settings != recipes[c.theirs.table][c.method.id].settings
    )
    if changed:
        said.append(f"These methods' settings are not the paper's: {', '.join(changed)}.")
    if run.suite.repetitions != PRINTED_SPLITS or run.suite.seed != 0:
        said.append("The tolerances are meant for the mean of splits 1 to 10 with seed 0, and this run is not that.")
    for table in dict.fromkeys(cell.theirs.table for cell in cells if not cell.is_judged):
        said.append(
            "No verdict: this is the protocol that the paper describes, which is not the recipe behind its printed "
            f"numbers. For the verdict, compare {table.recipe}."
        )
    if judged:
        n_printed = sum(cell.table in tables for cell in published().values())
        part = f" The run has {len(judged)} of the {n_printed} printed cells." if len(judged) < n_printed else ""
        said.append(f"{sum(cell.verdict == 'reproduced' for cell in judged)} of {len(judged)} reproduced.{part}")
    return said
