"""Radial learners: kernel ridge regression on a weighted subspace of one view.

Each minimises Σ w·‖y − h‖² + penalty·‖h‖², the norm being its kernel's own. The costly part of that does not depend on
the penalty, so a problem is posed once and solved for several.

Every matrix that is factorised is built in float64, as a positive semi-definite one plus a ridge far above its
rounding. In float32 no harmless ridge would do: rows that are alike round alike, so their errors add up.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, get_lapack_funcs

from hetbench.auto.rows import TrainingRows
from hetbench.auto.views import Subspace, Views
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.kernels.elementary import ZERO, exp
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import blocks

_FARTHEST = np.float32(-20)  # products of two bumps then stay clear of the slow subnormal numbers
_FARTHEST_IN_DOUBLES = -40.0  # likewise, and the bump there is smaller than the rounding of 1
_OFFSET_VARIANCE = 0.1  # a constant added to the kernel, which leaves the intercept all but free
_LANDMARKS, _LANDMARKS_A_FEATURE, _POOLED_LANDMARKS = (400, 1000), 8, 240
_LEAST_SCALE = 1e-4


def bumps(squared_distances: Doubles, gamma: float) -> Doubles:
    exponents = -gamma * squared_distances
    return np.exp(exponents.clip(_FARTHEST_IN_DOUBLES, None, out=exponents), out=exponents)


def rough_bumps(centres: Floats, X: Floats, gamma: float) -> Floats:
    """Centres × rows. Quick, but too roughly rounded to be a kernel matrix."""
    products = centres.T @ X
    result = np.empty_like(products)
    bumps_of_products(products, _norms(centres), _norms(X), np.float32(gamma), result)
    return result


@kernel
def bumps_of_products(products: Floats, row_norms: Floats, norms: Floats, gamma: np.float32, result: Floats) -> None:
    """From c·x to exp(−γ‖c − x‖²), given ‖c‖² for each row and ‖x‖² for each column."""
    for j in range(len(products)):
        for i in range(len(norms)):
            square = max(gamma * (row_norms[j] + norms[i] - products[j, i] - products[j, i]), ZERO)
            result[j, i] = exp(max(-square, _FARTHEST))


class Radial(NamedTuple):
    subspace: Subspace
    centres: Indices  # training rows
    gamma: float  # multiplies a squared distance
    values: Doubles  # centres × outputs
    offset: Doubles

    def scaled(self, weight: float) -> "Radial":
        return self._replace(values=weight * self.values, offset=weight * self.offset)

    def predict(self, views: Views, training: Views) -> Doubles:
        """In float64, so that a row's score does not depend on which others come with it."""
        centres, X = self.subspace.of(training, self.centres).astype(float), self.subspace.of(views).astype(float)
        return bumps(_squared_distances(X, centres), self.gamma) @ self.values + self.offset


class Solution(NamedTuple):
    held_out: Doubles  # scores for the rows of the folds, which owe nothing to their targets
    learner: Callable[[], Radial]  # fitted to all the rows, once it is wanted


Problem = Callable[[float], Solution]  # from a penalty, in units of the centred kernel's mean diagonal


def n_centres(n_rows: int, n_features: int, n_pooled: int) -> int:
    """Every row, while that is affordable. Beyond it the cost is linear in the rows."""
    wanted = int(np.clip(_LANDMARKS_A_FEATURE * n_features, *_LANDMARKS)) if n_pooled == 1 else _POOLED_LANDMARKS
    return n_rows if n_rows <= 2.5 * wanted else wanted  # a solve on all rows is as cheap as on that many


def posed(
    subspace: Subspace,
    sharpness: float,
    rows: TrainingRows,
    folds: Sequence[Indices],
    rng: np.random.Generator,
    n_pooled: int = 1,
) -> Problem:
    """`sharpness` is the kernel's exponent at the mean squared distance between two rows.

    `n_pooled` is the number of such learners whose mean will be taken.
    """
    X = subspace.of(rows.views)
    spread = 2 * float(_norms(X).mean(dtype=float)) or 1.0  # the mean squared distance, as views are centred
    n, size = X.shape[1], n_centres(X.shape[1], len(X), n_pooled)
    centres = np.concatenate([_outside(folds, n), *folds]) if size == n else np.sort(rng.choice(n, size, replace=False))
    exact = X.take(centres, axis=1).astype(float)
    unfitted = Radial(subspace, centres, sharpness / spread, np.empty(0), np.empty(0))
    pose = _on_every_row if size == n else _on_landmarks
    return pose(unfitted, bumps(_squared_distances(exact, exact), unfitted.gamma), rows, folds)


def _on_every_row(unfitted: Radial, K: Doubles, rows: TrainingRows, folds: Sequence[Indices]) -> Problem:
    """With A the inverse of the penalised kernel matrix and α = Ay, leaving out the rows S leaves them the residuals
    (A_SS)⁻¹·α_S. S is one row at a time, unless rows come in groups: then it is a fold.

    The centres end with the folds. Their part of A then needs only the factor's last corner.
    """
    order = unfitted.centres
    targets, means = rows.targets[order], K.mean(axis=0)
    scale = _centred_diagonal(K)
    K -= means
    K -= (means - means.mean() - _OFFSET_VARIANCE * scale)[:, None]
    least_ridge = 1e-9 * len(K)  # however heavy a row is
    ends = np.cumsum([len(fold) for fold in folds])
    held, invert_triangle = slice(len(K) - ends[-1], None), get_lapack_funcs("trtri", [K])

    def solve(penalty: float) -> Solution:
        penalised = K.copy()
        penalised.flat[:: len(K) + 1] += scale * (penalty / rows.weights[order] + least_ridge)
        factor = _factor(penalised)
        alpha = cho_solve((factor, True), targets, check_finite=False)
        root, _ = invert_triangle(factor[held, held], lower=True, overwrite_c=True)  # there, A = rootᵀ·root
        if rows.has_groups:
            by_fold = zip(np.hsplit(root, ends[:-1]), np.vsplit(alpha[held], ends[:-1]), strict=True)
            residuals = np.vstack([np.linalg.solve(part.T @ part, its_alpha) for part, its_alpha in by_fold])
        else:
            residuals = alpha[held] / _norms(root)[:, None]
        values = alpha - alpha.mean(axis=0)  # these take the kernel as it was before centring
        offset = _OFFSET_VARIANCE * scale * alpha.sum(axis=0) - means @ values
        learner = unfitted._replace(centres=np.arange(len(K)), values=values[np.argsort(order)], offset=offset)
        return Solution(targets[held] - residuals, lambda: learner)

    return solve


def _on_landmarks(unfitted: Radial, among_centres: Doubles, rows: TrainingRows, folds: Sequence[Indices]) -> Problem:
    """Nyström's method: bumps on some of the rows, fitted to all. A fold's sums are taken off to leave it out."""
    X, m = unfitted.subspace.of(rows.views), len(among_centres)
    centres, means = X.take(unfitted.centres, axis=1), among_centres.mean(axis=1, keepdims=True)

    def basis(at: Indices) -> Doubles:
        """The m bumps, centred, and the constant. However the bumps are rounded, their products form a Gram matrix."""
        result = np.empty((m + 1, len(at)))
        np.subtract(rough_bumps(centres, X.take(at, axis=1), unfitted.gamma), means, out=result[:m])
        result[m] = 1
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
    without_folds = [(np.subtract(whole, own, out=own), basis(fold)) for own, fold in zip(by_fold, folds, strict=True)]
    norm = np.pad(_centred_diagonal(among_centres) * among_centres, (0, 1))
    least_ridge = 1e-7 * whole.diagonal()[:m].mean() + 1e-9  # centres may coincide

    def coefficients(equations: Doubles, penalty: float) -> Doubles:
        penalised = penalty * norm
        penalised += equations[:, : m + 1]
        penalised.flat[:: m + 2] += least_ridge
        return cho_solve((_factor(penalised), True), equations[:, m + 1 :], check_finite=False)

    def solve(penalty: float) -> Solution:
        def learner() -> Radial:
            values, constant = np.split(coefficients(whole, penalty), [m])
            return unfitted._replace(values=values, offset=(constant - means.T @ values)[0])

        held_out = [at_fold.T @ coefficients(equations, penalty) for equations, at_fold in without_folds]
        return Solution(np.vstack(held_out), learner)

    return solve


def _centred_diagonal(K: Doubles) -> float:
    return max(float(K[0, 0] - K.mean()), _LEAST_SCALE)


def _factor(symmetric: Doubles) -> Doubles:
    """Cholesky's, in the matrix's own memory."""
    return cholesky(symmetric.T, lower=True, overwrite_a=True, check_finite=False)


def _norms(X: Array) -> Array:
    return np.einsum("ij,ij->j", X, X)


def _squared_distances(left: Doubles, right: Doubles) -> Doubles:
    result = left.T @ right
    result *= -2
    result += _norms(left)[:, None]
    result += _norms(right)
    return result.clip(0, None, out=result)


def _outside(folds: Sequence[Indices], n_rows: int) -> Indices:
    return np.setdiff1d(np.arange(n_rows), np.concatenate(folds))
