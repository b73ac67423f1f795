"""The tables of means, with the paper's numbers beside those of the same metric."""

from dataclasses import dataclass, replace

from hetbench.experiment.run import Column, Run
from hetbench.report import paper
from hetbench.report.formats import Cell, Table
from hetbench.report.tables import View, mean_and_sd, table

_EMPHASIS = "Bold: the best. Italics: the second best, if within one sd of the best."


@dataclass(frozen=True)
class Annotated(Cell):
    aside: str = ""


def _own_part(view: View) -> Run:
    """So that the notes on a mixed run's Table 3 cells say nothing of its Table 4 cells."""
    run, names = view.run, {column.dataset for column in view.columns}
    datasets = tuple(spec for spec in run.suite.datasets if spec.name in names)
    suite = run.suite.model_copy(update={"datasets": datasets, "methods": tuple(view.methods)})
    return Run(run.description.model_copy(update={"suite": suite}), run.rows)


def published_cells(view: View) -> dict[tuple[str, Column], paper.Comparison]:
    """Only in the view's own metric: Table 4's nDCG@3 must never stand beside an AUC."""
    return {(c.method.id, c.column): c for c in paper.comparisons(_own_part(view)) if c.metric == view.metric}


def result_tables(view: View) -> list[Table]:
    """The view's table and, if the paper prints its cells in another metric, a second one in that metric."""
    printed, own = paper.comparisons(_own_part(view)), table(view)
    if len(view.methods) > 1:
        own = replace(own, notes=[_EMPHASIS, *own.notes])
    if not printed:
        return [own]
    if printed[0].metric == view.metric:
        return [_with_published(view, own)]
    as_printed = replace(view, metric=printed[0].metric)
    second = table(as_printed)
    notes = [f"The published values are {as_printed.metric.title}, so this table shows the same fits by that metric."]
    notes += [note for note in second.notes if note not in own.notes]
    return [own, _with_published(as_printed, replace(second, notes=notes))]


def _with_published(view: View, plain: Table) -> Table:
    printed, methods = published_cells(view), iter(view.methods)

    def annotated(cell: str | Cell, comparison: paper.Comparison | None) -> str | Cell:
        if comparison is None or isinstance(cell, str):
            return cell
        miss = f" ({comparison.verdict})" if comparison.verdict.startswith("miss") else ""
        theirs = mean_and_sd(comparison.theirs.mean, comparison.theirs.std, 2)
        return Annotated(cell.text, cell.emphasis, f"published {theirs}{miss}")

    def row(cells: list[str | Cell], method_id: str) -> list[str | Cell]:
        values = zip(cells[plain.label_columns :], view.columns, strict=True)
        return [*cells[: plain.label_columns], *(annotated(c, printed.get((method_id, at))) for c, at in values)]

    sections = [[row(list(cells), next(methods).id) for cells in section] for section in plain.sections]
    source = "Published values are those printed by Reeve, Kabán and Bootkrajang (2022), and not computed here."
    if any(comparison.is_judged for comparison in printed.values()):
        least = paper.LEAST_TOLERANCE[view.metric.name]
        source += f" A cell is reproduced within the larger of its published sd and {least:g}."
    comparison_table, _, _ = paper.against_paper(_own_part(view))
    return replace(plain, sections=sections, notes=[*plain.notes, source, *comparison_table.notes])
