"""A method's results on each held-out site, and whether its decision threshold carries over between the sites."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from hetbench.analysis.statistics import ALPHA
from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric, Predictions
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Batch, Run, Scenario

RateName = Literal["sensitivity", "specificity"]

_LARGE_GAP = 0.25  # between two sites' sensitivities or specificities
_FEWEST_FOR_A_RATE = 5  # rows


class Rate(NamedTuple):
    """How many of some rows were predicted correctly."""

    right: int
    rows: int

    @property
    def share(self) -> float:
        return self.right / self.rows


class SiteScore(NamedTuple):
    """The results on one held-out site, of the model that was fitted on the other sites."""

    site: Batch
    score: float  # NaN where the metric is undefined, as the AUC is with one class
    interval: Interval | None  # None if the site has too few rows of a class
    rates: dict[RateName, Rate]  # empty if the task has no positive class


def site_scores(
    run: Run, scenario: Scenario, held_out: HeldOut, method: str, metric: Metric, classified: HeldOut
) -> list[SiteScore]:
    """Return the method's results on each held-out site. The list is empty unless sites are scored one by one.

    `classified` has the predicted classes that the sensitivity and the specificity are for.
    """
    design, by_rep = run.design(scenario), run.cell(method, scenario, metric.name).by_rep
    if design.pools_rounds:
        return []
    sites, scores = {batch.name: batch for batch in run.info(scenario).batches}, []
    for rep in filter(design.held_out, run.splits(scenario)):
        score, interval, split = by_rep.get(rep, math.nan), None, held_out.splits[rep]
        if not math.isnan(score):
            with suppress(InputError):
                interval = Resamples(run.task(scenario), design, metric, {rep: split}, [method]).interval(method, score)
        rates = _rates(classified.splits[rep].by_method[method])
        scores.append(SiteScore(sites[design.held_out(rep)], score, interval, rates))
    return scores


def _rates(p: Predictions) -> dict[RateName, Rate]:
    if p.positive is None:
        return {}
    is_positive, is_right = p.truth[:, p.positive], p.truth[:, p.positive] == p.predicted[:, p.positive]
    return {
        "sensitivity": Rate(int(is_right[is_positive].sum()), int(is_positive.sum())),
        "specificity": Rate(int(is_right[~is_positive].sum()), int((~is_positive).sum())),
    }


class Gap(NamedTuple):
    """The two sites with the lowest and the highest sensitivity, or specificity."""

    rate: RateName
    lowest: SiteScore
    highest: SiteScore


def threshold_gaps(sites: Sequence[SiteScore]) -> list[Gap]:
    """Return the differences between sites in sensitivity and in specificity that are both large and significant."""
    gaps = (_gap(sites, "sensitivity"), _gap(sites, "specificity"))
    return [gap for gap in gaps if gap]


def _gap(sites: Sequence[SiteScore], name: RateName) -> Gap | None:
    """Return the widest gap that passes Fisher's exact test, with Bonferroni's correction for all the pairs."""
    from scipy.stats import fisher_exact  # slow to import

    judged = [site for site in sites if site.rates and site.rates[name].rows >= _FEWEST_FOR_A_RATE]
    pairs = [(high.rates[name].share - low.rates[name].share, low, high) for low in judged for high in judged]
    for width, low, high in sorted(pairs, key=lambda pair: -pair[0]):
        if width < _LARGE_GAP:
            break
        counts = [(right, rows - right) for right, rows in (low.rates[name], high.rates[name])]
        if fisher_exact(counts).pvalue * 2 * math.comb(len(judged), 2) <= ALPHA:
            return Gap(name, low, high)
    return None
