"""Tests the paper's conclusions, and ours, on the paper's own data, by comparing methods split by split."""

from hetbench.analysis.gating import paper
from hetbench.experiment.store.run import Scenario
from hetbench.views.formats import Table
from hetbench.views.words import heading
from studies.findings import HIGHER_IS_BETTER, Estimate, estimate, paired, stored, with_interval

METRIC_OF = {
    "table3": "error",
    "table4": "auc",
    "table4-published": "ndcg@3",
    "shrinkage": "error",
    "extended-multilabel": "auc",
}
Pairs = list[tuple[str, str]]


def _of_projections(claim: str, first: str, second: str) -> list[tuple[str, str, Pairs]]:
    return [
        (claim, "table3", [(f"{loss}-{first}", f"{loss}-{second}") for loss in ("exp", "log")]),
        (claim, "table4", [(f"pal-{first}-{rate}", f"pal-{second}-{rate}") for rate in ("1", "0.1")]),
    ]


# Each claim has a suite, and pairs of methods of which it says that the first is better.
PAPERS_CLAIMS = [
    *_of_projections("Subspace beats HD", "s", "hd"),
    *_of_projections("Gaussian beats HD", "g", "hd"),
    *_of_projections("Subspace beats Gaussian", "s", "g"),
    ("Logistic beats exponential", "table3", [(f"log-{kind}", f"exp-{kind}") for kind in ("s", "g", "hd")]),
    ("Regularised beats unregularised", "table3", [("exp-hd", "adaboost"), ("log-hd", "logitboost")]),
]
OTHER_CLAIMS = [
    ("Shrinkage alone helps", "shrinkage", [("adaboost-shrunk", "adaboost"), ("logitboost-shrunk", "logitboost")]),
    ("The penalty alone helps", "shrinkage", [("exp-hd-unshrunk", "adaboost"), ("log-hd-unshrunk", "logitboost")]),
    ("The penalty adds to shrinkage", "shrinkage", [("exp-hd", "adaboost-shrunk"), ("log-hd", "logitboost-shrunk")]),
    ("Extra Trees is better", "extended-multilabel", [("extra-trees", "pal-s-0.1"), ("extra-trees", "cocoa")]),
]

# The key is the two methods and the scenario. A positive advantage favours the claim.
Advantages = dict[tuple[str, str, Scenario], Estimate]


def advantages(suite: str, pairs: Pairs) -> Advantages:
    """Return how much better the first method of each pair scores than the second, in each scenario."""
    sign = 1 if METRIC_OF[suite] in HIGHER_IS_BETTER else -1
    return {
        (first, second, scenario): estimate(sign * (ours - theirs))
        for first, second in pairs
        for scenario, (ours, theirs) in paired([suite], first, second, METRIC_OF[suite]).items()
    }


def robustness(suite: str, kind: str) -> Advantages:
    """Return how much less a compressed booster loses than HD does when ε goes from 0.1 to 1."""
    own, hd = (paired([suite], f"pal-{name}-0.1", f"pal-{name}-1", METRIC_OF[suite]) for name in (kind, "hd"))
    found = {}
    for scenario in own:
        own_loss, hd_loss = (shrunk - unshrunk for shrunk, unshrunk in (own[scenario], hd[scenario]))
        found[f"pal-{kind}", "pal-hd", scenario] = estimate(hd_loss - own_loss)
    return found


def papers_claims() -> list[tuple[str, str, Advantages]]:
    found = [(claim, suite, advantages(suite, pairs)) for claim, suite, pairs in PAPERS_CLAIMS]
    for kind, name in ("s", "Subspace"), ("g", "Gaussian"):
        for suite in "table4", "table4-published":
            found.append((f"{name} is more robust to ε than HD", suite, robustness(suite, kind)))
    return found


def summary() -> Table:
    rows = []
    for claim, suite, cells in papers_claims():
        means, lows, highs = zip(*cells.values(), strict=True)
        ahead = f"{sum(mean > 0 for mean in means)} of {len(means)}"
        clear = str(sum(low > 0 for low in lows)), str(sum(high < 0 for high in highs))
        rows.append([claim, suite, ahead, *clear])
    header = ["Claim", "Suite", "Cells in favour", "Clearly for", "Clearly against"]
    return Table("", header, [rows], label_columns=2)


def every_cell() -> Table:
    others = [(claim, suite, advantages(suite, pairs)) for claim, suite, pairs in OTHER_CLAIMS]
    rows = [
        [claim, suite, METRIC_OF[suite], first, second, scenario.dataset, str(scenario.n_train)]
        + [f"{value:.4f}" for value in found]
        for claim, suite, cells in papers_claims() + others
        for (first, second, scenario), found in cells.items()
    ]
    header = ["Claim", "Suite", "Metric", "Method", "Against", "Data set", "Training rows"]
    return Table("", [*header, "Advantage", "95% low", "95% high"], [rows])


def svm() -> Table:
    """Compare the tuned SVM with the best printed cell of each column of Table 3, and with our subspace booster."""
    run, rows = stored("extended-binary"), []
    pairs = paired(["extended-binary"], "svm", "log-s", "error")
    for scenario in stored("table3").scenarios:
        cells = [cell for cell in paper.comparisons(stored("table3")) if cell.scenario == scenario]
        best = min(cells, key=lambda cell: cell.theirs.mean)
        errors, boosters = pairs[scenario]
        figures = errors.mean(), best.theirs.mean, best.theirs.mean - errors.mean(), best.tolerance
        difference = with_interval(estimate(errors - boosters), 2)
        rows.append([heading(run, scenario), *(f"{figure:.2f}" for figure in figures), difference])
    header = ["Test error, %", "SVM", "Best published", "Margin", "Tolerance", "SVM − our Log s reg (95% interval)"]
    return Table("", header, [rows])


def held_out_groups() -> Table:
    """Set the errors on random splits beside those with whole animals or molecules held out."""
    run = stored("extended-binary")
    by_data = {scenario.dataset: scenario for scenario in run.scenarios}  # This keeps the larger training size.
    scenarios = [by_data[name] for name in ("mice", "mice-by-animal", "musk", "musk-by-molecule")]
    rows = []
    for method in "log-s", "svm", "extra-trees", "dummy":
        cells = [run.cell(method, scenario, "error") for scenario in scenarios]
        rows.append([method, *(f"{cell.mean:.1f} ± {cell.std:.1f}" for cell in cells)])
    return Table("", ["Test error, %", *(heading(run, scenario) for scenario in scenarios)], [rows])
