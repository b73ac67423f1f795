"""Ranking the user's features by how much of the target they explain.

Permuting one feature among thousands of correlated ones changes nothing, and a feature that matters only together with
another shows nothing by itself. So each feature is judged both ways, as a share of the target's variance.
"""

import warnings
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.pipeline import Pipeline

from hetbench.analysis.features import association, reliance
from hetbench.analysis.features.direction import directions
from hetbench.analysis.features.equation import equation
from hetbench.analysis.features.names import feature_names
from hetbench.analysis.features.panel import with_panel
from hetbench.analysis.statistics import corrected_p_of_gain
from hetbench.core.arrays import Array, Indices
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.progress import OnProgress
from hetbench.data.dataset import Dataset
from hetbench.data.schema import Schema
from hetbench.experiment.execute import OnRunning
from hetbench.experiment.execute.local import LocalExecutor
from hetbench.experiment.execute.tracking import Tracker
from hetbench.experiment.model.pipeline import fit_on_rows, new_model
from hetbench.experiment.model.trial import Outcome, Trial, failure
from hetbench.experiment.plan.costs import Size, trial_seconds
from hetbench.experiment.plan.method import Method

N_SPLITS = 10
LEVEL = 0.01  # the probability that each of the two tests calls any feature reliable when all are noise
LEAST_STABILITY = 0.5

_MOST_ROWS = 5000  # More rows would add much time and little precision.
_WORTH_WORKERS = 2  # Worker processes are started for more than this many seconds of fitting.


class OnSplit(NamedTuple):
    """The share of the target's variance that each feature explains on one split."""

    alone: Array  # by association, on the training rows
    in_model: Array  # by permutation importance, on the test rows
    selected: Indices  # the features of a panel; empty for any other method


def feature_table(
    dataset: Dataset,
    n_train: int,
    method: Method,
    optimise: str | None,
    seed: int,
    progress: OnProgress,
    jobs: int | None = None,
    schema: Schema | None = None,
    final_panel: Pipeline | None = None,
    top: int | None = None,
) -> pd.DataFrame:
    """Return a row for each of the `top` features, the most important first.

    `schema` names the categories. If the final model of a panel is given, the rows of its whole equation come first.
    """
    fraction = dataset.design.train_fraction(n_train, len(dataset.y))
    # The features are prepared once, so the method must not prepare them again.
    dataset = _working_rows(dataset.with_preparation(method.spec.prepare).prepared)
    method = replace(method, spec=method.spec.model_copy(update={"prepare": None}))
    table, on_splits = _ranking(dataset, fraction, method, optimise, seed, progress, jobs)
    table.insert(table.columns.get_loc("p"), "direction", directions(dataset, schema))
    table = table.drop(index=list(dataset.covariates)).sort_values("importance", ascending=False, kind="stable")
    if final_panel is not None:
        terms = equation(final_panel, dataset, schema)
        panels = np.array([np.isin(np.arange(dataset.X.shape[1]), split.selected) for split in on_splits])
        table, top = with_panel(table, terms, panels, dataset), top and max(top, len(terms))
    return table[:top].reset_index(drop=True)


def _ranking(
    dataset: Dataset,
    fraction: float,
    method: Method,
    optimise: str | None,
    seed: int,
    progress: OnProgress,
    jobs: int | None,
) -> tuple[pd.DataFrame, list[OnSplit]]:
    """Return a row for each column of the data, and the results on the splits that the rows summarise."""
    rng = np.random.default_rng(seed)
    n_rows, n_features = dataset.X.shape
    size = dataset.train_size(fraction)
    splits = [dataset.split(size, rep) for rep in dataset.design.splits(1, N_SPLITS)]

    alone, test = association.alone(dataset, np.arange(n_rows)), association.permutation_test(dataset, rng)
    form, seeds = method.for_task(dataset.task.name), rng.integers(2**31, size=len(splits)).tolist()
    trials = [Trial(form, "the data", size, rep, 0, seeds[rep], rows, optimise) for rep, rows in enumerate(splits)]
    on_splits = _on_splits(trials, dataset, jobs, progress)
    in_model = np.array([shares.in_model for shares in on_splits])
    # The shares are scaled down, because noise explains more of fewer rows.
    on_training_rows = [shares.alone * len(rows.train) / n_rows for shares, rows in zip(on_splits, splits, strict=True)]
    stands_out = np.maximum(on_training_rows, in_model) > test.median_best

    p = test.p
    # Few groups give the same test set again, which is no new evidence.
    if len({frozenset(rows.test.tolist()) for rows in splits}) == len(splits) > 1:  # The factor is Bonferroni's.
        p = np.minimum(p, corrected_p_of_gain(in_model, 1 / fraction - 1, least_sd=1e-3) * n_features)
    alone = (alone - association.expected_from_noise(dataset)).clip(0)
    used, stability = in_model.mean(axis=0).clip(0), stands_out.mean(axis=0)
    table = {
        "feature": feature_names(dataset),
        "importance": np.maximum(alone, used),
        "stability": stability,
        "reliable": (p <= LEVEL) & (stability >= LEAST_STABILITY),
        "alone": alone,
        "in_model": used,
        "p": p,
    }
    return pd.DataFrame(table), on_splits


def _working_rows(dataset: Dataset) -> Dataset:
    """Return the trainable rows, or a sample if they are many. They get random splits unless they are in time order."""
    rows = np.arange(dataset.n_pool)
    if len(rows) > 1.2 * _MOST_ROWS:
        rows = np.sort(dataset.take(rows).split(_MOST_ROWS, 1).train)
    return dataset.take(rows, keeps_design=dataset.design.is_in_time_order)


def _on_splits(trials: list[Trial], dataset: Dataset, jobs: int | None, progress: OnProgress) -> list[OnSplit]:
    """Fit the method on each split, reporting progress, and return the features' shares in the order of the trials."""
    id, found = trials[0].method.spec.id, dict[Trial, OnSplit]()
    tracker = Tracker(len(trials), progress, noun="splits", prefix=f"Fitting {id}: ")
    with closing(_finished(trials, dataset, jobs, tracker.running)) as finished:
        for trial, result in finished:
            if isinstance(result, Outcome):
                remedy = Text("Choose another ", Option("method"), ".")
                raise InputError("method-failed", f"{id} failed ({result.cause}).", remedy)
            found[trial] = result
            tracker.finished()
    return [found[trial] for trial in trials]


def _finished(
    trials: list[Trial], dataset: Dataset, jobs: int | None, on_running: OnRunning
) -> Generator[tuple[Trial, OnSplit | Outcome], None, None]:
    """Yield each trial with its result, from worker processes if they are needed for speed or safety."""
    first, executor = trials[0], LocalExecutor(jobs, None, trials)
    seconds = trial_seconds(first.method, Size.of(dataset, first.n_train), first.optimise)
    is_slow = seconds is None or seconds * len(trials) > _WORTH_WORKERS
    if first.method.runs_other_code or (executor.width > 1 and is_slow):  # Other code may crash its process.
        return executor.results(_on_split, iter(trials), {first.data_key: dataset}, on_running)
    return ((trial, _on_split(trial, dataset)) for trial in trials)


def _on_split(trial: Trial, dataset: Dataset) -> OnSplit | Outcome:
    """Fit the method on one split, and return the features' shares or the outcome that describes its failure."""
    try:
        # The run has already shown these warnings, and each split gets only one core.
        with warnings.catch_warnings(action="ignore"), parallel_config(backend="sequential"):
            model = new_model(trial.method, dataset, trial.seed, trial.optimise)
            fit_on_rows(model, dataset, trial.split.train, trial.seed)
            in_model = reliance.losses(model, dataset, trial.split, trial.seed)
    except (Exception, SystemExit) as error:
        return failure(error)
    selected = model[-1].estimator_.selected_ if trial.method.is_panel else np.arange(0)
    return OnSplit(association.alone(dataset, trial.split.train), in_model, selected)
