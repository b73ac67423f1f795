"""Boosting, the held-out scores, and what is learnt from them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from hetbench.auto import greedy, learners
from hetbench.auto.combining import Blend, LogOdds, Scores, candidate_weights, robust_weights
from hetbench.auto.feature_views import STANDARD
from hetbench.auto.learners import Candidate, candidates, explained_variance
from hetbench.auto.rows import held_out_folds, inner_folds, rows_to_fit
from hetbench.auto.trees import boosted_trees
from hetbench.fitting.losses import Logistic, Softmax, Squared

N, D = 100, 30


@pytest.fixture
def rows(rows_of, rng):
    X = rng.standard_normal((N, D))
    targets = np.column_stack([X[:, 0] > 0, X[:, 1] * X[:, 2] > 0]).astype(float)
    return rows_of(X, targets)


def test_each_tree_lowers_the_loss_and_their_sum_is_the_score(rows, rng):
    trees, scores = boosted_trees(rows, 20, rng)
    stages = np.cumsum([tree.predict(rows.views, rows.views) for tree in trees], axis=0)
    assert (np.diff(np.mean((rows.targets - stages) ** 2, axis=(1, 2))) < 0).all()
    assert_allclose(stages[-1], scores, atol=1e-5)


@pytest.mark.parametrize("has_groups", [False, True])
def test_a_held_out_score_owes_nothing_to_the_label_of_its_row_or_its_group(rows, has_groups, few_rounds, monkeypatch):
    # The held-out scores do choose a penalty, and the number of greedy rounds.
    monkeypatch.setattr(learners, "_LEAST_PROGRESS", 1)
    assert greedy.ROUNDS < 5
    folds = held_out_folds(inner_folds(rows.truth, None, 0), has_groups)
    unseen, changes = len(folds[0]) if has_groups else 1, np.zeros_like(rows.targets)
    changes[folds[0][:unseen]] = 1 - 2 * rows.truth[folds[0][:unseen]]
    rows = rows._replace(groups=np.arange(N) if has_groups else None)
    flipped = rows._replace(truth=rows.truth + changes, targets=rows.targets + changes)
    before, after = (
        np.array([found.held_out for found in candidates(own, Logistic(), folds, np.random.default_rng(1))[0]])
        for own in (rows, flipped)
    )
    assert_allclose(before[:, :unseen], after[:, :unseen], atol=1e-4)
    assert (np.abs(before - after)[:, -20:].max(axis=(1, 2)) > 1e-3).all()


def test_explained_variance_is_the_squared_correlation_on_the_rows_with_weight(rows):
    seen = rows._replace(weights=1.0 * (np.arange(N) < 70))
    correlations = np.corrcoef(rows.views[STANDARD][:, :70], rows.targets[:70].T)[:D, D:]
    assert_allclose(explained_variance(seen), (correlations**2).sum(axis=1), rtol=0.08)


def test_a_few_equal_rows_stay_rows_and_a_weight_stays_a_weight(rng):
    X, y = rng.normal(size=(100, 3)), np.arange(100) % 2
    X[:20], weights = 0, np.where(np.arange(100) < 90, 1.0, 4)
    kept, found = rows_to_fit(X, y, weights)
    assert (len(kept), np.count_nonzero(X[kept, 0] == 0)) == (100, 20)
    assert_allclose(found, weights[kept] / weights.mean())


@pytest.mark.parametrize("kind", ["bootstrap", "oversampled class"])
def test_the_copies_in_a_resampled_table_are_merged(kind, rng):
    X, y = rng.normal(size=(1000, 3)), np.arange(1000) < 50
    drawn = rng.integers(1000, size=1000) if kind == "bootstrap" else np.r_[:1000, rng.integers(50, size=900)]
    kept, _ = rows_to_fit(X[drawn], y[drawn], np.ones(len(drawn)))
    assert sorted(drawn[kept]) == sorted(set(drawn))


def test_merged_rows_have_their_total_weight():
    cells = np.tile([[1, np.nan], [0.0, 2], [1, np.nan], [-0.0, 2], [5, 5]], 5)
    kept, weights = rows_to_fit(cells, np.ones(5), np.array([1.0, 1, 2, 0.5, 0]))
    assert dict(zip(kept, weights * 2.25, strict=True)) == pytest.approx({0: 3, 1: 1.5})


@pytest.mark.parametrize(("n", "n_folds", "held_out"), [(100, 5, 100), (12_000, 5, 12_000), (60_000, 2, 6000)])
def test_long_data_holds_out_only_enough_rows(n, n_folds, held_out):
    folds = held_out_folds(inner_folds(np.arange(n) % 2, None, 0), has_groups=False)
    assert (len(folds), len(set(np.concatenate(folds)))) == (n_folds, held_out)


def test_weights_go_to_the_candidate_that_predicts_and_are_never_negative(rng):
    held_out = rng.standard_normal((4, 5000, 1))
    target = 0.8 * held_out[2] - 0.3 * held_out[1]
    assert_allclose(candidate_weights(held_out, target, np.ones(5000)), [0, 0, 0.8, 0], atol=0.03)


def test_one_wild_target_does_not_decide_the_weights(rng):
    good, bad = rng.standard_normal((2, 100, 1))
    target = good + rng.normal(0, 0.1, good.shape)
    target[0], bad[0] = 40, 2
    held_out, ones = np.array([good, bad]), np.ones(100)
    assert candidate_weights(held_out, target, ones)[1] > 0.4
    assert robust_weights(held_out, target, ones)[1] < 0.2


@pytest.mark.parametrize(("noise", "smooth"), [(0.001, False), (5, True)])
def test_the_penalty_follows_the_noise(noise, smooth, rows_of, few_rounds, rng):
    X = rng.standard_normal((N, D))
    signal = X @ rng.standard_normal((D, 1)) / D**0.5
    rows = rows_of(X, signal + rng.normal(0, noise, (N, 1)))
    folds = held_out_folds(inner_folds(np.zeros(N), None, 0), has_groups=False)
    (linear,) = (found for found in candidates(rows, Squared(), folds, rng)[0] if found.kind == "linear")
    error = np.std(linear.held_out - signal[np.concatenate(folds)])
    assert error < (2 if smooth else 0.01)  # least squares alone would be out by 3.3 in the noise


@pytest.mark.parametrize("loss", [Logistic(), Softmax()], ids=["labels", "classes"])
def test_calibration_finds_the_probabilities_behind_the_scores(loss, rng):
    scores = Scores(*rng.normal(0, 0.1, (2, 10_000, 3)), rng.normal(size=(2, 10_000, 3)))
    z = 7 * scores.least_squares + 0.5 * scores.log_odds[0] + 0.2 * scores.log_odds[1] + [1, 0, -1]
    if isinstance(loss, Softmax):
        truth = rng.multinomial(1, probabilities := softmax(z, axis=1))
    else:
        truth = rng.random(z.shape) < (probabilities := expit(z))
    calibration = LogOdds.of(scores, truth.astype(float), np.ones(10_000), loss)
    assert np.abs(loss.expected(calibration.apply(scores)) - probabilities).mean() < 0.02


def test_a_blend_that_is_already_right_keeps_its_small_probabilities(rng):
    probabilities = rng.dirichlet([3, 0.3, 0.3], 10_000)
    truth = rng.multinomial(1, probabilities).astype(float)
    scores = Scores(*[probabilities - truth.mean(axis=0)] * 2, np.zeros((1, 10_000, 3)))
    found = softmax(LogOdds.of(scores, truth, np.ones(10_000), Softmax()).apply(scores), axis=1)
    assert np.abs(found - probabilities).mean() < 0.012


def test_a_timid_candidate_that_ranks_well_is_not_lost_to_a_bold_one_that_ranks_worse(rows_of, rng):
    X = rng.normal(size=(4000, 2))
    truth, weights = 1.0 * (X[:, :1] > 0), np.ones(4000)
    timid = Candidate("timid", [], 1, 0.2 * X[:, :1])
    bold = Candidate("bold", [], 1, 6 * X[:, :1] + 1.7 * X[:, 1:], gives_log_odds=True)
    blend = Blend.of([timid, bold], rows_of(X, truth), np.arange(4000), Logistic(), candidate_weights)
    assert blend.weights[0, 1] > blend.weights[0, 0]
    scores = blend.scores([timid.held_out, bold.held_out])
    assert np.mean((LogOdds.of(scores, truth, weights, Logistic()).apply(scores) > 0) == truth) > 0.98
