"""The tree boosters of the extra `peers`."""

import re
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hetbench.baselines.peers import CatBoost, LightGBM, LightGBMRegressor, XGBoost, XGBoostRegressor
from support import hetbench

X = np.random.default_rng(0).normal(size=(150, 4))


def installed(peer):
    return pytest.param(peer, marks=pytest.mark.skipif(not find_spec(peer._library), reason="needs the extra peers"))


@pytest.mark.parametrize("peer", list(map(installed, [LightGBM, XGBoost, CatBoost])))
@pytest.mark.parametrize("cuts", [[0], [-0.5, 0.5]], ids=["binary", "multi-class"])
def test_a_peer_learns_named_classes_and_a_seed_fixes_it(peer, cuts, in_tmp):
    y = np.array(["low", "high", "top"])[np.digitize(X[:, 0], cuts)]
    model, same = (peer(40, random_state=1).fit(X[:100], y[:100]) for _ in range(2))
    assert model.score(X[100:], y[100:]) > 0.75
    assert_allclose(model.predict_proba(X).sum(axis=1), 1, atol=1e-6)
    assert_array_equal(model.predict_proba(X), same.predict_proba(X))
    assert not list(in_tmp.iterdir())


@pytest.mark.parametrize("peer", list(map(installed, [LightGBM, XGBoost])))
def test_the_inner_folds_stop_it_early_on_noise(peer):
    def rounds(y):
        booster = peer(random_state=0).fit(X, y).booster_
        return booster.num_trees() if peer is LightGBM else booster.num_boosted_rounds()

    assert rounds(np.arange(150) % 2) < rounds(X[:, 0] > 0) / 2


@pytest.mark.parametrize(
    ("peer", "option", "parameter"),
    [
        (XGBoost, {"eta": 0.5}, {"learning_rate": 0.5}),
        (XGBoost, {"max_depth": 1}, {"max_depth": 1}),
        (LightGBM, {"eta": 0.5}, {"learning_rate": 0.5}),
        (LightGBM, {"max_leaves": 2}, {"num_leaves": 2}),
        (LightGBM, {"min_data": 30}, {"min_child_samples": 30}),
        (LightGBM, {"sub_feature": 1.0}, {"colsample_bytree": 1.0}),
        (LightGBM, {"l2_regularization": 50}, {"reg_lambda": 50}),
        (CatBoost, {"max_depth": 1}, {"depth": 1}),
    ],
)
def test_an_option_is_used_under_any_of_its_names(peer, option, parameter):
    pytest.importorskip(peer._library)

    def said(**settings):
        model = peer(5, random_state=0).set_params(**settings)
        return model.fit(X, X[:, 0] + X[:, 1] > 0).predict_proba(X).tolist()

    assert said(options=option) == said(**parameter) != said()


@pytest.mark.parametrize("peer", list(map(installed, [LightGBM, XGBoost, CatBoost])))
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("options={etta:0.5}", "etta"),
        ("options={eta:0.5,learning_rate:0.2}", "one setting"),
        ("options={eta:0.5} learning_rate=0.2", "one setting"),
        ("options={subsample:7}", "(?i)subsample|bagging_fraction"),
    ],
)
def test_an_option_that_would_not_be_used_is_refused(peer, settings, message, in_tmp):
    changes = [f"--set={peer._library}.{setting.replace(':', ': ')}" for setting in settings.split()]
    said = hetbench(f"run --suite demo --datasets wine --reps 1 --methods {peer._library}", *changes, code=2).stderr
    assert re.search(message, said)


LIGHTGBM_ROUNDS = "n_estimators num_iterations num_boost_round num_trees n_iter max_iter nrounds early_stopping_rounds"


@pytest.mark.parametrize(
    ("peer", "settings", "message"),
    [
        *((LightGBM, {"options": {name: 300}}, "cross-validation") for name in LIGHTGBM_ROUNDS.split()),
        (XGBoost, {"options": {"n_estimators": 300}}, "cross-validation"),
        (CatBoost, {"options": {"iterations": 3}, "n_estimators": 4}, "one setting"),
        (LightGBM, {"options": {"drop_rate": 0.5}}, "only with boosting: dart"),
        (LightGBM, {"options": {"boost": "rf"}, "learning_rate": 0.5}, "learning_rate applies only without boosting"),
        (LightGBM, {"options": {"top_rate": 0.5}}, "goss"),
        (LightGBM, {"options": {"predict_raw_score": True}}, "not one of the options"),
        (LightGBM, {"options": {"num_classes": 3}}, "not one of the options"),
        (LightGBM, {"options": {"loss": "l2"}}, "choose one of these: binary"),
        (LightGBMRegressor, {"options": {"objective": "poisson"}}, "choose one of these: regression"),
        (LightGBM, {"options": {"max_bin": {"a": 1}}}, "^LightGBM could not be fitted.*max_bin"),
        (LightGBM, {"options": 3}, "must map names to values"),
        (XGBoost, {"options": {"rate_drop": 0.5}}, "only with booster: dart"),
        (XGBoost, {"options": {"booster": "gblinear"}, "max_depth": 2}, "max_depth applies only without booster"),
        (XGBoost, {"options": {"objective": "binary:logitraw"}}, "choose one of these: binary:logistic"),
        (XGBoost, {"options": {"booster": "oak"}}, "^XGBoost could not be fitted with these settings: [^/]*oak"),
        (XGBoostRegressor, {"options": {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}}, "a single"),
        (CatBoost, {"options": {"od_wait": 3}}, "only together with eval_fraction"),
        (CatBoost, {"options": {"early_stopping_rounds": 3}}, "only together with eval_fraction"),
        (CatBoost, {"options": {"min_data_in_leaf": 30}}, "only with grow_policy"),
        (CatBoost, {"options": {"one_hot_max_size": 3}}, "not one of the options"),
    ],
)
def test_a_setting_that_cannot_do_what_it_says_is_refused(peer, settings, message):
    pytest.importorskip(peer._library)
    with pytest.raises(ValueError, match=message):
        peer(**settings).fit(X, X[:, 0] > 0)


@pytest.mark.parametrize(
    ("peer", "mode", "option"),
    [
        (LightGBM, {"boosting": "dart", "skip_drop": 0}, {"drop_rate": 0.9}),
        (LightGBM, {"boosting": "goss", "eta": 0.5}, {"top_rate": 0.6}),
        (XGBoost, {"booster": "dart"}, {"rate_drop": 0.9}),
        (XGBoost, {"booster": "gblinear"}, {"lambda": 0.1}),
        (XGBoost, {}, {"monotone_constraints": [-1, -1, 0, 0]}),
        (XGBoost, {}, {"interaction_constraints": [[0], [1, 2, 3]]}),
        (CatBoost, {"grow_policy": "Depthwise"}, {"min_data_in_leaf": 60}),
    ],
)
def test_a_setting_is_used_in_the_mode_that_it_belongs_to(peer, mode, option):
    pytest.importorskip(peer._library)
    y = X[:, 0] + X[:, 1] > 0
    plain, changed = (peer(8, options=options, random_state=0).fit(X, y) for options in (mode, mode | option))
    assert plain.score(X, y) > 0.7
    assert not np.allclose(plain.predict_proba(X), changed.predict_proba(X))


def test_catboost_takes_its_number_of_rounds_as_an_option():
    pytest.importorskip("catboost")
    assert CatBoost(options={"iterations": 2}).fit(X, X[:, 0] > 0).booster_.tree_count_ == 2


def test_the_inner_folds_stop_lightgbms_dart_too():
    pytest.importorskip("lightgbm")
    model = LightGBM(100, options={"boosting": "dart"}, random_state=0).fit(X, np.arange(150) % 2)
    assert model.booster_.num_trees() < 50


def test_a_setting_for_each_column_is_not_shifted_by_a_constant_column():
    pytest.importorskip("xgboost")
    with pytest.raises(ValueError, match="constant"):
        XGBoost(options={"monotone_constraints": "(0,1)"}).fit(np.column_stack([np.ones(150), X]), X[:, 0] > 0)


def test_a_missing_library_names_the_extra(in_tmp, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    said = hetbench("run --suite held-out --methods lightgbm", code=2).stderr
    assert "lightgbm" in said
    assert "[peers]" in said
