"""Rows that are exactly equal, and whether they are copies or coincidences."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array, Indices
from hetbench.data.dataset import Dataset

_MOST_BLOCKS = 32


def equal_rows(X: Array) -> Indices:
    """Return a code from 0 for each row, equal for equal rows."""
    return pd.factorize(_block_hashes(X, 1)[:, 0])[0]


def repeats(dataset: Dataset) -> NDArray[np.bool_]:
    """Return which rows have the same features and target as an earlier row."""
    return pd.MultiIndex.from_arrays([equal_rows(dataset.X), dataset.task.outcomes(dataset.y)]).duplicated()


def repeat_by_nature(X: Array, labels: Indices) -> bool:
    """Return whether the equal rows look like coincidences, and not like copies. `labels` is from `equal_rows`.

    Where rows coincide by chance, as those of a few categorical columns do, even more rows differ in just one column.
    Copies have no such neighbours. This test does not assume that the columns are independent.
    """
    _, distinct, sizes = np.unique(labels, return_index=True, return_counts=True)
    hashes = _block_hashes(X[distinct], min(X.shape[1], _MOST_BLOCKS))
    whole, has_neighbour = hashes.sum(axis=1), np.zeros(len(distinct), bool)
    for block in hashes.T:
        has_neighbour |= pd.Index(whole - block).duplicated(keep=False)
    share_repeated = 1 - len(distinct) / len(X)
    return bool(has_neighbour.mean() > min(0.9, 2 * share_repeated) or has_neighbour[sizes > 1].mean() > 0.5)


def _block_hashes(X: Array, n_blocks: int) -> NDArray[np.uint64]:
    """Return a hash for each row and each block of columns.

    A row's hashes add up to the hash of the whole row, so a block can be left out by subtraction.
    """
    weights = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    starts = np.arange(n_blocks) * X.shape[1] // n_blocks
    hashes = []
    for part in np.array_split(X, min(X.size // 10**6 + 1, len(X))):  # Working in parts saves memory.
        of_cells = pd.util.hash_array(part.ravel()).reshape(part.shape)
        hashes.append(np.add.reduceat(of_cells * weights, starts, axis=1))
    return np.vstack(hashes)
