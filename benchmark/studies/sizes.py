"""Finds the data sets on which mixed sizes clearly win or lose, and lists the sizes that cross-validation chose."""

import json
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from hetbench.analysis.statistics import ALPHA, Tally, corrected_p, tally
from hetbench.experiment.store.run import Scenario
from hetbench.views.formats import Table
from hetbench.views.numbers import p_text
from studies.comparisons import SIZE_PAIRS
from studies.findings import HIGHER_IS_BETTER, stored

SUITE = "heterogeneity"
_RATES = "0.1", "1"


class Contrast(NamedTuple):
    """The mean scores of mixed sizes and of one rival, on one data set at one training size."""

    scenario: Scenario
    rival: str
    metric: str
    mixed: float
    theirs: float
    splits: Tally  # those that mixed sizes won, tied and lost
    p: float


@cache
def contrasts() -> list[tuple[Contrast, float]]:
    """Return every contrast with its q-value, from Benjamini and Hochberg's correction over all of them."""
    run, found = stored(SUITE), []
    for scenario in run.scenarios:
        metric = "auc" if run.task(scenario).is_multi_label else "error"
        test_to_train = run.info(scenario).rows / scenario.n_train - 1
        for mixed, rival in SIZE_PAIRS:
            cells = (run.cell(method, scenario, metric).by_rep for method in (mixed, rival))
            ours, theirs = (np.array([scores[rep] for rep in run.suite.repetitions]) for scores in cells)
            gains = ours - theirs if metric in HIGHER_IS_BETTER else theirs - ours
            p = corrected_p(gains, test_to_train)
            found.append(Contrast(scenario, rival, metric, ours.mean(), theirs.mean(), tally(gains), p))
    q_values = false_discovery_control(np.nan_to_num([one.p for one in found], nan=1))
    return list(zip(found, q_values, strict=True))


def clear_results() -> Table:
    """List the contrasts that are significant on their own, the clearest first."""
    rows = []
    for one, q in sorted((pair for pair in contrasts() if pair[0].p < ALPHA), key=lambda pair: pair[0].p):
        scores = [f"AUC {score:.3f}" if one.metric == "auc" else f"{score:.1f}%" for score in (one.mixed, one.theirs)]
        rows.append(
            [one.scenario.dataset, one.rival, *scores, "–".join(map(str, one.splits)), f"{one.p:.4f}", p_text(q)]
        )
    header = ["Data set", "Against", "Mixed sizes", "Rival", "W–T–L in splits", "p", "q"]
    return Table("", header, [rows], label_columns=2)


def every_contrast() -> Table:
    rows = [
        [one.scenario.dataset, str(one.scenario.n_train), one.rival, one.metric]
        + [f"{value:.4g}" for value in (one.mixed, one.theirs, one.p, q)]
        + [" ".join(map(str, _chosen()[one.rival, one.scenario]))]
        for one, q in contrasts()
    ]
    header = ["Data set", "Training rows", "Against", "Metric", "Mixed sizes", "Rival", "p", "q", "Chosen k by split"]
    return Table("", header, [rows])


@cache
def _chosen() -> dict[tuple[str, Scenario], list[int]]:
    """Return the size that each method chose on each split of each scenario."""
    sizes = defaultdict(list)
    for row in stored(SUITE).rows:
        if k := json.loads(row.chosen or "{}").get("k"):
            sizes[row.method, row.scenario].append(k)
    return sizes


def chosen_sizes() -> Table:
    """Summarise the chosen sizes on the paper's data and on each collection."""
    parts = {"The paper's data": ("table3", "table4"), "wide": ("wide",), "small": ("small",)}
    rows = []
    for label, suites in parts.items():
        for rate in _RATES:
            by_scenario = [_chosen()[f"chosen-k-{rate}", each] for suite in suites for each in stored(suite).scenarios]
            sizes = np.concatenate(by_scenario)
            low, median, high = np.quantile(sizes, [0.25, 0.5, 0.75], method="lower")
            agreeing = sum(max(Counter(own).values()) for own in by_scenario) / len(sizes)
            figures = f"{median} ({low} to {high})", str(sizes.max()), f"{np.mean(sizes == 1):.0%}", f"{agreeing:.0%}"
            rows.append([label, rate, *figures])
    header = ["Data", "ε", "Median k (quartiles)", "Largest k", "Splits with k = 1", "Splits with their set's usual k"]
    return Table("", header, [rows], label_columns=2)
