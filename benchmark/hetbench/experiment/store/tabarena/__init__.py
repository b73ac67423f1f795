"""TabArena-Lite's published losses. They are never stored in a run, and join its trials only when it is shown.

`LICENSE`, beside this file, gives their source and their terms.
"""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hetbench.core.metrics import TABARENA_LOSS
from hetbench.data import builtin
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Row, Run, Scenario

SOURCE = "TabArena (Erickson et al. 2025; github.com/autogluon/tabarena, commit 29bdbf9c)"
ANCHOR = "RF (default)"  # TabArena gives it an Elo of 1000, and gives its loss to a method that could not run


class PublishedMethod(MethodSpec):
    """A method whose losses TabArena published. It has no estimator, so nothing can fit it."""

    losses: dict[str, float]  # by the name of the run's data set
    imputed: frozenset[str]  # the data sets on which it has the loss of `ANCHOR`

    def cell(self, scenario: Scenario) -> Cell:
        values = {TABARENA_LOSS: self.losses[scenario.dataset]}
        return Cell([Row(self.id, *scenario, rep=1, seed=0, status="ok", values=values, split="")], TABARENA_LOSS)


@cache
def _results() -> dict[str, dict[str, dict[str, str]]]:
    """Return the lines of `losses.csv`, by method and task."""
    found: dict[str, dict[str, dict[str, str]]] = {}
    with Path(__file__).with_name("losses.csv").open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file):
            found.setdefault(line["method"], {})[line["task"]] = line
    return found


def n_tasks() -> int:
    """Return the number of tasks that TabArena has."""
    return len(_results()[ANCHOR])


def task_of(run: Run, scenario: Scenario) -> str | None:
    """Return TabArena's name for the data set, but only if all the run's trials on it have the published split."""
    spec, splits = run.spec(scenario), run.all_splits(scenario)
    if spec.file or len(spec.train_sizes) > 1 or len(splits) > 1:
        return None
    return builtin.tabarena_task(*scenario, splits[0])


def published_methods(run: Run, scenarios: Sequence[Scenario]) -> list[PublishedMethod]:
    """Return the published methods that no selection left out, with their losses on those scenarios that have any."""
    tasks = {scenario.dataset: task for scenario in scenarios if (task := task_of(run, scenario))}
    taken = {method.id for method in run.suite.methods}
    methods = [
        PublishedMethod(
            id=f"{name} of TabArena" if name in taken else name,
            label=name,
            losses={dataset: float(lines[task]["loss"]) for dataset, task in tasks.items()},
            imputed=frozenset(dataset for dataset, task in tasks.items() if lines[task]["imputed"] == "true"),
        )
        for name, lines in (_results().items() if tasks else ())
    ]
    return [method for method in methods if method.id not in run.left_out.methods]
