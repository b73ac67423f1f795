"""How much it means that a published cell is "reproduced": how loose the tolerance is, and whether the ranks agree."""

from collections import Counter, defaultdict
from statistics import fmean

from scipy.stats import spearmanr

from hetbench.analysis import paper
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
    """Whether our mean in one row lies within the tolerance of the printed number in another, or in the same."""
    return abs(ours.ours.mean - printed.theirs.mean) <= printed.tolerance


def wrong_rows_that_pass(column: Column) -> list[bool]:
    return [would_pass(ours, printed) for ours in column for printed in column if ours is not printed]


def rank_agreement(column: Column) -> tuple[float, float]:
    """Spearman's coefficient, and its one-sided p-value."""
    found = spearmanr([cell.ours.mean for cell in column], [cell.theirs.mean for cell in column], alternative="greater")
    return found.statistic, found.pvalue


def by_column() -> Table:
    rows = []
    for name, suite in SUITES.items():
        for title, column in columns(suite).items():
            coefficient, p = rank_agreement(column)
            passing = f"{fmean(wrong_rows_that_pass(column)):.0%}"
            rows.append([name, title, passing, f"{coefficient:.2f}", f"{p:.3f}" if p >= 0.001 else "below 0.001"])
    return Table("", ["Table", "Column", "Wrong rows that pass", "Rank agreement", "p"], [rows], label_columns=2)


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
    header = ["Printed", "Cells within tolerance", "Most that one row alone passes", "Rank agreement: mean (range)"]
    return Table("", header, [rows])
