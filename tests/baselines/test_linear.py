"""Ridge, the elastic net and partial least squares, against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from hetbench.baselines.linear import ElasticNetClassifier, ElasticNetRegressor, PLSClassifier, PLSRegressor, Ridge
from hetbench.baselines.svm import RadialSVR

narrow_and_wide = pytest.mark.parametrize("n_features", [8, 200])


def problem(n_features):
    """Return data that is standardised on its 50 training rows, as the estimators would standardise it."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70, n_features))
    y = 100 + 5 * (X[:, 0] - X[:, 1] + rng.normal(size=70) / 2)
    X = StandardScaler().fit(X[:50]).transform(X)
    return X[:50], y[:50], X[50:]


def in_classes(y, n_classes):
    return np.searchsorted(np.quantile(y, np.arange(1, n_classes) / n_classes), y)


@narrow_and_wide
@pytest.mark.parametrize(
    ("ours", "theirs"), [(Ridge(3), linear_model.Ridge(3)), (PLSRegressor(3), PLSRegression(3, scale=False))]
)
def test_a_regressor_is_scikit_learns_in_any_units(ours, theirs, n_features):
    X, y, new = problem(n_features)
    assert_allclose(ours.fit(7 * X + 3, y).predict(7 * new + 3), theirs.fit(X, y).predict(new), rtol=1e-5)


@narrow_and_wide
def test_the_elastic_net_for_regression(n_features):
    X, y, new = problem(n_features)
    y = (y - y.mean()) / y.std()
    theirs = linear_model.ElasticNet(0.1 * np.abs(X.T @ y).max() / (0.5 * len(y)), tol=1e-8).fit(X, y)
    assert_allclose(ElasticNetRegressor(0.1).fit(X, y).predict(new), theirs.predict(new), atol=0.02)
    assert np.ptp(ElasticNetRegressor(1).fit(X, y).predict(new)) < 1e-9


@narrow_and_wide
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_elastic_net_for_classes_is_at_its_optimum(n_features, n_classes):
    """No weight's gradient exceeds the lasso penalty, and that of a non-zero weight equals it."""
    X, y, _ = problem(n_features)
    y = in_classes(y, n_classes)
    model, outputs = ElasticNetClassifier(0.1).fit(X, y), slice(n_classes == 2, None)
    Y, weights = np.eye(n_classes)[y][:, outputs], model._coefficients.weights
    lasso = ridge = 0.1 * np.abs(X.T @ (Y - Y.mean(axis=0))).max() / len(y)
    descent = X.T @ (Y - model.predict_proba(X)[:, outputs]) / len(y) - ridge * weights
    assert np.abs(descent).max() < 1.1 * lasso
    assert weights.any()
    assert_allclose(descent[weights != 0], lasso * np.sign(weights[weights != 0]), rtol=0.1)


@narrow_and_wide
def test_pls_for_classes_regresses_on_their_indicators(n_features):
    X, y, new = problem(n_features)
    y = in_classes(y, 3)
    theirs = PLSRegression(2, scale=False).fit(X, np.eye(3)[y])
    assert_allclose(PLSClassifier(2).fit(X, y).decision_function(new), theirs.predict(new), atol=1e-3)


def test_pls_takes_no_more_components_than_the_data_has():
    X, y, new = problem(3)
    plain = linear_model.LinearRegression().fit(X, y)
    assert_allclose(PLSRegressor(30).fit(np.c_[X, X], y).predict(np.c_[new, new]), plain.predict(new), rtol=1e-6)


def test_the_svr_is_scikit_learns_on_a_standardised_target():
    X, y, new = problem(8)
    plain = SVR(C=3, gamma=0.3 / 8).fit(X, (y - y.mean()) / y.std())
    assert_allclose(RadialSVR(C=3, gamma=0.3).fit(X, y).predict(new), y.mean() + y.std() * plain.predict(new), atol=0.1)


@narrow_and_wide
@pytest.mark.parametrize(
    ("estimator", "points"),
    [
        (Ridge(), [{"alpha": 10}, {"alpha": 0.1}]),
        (ElasticNetRegressor(), [{"penalty": 0.4}, {"penalty": 0.1}, {"penalty": 0.1, "l1_ratio": 0.9}]),
        (PLSRegressor(), [{"n_components": 1}, {"n_components": 4}]),
        (RadialSVR(), [{"C": 1, "gamma": 0.1}, {"C": 10, "gamma": 1}]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_grid_gives_what_plain_fits_would(estimator, points, n_features):
    X, y, new = problem(n_features)
    for point, (predicted, _) in zip(points, estimator.grid_predictions(points, X, y, new), strict=True):
        assert_allclose(predicted, clone(estimator).set_params(**point).fit(X, y).predict(new), atol=0.15)
