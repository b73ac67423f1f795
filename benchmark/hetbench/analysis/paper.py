"""A run beside the numbers that the paper prints."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hetbench.analysis.scoreboard import Scoreboard
from hetbench.core.metrics import Metric, metrics_of
from hetbench.core.specs import Spec, read_yaml
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario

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


def has_only_printed_scenarios(board: Scoreboard) -> bool:
    return board.is_as_in_the_paper and set(board.scenarios) <= {scenario for _, scenario in published()}


def explained_misses() -> dict[tuple[str, Scenario], str]:
    return {(miss.method, Scenario(miss.dataset, miss.n_train)): miss.why for miss in _paper().explained_misses}


@dataclass(frozen=True)
class Comparison:
    method: MethodSpec
    scenario: Scenario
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
    tables = [(published()[method.id, scenario].table, method) for method, scenario in pairs]
    not_judged = {table for table, method in tables if method.estimator == table.not_judged_with}
    result = []
    for method, scenario in pairs:
        theirs = published()[method.id, scenario]
        metric = next(metric for metric in metrics_of(run.info(scenario).task) if metric.name == theirs.metric)
        ours, why = run.cell(method.id, scenario, metric.name), explained.get((method.id, scenario), "")
        result.append(Comparison(method, scenario, metric, ours, theirs, theirs.table not in not_judged, why))
    return result
