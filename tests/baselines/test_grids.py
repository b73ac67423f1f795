"""The SVM and logistic regression: a grid's shared work, and the row space, against plain fits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from hetbench.baselines import COCOA, logistic, svm
from hetbench.baselines.logistic import StandardisedLogistic
from hetbench.baselines.standardising import standardise
from hetbench.baselines.svm import RadialSVM
from hetbench.fitting.classifiers import l2_logistic

pytestmark = pytest.mark.filterwarnings("error")  # scikit-learn's deprecations among them

SVM_GRID = list(ParameterGrid({"C": [1, 100], "gamma": [0.1, 3]}))
LOGISTIC_GRID = [{"C": 0.01}, {"C": 1}]


def problem(n_features, task):
    rng, classes = np.random.default_rng(0), np.arange(70) % 3
    X = (rng.normal(size=(70, n_features)) + 0.5 * rng.normal(size=(3, n_features))[classes]) * 5 + 100
    X[:50, 1] = 4
    names = np.array(["a", "b", "c"])
    y = {"binary": names[classes % 2], "multi-class": names[classes], "multi-label": np.eye(3, dtype=int)[classes]}[
        task
    ]
    return X[:50], y[:50], X[50:]


def assert_matches_plain_fits(estimator, points, method, X, y, held_out, atol):
    shared = estimator.grid_predictions(points, X, y, held_out)
    assert not hasattr(estimator, "n_features_in_")
    for point, (predicted, scores) in zip(points, shared, strict=True):
        model = clone(estimator).set_params(**point).fit(X, y)
        assert_array_equal(predicted, model.predict(held_out))
        assert_allclose(scores, getattr(model, method)(held_out), atol=atol)


@pytest.mark.parametrize("task", ["binary", "multi-class"])
@pytest.mark.parametrize(("n_features", "most_distances"), [(8, 10**6), (400, 10**6), (8, 0)])
def test_the_svms_grid(n_features, most_distances, task, monkeypatch):
    monkeypatch.setattr(svm, "_MOST_DISTANCES", most_distances)
    # The solver stops at 1e-3, and two solutions may lie a few times that apart.
    assert_matches_plain_fits(RadialSVM(), SVM_GRID, "decision_function", *problem(n_features, task), atol=0.01)


@pytest.mark.parametrize("task", ["binary", "multi-class"])
@pytest.mark.parametrize("n_features", [8, 400])
def test_the_svm_predicts_as_scikit_learns_does(n_features, task):
    X, y, held_out = problem(n_features, task)
    X, held_out = X[:, 2:], held_out[:, 2:]
    plain = make_pipeline(StandardScaler(), SVC(gamma=1 / X.shape[1], break_ties=True)).fit(X, y)
    ours = RadialSVM().fit(X, y)
    assert_array_equal(ours.predict(held_out), plain.predict(held_out))
    assert_allclose(ours.decision_function(held_out), plain.decision_function(held_out), atol=0.01)


def test_standardisation_is_scikit_learns():
    X, _, held_out = problem(8, "binary")
    X[:, 2], X[:, 3], X[:, 4] = 0.1, 0, X[:, 4] * 1e-30  # The mean of the first is not exactly 0.1.
    standardised, standardisation = standardise(X)
    plain = StandardScaler().fit(X)
    assert_allclose(standardised, plain.transform(X), atol=1e-9)
    assert_allclose(standardisation.apply(held_out), plain.transform(held_out))


@pytest.mark.parametrize("task", ["binary", "multi-class", "multi-label"])
@pytest.mark.parametrize("n_features", [8, 400])
def test_logistic_regressions_grid(n_features, task):
    assert_matches_plain_fits(StandardisedLogistic(), LOGISTIC_GRID, "predict_proba", *problem(n_features, task), 1e-3)


@pytest.mark.parametrize("task", ["binary", "multi-class", "multi-label"])
def test_logistic_regression_finds_the_same_model_in_the_row_space(task, monkeypatch):
    X, y, held_out = problem(400, task)
    rotated = StandardisedLogistic(0.1).fit(X, y)
    assert rotated._model.n_features_in_ == len(X) - 1
    monkeypatch.setattr(logistic, "is_wide", lambda *_: False)
    direct = StandardisedLogistic(0.1).fit(X, y)
    assert_allclose(rotated.predict_proba(held_out), direct.predict_proba(held_out), atol=0.005)


def test_c_is_the_inverse_penalty_in_every_version_of_scikit_learn():
    X, y, _ = problem(8, "binary")
    X, signs = scale(X), np.where(y == "b", 1, -1)
    model = l2_logistic(0.1, max_iter=100).fit(X, y)

    def objective(w):
        return np.logaddexp(0, -signs * (X @ w + model.intercept_)).sum() + w @ w / 2 / 0.1

    assert np.abs(approx_fprime(model.coef_[0], objective)).max() < 0.01 < np.abs(model.coef_).max()
    COCOA().fit(*problem(8, "multi-label")[:2])
    with pytest.raises(ValueError, match="C must be a number above 0"):
        StandardisedLogistic(0).fit(X, y)
