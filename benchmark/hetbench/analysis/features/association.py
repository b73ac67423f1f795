"""How much of the target each feature explains alone, beyond the batch and the covariates, and what luck would."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.designs.permutations import codes
from hetbench.experiment.model.signal import centred

_N_SHUFFLES = 499
_CELLS_AT_ONCE = 2**22
_NOTHING_LEFT = 1e-3  # of a feature's length, once the background is taken away


def centred_ranks(X: Array) -> Array:
    """Of each column. A gap has the middle one."""
    ranks = pd.DataFrame(X).rank()
    return np.nan_to_num(ranks.to_numpy() - ranks.mean().to_numpy())


class Background(NamedTuple):
    """What a feature gets no credit for, on some rows."""

    strata: Array  # such as the batches
    basis: Array  # orthonormal columns, of what the covariates can explain within those

    @classmethod
    def of(cls, dataset: Dataset, rows: Array) -> "Background":
        strata, terms = codes(dataset.design.strata(dataset)[rows]), []
        for column in dataset.covariates:
            values = dataset.X[rows, column]
            if column in dataset.categorical:
                terms += [values == level for level in np.unique(values)]
            else:  # a curve, lest a feature get the credit for a covariate's bend
                ranks = centred_ranks(values)[:, 0] / len(rows)
                terms += [ranks, ranks**2, ranks**3, np.isnan(values)]
        if not terms:
            return cls(strata, np.empty((len(rows), 0)))
        return cls(strata, linalg.orth(centred(np.array(terms, float).T, strata), rcond=1e-8))

    def residuals(self, values: Array) -> Array:
        """Of rows × columns."""
        values, basis = centred(values, self.strata), self.basis.astype(values.dtype)
        return values - basis @ (basis.T @ values)

    def alike(self, values: Array) -> Array:
        """A code for each row, equal where the background leads one to expect about the same of this feature."""
        expected = centred_ranks(self.basis @ (self.basis.T @ centred_ranks(values)))[:, 0]
        return codes(self.strata, np.floor(4 * expected / len(values)))


class Chance(NamedTuple):
    """What shuffled targets say of each feature's share on its own."""

    p: Array  # allowing for the number of features
    usual_best: Array  # the share that the luckiest of all the features reaches in half of the shuffles


def _explained(dataset: Dataset, rows: Array, sources: Array) -> Iterator[tuple[Array, Array]]:
    """Some features at a time, and the share of the target's variance that each adds: features × versions of it.

    `sources` is rows × versions: whose target, less the background, each row has. A number explains through its
    ranks, and a category through the mean of each value.
    """
    X, background = dataset.X[rows], Background.of(dataset, rows)
    ranked = dataset.task.ranked(dataset.y[rows]).astype(np.float32)
    targets = background.residuals(ranked)

    def versions() -> Iterator[Array]:
        """One output at a time, to spare memory."""
        return (background.residuals(output[sources]) for output in targets.T)

    share_left = np.sum(targets**2) / max(ranked.var(axis=0).sum() * len(rows), 1e-9)
    scale = share_left / np.maximum(sum(np.sum(output**2, axis=0) for output in versions()), 1e-6)
    numeric = np.setdiff1d(np.arange(X.shape[1]), dataset.categorical)
    step = max(_CELLS_AT_ONCE // max(sources.shape), 1)
    for columns in (numeric[start : start + step] for start in range(0, len(numeric), step)):
        ranks = centred_ranks(X[:, columns])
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
    shares = np.zeros(dataset.X.shape[1])
    for columns, explained in _explained(dataset, rows, np.arange(len(rows))[:, None]):
        shares[columns] = explained[:, 0]
    return shares


def by_luck(dataset: Dataset) -> Array:
    """The share that each feature explains, on average, if it is noise."""
    rows = np.arange(len(dataset.y))
    degrees, background = np.ones(dataset.X.shape[1]), Background.of(dataset, rows)
    for column in dataset.categorical:
        degrees[column] = len(np.unique(dataset.X[:, column])) - 1
    ranked = dataset.task.ranked(dataset.y).astype(float)
    share_left = np.sum(background.residuals(ranked) ** 2) / (ranked.var(axis=0).sum() * len(rows))
    return share_left * degrees / max(len(rows) - background.strata.max() - 1 - background.basis.shape[1], 1)


def chance(dataset: Dataset, rng: np.random.Generator) -> Chance:
    """Westfall and Young's test: a feature is set against the luckiest of all the features in each shuffle."""
    rows = np.arange(len(dataset.y))
    sources = np.vstack([rows, dataset.design.permutation_scheme(dataset).sources(_N_SHUFFLES, rng)]).T
    real, mean, sd = np.zeros((3, dataset.X.shape[1]))
    luckiest = np.zeros(sources.shape[1])
    for columns, shares in _explained(dataset, rows, sources):
        # On the scale of correlations, where no one version can set a feature's spread. Rounding is no spread.
        roots = np.sqrt(shares)
        mean[columns], sd[columns] = roots.mean(axis=1), np.maximum(roots.std(axis=1), 1e-4)
        z = (roots - mean[columns, None]) / sd[columns, None]
        real[columns], luckiest = z[:, 0], np.maximum(luckiest, z.max(axis=0))
    as_lucky = len(luckiest) - np.searchsorted(np.sort(luckiest), real - 1e-3)
    return Chance(as_lucky / len(luckiest), (mean + np.median(luckiest) * sd) ** 2)
