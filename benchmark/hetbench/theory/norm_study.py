"""The paper's Figure 1 with measurements beside it, and the same quantities for finite sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hetbench.theory._checks import Doubles
from hetbench.theory.norms import distortion_of, norm_bounds
from hetbench.theory.widths import Estimate, ball_width, elementwise_width, gaussian_width, rademacher_width

PAIRS = 25  # each finite set is this many random unit vectors of its subspace, and their negatives
WIDTH_DRAWS = 2000


@dataclass(frozen=True)
class FiniteSet:
    gaussian_width: Estimate
    rademacher_width: Estimate
    width_of_member: float  # element-wise, like the next
    width_of_half_member: float


@dataclass(frozen=True)
class Subspace:
    dimension: int
    width: float
    bound: float
    distortions: Doubles  # the worst over the unit ball, for each projection
    finite_set: FiniteSet


@dataclass(frozen=True)
class NormStudy:
    ambient: int
    k: int
    delta: float
    uniform_bound: float
    subspaces: Sequence[Subspace]

    def quantile(self, subspace: Subspace) -> float:
        """What a bound that holds with probability 1 − δ has to exceed."""
        return float(np.quantile(subspace.distortions, 1 - self.delta))


def study_norms(dimensions: Sequence[int], ambient: int, k: int, delta: float, draws: int, seed: int) -> NormStudy:
    for_bases, for_projections, for_sets = np.random.default_rng(seed).spawn(3)
    bases = [np.linalg.qr(for_bases.standard_normal((ambient, dimension)))[0] for dimension in dimensions]
    projections = (for_projections.standard_normal((k, ambient)) for _ in range(draws))
    distortions = np.array([[distortion_of(R @ basis) for basis in bases] for R in projections])
    widths = [ball_width(dimension) for dimension in dimensions]
    bounds = norm_bounds(widths, delta=delta)
    columns = dimensions, widths, bounds.elementwise.tolist(), distortions.T, _finite_sets(bases, for_sets)
    return NormStudy(ambient, k, delta, bounds.uniform, [Subspace(*row) for row in zip(*columns, strict=True)])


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
