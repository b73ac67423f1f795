"""Comparing a run with the numbers that the paper prints."""

import csv
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from hetbench.analysis.gating.gate import Outcome
from hetbench.analysis.scores import variants
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.metrics import Metric
from hetbench.core.specs import Spec, read_yaml
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario

PRINTED_SPLITS = range(1, 11)


class PrintedTable(Spec):
    """A table of the paper, with the rules for comparing a run with it."""

    recipe: str  # the suite that reproduces it
    least_tolerance: float  # a cell is reproduced within the larger of its printed sd and this
    not_judged_with: str | None = None  # an estimator that the paper describes, and did not use for this table
    why_described_differs: str = ""
    note: str = ""


class _Miss(Spec):
    """A published cell that hetbench is known not to reproduce, with the explanation."""

    method: str
    dataset: str
    n_train: int
    why: str


class PaperFacts(Spec):
    """The contents of `paper.yaml`."""

    tables: dict[str, PrintedTable]
    explained_misses: list[_Miss]


class Published(NamedTuple):
    """One cell of a table of the paper."""

    table: PrintedTable
    metric: str
    mean: float
    std: float
    printed_under: str  # the heading of its column, which in Table 4 is not always its data set


@cache
def facts() -> PaperFacts:
    return read_yaml(Path(__file__).with_name("paper.yaml"), PaperFacts)


@cache
def published() -> dict[tuple[str, Scenario], Published]:
    """Return the paper's cells, by method id and scenario."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        return {
            (row["method"], Scenario(row["dataset"], int(row["n_train"]))): Published(
                facts().tables[row["table"]], row["metric"], float(row["mean"]), float(row["std"]), row["printed_under"]
            )
            for row in csv.DictReader(file)
        }


def has_only_printed_scenarios(board: Scoreboard) -> bool:
    """Return whether the scoreboard is one of the paper's tables, with no data set or training size added."""
    return board.is_as_in_the_paper and set(board.scenarios) <= {scenario for _, scenario in published()}


def explained_misses() -> dict[tuple[str, Scenario], str]:
    return {(miss.method, Scenario(miss.dataset, miss.n_train)): miss.why for miss in facts().explained_misses}


class Departure(Enum):
    """A way in which a run differs from the published experiment, so that a match or a miss would mean nothing."""

    AS_DESCRIBED = auto()  # the run follows the paper's text, and the printed number did not
    SETTINGS = auto()
    TUNING = auto()
    PREPARATION = auto()
    SPLITS = auto()


@dataclass(frozen=True)
class Comparison:
    """One cell of a run, beside the published value."""

    method: MethodSpec
    scenario: Scenario
    metric: Metric
    ours: Cell
    theirs: Published
    departure: Departure | None
    explanation: str

    @property
    def is_judged(self) -> bool:
        return self.departure is None

    @property
    def is_miss(self) -> bool:
        return self.verdict.startswith("miss")

    @property
    def printed_method(self) -> MethodSpec:
        return variants.suite_methods(self.theirs.table.recipe)[self.method.id]

    @property
    def difference(self) -> float:
        return self.ours.mean - self.theirs.mean

    @property
    def tolerance(self) -> float:
        return max(self.theirs.std, self.theirs.table.least_tolerance)

    @property
    def is_within_tolerance(self) -> bool:
        return abs(self.difference) <= self.tolerance

    @property
    def verdict(self) -> str:
        if self.ours.status != "ok":
            return "failed"
        if not self.is_judged:
            return "not judged"
        if self.is_within_tolerance:
            return "reproduced"
        return "miss, explained" if self.explanation else "miss"


def _departure(run: Run, method: MethodSpec, scenario: Scenario, is_as_described: bool) -> Departure | None:
    if is_as_described:
        return Departure.AS_DESCRIBED
    if variants.is_changed(method):
        return Departure.SETTINGS
    if run.suite.optimise:
        return Departure.TUNING
    if run.spec(scenario).prepare not in (None, "none"):
        return Departure.PREPARATION
    return Departure.SPLITS if run.spec(scenario).has_own_sizes else None


def comparisons(run: Run) -> list[Comparison]:
    """Return a comparison for each cell of the run that the paper prints."""
    printed = []
    for method, scenario in product(run.suite.methods, run.scenarios):
        theirs = published().get((method.id, scenario))
        if theirs and not run.spec(scenario).file and run.cell(method.id, scenario, "seconds").rows:
            printed.append((method, scenario, theirs))
    as_described = {theirs.table for method, _, theirs in printed if method.estimator == theirs.table.not_judged_with}
    result = []
    for method, scenario, theirs in printed:
        metric, ours = run.task(scenario).metric(theirs.metric), run.cell(method.id, scenario, theirs.metric)
        why = explained_misses().get((method.id, scenario), "")
        departure = _departure(run, method, scenario, theirs.table in as_described)
        result.append(Comparison(method, scenario, metric, ours, theirs, departure, why))
    return result


def comparisons_on(board: Scoreboard) -> list[Comparison]:
    """Return the comparisons of this scoreboard alone, so that a run's Table 4 does not affect its Table 3."""
    run, names = board.run, {scenario.dataset for scenario in board.scenarios}
    datasets = tuple(spec for spec in run.suite.datasets if spec.name in names)
    suite = run.suite.model_copy(update={"datasets": datasets, "methods": tuple(board.methods)})
    return comparisons(Run(run.description.model_copy(update={"suite": suite}), run.rows))


def published_cells(board: Scoreboard) -> dict[tuple[str, Scenario], Comparison]:
    """Return the comparisons that may be shown beside the scores: same metric, and an unchanged method."""
    cells = [cell for cell in comparisons_on(board) if cell.metric == board.metric]
    return {(cell.method.id, cell.scenario): cell for cell in cells if not variants.is_changed(cell.method)}


def outcome(cells: list[Comparison]) -> Outcome:
    if any(cell.verdict in ("miss", "failed") for cell in cells):
        return "Failed"
    return "Passed" if any(cell.is_judged for cell in cells) else "Cannot judge"
