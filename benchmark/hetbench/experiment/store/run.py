"""A run: its finished trials, with the description of how they were made."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from pydantic import Field

from hetbench.core.metrics import COSTS, TaskName, metric_names
from hetbench.core.specs import Spec
from hetbench.core.tasks import TASKS, Profile, Task
from hetbench.data.decisions import Decision
from hetbench.data.designs import BuiltInSplits, Design, FixedTest, OneSplit, design_of
from hetbench.experiment.plan.suite import DataSpec, Suite

PooledScores = dict[str, dict[int, dict[int, dict[str, float]]]]  # by method, training size, round and metric


class Batch(Spec):
    """The name of one batch or site, and a summary of its targets."""

    name: str
    rows: int
    target_sizes: tuple[int, ...]  # `Profile` explains this field and the next two
    target_mean: float | None = None
    target_sd: float | None = None

    @property
    def profile(self) -> Profile:
        return Profile(self.rows, self.target_sizes, self.target_mean, self.target_sd)


class DataInfo(Spec):
    """What a run records about one of its data sets."""

    checksum: str
    task: TaskName
    rows: int
    features: int
    outputs: int  # the number of classes or labels
    groups: int = 0
    fixed_test_rows: int = 0
    is_validation: bool = False  # if not, every repetition was tested on any fixed test rows
    target_names: tuple[str, ...] = ()  # of the classes or the labels, or of the numeric target
    target_sizes: dict[str, int] = Field(default_factory=dict)  # the rows with each class or label, by name
    target_mean: float | None = None
    target_sd: float | None = None
    positive: str | None = None  # the name of the positive class
    warnings: tuple[str, ...] = ()  # from reading the data, as they were shown
    safeguards: tuple[Decision, ...] = ()  # the suite has the options that they changed
    suggested_preparation: str | None = None  # for a user's own data that has none
    shuffled_aucs: dict[int, list[float]] = Field(default_factory=dict)  # by training size: each permutation's best
    signal_p: float | None = None  # of the fast permutation test; built-in data and validations have none
    batches: tuple[Batch, ...] = ()  # the batches, or the sites that are held out in turn
    covariates: tuple[str, ...] = ()
    first_split: int = 0  # this and `n_splits` matter only if the design, and not the suite, numbers the splits
    n_splits: int = 0
    supports_verdict: bool = True  # whether the run recorded the class sizes and predictions that a verdict needs
    # What ignoring the features scores, by training size, split and metric. Any split with a failed trial is here.
    dummy_scores: dict[int, dict[int, dict[str, float]]] = Field(default_factory=dict)
    pools_rounds: bool = False  # if so, tables show `pooled_scores` in place of the trials' own scores
    pooled_scores: PooledScores = Field(default_factory=dict)

    @property
    def profile(self) -> Profile:
        return Profile(self.rows, list(self.target_sizes.values()), self.target_mean, self.target_sd)

    @property
    def protocol(self) -> tuple[bool, bool]:
        """What may differ between the runs that two versions of hetbench make with the same options."""
        return self.is_validation, self.pools_rounds

    @property
    def rules_out_signal(self) -> bool:
        return any(decision.rules_out_signal for decision in self.safeguards)

    @property
    def is_confounded(self) -> bool:
        """Whether the target is constant within every batch, so that its effect cannot be told from the batch's."""
        return bool(self.batches) and not any(batch.profile.varies for batch in self.batches)


class Part(Spec):
    """One of the runs that were merged: how it was made, and which cells come from it."""

    name: str
    command: str
    seed: int
    methods: tuple[str, ...]
    train_sizes: dict[str, tuple[int, ...]]  # by data set
    metrics: tuple[str, ...]
    code: str
    versions: dict[str, str]
    processor: str
    mixes_processors: bool = False  # as a resumed run or a cluster may; `processor` then lists them

    def has(self, method: str, scenario: "Scenario") -> bool:
        return method in self.methods and scenario.n_train in self.train_sizes.get(scenario.dataset, ())


class Description(Spec):
    """The contents of `run.json`."""

    command: str
    suite: Suite
    data: dict[str, DataInfo]
    metrics: tuple[str, ...] = Field(default_factory=lambda: tuple(metric_names()))  # those that its trials recorded
    code: str = ""  # a checksum of all that computed the trials, users' methods included
    versions: dict[str, str]
    processor: str
    mixes_processors: bool = False  # whether trials ran on several processors, which `processor` then lists
    deterministic: dict[str, bool] = Field(default_factory=dict)  # by method id, where the run found out
    parts: tuple[Part, ...] = ()  # only in a merged run, whose `versions` are then those that all parts share

    def same_command(self, other: "Description") -> bool:
        """Return whether both runs were made with the same options, whose stored order differs between releases."""
        return sorted(self.command.split(" --")) == sorted(other.command.split(" --"))

    def same_study(self, other: "Description") -> bool:
        """Return whether both runs have the same methods, data and protocol. Titles and labels are ignored."""

        def study(description: Description) -> object:
            suite, tasks = description.suite, {info.task for info in description.data.values()}
            return (
                suite.model_dump(mode="json", exclude={"metric", "title", "note", "methods"}),
                [(m.id, m.settings, tasks & set(m.tasks), m.is_object and m.about) for m in suite.methods],
                {name: (info.checksum, info.fixed_test_rows, info.protocol) for name, info in description.data.items()},
            )

        return study(self) == study(other)


class Scenario(NamedTuple):
    """One data set at one training size. Every method is scored on each scenario of a run."""

    dataset: str
    n_train: int


@dataclass(frozen=True)
class Row:
    """One finished trial: a line of `trials.csv`."""

    method: str
    dataset: str
    n_train: int
    rep: int
    seed: int
    status: str
    values: dict[str, float]  # the metrics, eta, seconds and labels_without_auc, where the trial has them
    split: str  # a checksum of its training and test rows
    chosen: str = ""  # the settings that tuning chose, as JSON
    cause: str = ""  # why the trial failed
    held_out: str = ""  # the site that its split tests on, if sites are held out in turn

    @property
    def scenario(self) -> Scenario:
        return Scenario(self.dataset, self.n_train)


@dataclass(frozen=True)
class Cell:
    """One method's trials on one scenario, seen through one metric."""

    rows: list[Row]
    metric: str
    is_recorded: bool = True  # false if the run is older than the metric
    rounds: Mapping[int, Mapping[str, float]] | None = None  # the scores of each round, if its splits are pooled

    @property
    def n_parts(self) -> int:
        """The number of splits, or of pooled rounds, that could have a score."""
        return len(self.rows if self.rounds is None else self.rounds)

    @property
    def failures(self) -> int:
        return sum(row.status == "failed" for row in self.rows)

    @property
    def status(self) -> str:
        if not self.rows:
            return "not run"
        if self.failures:
            return "failed"
        if not self.is_recorded and any(row.status == "ok" for row in self.rows):
            return "not recorded"
        return "ok" if self.by_rep else "n/a"

    @property
    def by_rep(self) -> dict[int, float]:
        """The score on each split or pooled round, by number. One on which the metric is undefined is absent."""
        parts = {row.rep: row.values for row in self.rows} if self.rounds is None else self.rounds
        return {rep: values[self.metric] for rep, values in parts.items() if self.metric in values}

    @property
    def mean(self) -> float:
        """The mean score, or NaN if any trial failed, since the other trials are then not a fair sample."""
        return statistics.fmean(self.by_rep.values()) if self.status == "ok" else math.nan

    @property
    def std(self) -> float:
        return statistics.stdev(self.by_rep.values()) if self.status == "ok" and len(self.by_rep) > 1 else math.nan


class LeftOut(NamedTuple):
    """The methods and data sets of a whole run that a selection from it does not have."""

    methods: tuple[str, ...] = ()
    datasets: tuple[str, ...] = ()
    focus: str = ""  # the id of the method that the selection is about, if any
    without_focus: tuple[str, ...] = ()  # further data sets, left out because that method was not run on them


@dataclass(frozen=True)
class Run:
    description: Description
    rows: list[Row]
    predictions: Mapping[str, str] = field(default_factory=dict)  # a CSV text for each data set that has them
    left_out: LeftOut = field(default_factory=LeftOut)
    is_for_choosing: bool = False
    named_methods: tuple[str, ...] = ()  # those that a selection asked for, in order, published ones included

    @cached_property
    def for_choosing(self) -> "Run":
        """The run as the choice of a method sees it. In a validation, its scores are those within the training rows."""
        return replace(self, is_for_choosing=True)

    @property
    def suite(self) -> Suite:
        return self.description.suite

    @property
    def scenarios(self) -> list[Scenario]:
        return [Scenario(spec.name, n_train) for spec in self.suite.datasets for n_train in spec.train_sizes]

    def info(self, scenario: Scenario) -> DataInfo:
        return self.description.data[scenario.dataset]

    def spec(self, scenario: Scenario) -> DataSpec:
        return next(spec for spec in self.suite.datasets if spec.name == scenario.dataset)

    def task(self, scenario: Scenario) -> Task:
        info = self.info(scenario)
        names = info.target_names
        return TASKS[info.task](names, names.index(info.positive) if info.positive in names else None)

    def design(self, scenario: Scenario) -> Design:
        design = self._whole_design(scenario)
        return design.for_choosing if self.is_for_choosing else design

    def _whole_design(self, scenario: Scenario) -> Design:
        info, spec = self.info(scenario), self.spec(scenario)
        has_groups = info.groups > 0
        default = design_of(has_groups, info.fixed_test_rows) if spec.file else BuiltInSplits(has_groups=has_groups)
        if info.fixed_test_rows and not spec.file:
            default = OneSplit(n_test=info.fixed_test_rows)
        if default.is_validation and not info.is_validation:
            default = FixedTest(has_groups=has_groups, n_test=info.fixed_test_rows)
        design = spec.design(default, [batch.name for batch in info.batches], info.n_splits)
        return replace(design, pools_rounds=info.pools_rounds)

    def all_splits(self, scenario: Scenario) -> Sequence[int]:
        """Return the numbers of all the splits on which the scenario has trials."""
        info = self.info(scenario)
        if self.spec(scenario).has_own_sizes:
            return range(info.first_split, info.first_split + info.n_splits)
        return self._whole_design(scenario).splits(self.suite.first_rep, self.suite.reps)

    def splits(self, scenario: Scenario) -> tuple[int, ...]:
        """Return the numbers of the splits that the scenario's scores come from."""
        design = self._whole_design(scenario)
        return tuple(rep for rep in self.all_splits(scenario) if self._is_scored(design, rep))

    def _is_scored(self, design: Design, rep: int) -> bool:
        return not (design.validates(rep) if self.is_for_choosing else design.only_chooses(rep))

    def cell(self, method: str, scenario: Scenario, metric: str) -> Cell:
        rows = self._by_cell.get((method, scenario), [])
        if metric in COSTS:
            return Cell(rows, metric, all(metric in row.values for row in rows if row.status == "ok"))
        # Several parts may have run a cell, so the trials themselves have the last word.
        is_recorded = all(metric in part.metrics for part in self.parts if part.has(method, scenario)) or all(
            metric in row.values for row in rows
        )
        is_metric, info = metric in metric_names(), self.description.data.get(scenario.dataset)
        if is_metric and info and info.pools_rounds:
            return Cell(rows, metric, is_recorded, info.pooled_scores.get(method, {}).get(scenario.n_train, {}))
        return Cell(rows, metric, is_recorded or not is_metric)

    def unpooled_cell(self, method: str, scenario: Scenario, metric: str) -> Cell:
        """Return the cell with every trial's own score, even where a table pools the splits or shows only one."""
        rows = self._all_by_cell.get((method, scenario), [])
        return Cell(rows, metric, self.cell(method, scenario, metric).is_recorded)

    def failed_methods(self, scenario: Scenario) -> set[str]:
        """Return the ids of the methods with a failed trial on any split, even one that only serves to choose."""
        return {row.method for row in self.rows if row.status == "failed" and row.scenario == scenario}

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """The runs that were merged into this one. A run that was not merged has itself as its only part."""
        own, suite = self.description, self.suite
        sizes, ids = {spec.name: spec.train_sizes for spec in suite.datasets}, tuple(m.id for m in suite.methods)
        facts = own.model_dump(include={"command", "metrics", "code", "versions", "processor", "mixes_processors"})
        return own.parts or (Part(name=suite.name, seed=suite.seed, methods=ids, train_sizes=sizes, **facts),)

    def processor(self, method: str, scenarios: Iterable[Scenario]) -> str | None:
        """Return the one processor that computed the method's trials on these scenarios, or None if several did."""
        parts = [part for scenario in scenarios for part in self.parts if part.has(method, scenario)]
        names = {None if part.mixes_processors else part.processor for part in parts}
        return names.pop() if len(names) == 1 else None

    def dummy_score(self, scenario: Scenario, rep: int, metric: str) -> float | None:
        """Return what ignoring the features scores on a split.

        The result is NaN if the metric is undefined on that split, and None if the run cannot tell.
        """
        if self.info(scenario).pools_rounds or metric in COSTS:  # A method must not save time by failing.
            return None
        if (recorded := self.info(scenario).dummy_scores.get(scenario.n_train, {}).get(rep)) is not None:
            return recorded.get(metric, math.nan)
        dummies = [method.id for method in self.suite.methods if method.is_dummy and not method.params]
        rows = [row for id in dummies for row in self._by_cell.get((id, scenario), []) if row.status == "ok"]
        return next((row.values.get(metric, math.nan) for row in rows if row.rep == rep), None)

    @cached_property
    def _all_by_cell(self) -> dict[tuple[str, Scenario], list[Row]]:
        cells = defaultdict(list)
        for row in self.rows:
            cells[row.method, row.scenario].append(row)
        return cells

    @cached_property
    def _by_cell(self) -> dict[tuple[str, Scenario], list[Row]]:
        designs = {scenario.dataset: self._whole_design(scenario) for scenario in self.scenarios}
        return {
            cell: [row for row in rows if row.dataset not in designs or self._is_scored(designs[row.dataset], row.rep)]
            for cell, rows in self._all_by_cell.items()
        }
