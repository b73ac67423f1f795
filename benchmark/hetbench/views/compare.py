"""What `hetbench compare` prints: a run against a baseline, or against the paper."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hetbench.analysis.gating import gate, paper
from hetbench.analysis.gating.gate import Change, ExactChange, Outcome
from hetbench.analysis.scores.variants import flat_settings
from hetbench.core.errors import InputError
from hetbench.core.text import count, listed
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.formats import Aside, Record, Styled, Table
from hetbench.views.numbers import decimals_to_show
from hetbench.views.paper import grids, paper_record
from hetbench.views.words import heading

_EXPLANATIONS = {
    "missing": "the baseline has these results, and the run does not. To judge only what both have, add --partial.",
    "not comparable": "the data, the splits or the tuning differ from the baseline's. Rerun the baseline on this data. "
    "If an earlier release made it from your own file, you can instead repeat the run with --paper-protocol.",
    "other processor": "times can be compared only if one processor computed both runs. Rerun the baseline here.",
    "not recorded": "one of the runs has no value of this metric. Rerun it, or choose another --metric.",
    "too few pairs": f"a cell needs {gate.MIN_PAIRS} splits with a score in both runs. One is enough under "
    "--exact, or for a deterministic method. See --reps and --first-rep.",
    "too noisy": f"the changes vary so much between splits that the threshold is over {gate.WIDEST} tolerances, or "
    f"that a loss of over {gate.GROSS} lies within it. Compare more splits, or raise --tolerance.",
}


class Judgement(NamedTuple):
    """The result of comparing a run with a baseline or the paper, as tables, as records and as an outcome."""

    tables: list[Table]
    records: list[Record]
    outcome: Outcome


def against_baseline(
    run: Run, baseline: Run, metrics: Sequence[str], tolerance: float | None, partial: bool
) -> Judgement:
    """Judge whether each cell is worse than in the baseline, with a table for each metric."""
    changes = gate.changes(run, baseline, metrics, tolerance, partial)
    tables = []
    for metric in dict.fromkeys(change.metric for change in changes):
        own = [change for change in changes if change.metric == metric]
        header = ["Method", "Data", "Pairs", "Run", "Baseline", "Change", "Threshold", "Verdict"]
        rows = [_change_row(baseline, change) for change in own]
        tables.append(Table(_title(run, baseline, changes, metric.title), header, [rows], label_columns=2))
    notes = [*_changed_settings(run, baseline), *_left_out(changes, metrics), *_noise_notes(changes)]
    if costs := dict.fromkeys(change.metric.name_in_text for change in changes if change.metric.is_cost):
        notes.append(f"The figures for {listed(costs)} are medians over the splits.")
    if tolerance is not None and (extra := dict.fromkeys(c.metric.name for c in changes if c.is_extra)):
        notes.append(f"The given tolerance is for the first metric. The default ones apply to {listed(extra)}.")
    notes += _summary(baseline, changes)
    tables[-1] = replace(tables[-1], notes=notes)
    return Judgement(tables, [_change_record(change) for change in changes], gate.outcome(changes))


def exactly_against_baseline(run: Run, baseline: Run, metrics: Sequence[str], partial: bool) -> Judgement:
    """Judge whether any score has changed at all. An unchanged cell gets one row, however many metrics it has."""
    changes = gate.exact_changes(run, baseline, metrics, partial)
    by_cell: dict[tuple[str, Scenario], list[ExactChange]] = {}
    for change in changes:
        by_cell.setdefault((change.method, change.scenario), []).append(change)
    shown = [c for own in by_cell.values() for c in [other for other in own if other.verdict != "same"] or own[:1]]
    header = ["Method", "Data", "Metric", "Splits changed", "Run", "Baseline", "Largest change", "Verdict"]
    names = ", ".join(dict.fromkeys(change.metric.name for change in changes))
    notes = [*_changed_settings(run, baseline), f"Each split was compared to within {gate.EXACT:g}, on: {names}."]
    notes += _left_out(changes, metrics)
    rows = [_exact_row(baseline, change) for change in shown]
    table = Table(_title(run, baseline, changes, "exactly"), header, [rows], notes + _summary(baseline, changes), 3)
    return Judgement([table], [_change_record(change) for change in changes], gate.outcome(changes))


def _title(run: Run, baseline: Run, changes: Sequence[Change], how: str) -> str:
    return f"{gate.outcome(changes)}: {run.suite.name} against the baseline {baseline.suite.name} ({how})"


def _change_record(change: Change) -> Record:
    new, old = change.means
    cell = {"method": change.method, **change.scenario._asdict(), "metric": change.metric.name}
    means = {"pairs": len(change.pairs), "mean": new, "baseline_mean": old, "change": new - old}
    return cell | means | {"threshold": change.threshold, "verdict": change.verdict}


def _number(change: Change, value: float) -> str:
    return "" if math.isnan(value) else f"{value:.{change.at_size.decimals}f}"


def _difference(change: Change, value: float) -> str:
    return "" if math.isnan(value) else f"{value:+z.{decimals_to_show(value, change.at_size.decimals)}f}"


def _in_words(change: Change) -> str:
    """Return the change's verdict for people. Only the exact comparison says "same", as noise can hide a change."""
    return "no clear change" if change.verdict == "same" and not isinstance(change, ExactChange) else change.verdict


def _verdict(change: Change) -> Styled:
    return Styled(_in_words(change), "bold" if change.verdict in gate.ALARMS else None)


def _change_row(baseline: Run, change: Change) -> list[str | Styled]:
    new, old = change.means
    numbers = [_number(change, new), _number(change, old), _difference(change, new - old)]
    numbers.append(_number(change, change.threshold))
    return [change.method, heading(baseline, change.scenario), str(len(change.pairs)), *numbers, _verdict(change)]


def _exact_row(baseline: Run, change: ExactChange) -> list[str | Styled]:
    labels = [change.method, heading(baseline, change.scenario), change.metric.name]
    splits = f"{change.n_changed} of {len(change.pairs) + change.n_unpaired}" if change.can_be_judged else ""
    largest = f"{change.largest:+.3g}" if change.verdict == "changed" and change.pairs else ""
    return [*labels, splits, *(_number(change, mean) for mean in change.means), largest, _verdict(change)]


def _changed_settings(run: Run, baseline: Run) -> list[str]:
    notes, before = [], {method.id: flat_settings(method) for method in baseline.suite.methods}
    for id, new in ((method.id, flat_settings(method)) for method in run.suite.methods):
        old = before.get(id, new)
        differing = [name for name in old | new if old.get(name) != new.get(name)]
        if differing:
            described = (f"{name} is {new.get(name, 'default')}, was {old.get(name, 'default')}" for name in differing)
            notes.append(f"Changed settings of {id}: {'; '.join(described)}.")
    if run.suite.seed != baseline.suite.seed:
        notes.append(f"The seed is {run.suite.seed}, and was {baseline.suite.seed}.")
    return notes


def _left_out(changes: Sequence[Change], metrics: Sequence[str]) -> list[str]:
    """Name the requested metrics that a method lacks in both runs, so that nobody trusts the gate to judge them."""
    compared = {(change.method, change.metric.name) for change in changes}
    ids = dict.fromkeys(change.method for change in changes if not change.is_missing)
    lacking = {name: [id for id in ids if (id, name) not in compared] for name in metrics}
    return [f"Not compared, as neither run has it: {name} of {listed(own)}." for name, own in lacking.items() if own]


def _noise_notes(changes: Sequence[Change]) -> list[str]:
    """Say which methods were allowed no noise, and which losses were put down to noise."""
    judged = [change for change in changes if change.can_be_judged and not change.metric.is_cost]
    excused = [change for change in judged if change.is_excused_by_noise]
    seeded = [change for change in excused if not change.is_deterministic]
    texts = {
        "Deterministic, so any loss beyond the tolerance fails: {}.": [c for c in judged if not c.has_noise],
        "Worse by more than the tolerance, but by no more than another processor's rounding might explain: {}. "
        "A baseline from this processor would settle it.": [c for c in excused if c.is_deterministic],
        "Worse by more than the tolerance, but by no more than a change of seed might explain: {}.": seeded,
    }
    notes = [text.format(listed(dict.fromkeys(c.method for c in own))) for text, own in texts.items() if own]
    return [*notes, Aside("If no number should have moved, use --exact.")] if seeded else notes


def tally(changes: Sequence[Change]) -> str:
    """Count the changes by their verdict, in words."""
    return ", ".join(f"{number} {words}" for words, number in Counter(map(_in_words, changes)).items())


def _summary(baseline: Run, changes: Sequence[Change]) -> list[str]:
    """Return the closing notes: what each problem means, how much of the baseline was covered, and the outcome."""
    verdicts = {change.verdict for change in changes}
    trials = [row for row in baseline.rows if row.status != "n/a"]
    n_cells = len({(row.method, row.scenario) for row in trials})
    pairs: Counter[tuple[str, Scenario]] = Counter()  # for each cell, the most pairs that any metric has
    for change in (change for change in changes if not change.is_missing):
        cell = change.method, change.scenario
        pairs[cell] = max(pairs[cell], len(change.pairs) if change.is_comparable else 0)
    notes = [Aside(f"{verdict.capitalize()}: {why}") for verdict, why in _EXPLANATIONS.items() if verdict in verdicts]
    return [
        *notes,
        f"The run covers {len(pairs)} of the baseline's {count(n_cells, 'cell')} "
        f"and {pairs.total()} of its {count(len(trials), 'trial')}.",
        f"{gate.outcome(changes)}: {tally(changes)}.",
    ]


def against_paper(run: Run) -> Judgement:
    """Judge each cell of the run that the paper prints."""
    cells = paper.comparisons(run)
    if not cells:
        recipes = " or ".join(table.recipe for table in paper.facts().tables.values())
        raise InputError(
            "nothing-to-compare", "The paper prints none of this run's cells.", f"Compare a run of {recipes}."
        )
    return Judgement(grids(run), [paper_record(cell) for cell in cells], paper.outcome(cells))
