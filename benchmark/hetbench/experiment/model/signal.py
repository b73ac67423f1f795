"""A permutation test of whether the features are related to the target. docs/reference/statistics.md explains it.

The held-out scores of kernel ridge regression are H·y, for a matrix H that does not depend on y. A thousand
permutations of y therefore cost one matrix product. The statistic is the best result among a few such fits.
"""

from collections.abc import Iterator

import numpy as np

from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.designs.permutations import centred, codes
from hetbench.data.designs.splits import Rows
from hetbench.fitting.encoding import Encoder
from hetbench.kernels.layout import blocks

N_SHUFFLES = 999
MOST_ROWS = 800

_MOST_OUTPUTS = 8  # principal components of the target
_FARTHEST = 4  # features are clipped at this many standard deviations, so that one outlier cannot decide
_LINEAR_PENALTIES, _RADIAL_PENALTY = (100, 1), 1  # in units of the kernel's mean diagonal
_MOST_PRODUCTS = 10**7  # single features are also tested, unless rows × features × outputs exceeds this
_MANY_MIXED = 0.2  # with a larger share of rows in groups of mixed targets, signal within groups is tested too


def signal_p(dataset: Dataset) -> float:
    """Return the p-value of the test. It ignores the run's seed, so that trying other seeds cannot change it."""
    rng = np.random.default_rng(0)
    dataset, design = dataset.prepared, dataset.design
    X, ranked = (
        design.innovations(dataset, part) for part in (_numeric_features(dataset), dataset.task.ranked(dataset.y))
    )
    if len(X) > MOST_ROWS:
        rows = _sample(dataset, rng)
        dataset, X, ranked = dataset.take(rows, keeps_design=True), X[rows], ranked[rows]
    sources = np.vstack([np.arange(len(X)), design.permutation_scheme(dataset).sources(N_SHUFFLES, rng)])
    targets = _principal_components(ranked)[sources.T]  # rows × permutations × outputs

    centrings = [design.strata(dataset)]
    if dataset.groups is not None and _share_in_mixed_groups(dataset) > _MANY_MIXED:
        centrings.append(codes(centrings[0], dataset.groups))  # signal within groups, however much they differ
    is_tested = np.arange(len(X)) >= len(X) - design.n_testable(len(X))
    statistics = np.array(
        [
            statistic
            for strata in centrings
            for statistic in _statistics(X, targets, strata, design.left_out_together(dataset), is_tested)
        ]
    )
    spread = np.maximum(statistics.std(axis=1, keepdims=True), 1e-6)  # anything less is rounding error
    best = ((statistics - statistics.mean(axis=1, keepdims=True)) / spread).max(axis=0)
    return float(np.mean(best >= best[0] - 1e-2))


def _sample(dataset: Dataset, rng: np.random.Generator) -> Rows:
    """Sample a few rows from each of as many units as fit. Rare classes and a small fixed test set are favoured."""
    units, n_rows = dataset.units, len(dataset.y)
    sizes = np.bincount(units)
    rows_per_unit = max(MOST_ROWS // len(sizes), min(int(np.median(sizes)), 4))
    lined_up = np.lexsort((rng.random(n_rows), units))
    rows = lined_up[np.arange(n_rows) - np.repeat(np.cumsum(sizes) - sizes, sizes) < rows_per_unit]

    first_rows = np.unique(units, return_index=True)[1]
    kinds = codes(dataset.task.strata(dataset.y)[first_rows], first_rows < dataset.n_pool)
    chances = 1 / np.bincount(kinds)[kinds]
    n_units = min(MOST_ROWS // rows_per_unit, len(sizes))
    chosen = rng.choice(len(sizes), n_units, replace=False, p=chances / chances.sum())
    return np.sort(rows[np.isin(units[rows], chosen)])


def _numeric_features(dataset: Dataset) -> Array:
    """Return the features scaled to within ±1, with missing values at the mean and a 0/1 column for each category."""
    X, categorical = dataset.X, list(dataset.categorical)
    if categorical:
        indicators = Encoder(range(len(categorical))).fit_transform(X[:, categorical])
        X = np.hstack([np.delete(X, categorical, axis=1), indicators])
    is_given = ~np.isnan(X)
    X = np.where(is_given, X, 0)
    X = np.where(is_given, X - X.sum(axis=0) / is_given.sum(axis=0).clip(1), 0)
    largest = np.abs(X).max(axis=0)
    return (X / np.where(largest > 0, largest, 1)).astype(np.float32)


def _principal_components(targets: Array) -> Array:
    """Return the target's main principal components, one for two classes. The order of the rows does not matter."""
    left, lengths, _ = np.linalg.svd(targets - targets.mean(axis=0), full_matrices=False)
    n_kept = np.clip(np.count_nonzero(lengths > 1e-6 * lengths[0]), 1, _MOST_OUTPUTS)
    return (left * lengths)[:, :n_kept].astype(np.float32)


def _share_in_mixed_groups(dataset: Dataset) -> float:
    units = dataset.units
    pairs = np.unique(np.column_stack([units, dataset.task.outcomes(dataset.y)]), axis=0)
    return float(np.mean(np.bincount(pairs[:, 0])[units] > 1))


def _statistics(X: Array, targets: Array, strata: Rows, left_out: Rows, is_tested: Array) -> Iterator[Array]:
    """Yield test statistics for each permutation: the agreement of each fit, and of the best feature, with it."""
    X, targets = centred(X, strata), centred(targets, strata)
    spread = X.std(axis=0)
    X = (X / np.where(spread > 1e-5, spread, np.inf)).clip(-_FARTHEST, _FARTHEST)
    tested = targets[is_tested]
    lengths = np.sqrt(np.einsum("ijk,ijk->j", tested, tested)).clip(1e-3)

    for kernel, penalty in _kernels(X, strata):
        hat = held_out_hat(kernel, penalty, left_out)[is_tested].astype(np.float32)
        scores = (hat @ targets.reshape(len(X), -1)).reshape(tested.shape)
        yield np.einsum("ijk,ijk->j", scores, tested) / lengths**2

    # A few features among thousands are lost in a kernel.
    if X.size * targets.shape[2] <= _MOST_PRODUCTS:
        best, flat = np.zeros(len(lengths)), tested.reshape(len(tested), -1)
        for features in blocks(X.shape[1], flat.shape[1]):
            products = (X[is_tested, features].T @ flat).reshape(-1, *tested.shape[1:])
            best = np.maximum(best, np.einsum("ijk,ijk->ij", products, products).max(axis=0))
        yield np.sqrt(best / len(tested)) / lengths


def _kernels(X: Array, strata: Rows) -> Iterator[tuple[Array, float]]:
    """Yield the linear and radial kernel matrices of the test, each with its ridge penalty."""
    products = (X @ X.T).astype(float)
    products /= products.diagonal().mean() or 1
    yield from ((products, penalty) for penalty in _LINEAR_PENALTIES)
    squares = products.diagonal()
    radial = np.exp(-(squares[:, None] + squares - 2 * products).clip(0) / 2)
    radial = centred(centred(radial, strata).T, strata)
    yield radial / max(radial.diagonal().mean(), 1e-3), _RADIAL_PENALTY


def held_out_hat(kernel: Array, penalty: float, units: Rows) -> Array:
    """Return the matrix H for which H·y gives each row's score from the kernel ridge fit without that row's unit.

    If A is the inverse of the penalised kernel, the residuals of the left-out rows S are (A_SS)⁻¹·(Ay)_S.
    """
    inverse = np.linalg.inv(kernel + penalty * np.eye(len(kernel)))
    residuals = inverse / inverse.diagonal()[:, None]
    for unit in np.flatnonzero(np.bincount(units) > 1):
        rows = np.flatnonzero(units == unit)
        residuals[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], inverse[rows])
    return np.eye(len(kernel)) - residuals
