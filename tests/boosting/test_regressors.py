import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench import HetBoostRegressor, HetBoostRegressorCV
from hetbench.boosting.recipe import PROJECTIONS
from hetbench.fitting.losses import Squared
from speed import reference

rows, target = make_friedman1(400, noise=0.5, random_state=0)
(X, X_new), (y, y_new) = np.split(rows, 2), np.split(target, 2)
QUICK = {"n_estimators": 60, "random_state": 0}


@parametrize_with_checks([HetBoostRegressor(n_estimators=100), HetBoostRegressorCV(n_estimators=100, cv_rounds=10)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_agrees_in_distribution_with_the_plain_version(projection):
    plain, compiled, standardised = [], [], (y[:, None] - y.mean()) / y.std()
    for seed in range(4):
        F = reference.fit(X, standardised, projection, Squared(), 1.0, 60, seed)
        plain.append(y.std() * F(X_new)[:, 0])
        model = HetBoostRegressor(projection, 1.0, n_estimators=60, random_state=seed).fit(X, y)
        compiled.append(model.predict(X_new) - y.mean())
    plain, compiled = np.mean(plain, axis=0), np.mean(compiled, axis=0)
    assert np.corrcoef(plain, compiled)[0, 1] > 0.9
    assert compiled.std() == pytest.approx(plain.std(), rel=0.2)


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**40])
def test_the_targets_units_change_nothing(scoring, unit):
    plain, other = (HetBoostRegressorCV(scoring=scoring, **QUICK).fit(X, scale * y) for scale in (1, unit))
    assert plain.eta_ == other.eta_ < 30
    assert_allclose(other.predict(X_new), unit * plain.predict(X_new))


def test_noise_gets_a_large_eta_and_a_clean_signal_a_small_one():
    model, noise = HetBoostRegressorCV(n_estimators=200, random_state=0), np.random.default_rng(0).normal(size=len(y))
    assert model.fit(X, noise).eta_ >= 3
    assert model.cv_results_["mean_test_score"].max() < 0.15
    assert model.fit(X, y).eta_ < 3
    assert model.score(X_new, y_new) > 0.7


def test_stages_end_at_the_prediction_and_importances_find_the_feature():
    model = HetBoostRegressor(**QUICK).fit(X, 100 + X[:, 3])
    stages = list(model.staged_predict(X_new))
    assert len(stages) == 60
    assert_allclose(stages[-1], model.predict(X_new))
    assert model.feature_importances_.argmax() == 3


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_wide_data_and_a_constant_target_are_fitted(projection):
    wide, model = np.random.default_rng(0).normal(size=(20, 90)), HetBoostRegressor(projection, 0.01, **QUICK)
    assert model.fit(wide, y[:20]).score(wide, y[:20]) > 0.5
    assert_allclose(model.fit(X, np.full(len(X), 7)).predict(X_new), 7, atol=0.01)


def test_folds_span_the_quantiles_and_keep_groups_whole():
    def rows_in_the_top_tenth(_, X, held_out):
        return (held_out > np.quantile(y, 0.9)).sum()

    def share_of_whole_groups(_, held_out, y):
        return np.mean(np.unique(held_out[:, 0], return_counts=True)[1] == 4)

    results = HetBoostRegressorCV(scoring=rows_in_the_top_tenth, n_estimators=1, random_state=0).fit(X, y).cv_results_
    assert {results[f"split{i}_test_score"][0] for i in range(5)} == {4}
    groups, model = np.arange(len(y)) // 4, HetBoostRegressorCV(scoring=share_of_whole_groups, **QUICK)
    assert model.fit(np.c_[groups, X], y, groups).cv_results_["mean_test_score"].min() == 1
