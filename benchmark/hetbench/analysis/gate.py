"""The regression gate: has a run changed from a baseline by more than a tolerance, and by more than noise?

Trials are paired by split, so a cell's differences hold only seed and rounding noise. Ten of them estimate that noise
poorly, and three hardly at all. Each cell therefore borrows a few degrees of freedom from the other cells of its
column (a moderated t-test), and the level is divided among the cells (Bonferroni).
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from statistics import fmean, median, variance
from typing import Any, Literal, NamedTuple

from scipy import stats

from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric
from hetbench.core.text import count
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.formats import Record, Styled, Table
from hetbench.views.tables import heading, views

LEVEL = 0.005  # the chance of any false "worse" in one comparison
BORROWED_DEGREES = 4
MIN_PAIRS = 3
GROSS = 10  # tolerances: erratic damage inflates its own noise, so a loss this large is never passed as noise
WIDEST = 20  # tolerances: under a wider threshold, "same" would say next to nothing


Finding = Literal["Passed", "Failed", "Cannot judge"]


class Judgement(NamedTuple):
    """Of a run, against a baseline or the paper."""

    table: Table
    records: list[Record]
    finding: Finding


@dataclass(frozen=True)
class Change:
    method: str
    column: Scenario
    metric: Metric
    pairs: list[tuple[float, float]]  # the run's value and the baseline's
    new_failures: int
    is_comparable: bool
    is_recorded: bool  # an older run lacks the metrics that came after it
    noise: float = math.nan  # the size of change that noise could explain

    @property
    def differences(self) -> list[float]:
        return [new - old for new, old in self.pairs]

    @property
    def can_be_judged(self) -> bool:
        return self.is_comparable and len(self.pairs) >= MIN_PAIRS

    @property
    def threshold(self) -> float:
        return max(self.noise, self.metric.tolerance) if self.can_be_judged else math.nan

    @property
    def verdict(self) -> str:
        if not self.is_comparable:
            return "not comparable"
        if self.new_failures:
            return "newly failed"
        if not self.is_recorded:
            return "not recorded"
        if not self.can_be_judged:
            return "too few pairs"
        loss = fmean(self.differences) * (1 if self.metric.lower_is_better else -1)
        if abs(loss) > self.threshold:
            return "worse" if loss > 0 else "better"
        if self.threshold > WIDEST * self.metric.tolerance or loss > GROSS * self.metric.tolerance:
            return "too noisy"
        return "same"


def against_baseline(run: Run, baseline: Run, metric: str | None = None, tolerance: float | None = None) -> Judgement:
    found = changes(run, baseline, metric, tolerance)
    return Judgement(table(run, baseline, found), [record(change) for change in found], outcome(found))


def changes(run: Run, baseline: Run, metric: str | None = None, tolerance: float | None = None) -> list[Change]:
    """One for each cell that the two runs share, on the baseline's metric and at its tolerance unless given."""
    found = [
        change
        for view in views(baseline, metric)
        for method in view.methods
        for column in view.columns
        if (change := _pair(run, baseline, method.id, column, view.metric))
    ]
    if not found:
        raise InputError("The two runs have no cell in common: no method, data set and training size that both ran.")
    if tolerance is not None:
        found = _with_tolerance(found, tolerance)
    judged = [change for change in found if change.can_be_judged]
    return [replace(change, noise=_noise(change, judged)) if change.can_be_judged else change for change in found]


def _with_tolerance(found: list[Change], tolerance: float) -> list[Change]:
    if not 0 < tolerance < math.inf:
        raise InputError(f"A tolerance of {tolerance:g} cannot be used. Give a positive number, in the metric's units.")
    if len({change.metric.tolerance for change in found}) > 1:
        metrics = " and ".join(dict.fromkeys(change.metric.name for change in found))
        raise InputError(f"One tolerance cannot suit both {metrics}, whose units differ. Add --metric auc.")
    return [replace(change, metric=change.metric._replace(tolerance=tolerance)) for change in found]


def _pair(run: Run, baseline: Run, method: str, column: Scenario, metric: Metric) -> Change | None:
    new, old = (source.cell(method, column, metric.name) for source in (run, baseline))
    if not new.rows or all(row.status == "n/a" for row in old.rows):
        return None
    old_rows = {row.rep: row for row in old.rows}
    shared = [(row, old_rows[row.rep]) for row in new.rows if row.rep in old_rows]
    same_data = run.info(column).checksum == baseline.info(column).checksum
    return Change(
        method,
        column,
        metric,
        pairs=[(value, old.by_rep[rep]) for rep, value in new.by_rep.items() if rep in old.by_rep],
        new_failures=sum(now.status != "ok" and before.status == "ok" for now, before in shared),
        is_comparable=same_data and all(now.split == before.split for now, before in shared),
        is_recorded=new.is_recorded and old.is_recorded,
    )


def _noise(change: Change, judged: list[Change]) -> float:
    # A method with no randomness says nothing about the others' noise.
    others = [other for other in judged if other is not change and other.column == change.column]
    lenders = [other for other in others if variance(other.differences) > 0]
    own_degrees = len(change.pairs) - 1
    borrowed = min(BORROWED_DEGREES, sum(len(other.pairs) - 1 for other in lenders))
    squares = own_degrees * variance(change.differences)
    if lenders:
        # The median, so that one broken method does not hide another.
        squares += borrowed * median(variance(other.differences) for other in lenders)
    degrees = own_degrees + borrowed
    return float(stats.t.isf(LEVEL / len(judged), degrees)) * math.sqrt(squares / degrees / len(change.pairs))


ALARMS = ("worse", "newly failed")
UNJUDGED = ("not comparable", "not recorded", "too few pairs", "too noisy")


def record(change: Change) -> Record:
    has_means = change.pairs and change.is_comparable
    new, old = map(fmean, zip(*change.pairs, strict=True)) if has_means else (math.nan, math.nan)
    return {
        **{"method": change.method, **change.column._asdict(), "metric": change.metric.name},
        **{"pairs": len(change.pairs), "mean": new, "baseline_mean": old, "change": new - old},
        **{"threshold": change.threshold, "verdict": change.verdict},
    }


def outcome(changes: list[Change]) -> Finding:
    verdicts = {change.verdict for change in changes}
    return "Failed" if verdicts & set(ALARMS) else "Cannot judge" if verdicts & set(UNJUDGED) else "Passed"


def table(run: Run, baseline: Run, changes: list[Change]) -> Table:
    rows: list[list[str | Styled]] = []
    for change in changes:
        facts, decimals = record(change), change.metric.decimals
        numbers = [
            "" if math.isnan(facts[key]) else f"{facts[key]:{sign}.{decimals}f}"
            for key, sign in (("mean", ""), ("baseline_mean", ""), ("change", "+"), ("threshold", ""))
        ]
        verdict = Styled(change.verdict, "bold" if change.verdict in ALARMS else None)
        rows.append([change.method, heading(baseline, change.column), str(len(change.pairs)), *numbers, verdict])
    metrics = " and ".join(dict.fromkeys(change.metric.title for change in changes))
    title = f"{outcome(changes)}: {run.suite.name} against the baseline {baseline.suite.name} ({metrics})"
    header = ["Method", "Data", "Pairs", "Run", "Baseline", "Change", "Threshold", "Verdict"]
    return Table(title, header, [rows], [*_changed_settings(run, baseline), *_summary(baseline, changes)], 2)


def _flat_settings(run: Run) -> dict[str, dict[str, Any]]:
    return {
        method.id: {"estimator": method.estimator, "subsample": method.subsample}
        | method.params
        | {f"grid of {name}": values for name, values in method.grid.items()}
        for method in run.suite.methods
    }


def _changed_settings(run: Run, baseline: Run) -> list[str]:
    notes, before = [], _flat_settings(baseline)
    for id, new in _flat_settings(run).items():
        old = before.get(id, new)
        differing = [name for name in old | new if old.get(name) != new.get(name)]
        if differing:
            described = (f"{name} is {new.get(name, 'default')}, was {old.get(name, 'default')}" for name in differing)
            notes.append(f"Changed settings of {id}: {'; '.join(described)}.")
    if run.suite.seed != baseline.suite.seed:
        notes.append(f"The seed is {run.suite.seed}, and was {baseline.suite.seed}.")
    return notes


def _summary(baseline: Run, changes: list[Change]) -> list[str]:
    verdicts = Counter(change.verdict for change in changes)
    trials = [row for row in baseline.rows if row.status != "n/a"]
    n_cells = len({(row.method, row.dataset, row.n_train) for row in trials})
    n_pairs = sum(len(change.pairs) for change in changes if change.is_comparable)
    notes = []
    if verdicts["not comparable"]:
        notes.append(
            "Not comparable: the data or the splits differ from the baseline's. Rerun the baseline on this data."
        )
    if verdicts["not recorded"]:
        notes.append("Not recorded: one of the runs has no value of this metric. Rerun it, or choose another --metric.")
    if verdicts["too few pairs"]:
        notes.append(
            f"Too few pairs: a cell needs {MIN_PAIRS} splits that both runs finished. See --reps and --first-rep."
        )
    if verdicts["too noisy"]:
        notes.append(
            f"Too noisy: the changes vary so much between splits that the threshold is over {WIDEST} tolerances, or "
            f"that a loss of over {GROSS} lies within it. Compare more splits, or raise --tolerance."
        )
    return [
        *notes,
        f"The run covers {len(changes)} of the baseline's {count(n_cells, 'cell')} "
        f"and {n_pairs} of its {count(len(trials), 'trial')}.",
        f"{outcome(changes)}: {', '.join(f'{number} {verdict}' for verdict, number in verdicts.items())}.",
    ]
