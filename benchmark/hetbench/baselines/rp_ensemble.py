"""The random-projection ensemble of Cannings and Samworth (2017)."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from hetbench.baselines.discriminants import Moments, solve_each
from hetbench.baselines.neighbours import LeaveOneOutSearch, predicts_one
from hetbench.baselines.voting import BlockEnsemble
from hetbench.core.arrays import Array
from hetbench.kernels.jit import kernel


@kernel
def _gram_schmidt(stack: Array) -> None:
    """Make the rows of each matrix in the stack orthonormal, in place."""
    for rows in stack:
        for i in range(len(rows)):
            for earlier in range(i + 1):
                overlap = np.float32(0)
                for j in range(rows.shape[1]):
                    overlap += rows[i, j] * rows[earlier, j]
                # When a row meets itself, this step scales it to unit length.
                factor = overlap if earlier < i else np.float32(1 - overlap**-0.5)
                for j in range(rows.shape[1]):
                    rows[i, j] -= factor * rows[earlier, j]


def haar_projections(rng: np.random.Generator, count: int, n_components: int, n_features: int) -> Array:
    """Return `count` matrices of components × features, whose orthonormal rows span a uniformly random subspace."""
    stack = rng.standard_normal((count, min(n_components, n_features), n_features), np.float32)
    _gram_schmidt(stack)
    return stack


class _RPEnsemble(BlockEnsemble):
    def __init__(
        self, n_blocks: int = 500, n_candidates: int = 50, n_components: int = 5, random_state: Any = None
    ) -> None:
        self.n_blocks = n_blocks
        self.n_candidates = n_candidates
        self.n_components = n_components
        self.random_state = random_state

    def _draw_block(self, rng: np.random.Generator) -> Array:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        return haar_projections(rng, self.n_candidates, self.n_components, len(self._centre))


class RPEnsembleLDA(_RPEnsemble):
    """The random-projection ensemble (Cannings and Samworth 2017) of linear discriminants, for two classes.

    Each block keeps its best Haar projection, by training error, and the winners vote. Features are used unscaled.

    Parameters
    ----------
    n_blocks : int, default=500
        The number of voters, each the winner of one block.
    n_candidates : int, default=50
        The random projections in each block.
    n_components : int, default=5
        The dimension of a projection, if that many features vary.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    projections_ : ndarray of shape (n_blocks, n_components, n_features_in_)
        Each voter's matrix, whose rows are orthonormal. A constant feature has no weight.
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
    >>> from hetbench.baselines import RPEnsembleLDA
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = RPEnsembleLDA(n_blocks=20, n_candidates=10, random_state=0).fit(X, y)
    >>> model.projections_.shape
    (20, 5, 30)
    >>> model.score(X_test, y_test) > 0.85
    True
    """

    def _select(self, X: Array, y: Array, rng: np.random.Generator) -> Array:
        self._moments = moments = Moments.of(X, y)
        winners = []
        for _ in range(self.n_blocks):
            block = self._draw_block(rng).astype(float)
            scatter = (block.reshape(-1, X.shape[1]) @ moments.scatter).reshape(block.shape) @ block.mT
            directions = (solve_each(scatter, block @ moments.difference)[:, None] @ block)[:, 0]
            winner = (moments.predicts_one(X, directions) != y.astype(bool)).sum(axis=1).argmin()
            winners.append((block[winner].copy(), directions[winner].copy()))
        projections, self._directions = map(np.array, zip(*winners, strict=True))
        self.projections_ = self._varying.restore(projections)
        return self._count_votes(X)

    def _count_votes(self, X: Array) -> Array:
        return self._moments.predicts_one(X, self._directions).sum(axis=0)


class RPEnsembleKNN(_RPEnsemble):
    """The random-projection ensemble (Cannings and Samworth 2017) of nearest neighbours, for two classes.

    Each block keeps its best Haar projection, by leave-one-out error over k = 3, 5 … 11, and the winners vote. Features
    are used unscaled.

    Parameters
    ----------
    n_blocks : int, default=500
        The number of voters, each the winner of one block.
    n_candidates : int, default=50
        The random projections in each block.
    n_components : int, default=5
        The dimension of a projection, if that many features vary.
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    projections_ : ndarray of shape (n_blocks, n_components, n_features_in_)
        Each voter's matrix, whose rows are orthonormal. A constant feature has no weight.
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
    >>> from hetbench.baselines import RPEnsembleKNN
    >>> X, X_test, y, y_test = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    >>> model = RPEnsembleKNN(n_blocks=20, n_candidates=10, random_state=0).fit(X, y)
    >>> model.projections_.shape
    (20, 5, 30)
    >>> model.score(X_test, y_test) > 0.85
    True
    """

    def _select(self, X: Array, y: Array, rng: np.random.Generator) -> Array:
        self._columns, self._y = np.ascontiguousarray(X.T, np.float32), y
        search, votes = LeaveOneOutSearch(y), np.zeros(len(X), int)
        projections, self.n_neighbors_ = [], []
        for _ in range(self.n_blocks):
            block = self._draw_block(rng)
            images = block.reshape(-1, X.shape[1]) @ self._columns
            candidates = np.arange(len(images)).reshape(block.shape[:2])
            winner, k = search.best(images, candidates, np.full(len(block), block.shape[1]))
            votes += predicts_one(images[candidates[winner]], y, k)
            projections.append(block[winner].copy())
            self.n_neighbors_.append(k)
        self.projections_ = self._varying.restore(np.array(projections))
        return votes

    def _count_votes(self, X: Array) -> Array:
        votes, queries = np.zeros(len(X), int), np.ascontiguousarray(X.T, np.float32)
        for projection, k in zip(self.projections_, self.n_neighbors_, strict=True):
            matrix = self._varying.apply(projection)
            votes += predicts_one(matrix @ self._columns, self._y, k, matrix @ queries)
        return votes
