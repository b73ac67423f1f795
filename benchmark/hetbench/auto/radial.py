"""Radial learners: kernel ridge regression with a radial basis function (RBF) kernel, on one view of the features.

A learner h minimises Σ w·‖y − h‖² + penalty·‖h‖², where w is a row's weight and ‖h‖ is the kernel's own norm. The
costly part of that does not depend on the penalty, so it is done once and reused for each penalty that is tried.

Every matrix that is factorised is built in float64, as a positive semi-definite matrix plus a ridge that is far larger
than its rounding error. In float32 that ridge would have to be large enough to harm the fit, because similar rows have
similar rounding errors, which add up.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, get_lapack_funcs

from hetbench.auto.feature_views import ScaledFeatures, Views
from hetbench.auto.rows import TrainingRows
from hetbench.core.arrays import Array, Doubles, Floats, Indices
from hetbench.kernels.elementary import ZERO, exp
from hetbench.kernels.jit import kernel
from hetbench.kernels.layout import blocks

LINEAR, SMOOTH, MEDIUM, SHARP = 0.001, 0.3, 1.0, 3.0  # values of `sharpness` in `radial_problem`

_MIN_EXPONENT = np.float32(-20)  # This keeps products of two kernel values clear of the slow subnormal numbers.
_MIN_EXPONENT_IN_DOUBLES = -40.0  # This does so in float64, where e^-40 is negligible beside 1.
_OFFSET_VARIANCE = 0.1  # This constant is added to the kernel, so that the intercept is hardly penalised.
# On long data, the kernel is centred only on a random sample of the rows, which are called landmarks.
_LANDMARK_RANGE, _LANDMARKS_PER_FEATURE = (400, 1000), 8
_POOLED_LANDMARKS = 240  # for each of several learners that are averaged
_LINEAR_LANDMARKS = 80
_FEATURES_AT_ONCE = 2048  # Converting a wide table to float64 in blocks keeps it in the cache.
_LEAST_SCALE = 1e-4


def rbf(squared_distances: Doubles, gamma: float) -> Doubles:
    """Return the RBF kernel's value, exp(−gamma·distance²), for each squared distance."""
    exponents = -gamma * squared_distances
    return np.exp(exponents.clip(_MIN_EXPONENT_IN_DOUBLES, None, out=exponents), out=exponents)


def approximate_rbf(centres: Floats, X: Floats, gamma: float) -> Floats:
    """Return the RBF kernel as centres × rows, in float32. It is fast, but too inexact to be factorised."""
    products = centres.T @ X
    result = np.empty_like(products)
    rbf_from_products(products, _squared_norms(centres), _squared_norms(X), np.float32(gamma), result)
    return result


@kernel
def rbf_from_products(products: Floats, row_norms: Floats, norms: Floats, gamma: np.float32, result: Floats) -> None:
    """Fill `result` with exp(−γ‖c − x‖²), given the products c·x, ‖c‖² for each row and ‖x‖² for each column."""
    for j in range(len(products)):
        for i in range(len(norms)):
            square = max(gamma * (row_norms[j] + norms[i] - products[j, i] - products[j, i]), ZERO)
            result[j, i] = exp(max(-square, _MIN_EXPONENT))


class Radial(NamedTuple):
    """A fitted kernel ridge regression."""

    features: ScaledFeatures
    centres: Indices  # the training rows on which the kernel is centred
    gamma: float  # The kernel is exp(−gamma·distance²).
    values: Doubles  # the coefficients, as centres × outputs
    offset: Doubles

    def predict(self, views: Views, training: Views) -> Doubles:
        """Return the rows' scores. They are computed in float64, so that they do not depend on the batch."""
        centres, X = self.features.of(training, self.centres), self.features.of(views)
        return rbf(squared_distances(X, centres), self.gamma) @ self.values + self.offset


class Solution(NamedTuple):
    """The result of solving a kernel ridge problem for one penalty."""

    held_out: Doubles  # scores of the folds' rows, each computed without that row's target
    learner: Callable[[], Radial]  # Calling this returns the learner that is fitted to all the rows.


# A problem is solved by calling it with a penalty, in units of the mean diagonal of the centred kernel matrix.
Problem = Callable[[float], Solution]


def n_centres(n_rows: int, n_features: int, n_pooled: int, sharpness: float = 1) -> int:
    """Return how many rows the kernel is centred on: all if that is affordable, and otherwise a bounded number."""
    wanted = int(np.clip(_LANDMARKS_PER_FEATURE * n_features, *_LANDMARK_RANGE)) if n_pooled == 1 else _POOLED_LANDMARKS
    if sharpness <= LINEAR:  # Such a kernel fits little more than a quadratic, which has about d²/2 terms.
        wanted = min(wanted, _LINEAR_LANDMARKS + n_features**2 // 2)
    return n_rows if n_rows <= 2.5 * wanted else wanted  # Up to this size, using every row is just as fast.


def radial_problem(
    features: ScaledFeatures,
    sharpness: float,
    rows: TrainingRows,
    folds: Sequence[Indices],
    rng: np.random.Generator,
    n_pooled: int = 1,
) -> Problem:
    """Prepare a kernel ridge regression, and return the function that solves it for a given penalty.

    The kernel equals exp(−sharpness) at the mean squared distance between two rows. `n_pooled` is the number of such
    learners that will be averaged.
    """
    X = features.of(rows.views)
    # This is the mean squared distance, since views are centred.
    spread = 2 * float(_squared_norms(X).mean(dtype=float)) or 1.0
    n, size = X.shape[1], n_centres(X.shape[1], len(X), n_pooled, sharpness)
    centres = np.concatenate([_outside(folds, n), *folds]) if size == n else np.sort(rng.choice(n, size, replace=False))
    of_centres = X.take(centres, axis=1)
    unfitted = Radial(features, centres, sharpness / spread, np.empty(0), np.empty(0))
    prepare = _on_every_row if size == n else _on_landmarks
    return prepare(unfitted, rbf(squared_distances(of_centres, of_centres), unfitted.gamma), rows, folds)


def held_out_residuals(factor: Doubles, alpha: Doubles, fold_sizes: Indices, has_groups: bool) -> Doubles:
    """Return the residuals that the last rows of an exact kernel ridge regression would have if they were left out.

    Let A be the inverse of the penalised kernel matrix, and α = Ay. If the rows S are left out of the fit, their
    residuals are (A_SS)⁻¹·α_S. S is one row at a time or, if the rows come in groups, one fold.

    The folds' rows come last, so their block of A needs only the last corner of the Cholesky factor, which is
    overwritten.
    """
    ends = np.cumsum(fold_sizes)
    held = slice(len(factor) - ends[-1], None)
    # On these rows, A = rootᵀ·root.
    root, _ = get_lapack_funcs("trtri", [factor])(factor[held, held], lower=True, overwrite_c=True)
    if not has_groups:
        return alpha[held] / _squared_norms(root)[:, None]
    by_fold = zip(np.hsplit(root, ends[:-1]), np.vsplit(alpha[held], ends[:-1]), strict=True)
    return np.vstack([np.linalg.solve(part.T @ part, its_alpha) for part, its_alpha in by_fold])


def _on_every_row(unfitted: Radial, K: Doubles, rows: TrainingRows, folds: Sequence[Indices]) -> Problem:
    """Prepare exact kernel ridge regression, whose held-out scores have a closed form."""
    order = unfitted.centres
    targets, means = rows.targets[order], K.mean(axis=0)
    scale = _centred_diagonal(K)
    K -= means
    K -= (means - means.mean() - _OFFSET_VARIANCE * scale)[:, None]
    least_ridge = 1e-9 * len(K)  # This applies however large a row's weight is.
    sizes = np.array([len(fold) for fold in folds])

    def solve(penalty: float) -> Solution:
        penalised = K.copy()
        penalised.flat[:: len(K) + 1] += scale * (penalty / rows.weights[order] + least_ridge)
        factor = factor_of(penalised)
        alpha = cho_solve((factor, True), targets, check_finite=False)
        residuals = held_out_residuals(factor, alpha, sizes, rows.has_groups)
        values = alpha - alpha.mean(axis=0)  # These coefficients apply to the uncentred kernel.
        offset = _OFFSET_VARIANCE * scale * alpha.sum(axis=0) - means @ values
        learner = unfitted._replace(centres=np.arange(len(K)), values=values[np.argsort(order)], offset=offset)
        return Solution(targets[-sizes.sum() :] - residuals, lambda: learner)

    return solve


def _on_landmarks(unfitted: Radial, among_centres: Doubles, rows: TrainingRows, folds: Sequence[Indices]) -> Problem:
    """Prepare Nyström's approximation, in which the kernel is centred on some of the rows and fitted to all.

    A fold is held out by subtracting its terms from the normal equations.
    """
    X, m = unfitted.features.of(rows.views), len(among_centres)
    centres, means = X.take(unfitted.centres, axis=1), among_centres.mean(axis=1, keepdims=True)

    def basis(at: Indices) -> Doubles:
        """Return the m centred kernel values and a constant, for these rows.

        float32 is enough here, since the products of any values form a positive semi-definite matrix.
        """
        result = np.empty((m + 1, len(at)))
        np.subtract(approximate_rbf(centres, X.take(at, axis=1), unfitted.gamma), means, out=result[:m])
        result[m] = 1
        return result

    def sums(at: Indices) -> Doubles:
        """Return these rows' terms of the normal equations: the matrix, with the right-hand sides appended."""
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
    least_ridge = 1e-7 * whole.diagonal()[:m].mean() + 1e-9  # Two centres may be equal.

    def coefficients(equations: Doubles, penalty: float) -> Doubles:
        penalised = penalty * norm
        penalised += equations[:, : m + 1]
        penalised.flat[:: m + 2] += least_ridge
        return cho_solve((factor_of(penalised), True), equations[:, m + 1 :], check_finite=False)

    def solve(penalty: float) -> Solution:
        def learner() -> Radial:
            values, constant = np.split(coefficients(whole, penalty), [m])
            return unfitted._replace(values=values, offset=(constant - means.T @ values)[0])

        held_out = [at_fold.T @ coefficients(equations, penalty) for equations, at_fold in without_folds]
        return Solution(np.vstack(held_out), learner)

    return solve


def _centred_diagonal(K: Doubles) -> float:
    """Return the mean diagonal that the kernel matrix has after centring, which is the unit of the penalty."""
    return max(float(K[0, 0] - K.mean()), _LEAST_SCALE)


def factor_of(symmetric: Doubles) -> Doubles:
    """Return the lower Cholesky factor of a matrix, overwriting the matrix."""
    return cholesky(symmetric.T, lower=True, overwrite_a=True, check_finite=False)


def _squared_norms(X: Array) -> Array:
    """Return the squared length of each column."""
    return np.einsum("ij,ij->j", X, X)


def squared_distances(left: Array, right: Array) -> Doubles:
    """Return, in float64, the squared distance between each column of `left` and each column of `right`."""
    if len(left) > _FEATURES_AT_ONCE:
        halves = np.array_split(left, 2)
        others = halves if right is left else np.array_split(right, 2)
        return squared_distances(halves[0], others[0]) + squared_distances(halves[1], others[1])
    rows = np.asarray(left, float)
    columns = rows if right is left else np.asarray(right, float)  # NumPy then computes only half of the products.
    result = rows.T @ columns
    result *= -2
    result += _squared_norms(rows)[:, None]
    result += _squared_norms(columns)
    return result.clip(0, None, out=result)


def _outside(folds: Sequence[Indices], n_rows: int) -> Indices:
    """Return the rows that are in none of the folds."""
    return np.setdiff1d(np.arange(n_rows), np.concatenate(folds))
