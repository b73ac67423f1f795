"""Reads the scores of the stored runs, and takes paired differences between methods."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hetbench.analysis.statistics import half_interval
from hetbench.core.arrays import Doubles
from hetbench.experiment.store.folder import read_run, stored_runs
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.numbers import signed

AUTO = "hetboost-auto"

HIGHER_IS_BETTER = ("auc", "ndcg@3")

Estimate = tuple[float, float, float]  # These are a mean and the two ends of its 95% interval.
Scores = dict[Scenario, dict[int, float]]


@cache
def stored(name: str) -> Run:
    return read_run(stored_runs()[name])


def scores(suites: Sequence[str], method: str, metric: str) -> Scores:
    """Return a method's score on each split, for every scenario of these suites on which it has one."""
    return {
        scenario: by_split
        for run in map(stored, suites)
        for scenario in run.scenarios
        if (by_split := dict(run.cell(method, scenario, metric).by_rep))
    }


def paired(suites: Sequence[str], first: str, second: str, metric: str) -> dict[Scenario, tuple[Doubles, Doubles]]:
    """Return the scores of two methods on the splits that both have, for each scenario."""
    ours, theirs, pairs = scores(suites, first, metric), scores(suites, second, metric), {}
    for scenario, own in ours.items():
        if shared := [split for split in own if split in theirs.get(scenario, {})]:
            pairs[scenario] = np.array([own[s] for s in shared]), np.array([theirs[scenario][s] for s in shared])
    return pairs


def estimate(differences: Doubles) -> Estimate:
    """Return the mean of the differences, with Student's 95% interval."""
    mean, half = float(differences.mean()), half_interval(differences)
    return mean, mean - half, mean + half


def with_interval(found: Estimate, decimals: int) -> str:
    mean, low, high = (signed(value, decimals) for value in found)
    return f"{mean} ({low} to {high})"
