"""Fitting in the row space, compared with fitting on the features."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from hetbench import HetBoostClassifier, HetBoostClassifierCV, theory
from hetbench.boosting import booster
from hetbench.boosting.compiled import wide
from hetbench.boosting.compiled.learner import GRADIENT_TOLERANCE, UNROTATED, gradient_norms
from hetbench.kernels.row_space import RowSpace

N, D = 24, 150
rng = np.random.default_rng(0)
classes = np.arange(N + 12) % 3
rows = rng.normal(size=(N + 12, D)) + rng.normal(size=(3, D))[classes] + rng.normal(size=(N + 12, 1))
X, X_new = rows[:N], rows[N:]
TARGETS = {"binary": classes[:N] > 0, "three classes": classes[:N]}

both_projections = pytest.mark.parametrize("projection", ["gaussian", "none"])
both_targets = pytest.mark.parametrize("y", TARGETS.values(), ids=TARGETS)


def test_the_row_space_is_an_orthonormal_basis_of_the_rows():
    samples = np.c_[X.T, X[0] - X[1]]
    space = RowSpace.of(samples)
    basis = space.features_of(np.eye(N))
    assert_allclose(basis.T @ basis, np.eye(N), atol=1e-9)
    assert_allclose(basis @ space.coordinates, samples, atol=1e-9)
    assert_allclose(space.coordinates_of(X_new.T), basis.T @ X_new.T, atol=1e-9)


@both_projections
@both_targets
def test_the_two_paths_agree_in_distribution(projection, y, monkeypatch):
    """This covers training rows, new rows, and rows far outside the span, where the regenerated weights dominate."""
    far = X.mean(axis=0) + 2 * np.random.default_rng(1).normal(size=(4, D))

    def draws(is_wide, seeds):
        monkeypatch.setattr(booster, "is_wide", lambda *_: is_wide)
        for seed in seeds:
            model = HetBoostClassifier(projection, eta=1e-3, n_estimators=6, random_state=seed).fit(X, y)
            assert isinstance(model._ensemble, wide.RowSpaceSum) == is_wide
            scores = model.decision_function(np.r_[X[:3], X_new[:3], far]).reshape(10, -1)
            contrast = scores[:, 0] - scores[:, 1:2].sum(axis=1)
            yield [*contrast, contrast[6:].std(), np.abs(model._ensemble.a).mean(), model.feature_importances_.std()]

    direct, rotated = np.array(list(draws(False, range(400)))), np.array(list(draws(True, range(400, 800))))
    # Rounding makes these other draws on every processor, so chance must fail it only once in 100,000.
    assert stats.ks_2samp(direct, rotated).pvalue.min() > 1e-5 / direct.shape[1]


@both_projections
@both_targets
def test_scores_stages_and_importances_are_those_of_the_full_weights(projection, y, monkeypatch):
    model = HetBoostClassifier(projection, n_estimators=20, random_state=0).fit(X, y)
    ((_, weights),), learners = model._ensemble.weights(), model._ensemble.inside
    z = weights @ ((rows - X.mean(axis=0)) / X.std(axis=0)).T + learners.v.T[..., None]
    stages = (learners.a.T[..., None] * np.tanh(z) + learners.b.T[..., None]).cumsum(axis=0).mT.squeeze()
    shares = np.einsum("qt,tqj->j", np.abs(learners.a), np.abs(weights) / np.abs(weights).sum(axis=2, keepdims=True))

    monkeypatch.setattr(wide, "_CELLS_AT_ONCE", 7 * D)  # several blocks of rounds
    model = pickle.loads(pickle.dumps(model))
    assert_allclose(list(model.staged_decision_function(rows)), stages, atol=1e-4)
    assert_allclose(model.decision_function(rows), stages[-1], atol=1e-4)
    assert_allclose(model.decision_function(rows[-1:]), model.decision_function(rows)[-1:], atol=1e-9)
    assert_allclose(model.feature_importances_, shares / shares.sum(), rtol=1e-5)
    assert_array_equal(model.predict(X), y)


def test_the_weights_outside_the_span_have_the_covariance_of_a_gaussian_projection():
    many = np.random.default_rng(0).normal(size=(N, 20_000))
    ensemble = HetBoostClassifier("gaussian", n_estimators=4, random_state=0).fit(many, classes[:N])._ensemble
    ((_, weights),) = ensemble.weights()
    for on_features, w in zip(weights, ensemble.inside.compressed.transpose(1, 0, 2), strict=True):
        assert_allclose(on_features @ on_features.T, w @ w.T, atol=0.06 * (w**2).sum(axis=1).max())


@pytest.mark.parametrize("data", [X, 1.0 * (rng.random((N, 3000)) < 0.2)], ids=["dense", "sparse"])
def test_gradient_norms_are_exact_or_close_to_those_on_the_features(data):
    samples = stats.zscore(data[:, np.ptp(data, axis=0) > 0]).T
    space, ratios = RowSpace.of(samples), wide.norm_ratios(samples)
    residuals = np.random.default_rng(0).normal(size=(2, N)) ** 3
    direct, rotated = (np.r_[np.zeros(6), (residuals @ inputs.T).ravel()] for inputs in (samples, space.coordinates))
    for gradient, known, error in (direct, UNROTATED, 1e-9), (rotated, ratios, 0.3):
        assert gradient_norms(gradient, 2, known)[0] == pytest.approx(np.abs(direct).sum(), rel=error / 2)
        at_tolerance = gradient * GRADIENT_TOLERANCE / np.abs(direct).max()
        assert gradient_norms(at_tolerance * (1 + 2 * error), 2, known)[1]
        assert not gradient_norms(at_tolerance / (1 + 2 * error), 2, known)[1]


@both_projections
def test_a_scorer_sees_the_folds_as_the_default_does(projection):
    default, scorer = (
        HetBoostClassifierCV(scoring=scoring, projection=projection, n_estimators=3, random_state=0).fit(
            X, classes[:N] % 2
        )
        for scoring in (None, "accuracy")
    )
    np.testing.assert_equal(scorer.cv_results_, default.cv_results_)


def test_the_theory_sees_the_features_and_not_the_coordinates():
    model = HetBoostClassifier("none", n_estimators=10, random_state=0).fit(X, TARGETS["binary"])
    assert set(theory.ConvexCombination.of(model).sizes) == {D}
    *_, margins = theory.staged_margins(model, X, TARGETS["binary"])
    assert 0 < margins.min() <= margins.max() <= 1


@both_projections
def test_no_weights_are_held_for_every_round_and_feature(projection):
    many = np.random.default_rng(0).normal(size=(10, 40_000))
    model = HetBoostClassifierCV(projection=projection, n_estimators=2).fit(X, TARGETS["binary"])  # loads the kernels
    tracemalloc.start()
    try:
        model.set_params(n_estimators=1000).fit(many, np.arange(10) % 2).predict(many)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6  # one ensemble's weights would take 160 MB, and there are five at once
