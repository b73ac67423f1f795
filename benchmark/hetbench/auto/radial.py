"""Radial learners: kernel ridge regression with a Gaussian kernel, on a weighted subspace of one view.

Each minimises Σ w·‖y − h‖² + penalty·‖h‖², the norm being its kernel's own.

Every matrix that is factorised is built in float64, as a positive semi-definite one plus a ridge far above its
rounding. In float32 no harmless ridge would do: rows that are alike round alike, so their errors add up.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, get_lapack_funcs

from hetbench.auto.rows import TrainingRows
from hetbench.auto.views import Subspace, Views
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.kernels.elementary import ZERO, exp
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import blocks

_FARTHEST = np.float32(-20)  # products of two bumps then stay clear of the slow subnormal numbers
_FARTHEST_IN_DOUBLES = -40.0  # likewise, and the bump there is smaller than the rounding of 1
_OFFSET_VARIANCE = 0.1  # a constant added to the kernel, which leaves the intercept all but free
_LANDMARKS = 700, 2000  # for long data: the least, and the most that many features can ask for
_AFFORDABLE = 1700**3  # rows × centres², which is the cost of a fit


class Shape(NamedTuple):
    sharpness: float  # the kernel's exponent at the mean squared distance between two rows
    penalty: float  # in units of the centred kernel's mean diagonal


class Radial(NamedTuple):
    subspace: Subspace
    centres: Indices  # training rows
    gamma: float
    values: Doubles  # centres × outputs
    offset: Doubles

    def scaled(self, weight: float) -> "Radial":
        return self._replace(values=weight * self.values, offset=weight * self.offset)

    def predict(self, views: Views, training: Views) -> Doubles:
        """In float64, so that a row's score does not depend on which others come with it."""
        centres, X = self.subspace.of(training, self.centres).astype(float), self.subspace.of(views).astype(float)
        return np.exp(-self.gamma * _squared_distances(X, centres)) @ self.values + self.offset


@kernel
def gaussian_of_products(products: Floats, row_norms: Floats, norms: Floats, gamma: np.float32, result: Floats) -> None:
    """From c·x to exp(−γ‖c − x‖²), given ‖c‖² for each row and ‖x‖² for each column."""
    for j in range(len(products)):
        for i in range(len(norms)):
            exponent = gamma * (products[j, i] + products[j, i] - row_norms[j] - norms[i])
            result[j, i] = exp(min(max(exponent, _FARTHEST), ZERO))


def _norms(X: Array) -> Array:
    return np.einsum("ij,ij->j", X, X)


def _squared_distances(left: Doubles, right: Doubles) -> Doubles:
    result = left.T @ right
    result *= -2
    result += _norms(left)[:, None]
    result += _norms(right)
    return result.clip(0, None, out=result)


def _kernel_matrix(squared_distances: Doubles, gamma: float) -> Doubles:
    exponents = -gamma * squared_distances
    return np.exp(exponents.clip(_FARTHEST_IN_DOUBLES, None, out=exponents), out=exponents)


def _bumps(centres: Floats, X: Floats, gamma: float) -> Floats:
    """Centres × rows. Quick, but too roughly rounded to be a kernel matrix."""
    products = centres.T @ X
    result = np.empty_like(products)
    gaussian_of_products(products, _norms(centres), _norms(X), np.float32(gamma), result)
    return result


def n_centres(n_rows: int, n_features: int) -> int:
    """Every row, while that is affordable. Beyond it the cost is at most linear in the rows."""
    least = int(np.clip(n_features, *_LANDMARKS))
    centres = max(math.isqrt(_AFFORDABLE // n_rows), least)
    return n_rows if n_rows <= 1.5 * centres else centres  # a solve on all rows is cheaper than on most of them


def fit_radials(
    subspace: Subspace, shapes: Sequence[Shape], rows: TrainingRows, folds: Sequence[Indices], rng: np.random.Generator
) -> Iterator[tuple[Radial, Doubles]]:
    """For each shape, its fit to all the rows, and scores for the rows of `folds` that owe nothing to their labels."""
    X = subspace.of(rows.views)
    spread = 2 * float(_norms(X).mean(dtype=float)) or 1.0  # the mean squared distance, as views are centred
    n, size = X.shape[1], n_centres(X.shape[1], len(X))
    if size == n:
        order = np.concatenate([_outside(folds, n), *folds])
        ordered = X.take(order, axis=1).astype(float)
        distances = _squared_distances(ordered, ordered)
    for shape in shapes:
        gamma = shape.sharpness / spread
        if size == n:
            centres = np.arange(n)
            K = _kernel_matrix(distances, gamma)
            values, offset, held_out = _on_every_row(K, order, shape.penalty, rows, folds)
        else:
            centres = np.sort(rng.choice(n, size, replace=False))
            values, offset, held_out = _on_landmarks(X, centres, gamma, shape.penalty, rows, folds)
        yield Radial(subspace, centres, gamma, values, offset), held_out


def _outside(folds: Sequence[Indices], n_rows: int) -> Indices:
    return np.setdiff1d(np.arange(n_rows), np.concatenate(folds))


def _on_every_row(
    K: Doubles, order: Indices, penalty: float, rows: TrainingRows, folds: Sequence[Indices]
) -> tuple[Doubles, Doubles, Doubles]:
    """With A the inverse of the penalised kernel matrix and α = Ay, leaving out the rows S leaves them the residuals
    (A_SS)⁻¹·α_S. S is one row at a time, unless rows come in groups: then it is a fold.

    K has the rows in `order`, which ends with the folds. Their part of A then needs only the factor's last corner.
    """
    targets, means = rows.targets[order], K.mean(axis=0)
    scale = max(1 - means.mean(), 1e-3)
    K -= means
    K -= (means - means.mean() - _OFFSET_VARIANCE * scale)[:, None]
    least_ridge = 1e-6 * len(K) * scale  # however heavy a row is
    K.flat[:: len(K) + 1] += penalty * scale / rows.weights[order] + least_ridge
    factor = cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)
    alpha = cho_solve((factor, True), targets, check_finite=False)

    ends = np.cumsum([len(fold) for fold in folds])
    held = slice(len(K) - ends[-1], None)
    invert_triangle = get_lapack_funcs("trtri", [factor])
    root, _ = invert_triangle(factor[held, held], lower=True, overwrite_c=True)  # there, A = rootᵀ·root
    if rows.has_groups:
        by_fold = zip(np.hsplit(root, ends[:-1]), np.vsplit(alpha[held], ends[:-1]), strict=True)
        residuals = np.vstack([np.linalg.solve(part.T @ part, its_alpha) for part, its_alpha in by_fold])
    else:
        residuals = alpha[held] / _norms(root)[:, None]

    values = alpha - alpha.mean(axis=0)  # these take the kernel as it was before centring
    offset = _OFFSET_VARIANCE * scale * alpha.sum(axis=0) - means @ values
    return values[np.argsort(order)], offset, targets[held] - residuals


def _on_landmarks(
    X: Floats, centres: Indices, gamma: float, penalty: float, rows: TrainingRows, folds: Sequence[Indices]
) -> tuple[Doubles, Doubles, Doubles]:
    """Nyström's method: bumps on some of the rows, fitted to all. A fold's sums are taken off to leave it out."""
    C, m = X.take(centres, axis=1), len(centres)
    exact = C.astype(float)
    among_centres = _kernel_matrix(_squared_distances(exact, exact), gamma)
    means = among_centres.mean(axis=1, keepdims=True)

    def basis(at: Indices) -> Doubles:
        """The m bumps, centred, and the constant. However the bumps are rounded, their products form a Gram matrix."""
        result = np.ones((m + 1, len(at)))
        np.subtract(_bumps(C, X.take(at, axis=1), gamma), means, out=result[:m])
        return result

    def sums(at: Indices) -> Doubles:
        """The normal equations' matrix, with their right side beside it."""
        total = np.zeros((m + 1, m + 1 + rows.targets.shape[1]))
        for block in blocks(len(at), 512):
            part = at[block]
            weighted, roots = basis(part), np.sqrt(rows.weights[part])
            weighted *= roots
            total[:, : m + 1] += weighted @ weighted.T
            total[:, m + 1 :] += weighted @ (rows.targets[part] * roots[:, None])
        return total

    by_fold = [sums(fold) for fold in folds]
    whole = sum(by_fold, sums(_outside(folds, X.shape[1])))
    whole[:m, :m] += penalty * max(1 - means.mean(), 1e-3) * among_centres
    least_ridge = 1e-5 * whole.diagonal()[:m].mean() + 1e-4  # centres may coincide
    whole[range(m + 1), range(m + 1)] += least_ridge

    def solution(equations: Doubles) -> Doubles:
        return cho_solve(cho_factor(equations[:, : m + 1], check_finite=False), equations[:, m + 1 :])

    held_out = [basis(fold).T @ solution(whole - own) for fold, own in zip(folds, by_fold, strict=True)]
    values, constant = np.split(solution(whole), [m])
    return values, (constant - means.T @ values)[0], np.vstack(held_out)
