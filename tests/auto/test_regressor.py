import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench.auto.regressor import AutoHetBoostRegressor

pytestmark = pytest.mark.usefixtures("few_rounds")


@parametrize_with_checks([AutoHetBoostRegressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_clean_linear_target_on_spectra_is_learnt_closely(rng):
    X = rng.normal(size=(160, 6)) @ (np.geomspace(1, 0.01, 6)[:, None] * rng.normal(size=(6, 200)))
    y = X @ np.linalg.svd(X, full_matrices=False)[2][5]  # the faintest direction
    assert AutoHetBoostRegressor(0).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


def test_a_step_is_learnt_in_any_units(all_rounds, rng):
    X = rng.lognormal(size=(900, 6))
    y = 1e6 + 1e-3 * ((X[:, 0] > 1) & (X[:, 1] < 2))
    assert AutoHetBoostRegressor(0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.85


def test_a_wild_feature_does_not_give_a_wild_prediction(rng):
    X = rng.normal(size=(80, 3))
    (predicted,) = AutoHetBoostRegressor(0).fit(X, X[:, 0]).predict([[30, 0, 0]])
    assert X[:, 0].max() < predicted < 3 * X[:, 0].max()
