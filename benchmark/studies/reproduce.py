"""`make reproduce` reruns the paper's suites, and compares them with `results/` and with the paper.

The first look is the comparison that `hetbench compare` makes. Each of the 142 stored cells comes from one seed, and
some of them are better than average by chance, so that comparison alone would often fail on correct code. A cell that
it flags therefore gets a second look: it is fitted again with other seeds, which show how much the seed moves that
cell. The command fails only if the difference persists.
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
ALLOWED_SDS = 3  # The second look allows this many standard deviations of a cell's mean over seeds.


@dataclass(frozen=True)
class FlaggedCell:
    """A cell that is far from its stored value or from the paper's value."""

    suite: str
    method: str
    scenario: Scenario
    metric: Metric
    reference: float  # the stored or the published mean
    tolerance: float
    is_of_the_paper: bool  # If the reference is the paper's, a score that is too good also counts as a miss.


# A refit takes a cell and a seed, and returns the cell's score on each split, with NaN for a failed trial.
Refit = Callable[[FlaggedCell, int], list[float]]


@dataclass(frozen=True)
class SecondLook:
    """The scores of a flagged cell when it is fitted with other seeds."""

    cell: FlaggedCell
    by_seed: list[list[float]]  # seeds × splits

    @property
    def mean(self) -> float:
        return fmean(map(fmean, self.by_seed))

    @property
    def distance(self) -> float:
        difference = self.mean - self.cell.reference
        return abs(difference) if self.cell.is_of_the_paper else -direction(self.cell.metric) * difference

    @property
    def allowed(self) -> float:
        """The largest distance that chance explains. It is capped, or erratic damage would widen its own allowance."""
        if math.isnan(self.mean):
            return math.nan
        by_split = list(zip(*self.by_seed, strict=True))
        seed_sd = math.sqrt(fmean(map(variance, by_split)) / len(by_split))
        return self.cell.tolerance + min(ALLOWED_SDS * seed_sd, gate.GROSS * self.cell.metric.tolerance)

    @property
    def is_chance(self) -> bool:
        return self.distance <= self.allowed


def first_look(suite: str, run: Run) -> list[gate.Change]:
    """Compare the run with the stored one by the metric that its table prints."""
    (board,) = scoreboards(stored(suite))
    return gate.changes(run, stored(suite), [board.metric.name])


def flagged_cells(suite: str, run: Run, changes: Sequence[gate.Change]) -> list[FlaggedCell]:
    """Return the cells that need a second look, because they are worse than the stored run or miss the paper."""
    of_stored = [
        FlaggedCell(suite, c.method, c.scenario, c.metric, c.means[1], c.metric.tolerance, is_of_the_paper=False)
        for c in changes
        if c.verdict in ("worse", "too noisy")
    ]
    return of_stored + [
        FlaggedCell(suite, c.method.id, c.scenario, c.metric, c.theirs.mean, c.tolerance, is_of_the_paper=True)
        for c in paper.comparisons(run)
        if c.verdict == "miss"
    ]


def faults(suite: str, run: Run, changes: Sequence[gate.Change]) -> Iterator[str]:
    """Yield a description of each problem that the choice of seed cannot explain."""
    for verdict in {change.verdict for change in changes} - {"same", "better", "worse", "too noisy"}:
        yield f"{suite} has cells that are {verdict}"
    if (eta := stuck_eta(run, stored(suite))) is not None:
        yield f"in {suite}, cross-validation chose η = {eta:g} in every trial"


def second_looks(flagged: Sequence[FlaggedCell], refit: Refit) -> Iterator[SecondLook]:
    """Refit the flagged cells, the fastest first. Stop at the first that shows damage, which tends to flag many."""
    for cell in sorted(flagged, key=lambda c: stored(c.suite).cell(c.method, c.scenario, "seconds").mean):
        yield (look := SecondLook(cell, [refit(cell, seed) for seed in SECOND_SEEDS]))
        if not look.is_chance:
            return


def fitted_again(cell: FlaggedCell, seed: int) -> list[float]:
    dataset, n_train = cell.scenario
    result = hetbench.run(suite=cell.suite, methods=cell.method, datasets=dataset, train_sizes=n_train, seed=seed)
    return list(result.trials[cell.metric.name].astype(float))


def _table(looks: Sequence[SecondLook]) -> Table:
    rows = []
    for look in looks:
        cell, numbers = look.cell, (look.cell.reference, look.mean, look.distance, look.allowed)
        labels = [cell.suite, cell.method, heading(stored(cell.suite), cell.scenario)]
        texts = [f"{number:.{cell.metric.decimals}f}" for number in numbers]
        against = "the paper" if cell.is_of_the_paper else "results/"
        rows.append([*labels, against, *texts, "chance" if look.is_chance else "DAMAGE"])
    header = ["Suite", "Method", "Data", "Against", "Reference", "Other seeds", "Difference", "Allowed", "Verdict"]
    note = f"Allowed is the tolerance plus {ALLOWED_SDS} standard deviations of the cell's mean over seeds."
    return Table(f"A second look, with {len(SECOND_SEEDS)} other seeds", header, [rows], [note], label_columns=4)


def judge(runs: dict[str, Run], refit: Refit = fitted_again) -> int:
    """Print the comparisons, and return the exit code."""
    flagged: list[FlaggedCell] = []
    problems: list[str] = []
    for suite, run in runs.items():
        changes = first_look(suite, run)
        if any(cell.is_judged for cell in paper.comparisons(run)):
            print(render("text", grids(run), []), end="\n\n")
        print(f"{suite} against results/{suite}: {tally(changes)}.", end="\n\n", flush=True)
        flagged += flagged_cells(suite, run, changes)
        problems += faults(suite, run, changes)
    if flagged and not problems:
        print(f"Fitting {count(len(flagged), 'flagged cell')} again with other seeds.", end="\n\n", flush=True)
        looks = list(second_looks(flagged, refit))
        print(render("text", [_table(looks)], []), end="\n\n")
        if not (last := looks[-1]).is_chance:
            problems.append(f"{last.cell.method} on {last.cell.scenario.dataset} differs with other seeds too")
    if problems:
        print(f"Failed: {'; '.join(problems)}. For every cell: hetbench compare {OUT.as_posix()}/SUITE results/SUITE")
        return COMPARISON_FAILED
    print("Passed: no cell is worse than in results/, or misses the paper, by more than a change of seed explains.")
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
