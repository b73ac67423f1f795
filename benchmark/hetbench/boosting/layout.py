"""How kernels hold data: float32, one row a feature or output, so that every inner loop runs along the samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]  # the optimiser's own state, where squared gradients would leave float32's range
Indices = NDArray[Any]

# Samples are taken this many at a time, so that the rows being worked on stay in the first-level cache.
TILE = 512

_CACHE_LINE = 16  # floats


def zero_rows(count: int, n_samples: int) -> Floats:
    """Rows padded with zeros to whole cache lines, so that vector loads are aligned and leave no remainder."""
    width = -(-n_samples // _CACHE_LINE) * _CACHE_LINE
    memory = np.zeros(count * width + _CACHE_LINE, np.float32)
    skip = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    return memory[skip : skip + count * width].reshape(count, width)


def padded(rows: NDArray[Any]) -> Floats:
    result = zero_rows(*rows.shape)
    result[:, : rows.shape[1]] = rows
    return result
