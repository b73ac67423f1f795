"""`make docs` rewrites everything that is computed from results/.

That is the CSV files in `FILES`, the ranks that the verdict uses, and each table between
`<!-- results: KIND ARGUMENTS -->` and `<!-- end -->` in the README and the docs.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.views import tables
from hetbench.views.formats import Table, render
from studies import agreement, claims, comparisons, conclusions, csv_tables, ranks, sizes, summaries, tabarena
from studies.findings import stored

ROOT = Path(__file__).parents[2]
_BLOCK = re.compile(r"(<!-- results: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
_OTHER_SUITES = (
    "shrinkage",
    "extended-binary",
    "extended-multilabel",
    "held-out",
    "heterogeneity",
    "wide",
    "small",
    "numeric",
)


def table(name: str, metric: str | None = None) -> Table:
    return replace(tables.table(scoreboards(stored(name), metric)[0]), notes=())


def scores() -> Table:
    """List the mean score of every method on every data set, for the suites that are not the paper's."""
    rows = []
    for suite in *_OTHER_SUITES, "numeric-catboost":
        for board in scoreboards(stored(suite)):
            for scenario in board.scenarios:
                for method in board.scored(scenario):
                    cell = board.cell(method, scenario)
                    where = [suite, scenario.dataset, str(scenario.n_train), method.id, board.metric.name]
                    rows.append([*where, str(len(cell.by_rep)), f"{cell.mean:.5g}", f"{cell.std:.3g}"])
    return Table("", ["Suite", "Data set", "Training rows", "Method", "Metric", "Splits", "Mean", "SD"], [rows])


def reproduction_time() -> Table:
    """Add up the stored fit times of each method in the paper's suites."""
    rows = []
    for suite in "table3", "table4", "table4-published":
        run = stored(suite)
        for method in run.suite.methods:
            seconds = sum(row.values["seconds"] for row in run.rows if row.method == method.id)
            rows.append([suite, method.id, f"{seconds:.0f}", run.description.processor])
    return Table("", ["Suite", "Method", "All fits, s", "Processor"], [rows])


FILES: dict[str, Callable[[], Table]] = {
    "published-cells": agreement.every_cell,
    "agreement": agreement.by_column,
    "conclusions": conclusions.every_cell,
    "comparisons": comparisons.every_comparison,
    "sizes": sizes.every_contrast,
    "scores": scores,
    "reproduction-time": reproduction_time,
}
_KINDS: dict[str, Callable[..., Table | str]] = {
    "table": table,
    "agreement": agreement.by_table,
    "conclusions": conclusions.summary,
    "svm": conclusions.svm,
    "held-out-groups": conclusions.held_out_groups,
    "comparisons": comparisons.summary,
    "claims": claims.summary,
    "clear-sizes": sizes.clear_results,
    "chosen-sizes": sizes.chosen_sizes,
    "tabarena": tabarena.leaderboard,
    "tabarena-brief": tabarena.brief,
    "sources": summaries.sources,
    "verdict": summaries.verdict,
    "calibration": summaries.calibration,
    "intervals": summaries.intervals,
    "new-rows": summaries.new_rows,
    "bounds": summaries.bounds,
}


def refreshed(text: str) -> str:
    def block(match: re.Match[str]) -> str:
        kind, *arguments = match[2].split()
        contents = _KINDS[kind](*arguments)
        markdown = contents if isinstance(contents, str) else render("markdown", [contents], [])
        return f"{match[1]}\n{markdown}\n\n{match[3]}"

    return _BLOCK.sub(block, text)


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def refresh_pages() -> None:
    for page in pages():
        text = page.read_text(encoding="utf-8")
        if (fresh := refreshed(text)) != text:
            page.write_text(fresh, encoding="utf-8")


if __name__ == "__main__":
    for name, make in FILES.items():
        csv_tables.write(name, make())
    ranks.write()
    refresh_pages()
