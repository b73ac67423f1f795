"""What `hetbench compare` prints: a run against a baseline, or against the paper."""

import math
from collections import Counter
from statistics import fmean
from typing import Any, NamedTuple

from hetbench.analysis.gate import ALARMS, GROSS, MIN_PAIRS, WIDEST, Change, Outcome, changes, outcome
from hetbench.analysis.paper import PRINTED_SPLITS, Comparison, _paper, _recipe, comparisons, published
from hetbench.core.errors import InputError
from hetbench.core.text import count
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Record, Styled, Table
from hetbench.views.words import cell_text, heading, mean_and_sd


class Judgement(NamedTuple):
    """Of a run, against a baseline or the paper."""

    table: Table
    records: list[Record]
    outcome: Outcome


def against_baseline(run: Run, baseline: Run, metric: str | None = None, tolerance: float | None = None) -> Judgement:
    found = changes(run, baseline, metric, tolerance)
    return Judgement(table(run, baseline, found), [record(change) for change in found], outcome(found))


def record(change: Change) -> Record:
    has_means = change.pairs and change.is_comparable
    new, old = map(fmean, zip(*change.pairs, strict=True)) if has_means else (math.nan, math.nan)
    return {
        **{"method": change.method, **change.scenario._asdict(), "metric": change.metric.name},
        **{"pairs": len(change.pairs), "mean": new, "baseline_mean": old, "change": new - old},
        **{"threshold": change.threshold, "verdict": change.verdict},
    }


def table(run: Run, baseline: Run, changes: list[Change]) -> Table:
    rows: list[list[str | Styled]] = []
    for change in changes:
        facts, decimals = record(change), change.metric.decimals
        numbers = [
            "" if math.isnan(facts[key]) else f"{facts[key]:{sign}.{decimals}f}"
            for key, sign in (("mean", ""), ("baseline_mean", ""), ("change", "+"), ("threshold", ""))
        ]
        verdict = Styled(change.verdict, "bold" if change.verdict in ALARMS else None)
        rows.append([change.method, heading(baseline, change.scenario), str(len(change.pairs)), *numbers, verdict])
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


def against_paper(run: Run) -> Judgement:
    cells = comparisons(run)
    if not cells:
        recipes = " or ".join(table.recipe for table in _paper().tables.values())
        raise InputError(f"The paper prints none of this run's cells. Compare a run of {recipes}.")
    is_shuffled = any(cell.theirs.table.has_shuffled_headings for cell in cells)
    rows = [
        [
            *(cell.method.id, heading(run, cell.scenario), *[cell.theirs.printed_under.capitalize()] * is_shuffled),
            cell_text(cell.ours, cell.metric),
            mean_and_sd(cell.theirs.mean, cell.theirs.std, 2),
            f"{cell.difference:+.{cell.metric.decimals}f}" if cell.ours.status == "ok" else "",
            *(f"{cell.tolerance:g}", cell.verdict),
        ]
        for cell in cells
    ]
    records: list[Record] = [
        {"method": cell.method.id, **cell.scenario._asdict(), "metric": cell.metric.name}
        | {"mean": cell.ours.mean, "std": cell.ours.std, "published_mean": cell.theirs.mean}
        | {"published_std": cell.theirs.std, "difference": cell.difference, "tolerance": cell.tolerance}
        | {"verdict": cell.verdict, "printed_under": cell.theirs.printed_under}
        for cell in cells
    ]
    metrics = " and ".join(dict.fromkeys(cell.metric.title for cell in cells))
    header = [
        "Method",
        "Data",
        *["Printed under"] * is_shuffled,
        "This run",
        "Published",
        "Difference",
        "Tolerance",
        "Verdict",
    ]
    table = Table(f"{run.suite.name} against the paper: {metrics}", header, [rows], notes(run, cells), 2 + is_shuffled)
    if any(cell.verdict in ("miss", "failed") for cell in cells):
        return Judgement(table, records, "Failed")
    return Judgement(table, records, "Passed" if any(cell.is_judged for cell in cells) else "Cannot judge")


def agreement(run: Run) -> str:
    """How many cells match the paper, or nothing if it prints none of them."""
    if not (cells := comparisons(run)):
        return ""
    said = f"{sum(abs(cell.difference) <= cell.tolerance for cell in cells)} of {len(cells)} cells match the paper"
    if unjudged := [cell for cell in cells if not cell.is_judged]:
        said += (
            f", its numbers read as {unjudged[0].metric.title}. This is the experiment that it describes; the one that "
            f"appears to have been run is `hetbench run --suite {unjudged[0].theirs.table.recipe}`"
        )
    if run.suite.repetitions != PRINTED_SPLITS:
        said += f" (its means are of splits {PRINTED_SPLITS[0]} to {PRINTED_SPLITS[-1]}, and these are not)"
    return f"{said}."


def notes(run: Run, cells: list[Comparison]) -> list[str]:
    tables = dict.fromkeys(cell.theirs.table for cell in cells)
    said = [table.note for table in tables if table.note]
    said += [
        f"{c.method.id}, {heading(run, c.scenario)}: {c.explanation}" for c in cells if c.verdict == "miss, explained"
    ]
    judged = [cell for cell in cells if cell.is_judged]
    recipes = {table: _recipe(table) for table in tables}
    changed = dict.fromkeys(
        c.method.id for c in judged if c.method.settings != recipes[c.theirs.table][c.method.id].settings
    )
    if changed:
        said.append(f"These methods' settings are not the paper's: {', '.join(changed)}.")
    if run.suite.repetitions != PRINTED_SPLITS or run.suite.seed != 0:
        said.append("The tolerances are meant for the mean of splits 1 to 10 with seed 0, and this run is not that.")
    for table in dict.fromkeys(cell.theirs.table for cell in cells if not cell.is_judged):
        said.append(
            "No verdict: this is the protocol that the paper describes, which is not the recipe behind its printed "
            f"numbers. For the verdict, compare {table.recipe}."
        )
    if judged:
        n_printed = sum(cell.table in tables for cell in published().values())
        part = f" The run has {len(judged)} of the {n_printed} printed cells." if len(judged) < n_printed else ""
        said.append(f"{sum(cell.verdict == 'reproduced' for cell in judged)} of {len(judged)} reproduced.{part}")
    return said


def compare(run: Run, baseline: Run | None, metric: str | None = None, tolerance: float | None = None) -> Judgement:
    """With the paper, if there is no baseline."""
    return against_paper(run) if baseline is None else against_baseline(run, baseline, metric, tolerance)
