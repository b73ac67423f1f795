"""Kernel ridge regression with the Laplace kernel exp(−distance), in a learnt metric.

This kernel follows fine detail, which a sample of landmarks would lose. So long data is cut into cells instead. Each is
solved exactly, together with the nearest rows outside it, and the cost is linear in the rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve

from hetbench.auto.feature_views import RANKED, STANDARD, Views
from hetbench.auto.metric import learnt_metric
from hetbench.auto.radial import factor_of, held_out_residuals, squared_distances
from hetbench.auto.rows import TrainingRows
from hetbench.core.arrays import Doubles, Floats, Indices

MOST_UNCUT = 1500  # A table of up to this many rows is one cell.
CELL_ROWS, NEIGHBOURS = 500, 400  # the most rows that a cell owns, and the most that it borrows
_LARGEST_Z_SCORE = 4
_LEAST_RIDGE = 1e-5


def _features(views: Views, samples: Indices | slice = slice(None)) -> Floats:
    """Return the mean of each feature's standardised value and its rank, as features × samples."""
    return (views[STANDARD][:, samples].clip(-_LARGEST_Z_SCORE, _LARGEST_Z_SCORE) + views[RANKED][:, samples]) / 2


def _kernel(left: Doubles, right: Doubles) -> Doubles:
    """Return the Laplace kernel plus one, which stands for an intercept."""
    return np.exp(-np.sqrt(squared_distances(left, right))) + 1


class Cell(NamedTuple):
    centres: Indices  # the training rows on which the kernel is centred
    values: Doubles  # the coefficients, as centres × outputs


class Cut(NamedTuple):
    """A plane that divides a region of the scaled features in two."""

    normal: Doubles
    offset: float
    below: "Cut | Cell"
    above: "Cut | Cell"


class Laplace(NamedTuple):
    """A fitted regression."""

    scales: Doubles  # features × 1
    root: Cut | Cell

    def predict(self, views: Views, training: Views) -> Doubles:
        def scores(region: Cut | Cell, Z: Doubles) -> Doubles:
            if isinstance(region, Cell):
                centres = region.centres if Z.size else region.centres[:0]  # No row may have reached this cell.
                return _kernel(Z, _features(training, centres) * self.scales) @ region.values[: len(centres)]
            is_above = region.normal @ Z > region.offset
            by_side = np.vstack([scores(region.below, Z[:, ~is_above]), scores(region.above, Z[:, is_above])])
            return by_side[np.argsort(np.argsort(is_above, kind="stable"))]

        return scores(self.root, _features(views) * self.scales)


def _main_axis(Z: Doubles, rng: np.random.Generator) -> Doubles:
    """Return, roughly, the direction in which the columns of Z vary most."""
    centred, axis = Z - Z.mean(axis=1, keepdims=True), rng.standard_normal(len(Z))
    for _ in range(4):
        axis = centred @ (axis @ centred)
        axis /= np.linalg.norm(axis) or 1
    return axis


def laplace_regression(
    rows: TrainingRows, folds: Sequence[Indices], rng: np.random.Generator
) -> tuple[Laplace, Doubles]:
    """Learn the metric and fit the regression. Return it with its scores on the folds' rows, each left out in turn."""
    X, n = _features(rows.views), len(rows.weights)
    scales, noise = learnt_metric(X, rows.sources, rows.targets, rows.weights, rng)
    Z, residuals, fold_of = X * scales[:, None], np.zeros(rows.targets.shape), np.full(n, -1)
    for number, fold in enumerate(folds):
        fold_of[fold] = number

    def cell(own: Indices, borrowed: Indices) -> Cell:
        centres = np.concatenate([borrowed, own])
        # A borrowed row needs no held-out score, but with groups it must be left out together with its fold.
        left_out_with = fold_of[centres]
        if not rows.has_groups:
            left_out_with[: len(borrowed)] = -1
        centres, sizes = centres[np.argsort(left_out_with, kind="stable")], np.bincount(left_out_with + 1)[1:]
        K = _kernel(Z[:, centres], Z[:, centres])
        K.flat[:: len(K) + 1] = 2 + noise / rows.weights[centres] + _LEAST_RIDGE
        factor = factor_of(K)
        alpha = cho_solve((factor, True), rows.targets[centres], check_finite=False)
        if sizes.any():
            held = centres[-sizes.sum() :]
            found, is_own = held_out_residuals(factor, alpha, sizes[sizes > 0], rows.has_groups), np.isin(held, own)
            residuals[held[is_own]] = found[is_own]
        return Cell(centres, alpha)

    def region(own: Indices, others: Indices, squared_gaps: Doubles) -> Cut | Cell:
        """Fit a region, given its rows, and some other rows with their squared distances from it."""
        is_cell = len(own) <= (CELL_ROWS if len(others) else MOST_UNCUT)
        nearest = np.argsort(squared_gaps, kind="stable")[: NEIGHBOURS if is_cell else 2 * len(own)]
        if is_cell:
            return cell(own, others[nearest])
        normal = _main_axis(Z[:, rng.choice(own, CELL_ROWS)], rng)
        lower, upper = np.array_split(own[np.argsort(normal @ Z[:, own], kind="stable")], 2)
        offset = float(normal @ (Z[:, lower[-1]] + Z[:, upper[0]])) / 2 + 1e-9  # No row lies exactly on the plane.
        sides = []
        for side, opposite, sign in (lower, upper, 1), (upper, lower, -1):
            outside = np.concatenate([others[nearest], opposite])
            beyond = (sign * (normal @ Z[:, outside] - offset)).clip(0)
            sides.append(region(side, outside, np.pad(squared_gaps[nearest], (0, len(opposite))) + beyond**2))
        return Cut(normal, offset, *sides)

    root, at = region(np.arange(n), np.empty(0, int), np.empty(0)), np.concatenate(folds)
    # The metric was learnt from these rows too. Its complexity is paid for by enlarging their residuals, as in AIC.
    optimism = min(len(np.unique(rows.sources)) / (2 * rows.n_independent), 1)
    return Laplace(scales[:, None], root), rows.targets[at] - (1 + optimism) * residuals[at]
