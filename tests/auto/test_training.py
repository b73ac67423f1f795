"""Boosting, the held-out scores, and what is learnt from them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from hetbench.auto.combining import LogOdds, candidate_weights
from hetbench.auto.learners import candidates, explained_variance
from hetbench.auto.rows import TrainingRows, held_out_folds, rows_to_fit
from hetbench.auto.trees import GREEDY, RANDOM, boosted_trees
from hetbench.auto.views import STANDARD, Viewer

N, D = 100, 30


@pytest.fixture
def rows(rng):
    X = rng.standard_normal((N, D))
    targets = np.column_stack([X[:, 0] > 0, X[:, 1] * X[:, 2] > 0]).astype(np.float32) - 0.5
    return TrainingRows(Viewer.of(X, rng).apply(X), targets, np.ones(N), has_groups=False)


@pytest.mark.parametrize("kind", [RANDOM, GREEDY], ids=["random", "greedy"])
def test_each_tree_lowers_the_loss_and_their_sum_is_the_score(kind, rows, rng):
    trees, scores = zip(*boosted_trees(kind, rows, np.arange(D), 20, rng), strict=True)
    assert (np.diff(np.mean((rows.targets - scores) ** 2, axis=(1, 2))) < 0).all()
    assert_allclose(sum(tree.predict(rows.views, rows.views) for tree in trees), scores[-1], atol=1e-5)


@pytest.mark.parametrize("has_groups", [False, True])
def test_a_held_out_score_owes_nothing_to_the_label_of_its_row_or_its_group(rows, has_groups):
    folds = held_out_folds(rows.targets > 0, None, 0)
    unseen, flipped = len(folds[0]) if has_groups else 1, rows.targets.copy()
    flipped[folds[0][:unseen]] *= -1
    before, after = (
        np.array([found.held_out for found in candidates(changed, folds, np.random.default_rng(1))[0]])
        for changed in (rows._replace(targets=y, has_groups=has_groups) for y in (rows.targets, flipped))
    )
    assert_allclose(before[:, :unseen], after[:, :unseen], atol=1e-4)
    assert (np.abs(before - after)[:, -20:].max(axis=(1, 2)) > 1e-3).all()


def test_explained_variance_is_the_squared_correlation_on_the_rows_with_weight(rows):
    seen = rows._replace(weights=1.0 * (np.arange(N) < 70))
    correlations = np.corrcoef(rows.views[STANDARD][:, :70], rows.targets[:70].T)[:D, D:]
    assert_allclose(explained_variance(seen), (correlations**2).sum(axis=1), rtol=0.08)


def test_equal_rows_become_one_with_their_total_weight():
    cells = np.tile([[1, np.nan], [0.0, 2], [1, np.nan], [-0.0, 2], [5, 5]], 5)
    kept, weights = rows_to_fit(cells, np.ones(5), np.array([1.0, 1, 2, 0.5, 0]))
    assert dict(zip(kept, weights * 2.25, strict=True)) == pytest.approx({0: 3, 1: 1.5})


@pytest.mark.parametrize(("n", "n_folds", "held_out"), [(100, 5, 100), (7500, 2, 3000), (60_000, 1, 3000)])
def test_long_data_holds_out_only_enough_rows(n, n_folds, held_out):
    folds = held_out_folds(np.arange(n) % 2, None, 0)
    assert (len(folds), len(set(np.concatenate(folds)))) == (n_folds, held_out)


def test_weights_go_to_the_candidate_that_predicts_and_are_never_negative(rng):
    held_out = rng.standard_normal((4, 5000, 1))
    target = 0.8 * held_out[2] - 0.3 * held_out[1]
    assert_allclose(candidate_weights(held_out, target, np.ones(5000)), [0, 0, 0.8, 0], atol=0.03)


def test_calibration_finds_each_labels_slope_and_intercept(rng):
    scores = rng.normal(0, 0.3, (30_000, 2))
    truth = rng.random(scores.shape) < expit(scores * [2, 9] + [1, -2])
    assert_allclose(LogOdds.of(scores, truth, np.ones(30_000), exclusive=False), [[2, 9], [1, -2]], rtol=0.12)


def test_calibration_finds_the_temperature_of_exclusive_classes(rng):
    scores = rng.normal(0, 0.3, (20_000, 3))
    chances = softmax(7 * scores + [1, 0, -1], axis=1)
    calibration = LogOdds.of(scores, rng.multinomial(1, chances).astype(bool), np.ones(20_000), exclusive=True)
    assert_allclose(softmax(calibration.apply(scores), axis=1), chances, atol=0.05)
