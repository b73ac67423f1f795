"""The report's tables of a run's mean scores, with any published values, and of how the run was made."""

import json
from dataclasses import dataclass, replace
from typing import Any

from hetbench.analysis.gating import paper
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.experiment.plan.suite import DataSpec, MethodSpec
from hetbench.experiment.store.run import Part, Run, Scenario
from hetbench.views.designs import design_words
from hetbench.views.formats import Styled, Table
from hetbench.views.league import league_table
from hetbench.views.notes import without_reading_warnings
from hetbench.views.paper import paper_notes, published_text
from hetbench.views.show import overview
from hetbench.views.tables import EMPHASIS, table
from hetbench.views.tasks import task_words


@dataclass(frozen=True)
class Annotated(Styled):
    """A cell with a remark in small type under its text."""

    aside: str = ""


def result_tables(board: Scoreboard) -> list[Table]:
    """Return the scoreboard's table, and a second one if the paper prints its cells in another metric."""
    if board.is_league:
        return [league_table(board)]
    printed = paper.comparisons_on(board)
    own = table(board) if printed else overview(board)[0]
    own = replace(own, notes=without_reading_warnings(own.notes))  # The verdicts above the table quote them.
    if len(board.methods) > 1:
        own = replace(own, notes=[EMPHASIS, *own.notes])
    if not printed:
        return [own]
    if printed[0].metric == board.metric:
        return [_with_published(board, own)]
    as_printed = replace(board, metric=printed[0].metric)
    second = table(as_printed)
    notes = [f"The published values are {as_printed.metric.title}, so this table shows the same fits by that metric."]
    notes += [note for note in without_reading_warnings(second.notes) if note not in own.notes]
    return [own, _with_published(as_printed, replace(second, notes=notes))]


def _with_published(board: Scoreboard, plain: Table) -> Table:
    """Return the table with the paper's value under each cell that the paper prints."""
    printed, methods = paper.published_cells(board), iter(board.methods)

    def annotated(cell: str | Styled, comparison: paper.Comparison | None) -> str | Styled:
        if comparison is None or isinstance(cell, str):
            return cell
        miss = f" ({comparison.verdict})" if comparison.is_miss else ""
        return Annotated(cell.text, cell.emphasis, f"published {published_text(comparison)}{miss}")

    def row(cells: list[str | Styled], method_id: str) -> list[str | Styled]:
        values = zip(cells[plain.label_columns :], board.scenarios, strict=True)
        return [*cells[: plain.label_columns], *(annotated(c, printed.get((method_id, at))) for c, at in values)]

    sections = [[row(list(cells), next(methods).id) for cells in section] for section in plain.sections]
    source = "Published values are those printed by Reeve, Kabán and Bootkrajang (2022), and not computed here."
    verdicts = paper_notes(board.run, paper.comparisons_on(board))
    return replace(plain, sections=sections, notes=[*plain.notes, source, *verdicts])


def facts(run: Run) -> dict[str, str]:
    """Return the run's splits, trials, seed, processor and versions, by their headings."""
    description, numbers = run.description, dict.fromkeys(map(run.for_choosing.splits, run.scenarios))
    statuses = [row.status for row in run.rows]
    shared = {
        "Splits": " or ".join(f"{reps[0]} to {reps[-1]}" if len(reps) > 1 else str(reps[0]) for reps in numbers),
        "Trials": ", ".join(f"{statuses.count(status):,} {status}" for status in dict.fromkeys(statuses)),
    }
    return shared if description.parts else shared | _facts_of(run.parts[0])


def _facts_of(part: Part) -> dict[str, str]:
    versions = ", ".join(f"{name} {version}" for name, version in part.versions.items())
    return {"Seed": str(part.seed), "Processor": part.processor, "Versions": versions}


def provenance_tables(run: Run) -> list[Table]:
    """Return the tables of the run's data sets and methods, and of any merged runs and failed trials."""
    datasets = [_dataset_row(run, spec) for spec in run.suite.datasets]
    methods = [[m.id, m.full_label, m.about, _settings(m)] for m in run.suite.methods]
    tables = [
        Table("Data", ["Name", "Task", "Size", "Training rows", "Test rows", "Checksum"], [datasets], label_columns=6),
        Table("Methods", ["Id", "Label", "About", "Estimator"], [methods], label_columns=4),
    ]
    if parts := run.description.parts:
        rows = [[part.command, ", ".join(part.methods), *_facts_of(part).values()] for part in parts]
        header = ["Command", "Methods", *_facts_of(parts[0])]
        tables.insert(0, Table("The merged runs", header, [rows], label_columns=5))
    failures: dict[tuple[str, ...], list[str]] = {}
    for row in run.rows:
        if row.status == "failed":
            failures.setdefault((row.method, f"{row.dataset}, n = {row.n_train}", row.cause), []).append(str(row.rep))
    if failures:
        rows = [[*what, ", ".join(reps)] for what, reps in failures.items()]
        tables.append(Table("Failed trials", ["Method", "Data", "Cause", "Splits"], [rows], label_columns=4))
    return tables


def _dataset_row(run: Run, spec: DataSpec) -> list[str]:
    scenario = Scenario(spec.name, spec.train_sizes[0])
    info, task, design = run.info(scenario), run.task(scenario), run.design(scenario)
    return [
        f"{spec.name} ({spec.file})" if spec.file else spec.name,
        task_words(task).kind(info.outputs),
        f"{info.rows:,} rows × {info.features:,} features",
        ("" if design.has_exact_size else "about ") + " or ".join(f"{n:,}" for n in spec.train_sizes),
        design_words(run, scenario).test_rows(),
        info.checksum[:12],
    ]


def _settings(method: MethodSpec) -> str:
    """Write the method's estimator as a call with its parameters, followed by what is tuned."""

    def listed(values: dict[str, Any], relation: str) -> str:
        return ", ".join(f"{key}{relation}{json.dumps(value, ensure_ascii=False)}" for key, value in values.items())

    text = method.runs + (f"({listed(method.params, '=')})" if method.params or not method.command else "")
    text += f"; tunes {listed(method.grid, ' over ')}" if method.grid else ""
    text += f"; prepares the features as {method.prepare}" if method.prepare else ""
    text += "; takes the raw columns" if method.raw_columns else ""
    return text + (f"; fits on {method.subsample:.0%} of the training rows" if method.subsample else "")
