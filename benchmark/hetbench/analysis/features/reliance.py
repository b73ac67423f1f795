"""Permutation importance: how much worse a fitted model scores on test rows when one feature is permuted."""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.pipeline import Pipeline

from hetbench.analysis.features.association import Background
from hetbench.analysis.statistics import centred_ranks
from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.designs.permutations import PermutationScheme
from hetbench.data.designs.splits import Split
from hetbench.experiment.model.pipeline import model_scores

_SHORTLIST = 25  # A split permutes this many features.
_PERMUTED_ROWS = 256  # Each is permuted over this many rows. If there are fewer test rows, they are repeated.
_CELLS_AT_ONCE = 2**21

# With more features than this, those repeats cost many times the fit, and most features hardly move the scores. So each
# test row is first tried once, and the repeats are kept for the features whose permutation moves the ranks this far.
_WIDE = 500
_FAR = 0.05  # 1 − Spearman's correlation


class Effect(NamedTuple):
    """The effect on a model's scores of permuting one feature."""

    loss: float  # the fall in the share of the target's variance that the scores explain
    movement: float  # how far the scores' ranks move; it ignores the target, so selecting by it adds no bias


def losses(model: Pipeline, dataset: Dataset, split: Split, seed: int) -> Array:
    """Return each feature's permutation importance on the test rows. It is 0 for those not on the shortlist."""
    rng, found = np.random.default_rng(seed), np.zeros(dataset.X.shape[1])
    test = rng.permutation(split.test)[:_PERMUTED_ROWS]
    columns = model[-1].estimator_.selected_ if model[-1].method.is_panel else _shortlist(dataset, split.train, seed)
    scores = model_scores(model, dataset.X[test])
    if dataset.X.shape[1] > _WIDE and len(test) < _PERMUTED_ROWS:
        first = _permutation_effects(model, dataset, test, scores, columns, rng)
        found[columns] = [effect.loss for effect in first]
        columns = columns[[effect.movement > _FAR for effect in first]]
    repeats = np.arange(_PERMUTED_ROWS) % len(test)
    thorough = _permutation_effects(model, dataset, test[repeats], scores[repeats], columns, rng)
    found[columns] = [effect.loss for effect in thorough]
    return found


def _shortlist(dataset: Dataset, train: Array, seed: int) -> Array:
    """Return the features that randomised trees use most, which include those that matter only together."""
    if dataset.X.shape[1] <= _SHORTLIST:
        return np.arange(dataset.X.shape[1])
    trees = ExtraTreesRegressor(100, max_features="sqrt", min_samples_leaf=3, random_state=seed)
    trees.fit(dataset.X[train], dataset.task.ranked(dataset.y[train]).astype(float))
    return np.argsort(-trees.feature_importances_, kind="stable")[:_SHORTLIST]


def _permutation_effects(
    model: Pipeline, dataset: Dataset, rows: Array, scores: Array, columns: Array, rng: np.random.Generator
) -> list[Effect]:
    """Permute each of these columns in turn, and return the effects. `scores` are those of the unchanged rows."""
    if not len(columns):
        return []
    background, truth = Background.of(dataset, rows), dataset.task.ranked(dataset.y[rows])
    kept = dataset.X[np.ix_(rows, columns)].T
    permuted = np.array(
        [own[PermutationScheme(np.arange(len(rows)), background.similar_rows(own)).sources(1, rng)[0]] for own in kept]
    )
    # A row that gets its own value back, as most do in a sparse column, keeps its score.
    which, where = np.nonzero((permuted != kept) & ~(np.isnan(permuted) & np.isnan(kept)))
    changed = np.repeat(scores[None], len(columns), axis=0)
    if len(which):
        changed[which, where] = _scores_with(model, dataset.X, rows[where], columns[which], permuted[which, where])

    ranks = centred_ranks(scores)
    whole, spread = _share_explained(ranks, truth, background), max(2 * np.sum(ranks**2), 1e-9)
    return [
        Effect(whole - _share_explained(new, truth, background), np.sum((new - ranks) ** 2) / spread)
        for new in map(centred_ranks, changed)
    ]


def _scores_with(model: Pipeline, X: Array, rows: Array, columns: Array, values: Array) -> Array:
    """Score these rows, each with one value replaced. Rows go in large batches, as some methods are slow to call."""
    step, scores = max(_CELLS_AT_ONCE // X.shape[1], _PERMUTED_ROWS), []
    for part in (slice(start, start + step) for start in range(0, len(rows), step)):
        altered = X[rows[part]]
        altered[np.arange(len(altered)), columns[part]] = values[part]
        scores.append(model_scores(model, altered))
    return np.concatenate(scores)


def _share_explained(ranks: Array, truth: Array, background: Background) -> float:
    """Return the share of the targets' variance that the scores' ranks explain. A reversed order counts negatively."""
    ranks, targets = background.residuals(ranks), background.residuals(truth.astype(float))
    products = (ranks * targets).sum(axis=0)
    explained = products * np.abs(products) / np.maximum((ranks**2).sum(axis=0), 1e-9)
    return float(explained.sum() / max(truth.var(axis=0).sum() * len(truth), 1e-9))
