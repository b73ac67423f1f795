"""Each learner and each view of the features, compared with plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, zscore

from hetbench.auto import learners, radial
from hetbench.auto.feature_views import (
    STANDARD,
    Damping,
    MidRanks,
    ScaledFeatures,
    ViewMaker,
    count_ranks,
    interpolate,
    profiles,
)
from hetbench.auto.radial import n_centres, radial_problem, rbf_from_products, squared_distances
from hetbench.auto.rows import TrainingRows
from hetbench.auto.trees import LEAF, Growth, Nodes, fit_tree, grow_tree
from hetbench.fitting.losses import Squared

N, D = 90, 12


@pytest.fixture
def views(rng):
    X = rng.standard_normal((N, D))
    return ViewMaker.of(X, np.ones(D), rng).apply(X)


@pytest.fixture
def residuals(rng):
    return rng.standard_normal((N, 3), np.float32)


@pytest.fixture
def rows(views, residuals):
    return TrainingRows(views, residuals.astype(float), residuals, np.ones(N), None, np.arange(D), ())


def rbf(X, centres, gamma):
    return np.exp(-gamma * cdist(X, centres, "sqeuclidean"))


def solved(rows, rng):
    """Return the learner with sharpness 2 and penalty 0.3, its held-out scores, and its γ."""
    held_out, learner = radial_problem(ScaledFeatures(STANDARD), 2, rows, FOLDS, rng)(0.3)
    return learner(), held_out, 2 / (2 * D)


def test_the_rbf_kernel_matches_numpy(views):
    X, result = views[0], np.empty((7, N), np.float32)
    norms = (X * X).sum(axis=0)
    rbf_from_products(X.T[:7] @ X, norms[:7], norms, np.float32(0.2), result)
    assert_allclose(result, rbf(X.T[:7], X.T, 0.2), atol=5e-4)


def test_distances_on_a_wide_table_are_summed_over_its_blocks(rng):
    left, right = rng.standard_normal((2, 5001, 4), np.float32)
    assert_allclose(squared_distances(left, right), cdist(left.T, right.T, "sqeuclidean"))
    assert_allclose(squared_distances(left, left), cdist(left.T, left.T, "sqeuclidean"), atol=1e-9)


FOLDS = [np.arange(0, N, 3), np.arange(1, N, 3)]


@pytest.mark.parametrize("has_groups", [False, True])
def test_a_radial_learner_is_kernel_ridge_and_its_held_out_scores_are_refits(rows, has_groups, rng):
    rows = rows._replace(weights=rng.uniform(0.5, 1.5, N), groups=np.arange(N) if has_groups else None)
    learner, held_out, gamma = solved(rows, rng)
    X, centring = rows.views[STANDARD].T, np.eye(N) - 1 / N
    K = centring @ rbf(X, X, gamma) @ centring
    scale = K.diagonal().mean()

    def fitted(without):
        seen = np.setdiff1d(np.arange(N), without)
        penalised = K[np.ix_(seen, seen)] + 0.1 * scale + np.diag(0.3 * scale / rows.weights[seen])
        return (K[:, seen] + 0.1 * scale) @ np.linalg.solve(penalised, rows.targets[seen])

    assert_allclose(learner.predict(rows.views, rows.views), fitted([]), atol=2e-3)
    left_out = FOLDS if has_groups else np.concatenate(FOLDS)[:, None]
    assert_allclose(held_out, np.vstack([fitted(some)[some] for some in left_out]), atol=2e-3)


def test_on_landmarks_it_solves_the_same_problem_with_fewer_centres(rows, rng, monkeypatch):
    monkeypatch.setattr(radial, "n_centres", lambda *_: 25)
    rows = rows._replace(weights=rng.uniform(0.5, 1.5, N))
    learner, held_out, gamma = solved(rows, rng)
    X = rows.views[STANDARD].T
    K = rbf(X, X[learner.centres], gamma)
    basis, norm = np.column_stack([K, np.ones(N)]), np.pad(K[learner.centres], (0, 1))

    def fitted(without):
        weighted = basis.T * np.where(np.isin(np.arange(N), without), 0, rows.weights)
        penalty = 0.3 * (norm[0, 0] - K[learner.centres].mean())
        return basis @ np.linalg.solve(weighted @ basis + penalty * norm, weighted @ rows.targets)

    assert_allclose(learner.predict(rows.views, rows.views), fitted([]), atol=5e-3)  # the twin has no least ridge
    assert_allclose(held_out, np.vstack([fitted(fold)[fold] for fold in FOLDS]), atol=5e-3)


def test_the_cost_of_a_radial_learner_is_at_most_linear_in_many_rows():
    assert n_centres(1000, 20, 1) == 1000
    assert n_centres(5000, 200, 1) > n_centres(5000, 20, 1) == n_centres(5_000_000, 20, 1) > n_centres(5000, 20, 5)


def plain_tree(X, residuals, features, tries, smallest_split, deepest, penalty, uniforms):
    """Return the splits in breadth-first order, the leaf values and each feature's gain."""

    def worth(rows):
        return np.sum(residuals[rows].sum(axis=0, dtype=float) ** 2) / (len(rows) + penalty)

    pairs = iter(uniforms[2:].reshape(-1, 2))
    queue, cuts, values, gains = [np.arange(len(residuals))], [], [], np.zeros(len(X))
    depths = 0
    for rows in queue:
        candidates = []
        for j in range(len(features) if len(rows) >= smallest_split and depths < deepest * len(residuals) else 0):
            which, where = next(pairs)
            other = j + int(float(which) * (len(features) - j))
            features[[j, other]] = features[[other, j]]
            x = X[features[j], rows]
            threshold = x.min() + where * np.ptp(x)
            if threshold < x.max():
                sides = rows[x <= threshold], rows[x > threshold]
                candidates.append((sum(map(worth, sides)) - worth(rows), features[j], threshold, sides))
            if len(candidates) == tries:
                break
        gain, feature, threshold, sides = max(candidates, key=lambda c: c[0], default=(0, None, None, None))
        if gain > 0:
            cuts.append((feature, threshold))
            gains[feature] += gain
            queue += sides
            depths += len(rows)
        else:
            values.append(residuals[rows].sum(axis=0) / (len(rows) + penalty))
    return np.array(cuts), np.array(values), gains


@pytest.mark.parametrize("deepest", [3, 99])
def test_the_tree_kernel_matches_its_plain_twin(views, residuals, deepest, rng):
    X = views[0].copy()
    X[1], X[3] = 0, X[3] > 0  # constant everywhere, and constant after one cut
    features, uniforms = np.array([1, 3, 4, 7, 9], np.int32), rng.random(4096, np.float32)
    cuts, values, gains = plain_tree(X, residuals, features.copy(), 2, 8, deepest, 0.5, uniforms)

    feature, link, start, stop, chosen = np.zeros((5, 2 * N), np.int32)
    threshold, column = np.zeros((2, 2 * N), np.float32)
    total, left = np.zeros((2, 3), np.float32)
    rows = np.arange(N, dtype=np.int32)
    growth = Growth(rows, start, stop, column, total, left, chosen, np.zeros_like(residuals), np.zeros(D))
    nodes = Nodes(feature, threshold, link)
    n_nodes, n_leaves = grow_tree(X, residuals, features, 2, 8, deepest, 0.5, uniforms, nodes, growth)
    assert len(cuts) >= 3
    assert_allclose(np.column_stack([feature, threshold])[:n_nodes][feature[:n_nodes] != LEAF], cuts, atol=1e-5)
    assert_allclose(growth.values[:n_leaves], values, atol=1e-5)
    assert_allclose(growth.gains, gains, atol=1e-3)


def test_a_tree_gives_each_row_the_shrunken_mean_of_its_leaf(rows, views, residuals, rng):
    tree = fit_tree(10, rows, residuals, np.arange(D), rng)
    fitted = tree.predict(views, views)
    feature, threshold, link = tree.nodes

    def leaf(x, node=0):
        return link[node] if feature[node] == LEAF else leaf(x, link[node] + (x[feature[node]] > threshold[node]))

    leaves = np.array([leaf(x) for x in views[tree.view].T])
    together = leaves[:, None] == leaves
    penalty = 10 * np.sqrt(len(tree.features) / D)
    assert set(feature) - {LEAF} <= set(tree.features)
    assert_allclose(fitted, together @ residuals / (together.sum(axis=1, keepdims=True) + penalty), atol=1e-5)


def test_a_larger_penalty_grows_a_smaller_tree(rows):
    def leaves(penalty):
        return len(fit_tree(penalty, rows, rows.targets, np.arange(D), np.random.default_rng(1)).values)

    assert leaves(0) == N > leaves(3) > leaves(100)


def test_a_profile_is_a_rows_standardised_roots_whatever_its_brightness(rng):
    X = rng.normal(1, 1, size=(5, D))
    expected = zscore(np.sign(X) * np.sqrt(np.abs(X)), axis=1) / np.sqrt(D)
    assert_allclose(profiles(X * np.array([[1e-200], [0.1], [1], [50], [1e200]])), expected, atol=1e-6)
    assert_array_equal(profiles(np.zeros((1, D))), 0)


def test_ranking_gives_standardised_mid_ranks_despite_a_wild_value(rng):
    X = np.column_stack([rng.random(50), rng.integers(3, size=50), np.ones(50)])
    X[0, 0] = 1e30
    ranked = MidRanks.of(X).apply(X)
    assert_allclose(ranked[:2].T, zscore(rankdata(X[:, :2], axis=0)), atol=1e-6)
    assert_array_equal(ranked[2], 0)


@pytest.mark.parametrize(("d", "n"), [(D, N), (N, D)], ids=["tall", "wide"])
def test_damping_is_partial_whitening(d, n, rng):
    X = zscore(rng.standard_normal((d, n)) + 2 * rng.standard_normal(n), axis=1)
    variances, axes = np.linalg.eigh(X @ X.T / n)
    expected = axes / np.sqrt(variances + 5 * d / min(d, n)) @ axes.T @ X
    X = X.astype(np.float32)
    assert_allclose(Damping.of(X, rng).apply(X), expected / expected.std(), atol=1e-3)


def test_the_ranking_kernels_match_numpy(rng):
    ordered, positions = np.sort(rng.integers(9, size=(5, 30)) * 1.0), np.arange(0, 30, 4)
    knots, X = ordered[:, positions].copy(), rng.integers(-4, 40, size=(5, 50)) / 4
    ranks, between = np.empty_like(knots), np.empty_like(X)
    count_ranks(ordered, positions, ranks)
    interpolate(X, knots, ranks, between)
    assert_array_equal(ranks, 2 * rankdata(ordered, axis=1)[:, positions] - 1)
    assert_allclose(between, list(map(np.interp, X, knots, ranks)))


@pytest.mark.parametrize(("n_features", "is_narrowed"), [(20, False), (21, True)])
def test_only_many_features_are_narrowed(n_features, is_narrowed, rows_of, few_rounds, rng):
    X, y = rng.standard_normal((N, n_features)), rng.standard_normal((N, 1))
    found, _ = learners.candidates(rows_of(X, y), Squared(), [np.arange(30)], rng)
    assert ("narrowed" in [candidate.kind for candidate in found]) == is_narrowed
