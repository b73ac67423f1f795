"""RaSE₁, the random subspace ensemble of Tian and Feng (2021) with one round of reweighting."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from hetbench.baselines.discriminants import Moments, best_subspace
from hetbench.baselines.neighbours import LeaveOneOutSearch, predicts_one
from hetbench.baselines.voting import BlockEnsemble
from hetbench.core.arrays import Array
from hetbench.kernels.jit import kernel

_DUPLICATE_CORRELATION = 0.9999


@kernel
def _draw_without_replacement(
    weights: Array, ends: Array, sizes: Array, uniforms: Array, taken: Array, drawn: Array
) -> None:
    """Fill row c of `drawn` with sizes[c] distinct features, drawn in proportion to their weights.

    Feature l is an interval of length weights[l] that ends at ends[l]. A draw picks a point in the total length that
    remains, and skips the intervals that are already taken.
    """
    for c in range(len(sizes)):
        remaining = ends[-1]
        for count in range(sizes[c]):
            point, place = uniforms[c, count] * remaining, 0
            while place < count and point >= ends[taken[place]] - weights[taken[place]]:
                point += weights[taken[place]]
                place += 1
            # Searching only between two taken features ensures that rounding cannot draw a feature twice.
            low = taken[place - 1] + 1 if place else 0
            high = taken[place] - 1 if place < count else len(ends) - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if ends[middle] <= point else (low, middle)
            for later in range(count, place, -1):
                taken[later] = taken[later - 1]
            taken[place] = drawn[c, count] = min(low, len(ends) - 1)
            remaining -= weights[taken[place]]


def draw_candidates(rng: np.random.Generator, weights: Array, count: int, max_size: int) -> tuple[Array, Array]:
    """Draw `count` subspaces, and return their features and their sizes.

    Sizes are uniform up to `max_size`, and features are drawn without replacement in proportion to `weights`.
    """
    eligible = np.flatnonzero(weights)
    max_size = min(max_size, len(eligible))
    sizes, drawn = rng.integers(1, max_size + 1, count), np.zeros((count, max_size), np.int64)
    shares = weights[eligible]
    _draw_without_replacement(shares, shares.cumsum(), sizes, rng.random(drawn.shape), drawn[0].copy(), drawn)
    return eligible[drawn], sizes


def reweigh(subspaces: list[Array], n_features: int) -> Array:
    """Return each feature's weight in the next pass: the share of winners that use it, or a small one if it is rare."""
    share = np.bincount(np.concatenate(subspaces), minlength=n_features) / len(subspaces)
    return np.where(share * math.log(n_features) > 0.1, share, 0.1 / n_features)


class _RaSE(BlockEnsemble):
    def __init__(self, n_blocks: int = 200, n_candidates: int = 500, random_state: Any = None) -> None:
        self.n_blocks = n_blocks
        self.n_candidates = n_candidates
        self.random_state = random_state

    def _two_passes(
        self, rng: np.random.Generator, n: int, usable: Array, best: Callable[[Array, Array], tuple[Array, int]]
    ) -> list[int]:
        """Run both passes, set `subspaces_`, and return a detail of each final winner, such as its k.

        `best` takes a block of candidates, and returns the winner's features and that detail.
        """
        weights = usable.astype(float)
        for _ in range(2):
            blocks = (draw_candidates(rng, weights, self.n_candidates, math.isqrt(n)) for _ in range(self.n_blocks))
            winners = [best(*block) for block in blocks]
            self._subspaces = [features for features, _ in winners]
            weights = usable * reweigh(self._subspaces, len(usable))
        columns = np.flatnonzero(self._varying.kept)
        self.subspaces_ = [columns[features] for features in self._subspaces]
        return [detail for _, detail in winners]


class RaSELDA(_RaSE):
    """RaSE₁ (Tian and Feng 2021) with linear discriminants, for two classes.

    Each block keeps its best subspace of up to √n features, by the ratio information criterion. A second pass draws
    features as often as the first one's winners held them, and its winners vote. Features are used unscaled.

    Parameters
    ----------
    n_blocks : int, default=200
        The number of voters, each the winner of one block.
    n_candidates : int, default=500
        The random subspaces in each block.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    subspaces_ : list of ndarray
        Each voter's features, as column numbers.
    threshold_ : float
        The share of votes above which the second class is predicted. It has the fewest training errors.
    classes_ : ndarray of shape (2,)
        The two classes.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench.baselines import RaSELDA
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = RaSELDA(n_blocks=20, n_candidates=10, random_state=0).fit(X, y)
    >>> len(model.subspaces_)
    20
    >>> model.score(X_test, y_test) > 0.85
    True
    """

    def _select(self, X: Array, y: Array, rng: np.random.Generator) -> Array:
        n = len(X)
        self._moments = moments = Moments.of(X, y)
        cost = math.log(math.log(n)) / math.sqrt(n)
        self._two_passes(rng, n, _distinct_features(X), lambda *block: best_subspace(moments, *block, cost)[::-1])
        self._directions = np.zeros((self.n_blocks, X.shape[1]))
        for direction, used in zip(self._directions, self._subspaces, strict=True):
            direction[used] = np.linalg.solve(moments.scatter[np.ix_(used, used)], moments.difference[used])
        return self._count_votes(X)

    def _count_votes(self, X: Array) -> Array:
        return self._moments.predicts_one(X, self._directions).sum(axis=0)


def _distinct_features(X: Array) -> Array:
    """Return whether each feature is distinct, that is, not a near copy of an earlier one."""
    if X.shape[1] == 1:
        return np.ones(1, bool)
    return ~np.triu(np.abs(np.corrcoef(X, rowvar=False)) > _DUPLICATE_CORRELATION, 1).any(axis=0)


class RaSEKNN(_RaSE):
    """RaSE₁ (Tian and Feng 2021) with nearest neighbours, for two classes.

    Each block keeps its best subspace of up to √n features, by leave-one-out error over k = 3, 5 … 11. A second pass
    draws features as often as the first one's winners held them, and its winners vote. Features are used unscaled.

    Parameters
    ----------
    n_blocks : int, default=200
        The number of voters, each the winner of one block.
    n_candidates : int, default=500
        The random subspaces in each block.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    subspaces_ : list of ndarray
        Each voter's features, as column numbers.
    n_neighbors_ : list of int
        Each voter's k.
    threshold_ : float
        The share of votes above which the second class is predicted. It has the fewest training errors.
    classes_ : ndarray of shape (2,)
        The two classes.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.model_selection import train_test_split
    >>> from hetbench.baselines import RaSEKNN
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = RaSEKNN(n_blocks=20, n_candidates=10, random_state=0).fit(X, y)
    >>> len(model.subspaces_)
    20
    >>> model.score(X_test, y_test) > 0.85
    True
    """

    def _select(self, X: Array, y: Array, rng: np.random.Generator) -> Array:
        self._columns, self._y = np.ascontiguousarray(X.T, np.float32), y
        search = LeaveOneOutSearch(y)

        def best(candidates: Array, sizes: Array) -> tuple[Array, int]:
            winner, k = search.best(self._columns, candidates, sizes)
            return candidates[winner, : sizes[winner]].copy(), k

        self.n_neighbors_ = self._two_passes(rng, len(X), np.ones(X.shape[1], bool), best)
        return self._count_votes(X)

    def _count_votes(self, X: Array) -> Array:
        votes = np.zeros(len(X), int)
        for used, k in zip(self._subspaces, self.n_neighbors_, strict=True):
            votes += predicts_one(self._columns[used], self._y, k, X[:, used].T)
        return votes
