"""A run's scores by one metric: methods × scenarios, and what is read straight off them."""

from dataclasses import dataclass

from hetbench.core.metrics import Metric, check_metric, metrics_of
from hetbench.experiment.plan.suite import DataSpec, MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario

# Scores that differ by less are equal: a mean's last digits depend on the order of its sum.
TIE = 1e-9

_AS_IN_THE_PAPER = ("table3", "table4", "table4-published")  # suites whose tables keep the printed names and layout


_MANY = 6  # data sets, which then go down a table and not across


@dataclass(frozen=True)
class Scoreboard:
    """The part of a run that shares one metric. A run with single-label and multi-label data has two."""

    run: Run
    metric: Metric
    scenarios: list[Scenario]
    methods: list[MethodSpec]
    is_asked_for: bool = False  # the metric

    def cell(self, method: MethodSpec, scenario: Scenario) -> Cell:
        return self.run.cell(method.id, scenario, self.metric.name)

    @property
    def is_as_in_the_paper(self) -> bool:
        return self.run.suite.name in _AS_IN_THE_PAPER

    @property
    def has_many_datasets(self) -> bool:
        return len({scenario.dataset for scenario in self.scenarios}) >= _MANY


def scoreboards(run: Run, metric: str | None = None) -> list[Scoreboard]:
    tasks = [run.info(scenario).task for scenario in run.scenarios]
    check_metric(metric, tasks)
    result = []
    for metrics in dict.fromkeys(map(metrics_of, tasks)):
        scenarios = [scenario for scenario in run.scenarios if metrics_of(run.info(scenario).task) == metrics]
        here = {run.info(scenario).task for scenario in scenarios}
        # A method that only applies to the other table is left to it.
        methods = [m for m in run.suite.methods if here & set(m.tasks) or not set(tasks) & set(m.tasks)]
        asked = metric, run.suite.metric
        chosen = next((m for name in (*asked, run.suite.optimise) for m in metrics if m.name == name), metrics[0])
        if methods:
            result.append(Scoreboard(run, chosen, scenarios, methods, chosen.name in asked))
    return result


def loss(board: Scoreboard, method: MethodSpec, scenario: Scenario) -> float:
    """The mean score, signed so that lower is better."""
    return board.cell(method, scenario).mean * (1 if board.metric.lower_is_better else -1)


def scored(board: Scoreboard, scenario: Scenario) -> list[MethodSpec]:
    return [method for method in board.methods if board.cell(method, scenario).status == "ok"]


def data_spec(run: Run, scenario: Scenario) -> DataSpec:
    return next(spec for spec in run.suite.datasets if spec.name == scenario.dataset)
