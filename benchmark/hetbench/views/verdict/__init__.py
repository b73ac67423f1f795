"""The verdict as people read it: the answer in a few lines, then a table of the methods, then notes."""

from collections.abc import Sequence
from dataclasses import replace

from hetbench.analysis.verdict import NoVerdict, Verdict
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Aside, Table, render
from hetbench.views.notes import reading_warnings, safeguard_notes
from hetbench.views.verdict.answer import answer
from hetbench.views.verdict.cautions import cautions
from hetbench.views.verdict.columns import records
from hetbench.views.verdict.details import details
from hetbench.views.verdict.diagnostic import accuracy_table
from hetbench.views.verdict.panels import panel_answer
from hetbench.views.verdict.tables import methods_table, sites_table
from hetbench.views.words import heading

__all__ = ["accuracy_table", "records", "render_verdicts", "sites_table", "verdict_table"]


def verdict_table(run: Run, verdict: Verdict | NoVerdict, quote_warnings: bool = True) -> Table:
    """Return the whole verdict as one table, whose summary is the answer.

    `quote_warnings` is false if the warnings from reading the data have already been shown above the verdict.
    """
    title = f"Verdict on {heading(run, verdict.scenario)}"
    warnings = reading_warnings(run, verdict.scenario) if quote_warnings else []
    if verdict.scenario.n_train == min(run.spec(verdict.scenario).train_sizes):
        warnings = [*safeguard_notes(run, verdict.scenario), *warnings]
    if isinstance(verdict, NoVerdict):
        return Table(title, ["No verdict"], [], warnings, summary=[Aside(f"No verdict. {verdict.reason}")])
    summary, other_cautions = answer(run, verdict) + panel_answer(run, verdict), cautions(run, verdict, quote_warnings)
    if other_cautions:
        summary.append(f"Caution: {other_cautions.pop(0)}")
    table = methods_table(run, verdict)
    notes = [*table.notes, *warnings, *other_cautions, *details(run, verdict)]
    return replace(table, title=title, summary=summary, notes=notes)


def render_verdicts(run: Run, verdicts: Sequence[Verdict | NoVerdict], format: str, quote_warnings: bool = True) -> str:
    """Return the verdicts as text in this format. Only the first verdict on a data set quotes its warnings."""
    tables, seen = [], set()
    for verdict in verdicts:
        tables.append(verdict_table(run, verdict, quote_warnings and verdict.scenario.dataset not in seen))
        seen.add(verdict.scenario.dataset)
        if isinstance(verdict, Verdict) and verdict.accuracies:
            tables.append(accuracy_table(run, verdict))
        if isinstance(verdict, Verdict) and verdict.sites:
            tables.append(sites_table(run, verdict))
    return render(format, tables, records(run, verdicts))
