from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import KFold

from hetbench import HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor, HetBoostRegressorCV
from hetbench.boosting import recipe
from hetbench.boosting.draws import guided_subspaces, guiding_weights


def test_draws_equal_those_of_plain_numpy():
    rng = np.random.default_rng(0)
    weights, sizes = rng.exponential(size=16) ** 3, rng.integers(1, 17, 50)
    uniforms, expected = iter(np.random.default_rng(1).random(sizes.sum())), []
    for size in sizes:
        left = weights.copy()
        for _ in range(size):
            expected.append(np.searchsorted(left.cumsum(), next(uniforms) * left.sum(), "right"))
            left[expected[-1]] = 0
    assert guided_subspaces(np.random.default_rng(1), sizes, weights).tolist() == expected


def test_features_are_drawn_in_proportion_to_the_weight_that_is_left():
    weights = np.array([0.1, 0.3, 0.05, 0.35, 0.2])
    pairs = guided_subspaces(np.random.default_rng(0), np.full(20_000, 2), weights).reshape(-1, 2)
    expected = [len(pairs) * weights[i] * weights[j] / (1 - weights[i]) for i, j in permutations(range(5), 2)]
    assert stats.chisquare(np.unique(pairs, axis=0, return_counts=True)[1], expected).pvalue > 1e-6


@pytest.mark.parametrize(("d", "power"), [(50, 0.4), (500, 4), (900, 4)])
def test_weights_are_a_power_of_the_correlation_shared_equally_among_outputs(d, power):
    rng = np.random.default_rng(0)
    X = rng.normal(3, 2, size=(d, 40))
    targets = np.array([X[0], X[1] + rng.normal(size=40) > 3])
    each = np.maximum(np.abs(np.corrcoef(targets, X)[:2, 2:]), (0.1 / 40) ** 0.5) ** power
    with_absent_label = np.vstack([targets, np.zeros(40)])
    np.testing.assert_allclose(guiding_weights(X, with_absent_label), (each.T / each.sum(axis=1)).mean(axis=1))


def test_no_feature_is_ruled_out():
    X = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [5, 5, 5, 5], [0, 1, 1, 0]], np.float32)
    for target in X[3], X[2]:
        assert guiding_weights(X, target[None]).min() > 0.2


@pytest.mark.parametrize(
    ("kind", "target"),
    [
        (HetBoostClassifier, lambda X: X[:, 0] + X[:, 1] > 0),
        (HetBoostClassifier, lambda X: X[:, :3].argmax(axis=1)),
        (HetBoostClassifier, lambda X: np.c_[X[:, 0] > 0, X[:, 0] <= 0]),
        (HetBoostRegressor, lambda X: X[:, 0] + X[:, 1]),
    ],
    ids=["binary", "multi-class", "labels", "numbers"],
)
def test_guidance_finds_a_few_features_among_many(kind, target):
    X, new = np.random.default_rng(0).normal(size=(2, 200, 1000))
    uniform, guided = (
        kind(n_estimators=100, sampling=sampling, random_state=0).fit(X, target(X)).score(new, target(new))
        for sampling in ("uniform", "guided")
    )
    assert guided > uniform + 0.1


@pytest.mark.parametrize("kind", [HetBoostClassifierCV, HetBoostRegressorCV])
@pytest.mark.parametrize("base_learner", [None, "Ridge"])
def test_guidance_sees_only_the_training_rows_of_a_fold(monkeypatch, kind, base_learner):
    X, y, seen = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30) % 2, []
    monkeypatch.setattr(recipe, "guiding_weights", lambda X, targets: seen.append(X.T) or np.ones(len(X)))
    kind([0.1], KFold(3), n_estimators=2, sampling="guided", base_learner=base_learner).fit(X, y)
    expected = [*(train for train, _ in KFold(3).split(X)), np.arange(30)]
    for rows, train in zip(seen, expected, strict=True):
        np.testing.assert_allclose(rows, stats.zscore(X)[train], atol=1e-5)
