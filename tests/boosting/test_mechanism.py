import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer

from hetbench import HetBoostClassifier
from hetbench.boosting.compiled.rounds import new_projection, project
from hetbench.boosting.draws import exponential_sizes, uniform_subspaces
from hetbench.boosting.recipe import PROJECTIONS
from hetbench.fitting.losses import LOSSES
from hetbench.kernels.layout import Scaling, padded
from hetbench.kernels.row_space import rank
from speed import reference

X, y = load_breast_cancer(return_X_y=True)


def fitted(**params):
    return HetBoostClassifier(**{"n_estimators": 60, "random_state": 0} | params).fit(X, y)


def test_a_subspace_learner_uses_exactly_its_k_features():
    model = fitted(n_estimators=1)
    ensemble, before = model._ensemble, model.decision_function(X)
    matters = [(model.decision_function(X + 3 * X.std(0) * step) != before).any() for step in np.eye(X.shape[1])]
    assert sorted(ensemble.features) == list(np.flatnonzero(matters))
    assert ensemble.weights.size == ensemble.sizes[0] == 15


def test_sizes_are_exponential_between_one_and_half_the_rank():
    sizes = exponential_sizes(np.random.default_rng(0), 15_000, 20_000)
    assert sizes.max() == 10_000
    assert stats.kstest((sizes - 1) / (sizes - 1).mean(), "expon").pvalue > 1e-6
    for tiny_rank in 0, 1, 2:
        assert set(exponential_sizes(np.random.default_rng(0), 100, tiny_rank)) == {1}


def test_subspaces_are_uniform_sets_of_distinct_features():
    subspaces = np.sort(uniform_subspaces(np.random.default_rng(0), np.full(12_000, 3), 6).reshape(-1, 3))
    assert (np.diff(subspaces) > 0).all()
    counts = np.unique(subspaces, axis=0, return_counts=True)[1]
    assert len(counts) == 20
    assert stats.chisquare(counts).pvalue > 1e-6


def test_projection_is_gaussian_with_variance_one_over_d():
    data = padded(np.random.default_rng(1).normal(size=(100, 40)))
    projection = new_projection(90, data, 100)
    project(np.random.default_rng(0), data, 90, np.arange(100, dtype=np.int32), projection)
    np.testing.assert_allclose(projection.image, projection.matrix @ data, atol=1e-5)
    assert stats.kstest(projection.matrix.ravel() * 10, "norm").pvalue > 1e-6


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_scores_are_the_sum_of_the_stored_learners(projection):
    model = fitted(projection=projection)
    ensemble, Z = model._ensemble, (X - X.mean(0)) / X.std(0)
    total = 0
    for t, staged in enumerate(model.staged_decision_function(X)):
        own = slice(*ensemble.offsets[t : t + 2])
        inputs = Z[:, ensemble.features[own]] if projection == "subspace" else Z
        total += ensemble.a[0, t] * np.tanh(inputs @ ensemble.weights[0, own] + ensemble.v[0, t]) + ensemble.b[0, t]
        np.testing.assert_allclose(staged, total, atol=1e-3)
    assert t == 59
    np.testing.assert_allclose(model.decision_function(X), total, atol=1e-3)
    assert model.score(X, y) > 0.96


def test_a_larger_eta_shrinks_a_and_b():
    ensembles = [fitted(eta=eta)._ensemble for eta in (0, 0.1, 10)]
    for name in "ab":
        sizes = [np.abs(getattr(ensemble, name)).mean() for ensemble in ensembles]
        assert sizes[0] > 1.5 * sizes[1] > 2.25 * sizes[2]


def test_shrinkage_scales_the_first_learner():
    whole, tenth = (fitted(n_estimators=1, learning_rate=rate).decision_function(X) for rate in (1, 0.1))
    np.testing.assert_allclose(tenth, whole / 10, atol=1e-5)


def test_a_rows_score_does_not_depend_on_the_rows_that_come_with_it():
    model = fitted()
    wild = np.vstack([X[:3], np.full((300, X.shape[1]), 1e300)])
    assert np.isfinite(model.decision_function(wild)).all()
    np.testing.assert_array_equal(model.decision_function(wild)[:3], model.decision_function(X)[:3])


@pytest.mark.parametrize(("n", "d", "true_rank"), [(50, 20, 20), (50, 20, 7), (10, 300, 9), (4000, 300, 299)])
def test_rank_and_scaling_match_numpy(n, d, true_rank):
    rng = np.random.default_rng(0)
    data = rng.normal(size=(n, true_rank)) @ rng.normal(size=(true_rank, d)) * np.geomspace(1e-9, 1e9, d)
    standardised = Scaling.of(data).apply(np.c_[data])
    np.testing.assert_allclose(standardised[:, :n].T, (data - data.mean(0)) / data.std(0), atol=1e-5)
    assert rank(standardised) == true_rank


@pytest.mark.parametrize(("name", "n"), [("mice", 200), ("musk", 200), ("musk", 1000), ("birds", 516), ("flags", 155)])
def test_rank_of_the_papers_data_is_numpys_in_float64(paper_data, name, n):
    data = paper_data(name)
    rows = data.X[data.split(n, 1).train]
    scaling = Scaling.of(rows)
    assert rank(scaling.apply(rows)) == np.linalg.matrix_rank((rows - scaling.mean) * scaling.inverse_sd)


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("loss", ["logistic", "exponential", "pick_all_labels"])
def test_agrees_in_distribution_with_the_plain_version(projection, loss):
    train, test = slice(0, None, 3), slice(1, None, 3)
    targets = np.eye(2)[y] if loss == "pick_all_labels" else 1.0 * y[:, None]
    plain, compiled = [], []
    for seed in range(3):
        F = reference.fit(X[train], targets[train], projection, LOSSES[loss], 0.01, 40, seed)(X[test])
        plain.append(F[:, 0] if F.shape[1] == 1 else F[:, 1] - F[:, 0])
        model = HetBoostClassifier(projection, loss, 0.01, n_estimators=40, random_state=seed)
        compiled.append(model.fit(X[train], y[train]).decision_function(X[test]))
    plain, compiled = np.mean(plain, axis=0), np.mean(compiled, axis=0)
    assert np.linalg.norm(plain - compiled) < 0.15 * np.linalg.norm(plain)
