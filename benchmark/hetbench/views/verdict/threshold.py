"""The note on how well a rare class is found at a threshold that was tuned for it."""

import json
from collections.abc import Iterator

import numpy as np

from hetbench.analysis.verdict import Verdict
from hetbench.core.messages import spelled
from hetbench.core.text import quoted
from hetbench.experiment.model.rare_class import BALANCED_THRESHOLD
from hetbench.experiment.store.predictions import held_out
from hetbench.experiment.store.run import Run
from hetbench.views.verdict.cautions import Rates, can_estimate_sensitivity
from hetbench.views.words import named


def tuned_threshold(run: Run, verdict: Verdict) -> Iterator[str]:
    """Give the sensitivity and specificity at the thresholds that the trials recorded, and say how to predict so."""
    rates = _rates(run, verdict) if verdict.beats_chance else None
    if rates is None or not can_estimate_sensitivity(run, verdict):
        return
    positive = quoted(run.task(verdict.scenario).positive_name)
    yield (
        f"At a threshold tuned within the training rows to weigh both classes equally, {named(run, verdict.method)} "
        f"had {rates} for {positive}. New rows are classified by such a threshold only after a run with "
        f"{spelled('optimise', 'balanced-error')}."
    )


def _rates(run: Run, verdict: Verdict) -> Rates | None:
    """Return the rates over the test rows of all the splits that have a threshold, or None if they lack a class."""
    trials = run.cell(verdict.method, verdict.scenario, verdict.metric.name).rows
    chosen = {trial.rep: json.loads(trial.chosen) for trial in trials if BALANCED_THRESHOLD in trial.chosen}
    if not chosen:
        return None
    predictions, positive = held_out(run, verdict.scenario), run.task(verdict.scenario).positive
    splits = predictions.unpooled_splits or predictions.splits
    said = {rep: splits[rep].by_method[verdict.method] for rep in chosen}
    truth = np.concatenate([p.truth[:, positive] for p in said.values()])
    is_called = np.concatenate([p.scores[:, positive] > chosen[rep][BALANCED_THRESHOLD] for rep, p in said.items()])
    if truth.all() or not truth.any():
        return None
    return Rates(is_called[truth].mean(), 1 - is_called[~truth].mean())
