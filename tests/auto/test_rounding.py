"""Similar rows have similar rounding errors, which add up. No solver may fail because of that."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from hetbench.auto import radial
from hetbench.auto.combining import candidate_weights
from hetbench.auto.feature_views import PROFILE, STANDARD, ScaledFeatures, ViewMaker
from hetbench.auto.learners import PENALTIES
from hetbench.auto.radial import LINEAR, SHARP, SMOOTH
from hetbench.auto.rows import TrainingRows

N = 1000
FOLDS = [np.arange(0, N, 5), np.arange(1, N, 5)]


def many_levels(rng):
    """Return a numeric column and the indicators of 100 of 200 categories. The other rows have only two profiles."""
    return np.column_stack([rng.normal(size=N), np.eye(200)[rng.integers(200, size=N), :100]]), PROFILE


def duplicates(rng):
    X = rng.normal(size=(N, 6))
    X[rng.random(N) < 0.5] = 0
    return X, STANDARD


def wild_outliers(rng):
    X = rng.normal(size=(N, 6))
    X[:30] += 1000
    return X, STANDARD


@pytest.fixture(params=[many_levels, duplicates, wild_outliers])
def rows(request, rng):
    """Return training rows whose only view is the ill-conditioned one."""
    X, view = request.param(rng)
    targets = np.where(X[:, :1] > 0, 0.5, -0.5).astype(np.float32)
    views = (ViewMaker.of(X, np.ones(X.shape[1]), rng).apply(X)[view],)
    return TrainingRows(views, targets, targets, np.ones(N), None, np.arange(X.shape[1]), ())


def test_on_landmarks_the_fit_matches_its_plain_twin(rows, rng, monkeypatch):
    monkeypatch.setattr(radial, "n_centres", lambda *_: 500)
    X, is_seen = rows.views[0].T, ~np.isin(np.arange(N), FOLDS[0])
    solution = radial.radial_problem(ScaledFeatures(0), SMOOTH, rows, FOLDS[:1], rng)(0.03)
    learner, held_out = solution.learner(), solution.held_out

    rbf = np.exp(-learner.gamma * cdist(X, X[learner.centres], "sqeuclidean"))
    among_centres = rbf[learner.centres]
    basis = np.column_stack([rbf - among_centres.mean(axis=0), np.ones(N)])
    penalty = 0.03 * (1 - among_centres.mean()) * np.pad(among_centres, (0, 1))
    least_ridge = 1e-7 * np.mean((basis**2).sum(axis=0)[:-1])
    equations = basis[is_seen].T @ basis[is_seen] + penalty + least_ridge * np.eye(len(penalty))
    expected = basis[FOLDS[0]] @ np.linalg.solve(equations, basis[is_seen].T @ rows.targets[is_seen])
    assert_allclose(held_out, expected, atol=2e-3)


@pytest.mark.parametrize("has_groups", [False, True])
def test_on_every_row_a_held_out_score_is_a_refit_however_uneven_the_weights(rows, has_groups, rng):
    weights = rng.choice([1e-6, 0.1, 100], N, p=[0.2, 0.79, 0.01])
    rows = rows._replace(weights=weights, groups=np.arange(N) if has_groups else None)
    solution = radial.radial_problem(ScaledFeatures(0), SHARP, rows, FOLDS, rng)(0.3)
    learner, held_out = solution.learner(), solution.held_out

    X = rows.views[0].T
    K = np.exp(-learner.gamma * cdist(X, X, "sqeuclidean"))
    scale = 1 - K.mean()
    K = K - K.mean(axis=0) - K.mean(axis=1, keepdims=True) + K.mean() + 0.1 * scale
    penalised = K + np.diag(0.3 * scale / weights + 1e-9 * N * scale)
    left_out = FOLDS[0] if has_groups else FOLDS[0][:1]
    seen = np.setdiff1d(np.arange(N), left_out)
    expected = K[np.ix_(left_out, seen)] @ np.linalg.solve(penalised[np.ix_(seen, seen)], rows.targets[seen])
    assert_allclose(held_out[: len(left_out)], expected, atol=1e-6)


@pytest.mark.parametrize("n_centres", [300, N])
def test_the_least_penalty_can_be_solved_for(rows, n_centres, rng, monkeypatch):
    monkeypatch.setattr(radial, "n_centres", lambda *_: n_centres)
    rows = rows._replace(weights=rng.choice([1e-6, 0.1, 100], N, p=[0.2, 0.79, 0.01]))
    for sharpness in LINEAR, SHARP:
        problem = radial.radial_problem(ScaledFeatures(0), sharpness, rows, FOLDS[:1], rng)
        assert np.isfinite(problem(PENALTIES[0]).held_out).all()


def test_wild_candidates_that_are_alike_get_no_weight(rng):
    targets, wild = rng.normal(size=(2, 500, 1))
    held_out = np.array([targets, *(1e9 * size * wild for size in rng.uniform(1, 2, 10))])
    assert_allclose(candidate_weights(held_out, targets, np.ones(500)), np.eye(11)[0], atol=1e-4)
