"""Tests each of the paper's claims across data sets, each of which counts once."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from hetbench.views.formats import Table
from studies.comparisons import BOOSTER, CLASSIFICATION, Comparison, compare
from studies.conclusions import METRIC_OF, OTHER_CLAIMS, Advantages, Pairs, advantages, papers_claims
from studies.findings import HIGHER_IS_BETTER, with_interval

_PENALTY, _RIVAL = "The penalty adds to shrinkage", "Subspace beats the paper's best rival"
# The collections have the boosters for these claims: the pair for classes, and the pair for regression.
_ON_COLLECTIONS = {
    "Subspace beats HD": ((BOOSTER, "pal-hd-0.1"), ("sq-s", "sq-hd")),
    "Gaussian beats HD": (("pal-g-0.1", "pal-hd-0.1"), ("sq-g", "sq-hd")),
    "Subspace beats Gaussian": ((BOOSTER, "pal-g-0.1"), ("sq-s", "sq-g")),
    _PENALTY: ((BOOSTER, "pal-s-no-penalty"), ("sq-s", "sq-s-no-penalty")),
}
_PAPERS_RIVALS: dict[str, Pairs] = {
    "table3": [("log-s", rival) for rival in ("rase-lda", "rp-lda", "rase-knn", "rp-knn", "random-forest")],
    "table4": [(BOOSTER, rival) for rival in ("cocoa", "ecc", "frakel")],
}
_UNITS = {"error": "error", "auc": "AUC", "ndcg@3": "nDCG@3", "rmse": "RMSE, %"}


def by_dataset(claim: str, suite: str, cells: Advantages) -> Comparison:
    """Average the cells of each data set, since its training sizes and pairs of methods are not independent."""
    metric, means = METRIC_OF[suite], defaultdict(list)
    for (*_, scenario), (advantage, _, _) in cells.items():
        means[scenario.dataset].append(advantage if metric in HIGHER_IS_BETTER else -advantage)
    return Comparison(claim, suite, metric, {name: fmean(values) for name, values in means.items()})


def _evidence() -> Iterator[tuple[str, str, Comparison]]:
    """Yield each claim with the suites that bear on it, and their comparison."""
    found = papers_claims()
    found += [(claim, suite, advantages(suite, pairs)) for claim, suite, pairs in OTHER_CLAIMS if claim == _PENALTY]
    for suite, pairs in _PAPERS_RIVALS.items():
        against_each = [advantages(suite, [pair]) for pair in pairs]
        found.append((_RIVAL, suite, min(against_each, key=lambda cells: sum(mean for mean, _, _ in cells.values()))))
    for claim, suite, cells in found:
        yield claim, suite, by_dataset(claim, suite, cells)
    for claim, (for_classes, for_numbers) in _ON_COLLECTIONS.items():
        yield claim, ", ".join(CLASSIFICATION), compare(CLASSIFICATION, *for_classes, "error")
        yield claim, "numeric", compare(["numeric"], *for_numbers, "rmse")


def summary() -> Table:
    groups: dict[str, list[list[str]]] = defaultdict(list)
    for claim, suites, one in _evidence():
        difference = with_interval(one.estimate, 3 if one.metric in HIGHER_IS_BETTER else 1)
        first = "" if groups[claim] else claim
        groups[claim].append(
            [first, suites, _UNITS[one.metric], "–".join(map(str, one.tally)), difference, one.reading]
        )
    header = ["Claim", "Suite", "Metric", "W–T–L", "Difference (95% interval)", "Reading"]
    return Table("", header, [[row for rows in groups.values() for row in rows]], label_columns=3)
