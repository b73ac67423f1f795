"""The layout that kernels read, and standardisation into that layout.

Kernels hold data in float32, one row a feature or output, so that every inner loop runs along the samples.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Array, Doubles, Floats

# Samples are taken this many at a time, so that the rows being worked on stay in the first-level cache.
TILE = 512

_CACHE_LINE = 16  # floats


def zero_rows(count: int, n_samples: int) -> Floats:
    """Rows padded with zeros to whole cache lines, so that vector loads are aligned and leave no remainder."""
    width = -(-n_samples // _CACHE_LINE) * _CACHE_LINE
    memory = np.zeros(count * width + _CACHE_LINE, np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    return memory[skip : skip + count * width].reshape(count, width)


def padded(rows: Array) -> Floats:
    result = zero_rows(*rows.shape)
    result[:, : rows.shape[1]] = rows
    return result


_BLOCK_CELLS = 2**20
_FARTHEST = 1e6  # standard deviations; a wild test value must not overflow float32


def blocks(length: int, width: int) -> Iterator[slice]:
    """Slices of `length` rows, few enough at a time that a float64 copy of them is small."""
    step = max(_BLOCK_CELLS // width, 1)
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def rows_at_once(n_features: int) -> int:
    """How many new rows a model scores together.

    A block is always whole, padded if need be, so that a row's score never depends on which others come with it.
    """
    return 256 if n_features <= 2048 else 32


class VaryingColumns(NamedTuple):
    """The features that vary among the training rows. Methods that draw features or projections see only these."""

    kept: NDArray[np.bool_]

    @classmethod
    def of(cls, X: Array) -> "VaryingColumns":
        kept = X.max(axis=0) > X.min(axis=0)
        if not kept.any():
            kept[0] = True  # a method then fits the class frequencies, with no special case
        return cls(kept)

    def apply(self, X: Array) -> Array:
        return X if self.kept.all() else X.compress(self.kept, axis=1)

    def restore(self, values: Array) -> Array:
        """From one value a kept feature, along the last axis, to one for every feature: zero for the others."""
        result = np.zeros((*values.shape[:-1], len(self.kept)), values.dtype)
        result[..., self.kept] = values
        return result


class Scaling(NamedTuple):
    mean: Doubles
    inverse_sd: Doubles  # zero for a constant column, which so stays at zero

    @classmethod
    def of(cls, X: Array) -> "Scaling":
        low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
        varies = high > low
        # In units of the largest value, squares neither overflow nor vanish.
        unit = np.where(varies, np.maximum(-low, high), np.inf)
        mean, variance = X.mean(axis=0, dtype=float), np.zeros(X.shape[1])
        for rows in blocks(*X.shape):
            deviations = X[rows] - mean
            deviations /= unit
            variance += np.einsum("ij,ij->j", deviations, deviations) / len(X)
        return cls(mean, varies / (unit * np.sqrt(np.where(varies, variance, 1))))

    def apply(self, X: Array) -> Floats:
        """Samples × features in, standardised and padded features × samples out."""
        result = zero_rows(X.shape[1], len(X))
        for rows in blocks(*X.shape):
            block = X[rows] - self.mean
            block *= self.inverse_sd
            result[:, rows] = block.clip(-_FARTHEST, _FARTHEST, out=block).T
        return result
