"""The greedy trees' kernels, compared with plain NumPy, and their boosting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata, zscore

from hetbench.auto.greedy import (
    BINS,
    PENALTY,
    GreedyTrees,
    SplitPool,
    Splits,
    best_splits,
    chain,
    greedy_trees,
    newton_step,
)
from hetbench.auto.pairs import Pairs
from hetbench.fitting.losses import Logistic, Softmax, Squared

N, D = 150, 5
LOSSES = pytest.mark.parametrize("loss", [Squared(), Logistic(), Softmax()], ids=lambda loss: type(loss).__name__)


@pytest.mark.parametrize("window", [slice(0, N), slice(40, 120)], ids=["all rows", "a window"])
def test_each_level_takes_the_best_of_its_splits(window, rng):
    X, residuals, curvatures = rng.random((D, N), "f"), rng.standard_normal(N, "f"), rng.random(N, "f")
    offered = rng.integers(D, size=(4, 3), dtype=np.int32)
    splits = Splits(offered, -rng.random((4, 3), "f") / BINS, np.full((4, 3), 1 / BINS, "f"))
    features, thresholds, leaves = best_splits(X, window.start, residuals[window], curvatures[window], splits)

    def score(nodes, feature, threshold):
        children = 2 * nodes + (X[feature] >= threshold)
        G, H = (np.bincount(children[window], values[window]) for values in (residuals, curvatures))
        return np.sum(G**2 / (H + PENALTY))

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
def test_a_chain_lowers_its_loss_and_its_trees_add_up_to_its_scores(loss, rows_of, rng, monkeypatch):
    monkeypatch.setattr("hetbench.auto.greedy.ROUNDS", 20)
    X = rng.normal(size=(N, D))
    rows = rows_of(X, np.eye(3)[X[:, :3].argmax(axis=1)])
    pool = SplitPool.of(rows, [np.ones(D)], Pairs.of(X.T, np.arange(D), np.ones(D), rng))
    steps = chain(pool, pool.odds[0], rows, loss, 20, rng)
    trees, scores = zip(*((tree, now.T.copy()) for tree, now in steps), strict=True)
    constant = loss.constant(rows.truth, rows.weights)
    assert (np.diff([loss.evaluate(now + constant, rows.truth)[0].sum() for now in scores]) < 0).all()
    assert_allclose(GreedyTrees.of(trees, 1, pool.pairs).predict(rows.views, rows.views), scores[-1], atol=1e-4)


def test_chains_stop_early_on_noise_and_go_on_with_a_clean_rule(rows_of, rng):
    X, folds = rng.normal(size=(N, D)), np.split(np.arange(N), 5)

    def rounds(y):
        rows = rows_of(X, 1.0 * y[:, None])
        trees, _ = greedy_trees(rows, SplitPool.of(rows, [np.ones(D)] * 5, None), Squared(), folds, rng)
        return (len(trees.starts) - 1) / 5

    assert rounds(rng.normal(size=N)) < 30 < rounds(X[:, 0])


def test_pair_features_are_the_ranks_of_ratios_differences_and_products(rng):
    a, b = rng.lognormal(size=(2, 51))
    table = np.array([a, np.arange(51) % 2, b, rng.random(51)])
    table[0, np.argsort(a)[25]] = np.nan
    a = np.nan_to_num(table[0], nan=np.nanmedian(table[0]))
    pairs = Pairs.of(table, np.arange(3), np.ones(4), rng)  # One column has two values, and one is not numeric.
    assert_allclose(pairs.apply(table), zscore(rankdata([a / b, a - b, a * b], axis=1), axis=1), atol=1e-5)


def test_pairs_let_the_trees_compare_two_columns(rows_of, rng):
    X, folds = rng.lognormal(0, 3, (500, 1)) + rng.normal(0, 0.01, (500, D)), np.split(np.arange(500), 5)
    rows = rows_of(X, 1.0 * (X[:, :1] > X[:, 1:2]))

    def accuracy(pairs):
        _, held_out = greedy_trees(rows, SplitPool.of(rows, [np.ones(D)] * 5, pairs), Logistic(), folds, rng)
        return np.mean((held_out > 0) == rows.truth)

    assert accuracy(None) < 0.75 < 0.9 < accuracy(Pairs.of(X.T, np.arange(D), np.ones(D), rng))
