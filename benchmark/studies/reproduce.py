"""`make reproduce`: rerun the paper's suites, and judge them against `results/` and against the paper.

The first look is that of `hetbench compare`. Each stored cell is one draw of the seed, and among 142 some are lucky, so
that look alone would often blame a sound machine. A cell that it doubts is therefore fitted again with other seeds,
which measure how far luck can move that cell. The command fails only if the doubt outlasts that second look.
"""

import math
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, variance

import hetbench
from hetbench.analysis.gating import gate, paper
from hetbench.analysis.scores.scoreboard import direction, scoreboards
from hetbench.cli.common import COMPARISON_FAILED
from hetbench.core.metrics import Metric
from hetbench.core.text import count
from hetbench.experiment.store.folder import read_run
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.compare import tally
from hetbench.views.formats import Table, render
from hetbench.views.paper import grids
from hetbench.views.words import heading
from studies.check import exit_code, stuck_eta
from studies.findings import stored

SUITES = ("table3", "table4", "table4-published")
OUT = Path("runs/reproduce")
SECOND_SEEDS = range(101, 105)
LUCK = 3  # standard deviations of a cell's mean over seeds


@dataclass(frozen=True)
class Doubt:
    """A cell that is far from its stored or its printed value."""

    suite: str
    method: str
    scenario: Scenario
    metric: Metric
    reference: float
    tolerance: float
    is_of_the_paper: bool  # then a better score is a miss too


Refit = Callable[[Doubt, int], list[float]]  # given a seed, the cell's score on each split; NaN for a failure


@dataclass(frozen=True)
class SecondLook:
    doubt: Doubt
    by_seed: list[list[float]]

    @property
    def mean(self) -> float:
        return fmean(map(fmean, self.by_seed))

    @property
    def distance(self) -> float:
        gap = self.mean - self.doubt.reference
        return abs(gap) if self.doubt.is_of_the_paper else -direction(self.doubt.metric) * gap

    @property
    def allowed(self) -> float:
        """Erratic damage would widen its own allowance, so that has a limit."""
        if math.isnan(self.mean):
            return math.nan
        by_split = list(zip(*self.by_seed, strict=True))
        seed_sd = math.sqrt(fmean(map(variance, by_split)) / len(by_split))
        return self.doubt.tolerance + min(LUCK * seed_sd, gate.GROSS * self.doubt.metric.tolerance)

    @property
    def is_luck(self) -> bool:
        return self.distance <= self.allowed


def first_look(suite: str, run: Run) -> list[gate.Change]:
    """Compare the run with the stored one by the metric that its table prints."""
    (board,) = scoreboards(stored(suite))
    return gate.changes(run, stored(suite), [board.metric.name])


def doubts(suite: str, run: Run, changes: Sequence[gate.Change]) -> list[Doubt]:
    of_stored = [
        Doubt(suite, c.method, c.scenario, c.metric, c.means[1], c.metric.tolerance, is_of_the_paper=False)
        for c in changes
        if c.verdict in ("worse", "too noisy")
    ]
    return of_stored + [
        Doubt(suite, c.method.id, c.scenario, c.metric, c.theirs.mean, c.tolerance, is_of_the_paper=True)
        for c in paper.comparisons(run)
        if c.verdict == "miss"
    ]


def faults(suite: str, run: Run, changes: Sequence[gate.Change]) -> Iterator[str]:
    """What no luck explains."""
    for verdict in {change.verdict for change in changes} - {"same", "better", "worse", "too noisy"}:
        yield f"{suite} has cells that are {verdict}"
    if (eta := stuck_eta(run, stored(suite))) is not None:
        yield f"in {suite}, cross-validation chose η = {eta:g} in every trial"


def second_looks(doubted: Sequence[Doubt], refit: Refit) -> Iterator[SecondLook]:
    """The quickest cells first, and only until one shows damage, which tends to raise many doubts."""
    for doubt in sorted(doubted, key=lambda d: stored(d.suite).cell(d.method, d.scenario, "seconds").mean):
        yield (look := SecondLook(doubt, [refit(doubt, seed) for seed in SECOND_SEEDS]))
        if not look.is_luck:
            return


def fitted_again(doubt: Doubt, seed: int) -> list[float]:
    dataset, n_train = doubt.scenario
    result = hetbench.run(suite=doubt.suite, methods=doubt.method, datasets=dataset, train_sizes=n_train, seed=seed)
    return list(result.trials[doubt.metric.name].astype(float))


def _table(looks: Sequence[SecondLook]) -> Table:
    rows = []
    for look in looks:
        doubt, numbers = look.doubt, (look.doubt.reference, look.mean, look.distance, look.allowed)
        cell = [doubt.suite, doubt.method, heading(stored(doubt.suite), doubt.scenario)]
        texts = [f"{number:.{doubt.metric.decimals}f}" for number in numbers]
        against = "the paper" if doubt.is_of_the_paper else "results/"
        rows.append([*cell, against, *texts, "luck" if look.is_luck else "DAMAGE"])
    header = ["Suite", "Method", "Data", "Against", "Its value", "Other seeds", "Off by", "Allowed", "Verdict"]
    note = f"Allowed: the tolerance, and {LUCK} times the sd by which the seed moves that cell's mean."
    return Table(f"A second look, with {len(SECOND_SEEDS)} other seeds", header, [rows], [note], label_columns=4)


def judge(runs: dict[str, Run], refit: Refit = fitted_again) -> int:
    """Prints the comparisons, and returns the exit code."""
    doubted: list[Doubt] = []
    problems: list[str] = []
    for suite, run in runs.items():
        changes = first_look(suite, run)
        if any(cell.is_judged for cell in paper.comparisons(run)):
            print(render("text", grids(run), []), end="\n\n")
        print(f"{suite} against results/{suite}: {tally(changes)}.", end="\n\n", flush=True)
        doubted += doubts(suite, run, changes)
        problems += faults(suite, run, changes)
    if doubted and not problems:
        print(f"{count(len(doubted), 'doubt')} to settle, by fitting those cells again.", end="\n\n", flush=True)
        looks = list(second_looks(doubted, refit))
        print(render("text", [_table(looks)], []), end="\n\n")
        if not (last := looks[-1]).is_luck:
            problems.append(f"{last.doubt.method} on {last.doubt.scenario.dataset} is off with other seeds too")
    if problems:
        print(f"Failed: {'; '.join(problems)}. For every cell: hetbench compare {OUT.as_posix()}/SUITE results/SUITE")
        return COMPARISON_FAILED
    print("Passed: no cell is worse than in results/, or misses the paper, by more than the luck of a seed.")
    return 0


def main() -> int:
    shutil.rmtree(OUT, ignore_errors=True)
    for suite in SUITES:
        if code := exit_code("run", "--suite", suite, "--out", OUT / suite):
            return code
        print(flush=True)
    return judge({suite: read_run(OUT / suite) for suite in SUITES})


if __name__ == "__main__":
    sys.exit(main())
