"""Scores by batch: what the batch alone predicts, and the score within batches."""

import math
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.core.errors import InputError
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Run, Scenario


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
        if run.design(scenario).pools_rounds:  # A round tests every row, so each is predicted from all the others.
            overall = totals.sum(axis=0) / rows.sum()
            means = (totals[split.batches] - split.truth + overall) / rows[split.batches, None]
        else:
            members = split.batches == np.arange(len(batches))[:, None]
            other_rows, other_totals = rows - members.sum(axis=1), totals - members.astype(int) @ split.truth
            overall = other_totals.sum(axis=0) / other_rows.sum()
            means = ((other_totals + overall) / (other_rows[:, None] + 1))[split.batches]
        scores.append(task.metric(task.signal_metric).of(task.guessed(split.truth, means)))
    return fmean([score for score in scores if not math.isnan(score)] or [math.nan])
