"""The layout of the arrays that kernels read, and standardisation into that layout.

Kernels hold data in float32, with one row for each feature or output, so that every inner loop runs along the samples.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Array, Doubles, Floats

# Samples are taken this many at a time, so that the rows being worked on stay in the first-level cache.
TILE = 512

_CACHE_LINE = 16  # the number of float32 values in a cache line


def zero_rows(count: int, n_samples: int) -> Floats:
    """Return a matrix of zeros whose rows are padded to whole cache lines.

    Vector loads from it are then aligned, and loops over a row have no remainder.
    """
    width = -(-n_samples // _CACHE_LINE) * _CACHE_LINE
    memory = np.zeros(count * width + _CACHE_LINE, np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    return memory[skip : skip + count * width].reshape(count, width)


def padded(rows: Array) -> Floats:
    """Return a float32 copy of a matrix, with its rows padded by zeros to whole cache lines."""
    result = zero_rows(*rows.shape)
    result[:, : rows.shape[1]] = rows
    return result


_BLOCK_CELLS = 2**20
_LARGEST_Z_SCORE = 1e6  # Values are clipped to this many standard deviations, so that none overflows float32.


def blocks(length: int, width: int) -> Iterator[slice]:
    """Split `length` rows of `width` values into slices that are small enough to copy in float64."""
    step = max(_BLOCK_CELLS // width, 1)
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def rows_at_once(n_features: int) -> int:
    """Return the number of new rows that a model scores together.

    A smaller batch is padded to this size, so that a row's score never depends on the other rows in its batch.
    """
    return 256 if n_features <= 2048 else 32


class VaryingColumns(NamedTuple):
    """A selection of the features that vary among the training rows. Constant ones are left out."""

    kept: NDArray[np.bool_]

    @classmethod
    def of(cls, X: Array) -> "VaryingColumns":
        kept = X.max(axis=0) > X.min(axis=0)
        if not kept.any():
            kept[0] = True  # A method then learns only the class frequencies or the mean, with no special case.
        return cls(kept)

    def apply(self, X: Array) -> Array:
        return X if self.kept.all() else X.compress(self.kept, axis=1)

    def restore(self, values: Array) -> Array:
        """Expand the last axis from the kept features to all features, with zero for the constant ones."""
        result = np.zeros((*values.shape[:-1], len(self.kept)), values.dtype)
        result[..., self.kept] = values
        return result


class Scaling(NamedTuple):
    """The means and standard deviations of the training rows, by which features are standardised."""

    mean: Doubles
    inverse_sd: Doubles  # zero for a constant column, so that it stays at zero

    @classmethod
    def of(cls, X: Array) -> "Scaling":
        low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
        varies = high > low
        # Dividing by the largest value first keeps the squares from overflowing or underflowing.
        unit = np.where(varies, np.maximum(-low, high), np.inf)
        mean, variance = X.mean(axis=0, dtype=float), np.zeros(X.shape[1])
        for rows in blocks(*X.shape):
            deviations = X[rows] - mean
            deviations /= unit
            variance += np.einsum("ij,ij->j", deviations, deviations) / len(X)
        return cls(mean, varies / (unit * np.sqrt(np.where(varies, variance, 1))))

    def apply(self, X: Array) -> Floats:
        """Standardise a samples × features matrix, and return it as a padded features × samples matrix."""
        result = zero_rows(X.shape[1], len(X))
        for rows in blocks(*X.shape):
            block = X[rows] - self.mean
            block *= self.inverse_sd
            result[:, rows] = block.clip(-_LARGEST_Z_SCORE, _LARGEST_Z_SCORE, out=block).T
        return result
