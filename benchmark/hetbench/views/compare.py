"""What `hetbench compare` prints: a run against a baseline, or against the paper."""

import math
from collections import Counter
from operator import itemgetter
from typing import Any, NamedTuple

from hetbench.analysis import gate, paper
from hetbench.analysis.gate import Change, Outcome
from hetbench.analysis.paper import PRINTED_SPLITS, Comparison, comparisons, published
from hetbench.core.errors import InputError
from hetbench.core.text import count
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Record, Styled, Table
from hetbench.views.words import cell_text, heading, mean_and_sd

_WHY_UNJUDGED = {
    "not comparable": "the data or the splits differ from the baseline's. Rerun the baseline on this data.",
    "not recorded": "one of the runs has no value of this metric. Rerun it, or choose another --metric.",
    "too few pairs": f"a cell needs {gate.MIN_PAIRS} splits that both runs finished. See --reps and --first-rep.",
    "too noisy": f"the changes vary so much between splits that the threshold is over {gate.WIDEST} tolerances, or "
    f"that a loss of over {gate.GROSS} lies within it. Compare more splits, or raise --tolerance.",
}


class Judgement(NamedTuple):
    """Of a run, against a baseline or the paper."""

    table: Table
    records: list[Record]
    outcome: Outcome


def compare(run: Run, baseline: Run | None, metric: str | None = None, tolerance: float | None = None) -> Judgement:
    """With the paper, if there is no baseline."""
    return against_paper(run) if baseline is None else against_baseline(run, baseline, metric, tolerance)


def against_baseline(run: Run, baseline: Run, metric: str | None = None, tolerance: float | None = None) -> Judgement:
    changes = gate.changes(run, baseline, metric, tolerance)
    outcome = gate.outcome(changes)
    metrics = " and ".join(dict.fromkeys(change.metric.title for change in changes))
    table = Table(
        f"{outcome}: {run.suite.name} against the baseline {baseline.suite.name} ({metrics})",
        ["Method", "Data", "Pairs", "Run", "Baseline", "Change", "Threshold", "Verdict"],
        [[_change_row(baseline, change) for change in changes]],
        [*_changed_settings(run, baseline), *_summary(baseline, changes)],
        label_columns=2,
    )
    return Judgement(table, [_change_record(change) for change in changes], outcome)


def _change_record(change: Change) -> Record:
    new, old = change.means
    cell = {"method": change.method, **change.scenario._asdict(), "metric": change.metric.name}
    means = {"pairs": len(change.pairs), "mean": new, "baseline_mean": old, "change": new - old}
    return cell | means | {"threshold": change.threshold, "verdict": change.verdict}


def _change_row(baseline: Run, change: Change) -> list[str | Styled]:
    def number(value: float, sign: str = "") -> str:
        return "" if math.isnan(value) else f"{value:{sign}.{change.metric.decimals}f}"

    new, old = change.means
    numbers = [str(len(change.pairs)), number(new), number(old), number(new - old, "+"), number(change.threshold)]
    verdict = Styled(change.verdict, "bold" if change.verdict in gate.ALARMS else None)
    return [change.method, heading(baseline, change.scenario), *numbers, verdict]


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
    n_cells = len({(row.method, row.scenario) for row in trials})
    n_pairs = sum(len(change.pairs) for change in changes if change.is_comparable)
    notes = [f"{verdict.capitalize()}: {why}" for verdict, why in _WHY_UNJUDGED.items() if verdict in verdicts]
    return [
        *notes,
        f"The run covers {len(changes)} of the baseline's {count(n_cells, 'cell')} "
        f"and {n_pairs} of its {count(len(trials), 'trial')}.",
        f"{gate.outcome(changes)}: {', '.join(f'{number} {verdict}' for verdict, number in verdicts.items())}.",
    ]


def against_paper(run: Run) -> Judgement:
    cells = comparisons(run)
    if not cells:
        recipes = " or ".join(table.recipe for table in paper.facts().tables.values())
        raise InputError(f"The paper prints none of this run's cells. Compare a run of {recipes}.")
    labels = ["Method", "Data"]
    if any(cell.theirs.table.has_shuffled_headings for cell in cells):
        labels.append("Printed under")
    header = [*labels, "This run", "Published", "Difference", "Tolerance", "Verdict"]
    rows = [itemgetter(*header)(_paper_row(run, cell)) for cell in cells]
    metrics = " and ".join(dict.fromkeys(cell.metric.title for cell in cells))
    title = f"{run.suite.name} against the paper: {metrics}"
    table = Table(title, header, [rows], paper_notes(run, cells), len(labels))
    return Judgement(table, [_paper_record(cell) for cell in cells], paper.outcome(cells))


def _paper_row(run: Run, cell: Comparison) -> dict[str, str]:
    return {
        "Method": cell.method.id,
        "Data": heading(run, cell.scenario),
        "Printed under": cell.theirs.printed_under.capitalize(),
        "This run": cell_text(cell.ours, cell.metric),
        "Published": mean_and_sd(cell.theirs.mean, cell.theirs.std, 2),
        "Difference": f"{cell.difference:+.{cell.metric.decimals}f}" if cell.ours.status == "ok" else "",
        "Tolerance": f"{cell.tolerance:g}",
        "Verdict": cell.verdict,
    }


def _paper_record(cell: Comparison) -> Record:
    return (
        {"method": cell.method.id, **cell.scenario._asdict(), "metric": cell.metric.name}
        | {"mean": cell.ours.mean, "std": cell.ours.std, "published_mean": cell.theirs.mean}
        | {"published_std": cell.theirs.std, "difference": cell.difference, "tolerance": cell.tolerance}
        | {"verdict": cell.verdict, "printed_under": cell.theirs.printed_under}
    )


def agreement(run: Run) -> str:
    """How many cells match the paper, or nothing if it prints none of them."""
    if not (cells := comparisons(run)):
        return ""
    text = f"{sum(cell.is_within_tolerance for cell in cells)} of {len(cells)} cells match the paper"
    if unjudged := [cell for cell in cells if not cell.is_judged]:
        text += (
            f", its numbers read as {unjudged[0].metric.title}. This is the experiment that it describes; the one that "
            f"appears to have been run is `hetbench run --suite {unjudged[0].theirs.table.recipe}`"
        )
    if run.suite.repetitions != PRINTED_SPLITS:
        text += f" (its means are of splits {PRINTED_SPLITS[0]} to {PRINTED_SPLITS[-1]}, and these are not)"
    return f"{text}."


def paper_notes(run: Run, cells: list[Comparison]) -> list[str]:
    tables = dict.fromkeys(cell.theirs.table for cell in cells)
    notes = [table.note for table in tables if table.note]
    notes += [
        f"{c.method.id}, {heading(run, c.scenario)}: {c.explanation}" for c in cells if c.verdict == "miss, explained"
    ]
    judged = [cell for cell in cells if cell.is_judged]
    changed = paper.changed_methods(judged)
    if changed:
        notes.append(f"These methods' settings are not the paper's: {', '.join(changed)}.")
    if run.suite.repetitions != PRINTED_SPLITS or run.suite.seed != 0:
        notes.append("The tolerances are meant for the mean of splits 1 to 10 with seed 0, and this run is not that.")
    for table in dict.fromkeys(cell.theirs.table for cell in cells if not cell.is_judged):
        notes.append(
            "No verdict: this is the protocol that the paper describes, which is not the recipe behind its printed "
            f"numbers. For the verdict, compare {table.recipe}."
        )
    if judged:
        n_printed = sum(cell.table in tables for cell in published().values())
        part = f" The run has {len(judged)} of the {n_printed} printed cells." if len(judged) < n_printed else ""
        notes.append(f"{sum(cell.verdict == 'reproduced' for cell in judged)} of {len(judged)} reproduced.{part}")
    return notes
