"""How well a random projection preserves norms: Theorem 2, the exact distortion, and the data for Figure 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth

from hetbench.core.arrays import Doubles
from hetbench.theory.widths import (
    WidthEstimate,
    ball_width,
    check_delta,
    elementwise_width,
    finite_array,
    gaussian_width,
    rademacher_width,
)


class NormBounds(NamedTuple):
    elementwise: Doubles
    uniform: float


def norm_bounds(widths: ArrayLike, *, radius: float = 1.0, delta: float = 0.05) -> NormBounds:
    """Bound how far a random projection R to k dimensions moves norms, |‖Rs‖ − √k‖s‖|, on several sets at once.

    The bounds are in units of C·‖R‖²_ψ₂: C is an unknown universal constant, and ‖R‖_ψ₂ = 1 for N(0, 1) entries.

    Parameters
    ----------
    widths : array-like of shape (n_sets,)
        The Gaussian width of each set.
    radius : float, default=1.0
        Every set lies within this distance of the origin.
    delta : float, default=0.05
        The probability, strictly between 0 and 1, with which a bound may fail.

    Returns
    -------
    bounds : NormBounds
        A named tuple. `elementwise` is Theorem 2 for the points of each set, an ndarray of shape (n_sets,). `uniform`
        is the bound for the sets' whole convex hull that it improves on, a float.

    Examples
    --------
    >>> from hetbench.theory import ball_width, norm_bounds
    >>> bounds = norm_bounds([ball_width(5), ball_width(150), ball_width(400)])
    >>> bounds.elementwise.round(1), round(bounds.uniform, 1)
    (array([ 9.4, 19.5, 27.3]), 26.4)
    """
    each = finite_array(widths, "widths", 1)
    check_delta(delta)
    if each.min() < 0 or not 0 < radius < math.inf:
        raise ValueError("No width may be negative, and radius must be a finite number above 0.")

    def union_bound_term(events: int) -> float:
        return 2 * radius * math.sqrt(math.log(events) - math.log(delta) + 2 * math.pi)

    shells = max(math.ceil(each.max() / radius), 1)
    return NormBounds(each + union_bound_term(len(each) * shells), float(each.max()) + union_bound_term(len(each)))


def worst_distortion(projection: ArrayLike, basis: ArrayLike) -> float:
    """Compute the exact sup |‖Rs‖ − √k‖s‖| over the unit ball of a subspace.

    Parameters
    ----------
    projection : array-like of shape (k, d)
        The matrix R.
    basis : array-like of shape (d, n_vectors)
        Columns that span the subspace. They need not be orthonormal.

    Returns
    -------
    distortion : float
        The supremum.

    Examples
    --------
    >>> from hetbench.theory import worst_distortion
    >>> worst_distortion([[3.0, 0.0]], basis=[[1.0], [0.0]])
    2.0
    """
    R, columns = finite_array(projection, "projection", 2), finite_array(basis, "basis", 2)
    if R.shape[1] != len(columns):
        raise ValueError(f"projection has {R.shape[1]} columns, so basis must have that many rows, not {len(columns)}.")
    return distortion_of(R @ orth(columns)) if columns.any() else 0.0


def distortion_of(restricted: Doubles) -> float:
    """Return the worst distortion over a subspace's unit ball, given the projection times an orthonormal basis."""
    k, dimension = restricted.shape
    stretches = np.linalg.svd(restricted, compute_uv=False)
    least = stretches[-1] if dimension <= k else 0.0  # In a larger subspace, some direction is mapped to zero.
    return float(max(stretches[0] - math.sqrt(k), math.sqrt(k) - least))


PAIRS = 25  # Each finite set has this many random unit vectors of its subspace, and their negatives.
WIDTH_DRAWS = 2000


@dataclass(frozen=True)
class FiniteSet:
    """The widths of a finite set of points in a subspace."""

    gaussian_width: WidthEstimate
    rademacher_width: WidthEstimate
    width_of_member: float  # the element-wise width of one of its points
    width_of_half_member: float  # the element-wise width of half that point


@dataclass(frozen=True)
class SubspaceDistortion:
    """The Gaussian width of one subspace's unit ball, with its bound and its measured distortions."""

    dimension: int
    width: float
    bound: float
    distortions: Doubles  # the worst over the unit ball, for each projection
    finite_set: FiniteSet


@dataclass(frozen=True)
class NormStudy:
    """The bounds and the measured distortions of projections from `ambient` dimensions to k."""

    ambient: int
    k: int
    delta: float
    uniform_bound: float
    subspaces: Sequence[SubspaceDistortion]

    def quantile(self, subspace: SubspaceDistortion) -> float:
        """Return the 1 − δ quantile of the measured distortions, which a valid bound has to exceed."""
        return float(np.quantile(subspace.distortions, 1 - self.delta))


def study_norms(dimensions: Sequence[int], ambient: int, k: int, delta: float, draws: int, seed: int) -> NormStudy:
    """Measure how `draws` Gaussian projections distort a random subspace of each dimension, and compute the bounds."""
    for_bases, for_projections, for_sets = np.random.default_rng(seed).spawn(3)
    bases = [np.linalg.qr(for_bases.standard_normal((ambient, dimension)))[0] for dimension in dimensions]
    projections = (for_projections.standard_normal((k, ambient)) for _ in range(draws))
    distortions = np.array([[distortion_of(R @ basis) for basis in bases] for R in projections])
    widths = [ball_width(dimension) for dimension in dimensions]
    bounds = norm_bounds(widths, delta=delta)
    columns = dimensions, widths, bounds.elementwise.tolist(), distortions.T, _finite_sets(bases, for_sets)
    return NormStudy(
        ambient, k, delta, bounds.uniform, [SubspaceDistortion(*row) for row in zip(*columns, strict=True)]
    )


def _finite_sets(bases: Sequence[Doubles], rng: np.random.Generator) -> list[FiniteSet]:
    sets = []
    for basis in bases:
        points = rng.standard_normal((PAIRS, basis.shape[1])) @ basis.T
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        sets.append(np.vstack([points, -points]))
    gaussian = [gaussian_width(points, draws=WIDTH_DRAWS, random_state=rng) for points in sets]
    rademacher = [rademacher_width(points, draws=WIDTH_DRAWS, random_state=rng) for points in sets]
    widths = [estimate.mean for estimate in gaussian]

    # In coordinates of the points' own span, the linear programme's size does not grow with the ambient dimension.
    span = np.linalg.qr(np.vstack([points[:PAIRS] for points in sets]).T)[0]
    sets = [points @ span for points in sets]
    members = [elementwise_width(points[0], sets, widths) for points in sets]
    halves = [elementwise_width(points[0] / 2, sets, widths) for points in sets]
    return [FiniteSet(*row) for row in zip(gaussian, rademacher, members, halves, strict=True)]
