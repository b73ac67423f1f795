"""How much of the target's variance each feature explains by itself, beyond the batch and the covariates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from hetbench.analysis.statistics import centred_ranks
from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.designs.permutations import centred, codes

_N_PERMUTATIONS = 499
_CELLS_AT_ONCE = 2**22
_NOTHING_LEFT = 1e-3  # A feature is ignored if removing the background leaves less than this share of its norm.


class Background(NamedTuple):
    """The effects of batches and covariates on some rows, for which a feature gets no credit."""

    strata: Array  # each row's stratum, such as its batch
    basis: Array  # orthonormal columns that span what the covariates can explain within the strata

    @classmethod
    def of(cls, dataset: Dataset, rows: Array) -> "Background":
        strata, terms = codes(dataset.design.strata(dataset)[rows]), []
        for column in dataset.covariates:
            values = dataset.X[rows, column]
            if column in dataset.categorical:
                terms += [values == level for level in np.unique(values)]
            else:  # A cubic keeps a feature from getting credit for a covariate's nonlinear effect.
                ranks = centred_ranks(values) / len(rows)
                terms += [ranks, ranks**2, ranks**3, np.isnan(values)]
        if not terms:
            return cls(strata, np.empty((len(rows), 0)))
        return cls(strata, linalg.orth(centred(np.array(terms, float).T, strata), rcond=1e-8))

    def residuals(self, values: Array) -> Array:
        """Return the values, rows × columns, with the effects of the strata and the covariates removed."""
        values, basis = centred(values, self.strata), self.basis.astype(values.dtype)
        return values - basis @ (basis.T @ values)

    def similar_rows(self, values: Array) -> Array:
        """Return a code for each row, equal where the background predicts a similar value of this feature."""
        expected = centred_ranks(self.basis @ (self.basis.T @ centred_ranks(values[:, None])))[:, 0]
        return codes(self.strata, np.floor(4 * expected / len(values)))


class PermutationTest(NamedTuple):
    """The result of testing each feature's own share of the variance against permuted targets."""

    p: Array  # each feature's p-value, corrected for the number of features
    median_best: Array  # the share that each feature needs to match the best feature of a median permutation


def _explained(dataset: Dataset, rows: Array, sources: Array) -> Iterator[tuple[Array, Array]]:
    """Yield batches of features, each with the shares of variance that they explain: features × permutations.

    `sources` is rows × permutations, and gives the row whose residual target each row receives. A numeric feature
    explains through its ranks, and a categorical one through the mean of each category.
    """
    X, background = dataset.X[rows], Background.of(dataset, rows)
    ranked = dataset.design.innovations(dataset, dataset.task.ranked(dataset.y[rows]).astype(np.float32), rows)
    targets = background.residuals(ranked)

    def versions() -> Iterator[Array]:
        """Yield the permuted targets one output at a time, to save memory."""
        return (background.residuals(output[sources]) for output in targets.T)

    share_left = np.sum(targets**2) / max(ranked.var(axis=0).sum() * len(rows), 1e-9)
    scale = share_left / np.maximum(sum(np.sum(output**2, axis=0) for output in versions()), 1e-6)
    numeric = np.setdiff1d(np.arange(X.shape[1]), dataset.categorical)
    step = max(_CELLS_AT_ONCE // max(sources.shape), 1)
    for columns in (numeric[start : start + step] for start in range(0, len(numeric), step)):
        ranks = dataset.design.innovations(dataset, centred_ranks(X[:, columns]), rows)
        own = background.residuals(ranks)
        lengths = np.linalg.norm(own, axis=0)
        own = (own / np.where(lengths > _NOTHING_LEFT * np.linalg.norm(ranks, axis=0), lengths, np.inf)).T
        yield columns, scale * sum((own.astype(np.float32) @ output) ** 2 for output in versions())
    if dataset.categorical:
        levels = [
            np.unique(X[:, column], return_inverse=True, return_counts=True)[1:] for column in dataset.categorical
        ]
        members = sparse.vstack(
            [sparse.csr_array((n[level] ** -0.5, (level, np.arange(len(X))))) for level, n in levels]
        )
        squares = sum((members @ output) ** 2 for output in versions())
        starts = np.cumsum([0, *(len(n) for _, n in levels[:-1])])
        yield np.array(dataset.categorical), scale * np.add.reduceat(squares, starts)


def alone(dataset: Dataset, rows: Array) -> Array:
    """Return the share of the target's variance that each feature explains by itself on these rows."""
    shares = np.zeros(dataset.X.shape[1])
    for columns, explained in _explained(dataset, rows, np.arange(len(rows))[:, None]):
        shares[columns] = explained[:, 0]
    return shares


def expected_from_noise(dataset: Dataset) -> Array:
    """Return the share of variance that each feature would explain, on average, if it were noise."""
    rows = np.arange(len(dataset.y))
    degrees, background = np.ones(dataset.X.shape[1]), Background.of(dataset, rows)
    for column in dataset.categorical:
        degrees[column] = len(np.unique(dataset.X[:, column])) - 1
    ranked = dataset.task.ranked(dataset.y).astype(float)
    share_left = np.sum(background.residuals(ranked) ** 2) / (ranked.var(axis=0).sum() * len(rows))
    return share_left * degrees / max(len(rows) - background.strata.max() - 1 - background.basis.shape[1], 1)


def permutation_test(dataset: Dataset, rng: np.random.Generator) -> PermutationTest:
    """Run Westfall and Young's test, which compares each feature with the best of all in each permutation."""
    rows = np.arange(len(dataset.y))
    sources = np.vstack([rows, dataset.design.permutation_scheme(dataset).sources(_N_PERMUTATIONS, rng)]).T
    real, mean, sd = np.zeros((3, dataset.X.shape[1]))
    maxima = np.zeros(sources.shape[1])
    for columns, shares in _explained(dataset, rows, sources):
        # Square roots are like correlations, so no one permutation dominates the sd. Its floor ignores rounding.
        roots = np.sqrt(shares)
        mean[columns], sd[columns] = roots.mean(axis=1), np.maximum(roots.std(axis=1), 1e-4)
        z = (roots - mean[columns, None]) / sd[columns, None]
        real[columns], maxima = z[:, 0], np.maximum(maxima, z.max(axis=0))
    n_as_large = len(maxima) - np.searchsorted(np.sort(maxima), real - 1e-3)
    return PermutationTest(n_as_large / len(maxima), (mean + np.median(maxima) * sd) ** 2)
