"""Which of the user's columns carry the signal.

Shuffling one feature among thousands of correlated ones changes nothing, and a feature that matters only together with
another shows nothing alone. So each is judged both ways, as a share of the target's variance.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.ensemble import ExtraTreesRegressor

from hetbench.analysis.statistics import corrected_p_of_gain
from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.progress import OnProgress, Progress
from hetbench.data.dataset import Dataset
from hetbench.data.splits import Split
from hetbench.experiment.model.pipeline import fit_on_rows, model_scores, new_model
from hetbench.experiment.plan.method import Method

N_SPLITS = 10
LEVEL = 0.01  # for each of the two tests: the chance that it calls any feature of pure noise reliable
LEAST_STABILITY = 0.5

_N_SHUFFLES = 499
_MOST_ROWS = 5000  # more would sharpen little, and cost much
_SHORTLIST = 25  # the features that a split shuffles under the method
_SHUFFLED_ROWS = 256  # for each of them
_CELLS_AT_ONCE = 2**22


class Chance(NamedTuple):
    """What shuffled targets say of each feature's share on its own."""

    p: Array  # allowing for the number of features
    usual_best: Array  # the share that the luckiest of all the features reaches in half of the shuffles


def feature_table(
    dataset: Dataset, n_train: int, method: Method, optimise: str | None, seed: int, progress: OnProgress
) -> pd.DataFrame:
    """A row a feature, the most important first."""
    fraction = dataset.design.train_fraction(n_train, len(dataset.y))
    dataset, rng = _working_rows(dataset), np.random.default_rng(seed)
    n_rows, n_features = dataset.X.shape
    splits = [dataset.split(dataset.train_size(fraction), rep) for rep in range(1, N_SPLITS + 1)]

    by_luck = _degrees(dataset) / (n_rows - 1)
    alone, chance = _alone(dataset, np.arange(n_rows)), _chance(dataset, rng)
    in_model = np.zeros((N_SPLITS, n_features))
    stands_out = np.zeros((N_SPLITS, n_features), bool)
    for number, rows in enumerate(splits):
        message = f"Fitting {method.spec.id} on split {number + 1} of {N_SPLITS}"
        progress(Progress("trials", message, number, N_SPLITS))
        in_model[number] = _in_model(dataset, rows, method, optimise, rng)
        on_training_rows = _alone(dataset, rows.train) * len(rows.train) / n_rows  # luck reaches further on fewer rows
        stands_out[number] = np.maximum(on_training_rows, in_model[number]) > chance.usual_best

    p_in_model = corrected_p_of_gain(in_model, 1 / fraction - 1, least_sd=1e-3) * in_model.shape[1]  # Bonferroni
    p = np.minimum(chance.p, p_in_model)
    alone, used, stability = (alone - by_luck).clip(0), in_model.mean(axis=0).clip(0), stands_out.mean(axis=0)
    table = {
        "feature": dataset.feature_names or [f"X{number + 1}" for number in range(n_features)],
        "importance": np.maximum(alone, used),
        "stability": stability,
        "reliable": (p <= LEVEL) & (stability >= LEAST_STABILITY),
        "alone": alone,
        "in_model": used,
    }
    ranked = pd.DataFrame(table).sort_values("importance", ascending=False, kind="stable", ignore_index=True)
    ranked.attrs["method"] = method.spec.id
    return ranked


def _working_rows(dataset: Dataset) -> Dataset:
    """Those that may train, thinned if they are many."""
    is_long = dataset.n_pool > 1.2 * _MOST_ROWS
    return dataset.take(np.sort(dataset.split(_MOST_ROWS, 1).train) if is_long else np.arange(dataset.n_pool))


def _degrees(dataset: Dataset) -> Array:
    degrees = np.ones(dataset.X.shape[1])
    for column in dataset.categorical:
        degrees[column] = len(np.unique(dataset.X[:, column])) - 1
    return degrees


def _explained(X: Array, categorical: tuple[int, ...], targets: Array) -> Iterator[tuple[Array, Array]]:
    """Some features at a time, and the share of variance that each explains: features × versions of the target.

    `targets` is outputs × rows × versions, of indicators. A number explains through its ranks, and a gap has the middle
    one. A category explains through the mean of each value.
    """
    means = targets.mean(axis=1, keepdims=True, dtype=np.float32)
    total = np.maximum(len(X) * (means * (1 - means)).sum(axis=(0, 1)), 1e-9)
    numeric = np.setdiff1d(np.arange(X.shape[1]), categorical)
    step = max(_CELLS_AT_ONCE // max(targets.shape[1:]), 1)
    for columns in (numeric[start : start + step] for start in range(0, len(numeric), step)):
        ranks = pd.DataFrame(X[:, columns]).rank()
        centred = np.nan_to_num((ranks.to_numpy() - ranks.mean().to_numpy()).T).astype(np.float32)
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
        yield columns, np.sum([(centred @ output.astype(np.float32)) ** 2 for output in targets], axis=0) / total
    for column in categorical:
        _, codes, sizes = np.unique(X[:, column], return_inverse=True, return_counts=True)
        members = sparse.csr_array((sizes[codes] ** -0.5, (codes, np.arange(len(X)))))
        squares = [((members @ (output - mean)) ** 2).sum(axis=0) for output, mean in zip(targets, means, strict=True)]
        yield np.array([column]), np.sum(squares, axis=0)[None] / total


def _alone(dataset: Dataset, rows: Array) -> Array:
    shares = np.zeros(dataset.X.shape[1])
    for columns, explained in _explained(dataset.X[rows], dataset.categorical, dataset.indicators[rows].T[:, :, None]):
        shares[columns] = explained[:, 0]
    return shares


def _chance(dataset: Dataset, rng: np.random.Generator) -> Chance:
    """Westfall and Young's test: a feature is set against the luckiest of all the features in each shuffle."""
    versions = [dataset, *(dataset.shuffled(rng) for _ in range(_N_SHUFFLES))]
    targets = np.stack([version.indicators.T for version in versions], axis=2)
    real, mean, sd = np.zeros((3, dataset.X.shape[1]))
    luckiest = np.zeros(len(versions))
    for columns, shares in _explained(dataset.X, dataset.categorical, targets):
        # On the scale of correlations, where no one version can set a feature's spread. Rounding is no spread.
        roots = np.sqrt(shares)
        mean[columns], sd[columns] = roots.mean(axis=1), np.maximum(roots.std(axis=1), 1e-4)
        z = (roots - mean[columns, None]) / sd[columns, None]
        real[columns], luckiest = z[:, 0], np.maximum(luckiest, z.max(axis=0))
    as_lucky = len(versions) - np.searchsorted(np.sort(luckiest), real - 1e-3)
    return Chance(as_lucky / len(versions), (mean + np.median(luckiest) * sd) ** 2)


def _in_model(dataset: Dataset, rows: Split, method: Method, optimise: str | None, rng: np.random.Generator) -> Array:
    """The share that the method's scores on the test rows lose when a feature is shuffled. Zero off the shortlist."""
    seed = int(rng.integers(2**31))
    test = np.resize(rng.permutation(rows.test), _SHUFFLED_ROWS)
    X, truth = dataset.X[test], dataset.indicators[test]
    losses = np.zeros(X.shape[1])
    try:
        with warnings.catch_warnings(action="ignore"):  # the run gave them
            model = fit_on_rows(new_model(method, dataset, seed, optimise), dataset, rows.train, seed)
            whole = _share_explained(model_scores(model, X), truth)
            for column in _shortlist(dataset, rows.train, seed):
                kept = X[:, column].copy()
                X[:, column] = rng.permutation(kept)
                losses[column] = whole - _share_explained(model_scores(model, X), truth)
                X[:, column] = kept
    except Exception as error:
        raise InputError(f"{method.spec.id} failed ({error}). Choose another --method.") from error
    return losses


def _shortlist(dataset: Dataset, train: Array, seed: int) -> Array:
    """What trees use most on the training rows, which includes features that only matter together."""
    if dataset.X.shape[1] <= _SHORTLIST:
        return np.arange(dataset.X.shape[1])
    trees = ExtraTreesRegressor(100, max_features="sqrt", min_samples_leaf=3, random_state=seed)
    trees.fit(dataset.X[train], dataset.indicators[train].astype(float))
    return np.argsort(-trees.feature_importances_, kind="stable")[:_SHORTLIST]


def _share_explained(scores: Array, truth: Array) -> float:
    """Of the indicators' variance, by the ranks of each one's own score. A score that runs backwards counts against."""
    ranks, indicators = stats.rankdata(scores, axis=0) - (len(scores) + 1) / 2, truth - truth.mean(axis=0)
    products = (ranks * indicators).sum(axis=0)
    explained = products * np.abs(products) / np.maximum((ranks**2).sum(axis=0), 1e-9)
    return float(explained.sum() / max((indicators**2).sum(), 1e-9))
