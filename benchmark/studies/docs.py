"""`make docs`: rewrites the tables between `<!-- results: … -->` and `<!-- end -->` in the docs, from `results/`."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from hetbench.analysis import paper
from hetbench.analysis.scoreboard import scoreboards
from hetbench.views import tables, words
from hetbench.views.formats import Table, render
from hetbench.views.paper import grid
from studies import agreement, findings
from studies.findings import stored

ROOT = Path(__file__).parents[2]
_BLOCK = re.compile(r"(<!-- results: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(name: str, metric: str | None = None) -> Table:
    return replace(tables.table(scoreboards(stored(name), metric)[0]), notes=())


def beside_paper(name: str) -> Table:
    cells = paper.comparisons(run := stored(name))
    judged = [cell.verdict for cell in cells if cell.is_judged]
    notes = [f"{judged.count('reproduced')} of {len(judged)} reproduced."] if judged else []
    return replace(grid(run, cells), notes=notes)


def _advantage(name: str, metric: str, pairs: list[tuple[str, str]]) -> str:
    """In how many cells the first method of each pair is at least as good, and by how much on average."""
    (view,) = scoreboards(run := stored(name), metric)
    sign = -1 if view.metric.lower_is_better else 1
    gains = [
        sign * (run.cell(a, c, metric).mean - run.cell(b, c, metric).mean) for a, b in pairs for c in run.scenarios
    ]
    return f"{sum(gain >= 0 for gain in gains)} of {len(gains)}, {fmean(gains):+.{view.metric.decimals}f}"


def conclusions() -> Table:
    rows = []
    for claim, a, b in (
        ("Subspace ≥ projection", "s", "g"),
        ("Subspace ≥ HD", "s", "hd"),
        ("Projection ≥ HD", "g", "hd"),
    ):
        binary = [(f"{loss}-{a}", f"{loss}-{b}") for loss in ("exp", "log")]
        multi_label = [(f"pal-{a}-{rate}", f"pal-{b}-{rate}") for rate in ("1", "0.1")]
        on_table_4 = (_advantage("table4", metric, multi_label) for metric in ("auc", "ndcg@3"))
        rows.append([claim, _advantage("table3", "error", binary), *on_table_4])
    regularised = _advantage("table3", "error", [("exp-hd", "adaboost"), ("log-hd", "logitboost")])
    rows.append(["HD reg ≥ unregularised", regularised, "", ""])
    header = ["Claim", "table3, error points", "table4, AUC", "table4, nDCG@3"]
    return Table("Cells in which the claim holds, and the mean advantage", header, [rows])


def auto_on_the_papers_data() -> Table:
    def mean(name: str, method: str, metric: str, n_columns: int) -> float:
        return fmean(stored(name).cell(method, column, metric).mean for column in stored(name).scenarios[:n_columns])

    binary, rows = stored("extended-binary"), []
    for column in binary.scenarios[:4]:
        ours = binary.cell("hetboost-auto", column, "error").mean
        printed = min(cell.mean for (_, where), cell in paper.published().items() if where == column)
        rows.append([f"{words.heading(binary, column)}, error", "The best published", f"{ours:.2f}", f"{printed:.2f}"])
    errors = (f"{mean('extended-binary', method, 'error', 4):.2f}" for method in ("hetboost-auto", "svm"))
    rows.append(["Mean error of those four", "SVM", *errors])
    aucs = (f"{mean('extended-multilabel', method, 'auc', 5):.4f}" for method in ("hetboost-auto", "extra-trees"))
    rows.append(["Mean multi-label AUC", "Extra Trees", *aucs])
    return Table("", ["Score", "Rival", "hetboost-auto", "The rival's"], [rows], label_columns=2)


_KINDS: dict[str, Callable[..., Table]] = {
    "table": table,
    "beside-paper": beside_paper,
    "agreement-by-table": agreement.by_table,
    "agreement-by-column": agreement.by_column,
    "conclusions": conclusions,
    "auto-on-the-papers-data": auto_on_the_papers_data,
    "auto-on-the-collections": findings.auto_on_the_collections,
    "auto-on-numbers": findings.auto_on_numbers,
    "claims-on-numbers": findings.claims_on_numbers,
    "heterogeneity": findings.heterogeneity,
    "guided-sampling": findings.guided_sampling,
    "league": findings.league,
    "claims-on-wide-data": findings.claims_on_wide_data,
    "booster-against-todays": findings.booster_against_todays,
}


def refreshed(text: str) -> str:
    def block(match: re.Match[str]) -> str:
        kind, *arguments = match[2].split()
        return f"{match[1]}\n{render('markdown', [_KINDS[kind](*arguments)], [])}\n\n{match[3]}"

    return _BLOCK.sub(block, text)


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


if __name__ == "__main__":
    for page in pages():
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
