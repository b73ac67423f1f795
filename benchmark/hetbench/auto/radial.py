"""Radial learners: kernel ridge regression with a Gaussian kernel, on a weighted subspace of one view.

Each minimises Σ w·‖y − h‖² + penalty·‖h‖², the norm being its kernel's own.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, get_lapack_funcs, solve

from hetbench.auto.rows import TrainingRows
from hetbench.auto.views import Subspace, Views
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.kernels.elementary import ZERO, exp
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import blocks

_FARTHEST = np.float32(-20)  # products of two bumps then stay clear of the slow subnormal numbers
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
        exponents = 2 * X.T @ centres - _norms(X)[:, None] - _norms(centres)
        return np.exp(self.gamma * exponents.clip(None, 0)) @ self.values + self.offset


@kernel
def gaussian_of_products(products: Floats, row_norms: Floats, norms: Floats, gamma: np.float32, result: Floats) -> None:
    """From c·x to exp(−γ‖c − x‖²), given ‖c‖² for each row and ‖x‖² for each column."""
    for j in range(len(products)):
        for i in range(len(norms)):
            exponent = gamma * (products[j, i] + products[j, i] - row_norms[j] - norms[i])
            result[j, i] = exp(min(max(exponent, _FARTHEST), ZERO))


def _norms(X: Array) -> Array:
    return np.einsum("ij,ij->j", X, X)


def _bumps(products: Floats, left: Floats, right: Floats, gamma: float) -> Floats:
    result = np.empty_like(products)
    gaussian_of_products(products, _norms(left), _norms(right), np.float32(gamma), result)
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
    products = X.T @ X if size == n else None
    for shape in shapes:
        gamma = shape.sharpness / spread
        if products is None:
            centres = np.sort(rng.choice(n, size, replace=False))
            values, offset, held_out = _on_landmarks(X, centres, gamma, shape.penalty, rows, folds)
        else:
            centres = np.arange(n)
            values, offset, held_out = _on_every_row(_bumps(products, X, X, gamma), shape.penalty, rows, folds)
        yield Radial(subspace, centres, gamma, values, offset), held_out


def _on_every_row(
    K: Floats, penalty: float, rows: TrainingRows, folds: Sequence[Indices]
) -> tuple[Doubles, Doubles, Doubles]:
    """With A the inverse of the penalised kernel matrix and α = Ay, leaving out the rows S leaves them the residuals
    (A_SS)⁻¹·α_S. S is one row at a time, unless rows come in groups: then it is a fold."""
    means = K.mean(axis=0, dtype=float)
    scale = max(1 - means.mean(), 1e-3)
    K -= means.astype(np.float32)
    K -= (means - means.mean() - _OFFSET_VARIANCE * scale).astype(np.float32)[:, None]
    K.flat[:: len(K) + 1] += penalty * scale / rows.weights + 1e-6 * len(K) * scale  # the last covers rounding
    factor = cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)
    root, _ = get_lapack_funcs("trtri", [factor])(factor, lower=True, overwrite_c=True)  # A = rootᵀ·root
    alpha = (root.T @ (root @ rows.targets)).astype(float)
    if rows.has_groups:
        residuals = [solve((part := root[:, fold].astype(float)).T @ part, alpha[fold]) for fold in folds]
    else:
        one_at_a_time = alpha / _norms(root)[:, None]
        residuals = [one_at_a_time[fold] for fold in folds]
    values = alpha - alpha.mean(axis=0)  # these take the kernel as it was before centring
    offset = _OFFSET_VARIANCE * scale * alpha.sum(axis=0) - means @ values
    return values, offset, rows.targets[np.concatenate(folds)] - np.vstack(residuals)


def _on_landmarks(
    X: Floats, centres: Indices, gamma: float, penalty: float, rows: TrainingRows, folds: Sequence[Indices]
) -> tuple[Doubles, Doubles, Doubles]:
    """Nyström's method: bumps on some of the rows, fitted to all. A fold's sums are taken off to leave it out."""
    C = X.take(centres, axis=1)
    among_centres = _bumps(C.T @ C, C, C, gamma)
    means, m = among_centres.mean(axis=1, keepdims=True), len(centres)

    def basis(at: Indices) -> Floats:
        """Centred, which keeps float32 sums accurate. The last of the m + 1 is the constant."""
        seen = X.take(at, axis=1)
        return np.vstack([_bumps(C.T @ seen, C, seen, gamma) - means, np.ones((1, len(at)), np.float32)])

    def sums(at: Indices) -> Doubles:
        """The normal equations' matrix, with their right side beside it."""
        total = np.zeros((m + 1, m + 1 + rows.targets.shape[1]))
        for part in (at[block] for block in blocks(len(at), 256)):
            roots = np.sqrt(rows.weights[part], dtype=np.float32)
            weighted = basis(part) * roots
            total += np.hstack([weighted @ weighted.T, weighted @ (rows.targets[part] * roots[:, None])])
        return total

    by_fold = [sums(fold) for fold in folds]
    whole = sum(by_fold, sums(np.setdiff1d(np.arange(X.shape[1]), np.concatenate(folds))))
    whole[:m, :m] += penalty * max(1 - means.mean(), 1e-3) * among_centres
    whole[range(m + 1), range(m + 1)] += 1e-5 * whole.diagonal()[:m].mean() + 1e-4  # covers rounding

    def solution(equations: Doubles) -> Doubles:
        return cho_solve(cho_factor(equations[:, : m + 1], check_finite=False), equations[:, m + 1 :])

    held_out = [basis(fold).T @ solution(whole - own) for fold, own in zip(folds, by_fold, strict=True)]
    values, constant = np.split(solution(whole), [m])
    return values, (constant - means.T @ values)[0], np.vstack(held_out)
