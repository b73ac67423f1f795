"""Ranking methods by their average rank over data sets, and by their Elo."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from hetbench.analysis.scores.elo import Elo, elo
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.statistics import Friedman, friedman, ranks
from hetbench.core.arrays import Array
from hetbench.data import builtin
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.experiment.store.tabarena import ANCHOR, PublishedMethod

FEWEST_DATASETS = 5  # Friedman's test is made only with at least this many.


@dataclass(frozen=True)
class Ranking:
    """Average ranks, in which each distinct data set counts once."""

    methods: list[MethodSpec]  # the best first
    datasets: list[list[Scenario]]  # the scenarios of each distinct data set
    ranks: Array  # data sets × methods
    test: Friedman | None

    @property
    def average(self) -> Array:
        return self.ranks.mean(axis=0)

    @property
    def anchor(self) -> MethodSpec | None:
        """The method whose Elo is fixed, if it is among those ranked."""
        return next((m for m in self.methods if isinstance(m, PublishedMethod) and m.label == ANCHOR), None)

    @cached_property
    def elo(self) -> Elo:
        """The Elo of each method. It is NaN for a single data set, whose ranks give no odds."""
        if len(self.datasets) == 1:
            return Elo(*np.full((3, len(self.methods)), np.nan))
        return elo(self.ranks, self.methods.index(self.anchor) if self.anchor else None)


def _identities(run: Run, scenario: Scenario) -> set[object]:
    """Return what identifies the scenario's rows. Two scenarios that share any of these count as one data set."""
    spec, info = run.spec(scenario), run.info(scenario)
    # The row count is included because a run keeps only the last part of an absolute path.
    source = (spec.file, run.design(scenario).n_pool(info.rows)) if spec.file else builtin.origin(spec.name)
    return {info.checksum, source}


def distinct_datasets(run: Run, scenarios: list[Scenario]) -> list[list[Scenario]]:
    """Group the scenarios that have the same rows, whatever their target, groups or training size."""
    identities = {scenario: _identities(run, scenario) for scenario in scenarios}
    groups: list[list[Scenario]] = []
    for scenario in scenarios:
        same = [group for group in groups if any(identities[scenario] & identities[other] for other in group)]
        groups = [group for group in groups if group not in same]
        groups.append([*chain.from_iterable(same), scenario])
    return sorted(groups, key=lambda group: scenarios.index(group[0]))


def ranked_scenarios(board: Scoreboard) -> list[Scenario]:
    """Return the scenarios on which some competitor has a score or a failure."""
    return [scenario for scenario in board.scenarios if any(board.can_rank(m, scenario) for m in board.competitors)]


def ranking(board: Scoreboard) -> Ranking | None:
    """Rank the competitors that were tried on every scenario, or return None unless there are two.

    A method that failed on a data set ranks last there. The dummy is no competitor: it is last everywhere, which alone
    would make Friedman's test significant.
    """
    scenarios = ranked_scenarios(board)
    methods = [m for m in board.competitors if all(board.can_rank(m, scenario) for scenario in scenarios)]
    if not scenarios or len(methods) < 2:
        return None
    by_scenario = {scenario: ranks([board.loss(method, scenario) for method in methods]) for scenario in scenarios}
    datasets = distinct_datasets(board.run, scenarios)
    # The means are ranked again, because Friedman's test needs true ranks.
    table = np.array([ranks(np.mean([by_scenario[scenario] for scenario in group], axis=0)) for group in datasets])
    order = np.argsort(table.mean(axis=0), kind="stable")
    test = friedman(table) if len(datasets) >= FEWEST_DATASETS else None
    return Ranking([methods[position] for position in order], datasets, table[:, order], test)
