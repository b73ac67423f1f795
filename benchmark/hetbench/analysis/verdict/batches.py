"""Scores by batch and by site: what the batch alone predicts, the score within batches, and each site's score."""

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
    """How much of a score is due to the batch. All the scores are by the task's signal metric."""

    n_mixed_rows: int  # the number of rows in batches within which the target varies
    alone: float  # the score of predicting each row from its batch alone
    method: str = ""  # the id of the method that is best within batches
    within: Interval | None = None  # its score there; None if too few rows of a batch were tested together
    p: float = math.nan  # the p-value of that score against chance


def batch_effect(run: Run, scenario: Scenario, held_out: HeldOut, competitors: list[str]) -> BatchEffect:
    """Score the batch alone as a predictor, and find the best of these methods within batches."""
    task, batches = run.task(scenario), run.info(scenario).batches
    effect = BatchEffect(
        sum(batch.rows for batch in batches if batch.profile.varies), _score_of_batch_alone(run, scenario, held_out)
    )
    metric = task.metric(task.signal_metric)
    try:
        resamples = Resamples(task, run.design(scenario), metric, held_out.splits, competitors, within_batches=True)
    except InputError:
        return effect
    best = max(competitors, key=resamples.whole)
    within = resamples.interval(best, resamples.whole(best) - resamples.selection_bias(competitors))
    return replace(effect, method=best, within=within, p=resamples.p_of_signal(best, within.value))


def _score_of_batch_alone(run: Run, scenario: Scenario, held_out: HeldOut) -> float:
    """Return the score of predicting each test row by the mean target of the untested rows of its batch."""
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
    """The score on one held-out site, of the model that was fitted on the other sites."""

    site: Batch
    score: float  # NaN where the metric is undefined, as the AUC is with one class
    interval: Interval | None  # None if the site has too few rows of a class


def site_scores(run: Run, scenario: Scenario, held_out: HeldOut, method: str, metric: Metric) -> list[SiteScore]:
    """Return the method's score on each held-out site, or an empty list if the design holds out no sites."""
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
