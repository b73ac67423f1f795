"""The tree boosters of the extra `peers`."""

import re
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hetbench.baselines.peers import CatBoost, LightGBM, XGBoost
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
        (CatBoost, {"iterations": 2}, {"n_estimators": 2}),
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


def test_a_missing_library_names_the_extra(in_tmp, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    said = hetbench("run --suite held-out --methods lightgbm", code=2).stderr
    assert "lightgbm" in said
    assert "[peers]" in said
