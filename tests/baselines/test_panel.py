import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench.baselines.forward_selection import Candidates, selected
from hetbench.baselines.panel import PanelClassifier, PanelRegressor

both = pytest.mark.parametrize("kind", [PanelClassifier, PanelRegressor])


@parametrize_with_checks([PanelClassifier(2), PanelRegressor(2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("penalty", [0.01, 200])
def test_each_step_takes_the_feature_with_the_least_ridge_objective(penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 12)) + rng.normal(size=(30, 1))
    Y = X[:, :4] @ rng.normal(size=(4, 2)) + rng.normal(size=(30, 2))
    candidates = Candidates.of(X, Y, np.arange(12), np.zeros(12, bool), np.zeros(30, int), np.inf)

    def objective(columns):
        ridge = Ridge(penalty).fit(candidates.X[:, columns], Y)
        return np.sum((Y - ridge.predict(candidates.X[:, columns])) ** 2) + penalty * np.sum(ridge.coef_**2)

    plain = []
    for _ in range(4):
        plain.append(min(set(range(12)) - set(plain), key=lambda column: objective([*plain, column])))
    assert selected(candidates, 4, np.arange(0), penalty, 1) == plain


@both
def test_a_category_counts_once_and_gains_nothing_from_having_many_values(kind):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(3, size=400), np.arange(400) % 100, rng.normal(size=(400, 6))]).astype(float)
    y = (2 * (X[:, 0] == 1) + X[:, 2] + rng.normal(size=400) > 1).astype(int)
    X[::9, 2] = np.nan
    model = kind(2, categorical=[0, 1]).fit(X, y)
    assert set(model.selected_) == {0, 2}
    assert sorted(model.terms_.columns) == [0, 0, 0, 2]


@both
def test_a_feature_gets_no_credit_for_a_covariate_or_a_batch(kind):
    rng = np.random.default_rng(0)
    known, (real, copy, noise) = np.arange(400) % 2, rng.normal(size=(3, 400))
    X = np.column_stack([known + copy / 10, real, known])
    y = (3 * known + real + noise > 1.5).astype(int)
    assert kind(1).fit(X[:, :2], y).selected_.tolist() == [0]
    beside, within = kind(1, covariates=[2]).fit(X, y), kind(1, batch=-1).fit(X, y)
    assert beside.selected_.tolist() == within.selected_.tolist() == within.terms_.columns.tolist() == [1]
    assert beside.terms_.columns.tolist() == [1, 2]


def test_a_near_copy_of_a_member_is_taken_last():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    strong = 3 * y + rng.normal(size=60)
    X = np.column_stack([strong, 2 * strong + rng.normal(size=60) / 10, rng.normal(size=60)])
    assert PanelClassifier(5).fit(X, y).selected_[1] == 2


def test_grid_predictions_are_those_of_separate_fits():
    X = np.random.default_rng(0).normal(size=(40, 30))
    y, points = X[:, :5].sum(axis=1), [{"alpha": 20}, {"alpha": 0.001}, {"alpha": 1, "batch": 0}, {"n_features": 1}]
    X[:, 0] = X[:, 0] > 0
    model = PanelRegressor(3)
    for point, (predicted, _) in zip(points, model.grid_predictions(points, X[:30], y[:30], X[30:]), strict=True):
        assert_allclose(predicted, clone(PanelRegressor(3)).set_params(**point).fit(X[:30], y[:30]).predict(X[30:]))
