"""`sizes`, `size_exponent`, and what all four keywords have in common."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench import HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor, HetBoostRegressorCV
from hetbench.boosting.one_size import OneSizeClassifierCV
from support import hetbench, trials

X, y = make_classification(100, 20, n_informative=5, n_redundant=0, random_state=0)
QUICK = {"n_estimators": 30, "random_state": 0}


def rising(rng, rounds, rank):
    return 1 + np.arange(rounds) % rank


@parametrize_with_checks(
    [
        HetBoostClassifier(n_estimators=50, sizes=2, size_exponent=1, sampling="guided"),
        HetBoostRegressor(n_estimators=3, learning_rate=1, sizes=10, base_learner=[Ridge()]),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor, HetBoostRegressorCV])
@pytest.mark.parametrize(
    "keyword", [{"sizes": rising}, {"size_exponent": 2}, {"sampling": "guided"}, {"base_learner": [Ridge()]}], ids=min
)
def test_each_keyword_changes_each_booster_and_survives_clone_and_pickle(kind, keyword):
    def scores(model):
        return getattr(model, "decision_function", model.predict)(X)

    penalty = {"etas": [0.1], "cv": 2} if kind.__name__.endswith("CV") else {"eta": 0.1}
    usual = kind(n_estimators=10, random_state=0, **penalty)
    changed = kind(**usual.get_params() | keyword).fit(X, y)
    assert not np.allclose(scores(changed), scores(usual.fit(X, y)))
    np.testing.assert_array_equal(scores(clone(changed).fit(X, y)), scores(changed))
    np.testing.assert_array_equal(scores(pickle.loads(pickle.dumps(changed))), scores(changed))


@pytest.mark.parametrize("projection", ["subspace", "gaussian"])
def test_each_kind_of_sizes_gives_its_k(projection):
    def drawn(sizes):
        return HetBoostClassifier(projection, sizes=sizes, **QUICK).fit(X, y)._ensemble.sizes.tolist()

    assert drawn(3) == [3] * 30
    assert drawn(10**30) == [20] * 30
    assert drawn(rising) == [*range(1, 21), *range(1, 11)]
    assert drawn("largest") == [10] * 30
    assert drawn("mean") == [round(np.mean(drawn("exponential")))] * 30


def test_a_gaussian_learner_may_be_larger_than_the_space_of_the_rows():
    wide = np.random.default_rng(0).normal(size=(12, 100))
    model = HetBoostRegressor("gaussian", sizes=60, n_estimators=100, random_state=0).fit(wide, wide[:, 0])
    assert set(model._ensemble.sizes) == {60}
    assert model.score(wide, wide[:, 0]) > 0.95


@pytest.mark.parametrize("base_learner", [None, Ridge()])
def test_the_penalty_is_eta_times_k_to_the_exponent(base_learner):
    def scores(eta, exponent):
        model = HetBoostClassifier(eta=eta, sizes=4, size_exponent=exponent, base_learner=base_learner, **QUICK)
        return model.set_params(n_estimators=5).fit(X, y).decision_function(X)

    np.testing.assert_array_equal(scores(0.25, 0.5), scores(0.5, 0))
    np.testing.assert_array_equal(scores(0.25, 0.5), scores(0.125, 1))
    assert not np.allclose(scores(0.25, 0.5), scores(0.25, 0))


def test_the_chosen_size_is_the_one_that_validates_best_and_is_fitted():
    rows = np.random.default_rng(0).normal(size=(400, 4))
    product = rows[:, 0] * rows[:, 1] > 0  # no sum of learners on one feature each can fit it
    settings = {"etas": [1e-3, 10], "cv": 3, "n_estimators": 150, "random_state": 0}
    model = OneSizeClassifierCV(**settings).fit(rows, product)
    assert model.size_ == 2
    told = HetBoostClassifierCV(sizes=2, **settings).fit(rows, product)
    np.testing.assert_array_equal(model.decision_function(rows), told.decision_function(rows))
    with pytest.raises(ValueError, match="chooses its own k"):
        OneSizeClassifierCV(sizes=3).fit(X, y)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        *(({"sizes": bad}, "sizes must be one of exponential") for bad in ("uniform", 0, 2.5, True, None, [1, 2])),
        ({"sizes": lambda rng, rounds, rank: 3}, "must return 30 whole numbers"),
        ({"sizes": lambda rng, rounds, rank: np.zeros(rounds)}, "of at least 1"),
        ({"sizes": lambda rng, rounds, rank: np.full(rounds, 1.5)}, "whole numbers"),
        ({"sizes": lambda rounds: [1] * rounds}, r"must take \(rng, rounds, rank\)"),
        ({"sizes": 3, "projection": "none"}, "Leave out sizes"),
        *(({"size_exponent": bad}, "size_exponent must be") for bad in (-1, np.nan, "half", 1000)),
        ({"sampling": "rase"}, "uniform, guided"),
        ({"sampling": "guided", "projection": "gaussian"}, "needs projection='subspace'"),
        *(({"base_learner": bad}, "must be a scikit-learn regressor") for bad in (LogisticRegression(), Ridge, [], 3)),
        ({"base_learner": "Rigde"}, "Ridge"),
        ({"base_learner": {"Ridge": 10}}, "alpha: 10"),
        ({"base_learner": {"Ridge": {"depth": 1}}}, "depth"),
    ],
)
def test_a_bad_value_is_refused_with_its_remedy(params, message):
    with pytest.raises(ValueError, match=message):
        HetBoostClassifier(**QUICK | params).fit(X, y)


def test_the_keywords_come_from_the_command_line_and_from_suite_files(in_tmp):
    Path("mine.yaml").write_text("""
datasets: [breast-cancer]
methods:
  - {id: mine, base: log-s, params: {etas: [0.1], cv: 2, sizes: 3, base_learner: [Ridge, {SVR: {C: 3}}]}}
""")
    options = "--reps 1 --rounds 3 --metric log-loss --no-cache"
    hetbench(f"run --suite mine.yaml {options} --out file")
    flags = (
        "--set mine.sizes=largest --set mine.size_exponent=0 --set mine.sampling=guided --set mine.base_learner=None"
    )
    hetbench(f"run --suite mine.yaml {options} {flags} --out flags")
    (file,), (flags,) = trials("file"), trials("flags")
    assert file["status"] == flags["status"] == "ok"
    assert file["log-loss"] != flags["log-loss"]
    assert "Ridge" in hetbench(f"run --suite mine.yaml {options} --set mine.base_learner=Rigde", code=2).stderr


def test_a_trial_records_the_size_that_was_chosen(in_tmp):
    Path("sizes.yaml").write_text("""
datasets: [wine]
methods: [pal-s-1, {id: one-size, estimator: hetbench.boosting.one_size.OneSizeClassifierCV, params: {n_estimators: 3}}]
""")
    hetbench("run --suite sizes.yaml --reps 1 --rounds 3 --out sizes")
    mixed, one_size = (json.loads(row["chosen"] or "{}") for row in trials("sizes"))
    assert "k" not in mixed
    assert one_size["k"] in (1, 2, 3, 6)  # from 1 to half the rank of 13
