"""How well a random projection keeps norms: Theorem 2, and the exact distortion on a subspace."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth

from hetbench.theory._checks import Doubles, check_delta, finite_array


class NormBounds(NamedTuple):
    elementwise: Doubles
    uniform: float


def norm_bounds(widths: ArrayLike, *, radius: float = 1.0, delta: float = 0.05) -> NormBounds:
    """Bounds on |‖Rs‖ − √k‖s‖| for sets with these Gaussian widths, all within `radius` of the origin.

    `elementwise` is Theorem 2 for the points of each set, and `uniform` the bound for their whole convex hull that it
    improves on. Both are in units of C·‖R‖²_ψ₂: C is an unknown universal constant, and ‖R‖_ψ₂ = 1 for N(0, 1) entries.
    """
    each = finite_array(widths, "widths", 1)
    check_delta(delta)
    if each.min() < 0 or not 0 < radius < math.inf:
        raise ValueError("No width may be negative, and radius must be a finite number above 0.")

    def price(events: int) -> float:
        return 2 * radius * math.sqrt(math.log(events) - math.log(delta) + 2 * math.pi)

    shells = max(math.ceil(each.max() / radius), 1)
    return NormBounds(each + price(len(each) * shells), float(each.max()) + price(len(each)))


def worst_distortion(projection: ArrayLike, basis: ArrayLike) -> float:
    """The exact sup |‖Rs‖ − √k‖s‖| over the unit ball of the span of `basis`'s columns, for a k × d matrix R."""
    R, columns = finite_array(projection, "projection", 2), finite_array(basis, "basis", 2)
    if R.shape[1] != len(columns):
        raise ValueError(f"projection has {R.shape[1]} columns, so basis must have that many rows, not {len(columns)}.")
    return distortion_of(R @ orth(columns)) if columns.any() else 0.0


def distortion_of(restricted: Doubles) -> float:
    """`restricted` is the projection times an orthonormal basis."""
    k, dimension = restricted.shape
    stretches = np.linalg.svd(restricted, compute_uv=False)
    least = stretches[-1] if dimension <= k else 0.0  # a larger subspace meets the null space
    return float(max(stretches[0] - math.sqrt(k), math.sqrt(k) - least))
