"""The learnt metric and the regression in it, compared with plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from hetbench.auto import laplace
from hetbench.auto.feature_views import RANKED, STANDARD
from hetbench.auto.laplace import laplace_regression
from hetbench.auto.metric import learnt_metric, likelihood_gradient

N, D, NOISE = 120, 3, 0.05
FOLDS = [np.arange(0, N, 3), np.arange(1, N, 3)]


def test_the_gradient_is_that_of_the_marginal_likelihood(rng):
    Z, targets, noise = rng.normal(size=(D, 30)), rng.normal(size=(30, 2)), rng.uniform(0.1, 0.3, 30)

    def log_likelihood(logs):
        scaled = Z.T * np.exp(logs[:D])
        K = np.exp(-cdist(scaled, scaled)) + np.diag(noise * np.exp(logs[D]))
        return -np.linalg.slogdet(K)[1] - 30 * np.log(np.mean(targets * np.linalg.solve(K, targets)))

    expected = [(log_likelihood(step) - log_likelihood(-step)) / 2e-5 for step in 1e-5 * np.eye(D + 1)]
    assert_allclose(np.append(*likelihood_gradient(Z, targets, noise)), expected, atol=1e-4)


def test_the_metric_finds_the_column_that_matters_and_keeps_a_columns_features_together(rng):
    X = rng.standard_normal((6, 400), np.float32)
    targets = np.sin(2 * X[:1].T) + rng.normal(0, 0.1, (400, 1))
    scales, _ = learnt_metric(X, np.array([0, 2, 2, 3, 5, 6]), targets, np.ones(400), rng)
    assert scales[0] > 5 * scales[1:].max()
    assert scales[1] == scales[2] != scales[3]


@pytest.fixture
def rows(rows_of, rng, monkeypatch):
    monkeypatch.setattr(laplace, "learnt_metric", lambda *_: (np.ones(D), NOISE))
    X = rng.uniform(size=(N, D))
    return rows_of(X, np.sin(4 * X[:, :2]))._replace(weights=rng.uniform(0.5, 1.5, N))


def plain(rows, without):
    """Return every row's score from exact kernel ridge regression on the other rows."""
    Z, seen = (rows.views[STANDARD] + rows.views[RANKED]).T / 2, np.setdiff1d(np.arange(N), without)
    K = np.exp(-cdist(Z, Z[seen])) + 1
    return K @ np.linalg.solve(K[seen] + np.diag(NOISE / rows.weights[seen]), rows.targets[seen])


@pytest.mark.parametrize("cell_rows", [N, 40], ids=["one cell", "cells that borrow every row"])
@pytest.mark.parametrize("n_groups", [None, 30])
def test_held_out_scores_are_refits_with_enlarged_residuals(rows, n_groups, cell_rows, rng, monkeypatch):
    monkeypatch.setattr(laplace, "MOST_UNCUT", cell_rows)
    monkeypatch.setattr(laplace, "CELL_ROWS", cell_rows)
    rows = rows._replace(groups=n_groups and np.arange(N) % n_groups)
    fitted, held_out = laplace_regression(rows, FOLDS, rng)
    assert_allclose(fitted.predict(rows.views, rows.views), plain(rows, []), atol=1e-4)

    at = np.concatenate(FOLDS)
    refits = np.vstack([plain(rows, some)[some] for some in (FOLDS if n_groups else at[:, None])])
    assert_allclose(held_out, refits - D / (2 * (n_groups or N)) * (rows.targets[at] - refits), atol=1e-4)


def test_small_cells_with_their_neighbours_are_close_to_the_exact_fit(rows, rng, monkeypatch):
    for name, value in ("MOST_UNCUT", 30), ("CELL_ROWS", 30), ("NEIGHBOURS", 40):
        monkeypatch.setattr(laplace, name, value)
    fitted, _ = laplace_regression(rows, FOLDS, rng)
    assert len(fitted.root.below.above.centres) == 70
    scores = fitted.predict(rows.views, rows.views)
    assert_allclose(scores, plain(rows, []), atol=0.02)
    assert_allclose(fitted.predict(tuple(view[:, 7:8] for view in rows.views), rows.views), scores[7:8], atol=1e-6)
