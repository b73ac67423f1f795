"""The widths of sets of vectors (Examples 2 and 3, Definition 2), and the argument checks of the theory package."""

import math
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog
from scipy.special import poch

from hetbench.core.arrays import Doubles
from hetbench.core.seeds import generator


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


_BLOCK_CELLS = 2**20
_INFEASIBLE = 2  # the status that `linprog` returns for an infeasible problem


class WidthEstimate(NamedTuple):
    """A Monte Carlo estimate of a width."""

    mean: float
    standard_error: float


def estimate_of(samples: Doubles) -> WidthEstimate:
    return WidthEstimate(float(samples.mean()), float(samples.std(ddof=1) / math.sqrt(len(samples))))


def random_signs(rng: np.random.Generator, shape: tuple[int, int]) -> Doubles:
    return rng.choice(np.array([-1.0, 1.0]), shape)


def ball_width(dimension: int) -> float:
    """Compute the Gaussian width of a subspace's unit ball: E‖g‖ = √2·Γ((dimension + 1)/2) / Γ(dimension/2).

    Parameters
    ----------
    dimension : int
        The dimension of the subspace, at least 1.

    Returns
    -------
    width : float
        A little under √dimension.

    Examples
    --------
    >>> from hetbench.theory import ball_width
    >>> round(ball_width(100), 3)
    9.975
    """
    check_count(dimension, "dimension")
    return math.sqrt(2) * float(poch(dimension / 2, 0.5))


def gaussian_width(points: ArrayLike, *, draws: int = 2000, random_state: Any = None) -> WidthEstimate:
    """Estimate E max ⟨s, g⟩ over the points s of a finite set, for a standard normal vector g.

    Parameters
    ----------
    points : array-like of shape (n_points, n_dimensions)
        The set, one point in each row.
    draws : int, default=2000
        The number of Monte Carlo draws of g, at least 2.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    width : WidthEstimate
        A named tuple of an unbiased `mean` and its `standard_error`.

    Examples
    --------
    >>> from hetbench.theory import gaussian_width
    >>> width = gaussian_width([[1.0], [-1.0]], draws=20_000, random_state=0)  # E|g| is √(2/π)
    >>> round(width.mean, 1)
    0.8
    """
    return _width(points, np.random.Generator.standard_normal, draws, generator(random_state))


def rademacher_width(points: ArrayLike, *, draws: int = 2000, random_state: Any = None) -> WidthEstimate:
    """Estimate E max ⟨s, g⟩ over the points s of a finite set, for a vector g of random signs.

    Parameters
    ----------
    points : array-like of shape (n_points, n_dimensions)
        The set, one point in each row.
    draws : int, default=2000
        The number of Monte Carlo draws of g, at least 2.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    width : WidthEstimate
        A named tuple of an unbiased `mean` and its `standard_error`.

    Examples
    --------
    >>> from hetbench.theory import rademacher_width
    >>> rademacher_width([[1.0], [-1.0]], random_state=0)
    WidthEstimate(mean=1.0, standard_error=0.0)
    """
    return _width(points, random_signs, draws, generator(random_state))


def _width(points: ArrayLike, draw: Callable[..., Doubles], draws: int, rng: np.random.Generator) -> WidthEstimate:
    rows = finite_array(points, "points", 2)
    check_count(draws, "draws", least=2)
    step = max(_BLOCK_CELLS // max(rows.shape), 1)
    blocks = (draw(rng, (min(step, draws - done), rows.shape[1])) for done in range(0, draws, step))
    return estimate_of(np.concatenate([(block @ rows.T).max(axis=1) for block in blocks]))


def elementwise_width(point: ArrayLike, sets: Sequence[ArrayLike], widths: ArrayLike) -> float:
    """Compute Definition 2 for finite sets: the least Σ α·width over all ways to write a point as a convex combination.

    Parameters
    ----------
    point : array-like of shape (n_dimensions,)
        The point whose width is wanted.
    sets : sequence of array-like of shape (n_points, n_dimensions)
        Each set has one point in each row.
    widths : array-like of shape (n_sets,)
        The width of each set, Gaussian or Rademacher.

    Returns
    -------
    width : float
        Infinite for a point outside the convex hull of the sets' union, which has no such combination.

    Examples
    --------
    >>> from hetbench.theory import elementwise_width
    >>> narrow, wide = [[1.0, 0.0]], [[0.0, 1.0]]
    >>> round(elementwise_width([0.75, 0.25], [narrow, wide], widths=[1, 5]), 6)
    2.0
    """
    target, costs = finite_array(point, "point", 1), finite_array(widths, "widths", 1)
    members = [finite_array(points, "each set", 2) for points in sets]
    if len(members) != len(costs):
        raise ValueError(f"Give one width for each set, not {len(costs)} for {len(members)}.")
    if any(points.shape[1] != len(target) for points in members):
        raise ValueError(f"The point has {len(target)} coordinates, so each set must have that many columns.")
    union = np.vstack(members)
    unit = np.abs(union).max() or 1.0  # The solver's tolerances are absolute, so the points are rescaled.
    solution = linprog(
        np.repeat(costs, [len(points) for points in members]),
        A_eq=np.vstack([union.T / unit, np.ones(len(union))]),
        b_eq=np.append(target / unit, 1),
        options={"presolve": False},  # On dense rows, presolving takes far longer than solving.
    )
    if solution.status == _INFEASIBLE:
        return math.inf
    if not solution.success:
        raise ArithmeticError(f"The linear programme was not solved: {solution.message}")
    return float(solution.fun)
