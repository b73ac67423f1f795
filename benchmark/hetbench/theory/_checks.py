"""Checks of arguments, written so that NaN fails them."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]


def check_count(value: object, name: str, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_delta(delta: float) -> None:
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie strictly between 0 and 1, not {delta!r}.")


def finite_array(values: ArrayLike, name: str, ndim: int) -> Doubles:
    array = np.asarray(values, float)
    if array.ndim != ndim or not array.size or not np.isfinite(array).all():
        raise ValueError(f"{name} must be a non-empty {ndim}-dimensional array of finite numbers.")
    return array
