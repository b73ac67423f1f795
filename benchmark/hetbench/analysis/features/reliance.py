"""How much a fitted method relies on each feature: what its scores on test rows lose when that is shuffled."""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.pipeline import Pipeline

from hetbench.analysis.features.association import Background, centred_ranks
from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.designs.permutations import PermutationScheme
from hetbench.data.designs.splits import Split
from hetbench.experiment.model.pipeline import model_scores

_SHORTLIST = 25  # the features that a split shuffles
_SHUFFLED_ROWS = 256  # for each of them; fewer test rows are repeated
_CELLS_AT_ONCE = 2**21

# With more features than this, those repeats cost many times the fit, and most features hardly move the scores. So each
# test row is first tried once, and the repeats are kept for the features whose shuffle moves the ranks this far.
_WIDE = 500
_FAR = 0.05  # 1 − Spearman's correlation


class Shuffle(NamedTuple):
    """What one feature's does to the scores."""

    loss: float  # of the share of the target's variance that they explain
    movement: float  # of their ranks. It is blind to the target, so choosing by it flatters no feature.


def losses(model: Pipeline, dataset: Dataset, split: Split, seed: int) -> Array:
    """For each feature; zero off the shortlist."""
    rng, found = np.random.default_rng(seed), np.zeros(dataset.X.shape[1])
    test, columns = rng.permutation(split.test)[:_SHUFFLED_ROWS], _shortlist(dataset, split.train, seed)
    scores = model_scores(model, dataset.X[test])
    if dataset.X.shape[1] > _WIDE and len(test) < _SHUFFLED_ROWS:
        first = _shuffles(model, dataset, test, scores, columns, rng)
        found[columns] = [shuffle.loss for shuffle in first]
        columns = columns[[shuffle.movement > _FAR for shuffle in first]]
    repeats = np.arange(_SHUFFLED_ROWS) % len(test)
    thorough = _shuffles(model, dataset, test[repeats], scores[repeats], columns, rng)
    found[columns] = [shuffle.loss for shuffle in thorough]
    return found


def _shortlist(dataset: Dataset, train: Array, seed: int) -> Array:
    """What trees use most on the training rows, which includes features that only matter together."""
    if dataset.X.shape[1] <= _SHORTLIST:
        return np.arange(dataset.X.shape[1])
    trees = ExtraTreesRegressor(100, max_features="sqrt", min_samples_leaf=3, random_state=seed)
    trees.fit(dataset.X[train], dataset.task.ranked(dataset.y[train]).astype(float))
    return np.argsort(-trees.feature_importances_, kind="stable")[:_SHORTLIST]


def _shuffles(
    model: Pipeline, dataset: Dataset, rows: Array, scores: Array, columns: Array, rng: np.random.Generator
) -> list[Shuffle]:
    """One for each column. `scores` are those of the rows as they are."""
    if not len(columns):
        return []
    background, truth = Background.of(dataset, rows), dataset.task.ranked(dataset.y[rows])
    kept = dataset.X[np.ix_(rows, columns)].T
    shuffled = np.array(
        [own[PermutationScheme(np.arange(len(rows)), background.alike(own)).sources(1, rng)[0]] for own in kept]
    )
    # A row that gets its own value back, as most do in a sparse column, keeps its score.
    which, where = np.nonzero((shuffled != kept) & ~(np.isnan(shuffled) & np.isnan(kept)))
    changed = np.repeat(scores[None], len(columns), axis=0)
    if len(which):
        changed[which, where] = _scores_with(model, dataset.X, rows[where], columns[which], shuffled[which, where])

    ranks = centred_ranks(scores)
    whole, spread = _share_explained(ranks, truth, background), max(2 * np.sum(ranks**2), 1e-9)
    return [
        Shuffle(whole - _share_explained(new, truth, background), np.sum((new - ranks) ** 2) / spread)
        for new in map(centred_ranks, changed)
    ]


def _scores_with(model: Pipeline, X: Array, rows: Array, columns: Array, values: Array) -> Array:
    """Of these rows, each with one cell changed. Many go together, as some methods' cost is mostly by the call."""
    step, scores = max(_CELLS_AT_ONCE // X.shape[1], _SHUFFLED_ROWS), []
    for part in (slice(start, start + step) for start in range(0, len(rows), step)):
        altered = X[rows[part]]
        altered[np.arange(len(altered)), columns[part]] = values[part]
        scores.append(model_scores(model, altered))
    return np.concatenate(scores)


def _share_explained(ranks: Array, truth: Array, background: Background) -> float:
    """Of the targets' variance, by the ranks of each one's own score. A score that runs backwards counts against."""
    ranks, targets = background.residuals(ranks), background.residuals(truth.astype(float))
    products = (ranks * targets).sum(axis=0)
    explained = products * np.abs(products) / np.maximum((ranks**2).sum(axis=0), 1e-9)
    return float(explained.sum() / max(truth.var(axis=0).sum() * len(truth), 1e-9))
