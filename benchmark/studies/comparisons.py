"""Compares methods across many data sets, each of which counts once."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np

from hetbench.analysis.statistics import Tally, holm, signed_rank_p, tally
from hetbench.core.arrays import Doubles
from hetbench.views.formats import Table
from hetbench.views.numbers import p_text, signed
from studies.findings import AUTO, HIGHER_IS_BETTER, Estimate, estimate, paired, stored, with_interval

CLASSIFICATION, REGRESSION = ("wide", "small"), ("numeric", "numeric-catboost")
BOOSTER, STACK = "pal-s-0.1", "stack"
SIZE_PAIRS = [
    (f"pal-s-{rate}", f"{change}-{rate}")
    for rate in ("0.1", "1")
    for change in ("mean-k", "largest-k", "chosen-k", "flat-penalty")
]
# A mean difference within this margin counts as none. It is twice the gate's tolerance.
MARGINS = {"error": 1, "auc": 0.01, "ndcg@3": 0.01, "rmse": 2}
_FEWEST_DATASETS = 5  # With fewer, an interval may be narrow only because they happen to agree.


@dataclass(frozen=True)
class Comparison:
    """A comparison holds one method's score minus another's, by data set. For RMSE it holds the log of their ratio."""

    label: str
    against: str
    metric: str
    by_dataset: dict[str, float]

    @property
    def differences(self) -> Doubles:
        return np.array(list(self.by_dataset.values()))

    @property
    def tally(self) -> Tally:
        return tally(self.differences if self.metric in HIGHER_IS_BETTER else -self.differences)

    @property
    def estimate(self) -> Estimate:
        mean, low, high = map(self._shown, estimate(self.differences))
        return mean, low, high

    @property
    def reading(self) -> str:
        """What the interval says of the first method. It tells no difference from too little data by the margin."""
        if len(self.by_dataset) < _FEWEST_DATASETS:
            return "not enough data"
        _, low, high = self.estimate
        is_small = max(-low, high) < MARGINS[self.metric]
        if low > 0 or high < 0:
            word = "better" if (low > 0) == (self.metric in HIGHER_IS_BETTER) else "worse"
            return f"slightly {word}" if is_small else word
        return "no difference" if is_small else "not enough data"

    def without_the_most_influential(self) -> tuple[str, float]:
        """Return the data set that adds most to the mean difference, and the mean difference without it."""
        choose = max if self.differences.mean() > 0 else min
        name = choose(self.by_dataset, key=self.by_dataset.__getitem__)
        return name, self._shown(fmean(value for other, value in self.by_dataset.items() if other != name))

    def _shown(self, difference: float) -> float:
        return 100 * math.expm1(difference) if self.metric == "rmse" else difference


def compare(
    suites: Sequence[str], first: str, second: str, metric: str, only: Collection[str] = (), label: str = ""
) -> Comparison:
    """Compare two methods on the data sets that both were run on, or on `only` those named."""
    by_size = defaultdict(list)
    for scenario, (ours, theirs) in paired(suites, first, second, metric).items():
        if not only or scenario.dataset in only:
            difference = math.log(ours.mean() / theirs.mean()) if metric == "rmse" else ours.mean() - theirs.mean()
            by_size[scenario.dataset].append(difference)
    return Comparison(label or first, second, metric, {name: fmean(values) for name, values in by_size.items()})


def _datasets(suites: Sequence[str]) -> set[str]:
    return {scenario.dataset for suite in suites for scenario in stored(suite).scenarios}


def wide_data(metric: str) -> list[Comparison]:
    run = stored("wide")
    only = [scenario.dataset for scenario in run.scenarios if run.info(scenario).features > run.info(scenario).rows]
    pairs = (BOOSTER, "pal-hd-0.1"), ("pal-g-0.1", "pal-hd-0.1"), (BOOSTER, "pal-s-no-penalty")
    return [compare(["wide"], *pair, metric, only) for pair in pairs]


def standard_methods(metric: str) -> list[Comparison]:
    ids = [method.id for method in stored("small").suite.methods]
    rivals = [id for id in ids if not id.startswith(("pal-", "guided-", AUTO, "dummy"))]
    return [compare(CLASSIFICATION, BOOSTER, rival, metric) for rival in rivals]


def guided_sampling(metric: str) -> list[Comparison]:
    suites, uniform = (["numeric"], "sq-s") if metric == "rmse" else (list(CLASSIFICATION), BOOSTER)
    return [compare([suite], "guided-s", uniform, metric, label=f"guided-s on {suite}") for suite in suites]


def mixed_sizes(metric: str, only: Collection[str] = ()) -> list[Comparison]:
    only = only or _datasets(["heterogeneity"]) - _datasets(["table4"])
    return [compare(["heterogeneity"], *pair, metric, only) for pair in SIZE_PAIRS]


def regression(metric: str) -> list[Comparison]:
    rivals = "ridge", "elastic-net", "pls", "svm", "extra-trees", "lightgbm", STACK
    return [compare(["numeric"], "sq-s", rival, metric) for rival in rivals]


def _against_the_best(method: str, metric: str, names: set[str], label: str) -> list[Comparison]:
    """Compare a method with the best single rival, and with the best rival on each of these data sets."""
    suites = REGRESSION if metric == "rmse" else CLASSIFICATION
    rivals = sorted({rival.id for suite in suites for rival in stored(suite).suite.methods} - {method, AUTO})
    worst = min if metric in HIGHER_IS_BETTER else max
    every = [compare(suites, method, rival, metric, names, label) for rival in rivals]
    complete = [one for one in every if len(one.by_dataset) == len(names)]
    on_each = {name: worst(c.by_dataset[name] for c in every if name in c.by_dataset) for name in sorted(names)}
    best_single = worst(complete, key=lambda one: one.differences.mean())
    return [best_single, Comparison(label, "the best on each set", metric, on_each)]


def stack(metric: str) -> list[Comparison]:
    """Compare the stack with the best of the methods other than hetboost-auto."""
    suites = ["numeric"] if metric == "rmse" else list(CLASSIFICATION)
    return _against_the_best(STACK, metric, _datasets(suites), f"{STACK} on {', '.join(suites)}")


def auto(metric: str) -> list[Comparison]:
    """Compare hetboost-auto with its best rivals."""
    suites, label = (REGRESSION, "Regression") if metric == "rmse" else (CLASSIFICATION, "Classification")
    return _against_the_best(AUTO, metric, _datasets(suites), label)


@cache
def families() -> dict[tuple[str, str], list[Comparison]]:
    """Return the comparisons by question and metric. Holm's correction applies within each of these families."""
    found = {}
    for question in wide_data, standard_methods, guided_sampling, mixed_sizes, stack, auto:
        for metric in "error", "auc":
            found[question.__name__.replace("_", "-"), metric] = question(metric)
    for question in guided_sampling, regression, stack, auto:
        found[question.__name__.replace("_", "-"), "rmse"] = question("rmse")
    found["mixed-sizes-multi-label", "auc"] = mixed_sizes("auc", _datasets(["table4"]))
    return found


def _with_p(family: list[Comparison]) -> list[tuple[Comparison, float]]:
    return list(zip(family, holm([signed_rank_p(one.differences) for one in family]), strict=True))


def summary(question: str, *metrics: str) -> Table:
    rows = []
    for metric in metrics:
        for one, p in _with_p(families()[question, metric]):
            name, without = one.without_the_most_influential()
            decimals = 3 if metric in HIGHER_IS_BETTER else 1
            figures = "–".join(map(str, one.tally)), with_interval(one.estimate, decimals), p_text(p)
            rows.append([one.label, one.against, *figures, f"{signed(without, decimals)} ({name})", one.reading])
    first = "hetboost-auto on" if question == "auto" else "Method"
    header = [first, "Against", "W–T–L", "Difference (95% interval)", "p", "Without one set", "Reading"]
    return Table("", header, [rows], label_columns=2)


def every_comparison() -> Table:
    rows = []
    for (question, metric), family in families().items():
        for one, p in _with_p(family):
            name, without = one.without_the_most_influential()
            figures = [f"{value:.4f}" for value in (*one.estimate, p, without)]
            rows.append([question, metric, one.label, one.against, *map(str, one.tally), *figures, name])
    header = ["Question", "Metric", "Method", "Against", "Wins", "Ties", "Losses", "Difference (for RMSE, %)"]
    header += ["95% low", "95% high", "p (Holm)", "Difference without the most influential set", "That set"]
    return Table("", header, [rows])
