"""What a run says of its batches or sites: what they alone predict, the score within them, and each one's own."""

import math
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Batch, Run, Scenario


@dataclass(frozen=True)
class BatchEffect:
    """All by the task's signal metric, which asks how well rows are ranked whatever is usual in their batch."""

    n_mixed_rows: int  # in batches whose rows differ in their target. With none, batch and target cannot be told apart.
    alone: float  # of predicting a row from its batch and nothing else
    method: str = ""  # that is best within batches
    within: Interval | None = None  # None where too few unlike rows of one batch were tested together
    p: float = math.nan  # of that score


def batch_effect(run: Run, scenario: Scenario, held_out: HeldOut, competitors: list[str]) -> BatchEffect:
    task, batches = run.task(scenario), run.info(scenario).batches
    effect = BatchEffect(sum(batch.rows for batch in batches if batch.profile.varies), _alone(run, scenario, held_out))
    metric = task.metric(task.signal_metric)
    try:
        resamples = Resamples(task, run.design(scenario), metric, held_out.splits, competitors, True)
    except InputError:
        return effect
    best = max(competitors, key=resamples.whole)
    within = resamples.interval(best, resamples.whole(best) - resamples.luck_of_choice(competitors))
    return replace(effect, method=best, within=within, p=resamples.p_of_signal(best, within.value))


def _alone(run: Run, scenario: Scenario, held_out: HeldOut) -> float:
    """Each tested row is given the mean target of the rows of its batch that this split does not test."""
    task, batches = run.task(scenario), run.info(scenario).batches
    rows, totals = np.array([batch.rows for batch in batches]), np.array([batch.profile.totals for batch in batches])
    scores = []
    for split in held_out.splits.values():
        assert split.batches is not None
        members = split.batches == np.arange(len(batches))[:, None]
        other_rows, other_totals = rows - members.sum(axis=1), totals - members.astype(int) @ split.truth
        overall = other_totals.sum(axis=0) / other_rows.sum()
        means = (other_totals + overall) / (other_rows[:, None] + 1)
        scores.append(task.metric(task.signal_metric).of(task.guessed(split.truth, means[split.batches])))
    return fmean([score for score in scores if not math.isnan(score)] or [math.nan])


class SiteScore(NamedTuple):
    site: Batch
    score: float  # NaN where the metric is undefined, as the AUC is with one class
    interval: Interval | None  # of the model that was fitted on the other sites; None with too few rows of a class


def site_scores(run: Run, scenario: Scenario, held_out: HeldOut, method: str, metric: Metric) -> list[SiteScore]:
    """Empty unless the splits hold out sites."""
    design, by_rep = run.design(scenario), run.cell(method, scenario, metric.name).by_rep
    sites, scores = {batch.name: batch for batch in run.info(scenario).batches}, []
    for rep in filter(design.held_out, run.splits(scenario)):
        score, interval = by_rep.get(rep, math.nan), None
        if not math.isnan(score):
            try:
                resamples = Resamples(run.task(scenario), design, metric, {rep: held_out.splits[rep]}, [method])
                interval = resamples.interval(method, score)
            except InputError:
                pass
        scores.append(SiteScore(sites[design.held_out(rep)], score, interval))
    return scores
