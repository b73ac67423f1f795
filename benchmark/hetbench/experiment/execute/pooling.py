"""Scoring each round's test rows together, for splits that have too few to be scored alone."""

import math
from collections import defaultdict
from collections.abc import Mapping

from hetbench.core.metrics import Predictions
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.trial import Outcome, Trial
from hetbench.experiment.store.predictions import joined
from hetbench.experiment.store.run import PooledScores


def pooled_scores(dataset: Dataset, outcomes: Mapping[Trial, Outcome]) -> PooledScores:
    """Return the scores of each method that finished all of these trials, which must be those of one data set."""
    task, unfinished = dataset.task, {trial.cell for trial, outcome in outcomes.items() if outcome.output is None}
    rounds: dict[tuple[str, int, int], list[Predictions]] = defaultdict(list)
    for trial, outcome in outcomes.items():
        if outcome.output is not None and trial.cell not in unfinished:
            truth = task.matrix(dataset.y[trial.split.test])
            key = trial.method.spec.id, trial.n_train, dataset.design.round_of(trial.rep)
            rounds[key].append(outcome.output.beside(truth, task.positive))
    scores: PooledScores = {}
    for (id, n_train, round_), parts in rounds.items():
        values = {name: value for name, value in task.measure(joined(parts)).items() if not math.isnan(value)}
        scores.setdefault(id, {}).setdefault(n_train, {})[round_] = values
    return scores
