"""Which of the user's columns carry the signal.

Shuffling one feature among thousands of correlated ones changes nothing, and a feature that matters only together with
another shows nothing alone. So each is judged both ways, as a share of the target's variance.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from hetbench.analysis import association
from hetbench.analysis.association import Background, centred_ranks
from hetbench.analysis.statistics import corrected_p_of_gain
from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.progress import OnProgress, Progress
from hetbench.data.dataset import Dataset
from hetbench.data.designs.shuffles import Exchange
from hetbench.data.designs.splits import Split
from hetbench.experiment.model.pipeline import fit_on_rows, model_scores, new_model
from hetbench.experiment.plan.method import Method

N_SPLITS = 10
LEVEL = 0.01  # for each of the two tests: the chance that it calls any feature of pure noise reliable
LEAST_STABILITY = 0.5

_MOST_ROWS = 5000  # more would sharpen little, and cost much
_SHORTLIST = 25  # the features that a split shuffles under the method
_SHUFFLED_ROWS = 256  # for each of them


def feature_table(
    dataset: Dataset, n_train: int, method: Method, optimise: str | None, seed: int, progress: OnProgress
) -> pd.DataFrame:
    """A row a feature, the most important first."""
    fraction = dataset.design.train_fraction(n_train, len(dataset.y))
    dataset, rng = _working_rows(dataset), np.random.default_rng(seed)
    n_rows, n_features = dataset.X.shape
    size = dataset.train_size(fraction)
    splits = [dataset.split(size, rep) for rep in dataset.design.splits(1, N_SPLITS)]

    alone, chance = association.alone(dataset, np.arange(n_rows)), association.chance(dataset, rng)
    in_model = np.zeros((len(splits), n_features))
    stands_out = np.zeros((len(splits), n_features), bool)
    for number, rows in enumerate(splits):
        message = f"Fitting {method.spec.id} on split {number + 1} of {len(splits)}"
        progress(Progress("trials", message, number, len(splits)))
        in_model[number] = _in_model(dataset, rows, method, optimise, rng)
        # Scaled down, as luck reaches further on fewer rows.
        on_training_rows = association.alone(dataset, rows.train) * len(rows.train) / n_rows
        stands_out[number] = np.maximum(on_training_rows, in_model[number]) > chance.usual_best

    p = chance.p
    # Few groups give the same test set again, which is no new evidence.
    if len({frozenset(rows.test.tolist()) for rows in splits}) == len(splits) > 1:  # with Bonferroni's correction
        p = np.minimum(p, corrected_p_of_gain(in_model, 1 / fraction - 1, least_sd=1e-3) * n_features)
    alone = (alone - association.by_luck(dataset)).clip(0)
    used, stability = in_model.mean(axis=0).clip(0), stands_out.mean(axis=0)
    table = {
        "feature": dataset.feature_names or [f"X{number + 1}" for number in range(n_features)],
        "importance": np.maximum(alone, used),
        "stability": stability,
        "reliable": (p <= LEVEL) & (stability >= LEAST_STABILITY),
        "alone": alone,
        "in_model": used,
    }
    features = pd.DataFrame(table).drop(index=list(dataset.covariates))
    return features.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def _working_rows(dataset: Dataset) -> Dataset:
    """Those that may train, thinned if many. They are split at random, unless that would foresee the future."""
    rows = np.arange(dataset.n_pool)
    if len(rows) > 1.2 * _MOST_ROWS:
        rows = np.sort(dataset.take(rows).split(_MOST_ROWS, 1).train)
    return dataset.take(rows, keeps_design=dataset.design.is_in_time_order)


def _in_model(dataset: Dataset, rows: Split, method: Method, optimise: str | None, rng: np.random.Generator) -> Array:
    """The share that the method's scores on the test rows lose when a feature is shuffled. Zero off the shortlist."""
    seed = int(rng.integers(2**31))
    test = np.resize(rng.permutation(rows.test), _SHUFFLED_ROWS)
    X, truth = dataset.X[test], dataset.task.ranked(dataset.y[test])
    losses, background = np.zeros(X.shape[1]), Background.of(dataset, test)
    try:
        with warnings.catch_warnings(action="ignore"):  # the run gave them
            model = fit_on_rows(new_model(method, dataset, seed, optimise), dataset, rows.train, seed)
            whole = _share_explained(model_scores(model, X), truth, background)
            for column in _shortlist(dataset, rows.train, seed):
                kept = X[:, column].copy()
                (sources,) = Exchange(np.arange(len(test)), background.alike(kept)).sources(1, rng)
                X[:, column] = kept[sources]
                losses[column] = whole - _share_explained(model_scores(model, X), truth, background)
                X[:, column] = kept
    except Exception as error:
        raise InputError(f"{method.spec.id} failed ({error}). Choose another --method.") from error
    return losses


def _shortlist(dataset: Dataset, train: Array, seed: int) -> Array:
    """What trees use most on the training rows, which includes features that only matter together."""
    if dataset.X.shape[1] <= _SHORTLIST:
        return np.arange(dataset.X.shape[1])
    trees = ExtraTreesRegressor(100, max_features="sqrt", min_samples_leaf=3, random_state=seed)
    trees.fit(dataset.X[train], dataset.task.ranked(dataset.y[train]).astype(float))
    return np.argsort(-trees.feature_importances_, kind="stable")[:_SHORTLIST]


def _share_explained(scores: Array, truth: Array, background: Background) -> float:
    """Of the targets' variance, by the ranks of each one's own score. A score that runs backwards counts against."""
    ranks, targets = background.residuals(centred_ranks(scores)), background.residuals(truth.astype(float))
    products = (ranks * targets).sum(axis=0)
    explained = products * np.abs(products) / np.maximum((ranks**2).sum(axis=0), 1e-9)
    return float(explained.sum() / max(truth.var(axis=0).sum() * len(truth), 1e-9))
