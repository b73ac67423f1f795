"""Measures how well our tables agree with the published ones, and how much that agreement means."""

from collections import Counter, defaultdict
from statistics import fmean

from scipy.stats import spearmanr

from hetbench.analysis.gating import paper
from hetbench.views.formats import Table
from hetbench.views.words import heading
from studies.findings import stored

SUITES = {"Table 3": "table3", "Table 4": "table4-published"}

Column = list[paper.Comparison]


def columns(suite: str) -> dict[str, Column]:
    run, by_heading = stored(suite), defaultdict(list)
    for cell in paper.comparisons(run):
        by_heading[heading(run, cell.scenario)].append(cell)
    return by_heading


def would_pass(ours: paper.Comparison, printed: paper.Comparison) -> bool:
    """Return whether our mean for one method lies within the tolerance of a printed cell, which may be another's."""
    return abs(ours.ours.mean - printed.theirs.mean) <= printed.tolerance


def wrong_rows_that_pass(column: Column) -> list[bool]:
    return [would_pass(ours, printed) for ours in column for printed in column if ours is not printed]


def rank_agreement(column: Column) -> tuple[float, float]:
    """Return Spearman's correlation between our means and the printed ones, and its one-sided p-value."""
    found = spearmanr([cell.ours.mean for cell in column], [cell.theirs.mean for cell in column], alternative="greater")
    return found.statistic, found.pvalue


def every_cell() -> Table:
    rows = []
    for suite in "table3", "table4-published", "table4":
        for cell in paper.comparisons(stored(suite)):
            where = [suite, cell.method.id, cell.scenario.dataset, str(cell.scenario.n_train), cell.metric.name]
            figures = cell.ours.mean, cell.ours.std, cell.theirs.mean, cell.theirs.std, cell.tolerance
            rows.append([*where, *(f"{figure:.4g}" for figure in figures), cell.verdict if cell.is_judged else ""])
    header = ["Suite", "Method", "Data set", "Training rows", "Metric", "Our mean", "Our SD"]
    return Table("", [*header, "Published mean", "Published SD", "Tolerance", "Verdict"], [rows])


def by_column() -> Table:
    rows = []
    for name, suite in SUITES.items():
        for title, column in columns(suite).items():
            coefficient, p = rank_agreement(column)
            passing = 100 * fmean(wrong_rows_that_pass(column))
            rows.append([name, title, f"{passing:.0f}", f"{coefficient:.2f}", f"{p:.2g}"])
    return Table("", ["Table", "Column", "Wrong methods that pass, %", "Rank correlation", "p"], [rows])


def by_table() -> Table:
    rows = []
    for name, suite in SUITES.items():
        table = list(columns(suite).values())
        cells = [cell for column in table for cell in column]
        passes = Counter(
            ours.method.full_label
            for column in table
            for ours in column
            for printed in column
            if would_pass(ours, printed)
        )
        method, most = passes.most_common(1)[0]
        coefficients = [rank_agreement(column)[0] for column in table]
        rows.append(
            [
                name,
                f"{sum(would_pass(cell, cell) for cell in cells)} of {len(cells)}",
                f"{most} of {len(cells)} ({method})",
                f"{fmean(coefficients):.2f} ({min(coefficients):.2f} to {max(coefficients):.2f})",
            ]
        )
    header = ["", "Cells reproduced", "Cells that one method alone would match", "Rank correlation: mean (range)"]
    return Table("", header, [rows])
