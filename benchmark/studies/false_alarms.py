"""This part of `make measure-gate` measures how often `make reproduce` fails, with and without real damage.

A whole reproduction is too slow to repeat. So only the cheap cells, and those close to missing the paper, are fitted
with a few seeds, and whole reproductions are simulated from them. Finished fits are kept under `runs/gate`, so remove
them after a code change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import click
import numpy as np

from hetbench.analysis.gating import paper
from hetbench.analysis.scores.scoreboard import Scoreboard, direction, scoreboards
from hetbench.core.arrays import Array
from hetbench.experiment.store.folder import read_run
from hetbench.experiment.store.run import Row, Run, Scenario
from hetbench.views.formats import Table
from studies.check import Slice, run_slice
from studies.evidence import record
from studies.findings import stored
from studies.gate import DAMAGE, DAMAGE_SEEDS, damage_options
from studies.reproduce import SUITES, FlaggedCell, Refit, faults, first_look, flagged_cells, second_looks

FRESH_SEEDS = range(601, 605)  # The rule was fixed before any of these seeds was run.
CHEAP = 3  # A cell is cheap if all its stored splits took at most this many seconds.
RISKY = 0.75  # A cell is risky if its stored mean differs from the paper's by this share of the tolerance.
SHIFTS = (2, 4, 8)  # the sizes of simulated damage, in multiples of the metric's tolerance

CellName = tuple[str, str, Scenario]  # suite, method, scenario


def _board(suite: str) -> Scoreboard:
    return scoreboards(stored(suite))[0]


def _cells(suite: str) -> list[CellName]:
    return [(suite, method.id, at) for method in stored(suite).suite.methods for at in stored(suite).scenarios]


def _scores(rows: list[Row], name: CellName) -> Array:
    suite, method, scenario = name
    metric = _board(suite).metric.name
    return np.array([row.values[metric] for row in rows if row.method == method and row.scenario == scenario])


@cache
def _stored_scores(name: CellName) -> Array:
    return _scores(stored(name[0]).rows, name)


@cache
def _measured(suite: str) -> list[CellName]:
    """Return the cells that are really refitted: the cheap ones, each method's cheapest, and the risky ones."""
    run = stored(suite)
    seconds = {name: sum(run.cell(*name[1:], "seconds").by_rep.values()) for name in _cells(suite)}
    cheapest = {min((name for name in seconds if name[1] == m.id), key=seconds.__getitem__) for m in run.suite.methods}
    printed = [cell for cell in paper.comparisons(run) if cell.is_judged]
    risky = {
        (suite, cell.method.id, cell.scenario) for cell in printed if abs(cell.difference) > RISKY * cell.tolerance
    }
    return [name for name in seconds if seconds[name] <= CHEAP or name in cheapest | risky]


def _fitted(suite: str, scenario: Scenario, methods: list[str], seed: int, case: str = "seed") -> list[Row]:
    data = f"--datasets {scenario.dataset} --train-sizes {scenario.n_train}"
    part = Slice(suite, data, stored(suite).suite.reps, ",".join(methods))
    which = methods[0] if len(methods) == 1 else len(methods)
    folder = Path("runs/gate", "-".join(map(str, [case, suite, *scenario, which, seed])))
    if not folder.exists():
        run_slice(part, folder, "--seed", str(seed), *damage_options(case, part))
    return read_run(folder).rows


@cache
def _fresh_rows(suite: str, seed: int) -> list[Row]:
    methods = defaultdict(list)
    for _, method, scenario in _measured(suite):
        methods[scenario].append(method)
    return [row for scenario, ids in methods.items() for row in _fitted(suite, scenario, ids, seed)]


def _with_rows(suite: str, rows: list[Row]) -> Run:
    """Return the stored run, with these trials in place of its own for the same cells."""
    cells = {(row.method, row.scenario) for row in rows}
    return replace(stored(suite), rows=rows + [r for r in stored(suite).rows if (r.method, r.scenario) not in cells])


def _refit(case: str, cell: FlaggedCell, seed: int) -> list[float]:
    rows = _fitted(cell.suite, cell.scenario, [cell.method], seed, case)
    return [row.values[cell.metric.name] for row in rows]


def _alarms(runs: dict[str, Run], refit: Refit) -> tuple[bool, bool]:
    """Return whether the first look flags any cell, and whether the whole command fails."""
    changes = {suite: first_look(suite, run) for suite, run in runs.items()}
    flagged = [cell for suite, run in runs.items() for cell in flagged_cells(suite, run, changes[suite])]
    has_fault = any(any(faults(suite, run, changes[suite])) for suite, run in runs.items())
    return bool(flagged), has_fault or not all(look.is_chance for look in second_looks(flagged, refit))


def _row(change: str, cells: str, alarms: list[tuple[bool, bool]]) -> list[str]:
    return [change, cells, *(f"{sum(each):,} of {len(alarms):,}" for each in zip(*alarms, strict=True))]


def _real_reruns() -> Iterator[list[str]]:
    reruns = [{suite: _with_rows(suite, _fresh_rows(suite, seed)) for suite in SUITES} for seed in FRESH_SEEDS]
    n_measured, n_cells = (sum(len(cells(suite)) for suite in SUITES) for cells in (_measured, _cells))
    alarms = [_alarms(runs, partial(_refit, "seed")) for runs in reruns]
    yield _row("Only the seed", f"{n_measured} of the {n_cells}", alarms)
    for case, change in DAMAGE.items():
        for suite, dataset in ("table3", "mice"), ("table4", "emotions"):
            scenario = next(scenario for scenario in stored(suite).scenarios if scenario.dataset == dataset)
            boosters = [method.id for method in stored(suite).suite.methods if "HetBoost" in method.estimator]
            damaged = (_with_rows(suite, _fitted(suite, scenario, boosters, seed, case)) for seed in DAMAGE_SEEDS)
            alarms = [_alarms({suite: run}, partial(_refit, case)) for run in damaged]
            yield _row(change, f"{len(boosters)} boosters on {dataset}, n = {scenario.n_train}", alarms)


@cache
def _by_seed(name: CellName) -> Array:
    """Return a refitted cell's scores, as seeds × splits."""
    return np.array([_scores(_fresh_rows(name[0], seed), name) for seed in FRESH_SEEDS])


@cache
def _seed_sd(name: CellName) -> float:
    """Estimate the standard deviation over seeds of a trial in a cell that was not refitted.

    It is a share of the cell's stored standard deviation over splits: the largest share that the seed accounts for in
    any refitted cell of the same method.
    """
    reruns = [other for other in _measured(name[0]) if other[1] == name[1]]
    share = max(np.sqrt(_by_seed(c).var(axis=0, ddof=1).mean()) / _stored_scores(c).std(ddof=1) for c in reruns)
    return float(min(share, 1) * _stored_scores(name).std(ddof=1))


def _sampler(name: CellName, rng: np.random.Generator) -> Callable[[], Array]:
    """Return a function that simulates a cell's scores with a new seed.

    For a cell that was not refitted, the true means are unknown, so they are drawn once around the stored scores.
    """
    if name in _measured(name[0]):
        (n_seeds, n_splits), centre = _by_seed(name).shape, _by_seed(name).mean(axis=0)
        # A few seeds lie nearer to their own mean than to the true one.
        deviations = (_by_seed(name) - centre) * np.sqrt(n_seeds / (n_seeds - 1))
        return lambda: centre + deviations[rng.integers(n_seeds, size=n_splits), range(n_splits)]
    centre = rng.normal(_stored_scores(name), _seed_sd(name))
    return lambda: rng.normal(centre, _seed_sd(name))


def _simulated(rng: np.random.Generator, suites: tuple[str, ...], shift: float = 0) -> tuple[bool, bool]:
    """Simulate a reproduction in which one random cell is worse by `shift` tolerances, and return its alarms."""
    samplers = {name: _sampler(name, rng) for suite in suites for name in _cells(suite)}
    damaged = list(samplers)[rng.integers(len(samplers))]

    def scores(name: CellName) -> list[float]:
        metric = _board(name[0]).metric
        return list(samplers[name]() - (name == damaged) * direction(metric) * shift * metric.tolerance)

    runs = {}
    for suite in suites:
        metric, drawn = _board(suite).metric.name, {name[1:]: iter(scores(name)) for name in _cells(suite)}
        rows = [replace(r, values=r.values | {metric: next(drawn[r.method, r.scenario])}) for r in stored(suite).rows]
        runs[suite] = replace(stored(suite), rows=rows)
    return _alarms(runs, lambda cell, _: scores((cell.suite, cell.method, cell.scenario)))


def _simulations(n_runs: int) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    yield _row("Only the seed", "all, simulated", [_simulated(rng, SUITES) for _ in range(n_runs)])
    for shift in SHIFTS:
        alarms = [_simulated(rng, SUITES, shift) for _ in range(n_runs // 5)]
        yield _row(f"One cell worse by {shift} tolerances", "all, simulated", alarms)


@click.command()
@click.option("--runs", type=click.IntRange(5), default=500, show_default=True, help="How many to simulate.")
def main(runs: int) -> None:
    header = ["Change", "Cells", "The first look doubts a cell", "The command fails"]
    record("reproduce", Table("", header, [list(_real_reruns()), list(_simulations(runs))], label_columns=2))


if __name__ == "__main__":
    main()
