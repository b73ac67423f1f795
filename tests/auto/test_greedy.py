"""The greedy trees' kernels, compared with plain NumPy, and their boosting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hetbench.auto.feature_views import ViewMaker
from hetbench.auto.greedy import BINS, PENALTY, GreedyTrees, Splits, best_splits, chain, greedy_trees, newton_step
from hetbench.auto.rows import TrainingRows
from hetbench.fitting.losses import Logistic, Softmax, Squared

N, D = 150, 5
LOSSES = pytest.mark.parametrize("loss", [Squared(), Logistic(), Softmax()], ids=lambda loss: type(loss).__name__)


def rows_of(X, truth, rng):
    return TrainingRows.of(ViewMaker.of(X, np.ones(D), rng).apply(X), truth, np.ones(N), has_groups=False)


def test_each_level_takes_the_best_of_its_splits(rng):
    X, residuals, curvatures = rng.random((D, N), "f"), rng.standard_normal(N, "f"), rng.random(N, "f")
    offered = rng.integers(D, size=(4, 3), dtype=np.int32)
    splits = Splits(offered, -rng.random((4, 3), "f") / BINS, np.full((4, 3), 1 / BINS, "f"))
    features, thresholds, leaves = best_splits(X, residuals, curvatures, splits)

    def score(nodes, feature, threshold):
        children = 2 * nodes + (X[feature] >= threshold)
        return np.sum(np.bincount(children, residuals) ** 2 / (np.bincount(children, curvatures) + PENALTY))

    nodes = np.zeros(N, int)
    for level, chosen in enumerate(zip(features, thresholds, strict=True)):
        offers = zip(*(part[level] for part in splits), strict=True)
        best = max(score(nodes, j, origin + k * width) for j, origin, width in offers for k in range(1, BINS + 1))
        assert score(nodes, *chosen) == pytest.approx(best, rel=1e-3)
        nodes = 2 * nodes + (X[chosen[0]] >= chosen[1])
    assert_array_equal(leaves, nodes)


def test_a_leaf_takes_a_penalised_newton_step(rng):
    leaves, scores = rng.integers(7, size=N, dtype=np.int32), np.ones((2, N), "f")
    residuals, curvatures = rng.standard_normal((2, N), "f"), rng.random((2, N), "f")
    in_leaf = leaves[:, None] == np.arange(8)
    expected = 0.3 * (residuals @ in_leaf) / (curvatures @ in_leaf + PENALTY)
    assert_allclose(newton_step(leaves, 3, residuals, curvatures, 0.3, scores), expected, atol=1e-5)
    assert_allclose(scores, 1 + expected[:, leaves], atol=1e-5)


@LOSSES
def test_a_chain_lowers_its_loss_and_its_trees_add_up_to_its_scores(loss, rng):
    X = rng.normal(size=(N, D))
    rows = rows_of(X, np.eye(3)[X[:, :3].argmax(axis=1)], rng)
    trees, scores = zip(*((tree, now.T.copy()) for tree, now in chain(rows, loss, np.ones(D), 20, rng)), strict=True)
    assert (np.diff([loss.evaluate(now, rows.truth)[0].sum() for now in scores]) < 0).all()
    predicted = GreedyTrees.of(trees).predict(rows.views, rows.views)
    assert_allclose(predicted + loss.constant(rows.truth, rows.weights), scores[-1], atol=1e-4)


def test_chains_stop_early_on_noise_and_go_on_with_a_clean_rule(rng):
    X, folds = rng.normal(size=(N, D)), np.split(np.arange(N), 5)

    def rounds(y):
        trees, _ = greedy_trees(rows_of(X, 1.0 * y[:, None], rng), Squared(), folds, [np.ones(D)] * 5, rng)
        return (len(trees.starts) - 1) / 5

    assert rounds(rng.normal(size=N)) < 30 < rounds(X[:, 0])
