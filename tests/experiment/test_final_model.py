"""The model that a user is given: its probabilities can be believed, and it is a proper scikit-learn estimator."""

import io
import json
import pickle
import re
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB

import hetbench
import support
from hetbench.core.tasks import task_of
from hetbench.experiment.model.pipeline import FinalClassifier
from hetbench.experiment.model.tuning import InnerFolds
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from studies.calibration import Case, built_in, measured
from support import ROOT, patients

FAULTS = ROOT / "tests" / "faults"
SMALL = {"n_estimators": 20, "cv_rounds": 10, "etas": [0.1, 0], "n_blocks": 10, "n_candidates": 10, "max_iter": 30}
CLASSIFIERS = {id for id, spec in catalogue.methods().items() if spec.tasks != ("regression",)}
TARGETS = {
    "binary": {"shares": (0.6, 0.4)},
    "multi-class": {"shares": (0.4, 0.3, 0.3)},
    "multi-label": {"shares": (0.5, 0.3, 0.3), "has_labels": True},
}


def small(id):
    spec = built_in(id).spec
    if (library := Method(spec).peer_library) and not find_spec(library):
        pytest.skip("needs the extra peers")
    accepted = Method(spec).example().get_params()
    smaller = {name: value for name, value in SMALL.items() if name in accepted}
    return Method(spec.model_copy(update={"params": spec.params | smaller}))


def chance(case):
    return measured(small("dummy"), case, 0).final["log-loss"]


@pytest.mark.parametrize(
    "id", [*sorted(CLASSIFIERS - {"dummy", "stack"}), pytest.param("stack", marks=pytest.mark.slow)]
)
def test_every_method_is_near_the_prior_on_noise_and_sure_of_classes_that_separate(id, in_tmp):
    tasks = catalogue.methods()[id].tasks
    target = TARGETS[tasks[min(1, len(tasks) - 1)]]
    noise, apart = Case("", 80, 20, **target), Case("", 80, 6, distance=15, **target)
    assert measured(small(id), noise, 0).final["log-loss"] < chance(noise) + 0.15
    on_apart = measured(small(id), apart, 0).final
    assert on_apart["log-loss"] < 0.15
    assert on_apart["macro-f1"] > 0.95


@pytest.mark.parametrize(
    "case",
    [
        Case("wide", 30, 300, (0.5, 0.5)),
        Case("a class of 2", 40, 20, (0.95, 0.05)),
        Case("a class of 1", 40, 20, (0.5, 0.475, 0.025)),
        Case("groups", 120, 20, (0.5, 0.5), group_size=8),
        Case("labels", 60, 20, (0.5, 0.2, 0.02), has_labels=True),
    ],
    ids=lambda case: case.name,
)
def test_a_method_that_overfits_is_not_sure_of_noise(case):
    method = small("logistic-regression")
    reckless = Method(method.spec.model_copy(update={"grid": {}, "params": {"C": 100}}))
    results = [measured(reckless, case, seed) for seed in range(3)]
    assert np.median([result.final["log-loss"] for result in results]) < chance(case) + 0.08
    assert np.median([result.sure_and_wrong for result in results]) < 0.01


def test_leaves_that_are_too_large_for_a_fold_do_not_hide_noise_or_signal():
    method = small("hist-gradient-boosting")
    assert (
        np.median([measured(method, Case("", 40, 20, (0.5, 0.5)), seed).final["log-loss"] for seed in range(3)]) < 0.8
    )
    assert measured(method, Case("", 40, 4, (0.5, 0.5), 12), 0).final["log-loss"] < 0.1


def test_the_folds_of_a_booster_have_the_penalty_that_it_chose(monkeypatch):
    X, y, _ = Case("", 40, 20, (0.5, 0.5)).draw(40, np.random.default_rng(0))
    fits, seen = InnerFolds.fits, []
    monkeypatch.setattr(InnerFolds, "fits", lambda *args: seen.extend(fits(*args)) or seen)
    model = FinalClassifier(small("log-s"), task_of(y)).fit(X, y)
    assert [fitted.etas for fitted, _, _ in seen] == [[model.estimator_.eta_]] * 5


def test_a_model_is_not_sure_where_its_folds_learnt_nothing():
    forest = small("extra-trees")
    only_all_rows = Method(forest.spec.model_copy(update={"params": {"n_estimators": 9, "min_samples_split": 40}}))
    assert measured(only_all_rows, Case("", 40, 20, (0.5, 0.5)), 0).final["log-loss"] < 0.75


@pytest.mark.parametrize("task", TARGETS)
def test_a_timid_method_gets_its_rare_classes_back_and_keeps_its_ranking(task):
    method = small("logistic-regression")
    timid = Method(method.spec.model_copy(update={"grid": {}, "params": {"C": 0.001}}))
    shares = {"binary": (0.8, 0.2), "multi-class": (0.7, 0.2, 0.1), "multi-label": (0.25, 0.15)}[task]
    result = measured(timid, Case("", 120, 6, shares, 4, task == "multi-label"), 0)
    assert result.own["sensitivity"] < 0.05
    assert result.final["sensitivity"] > 0.7
    assert result.final["auc"] > result.own["auc"] - 0.005


@pytest.mark.parametrize("seed", range(4))
def test_noise_never_reverses_or_flattens_the_ranking(seed):
    X, y, _ = Case("", 60, 10, (0.5, 0.5)).draw(60, np.random.default_rng(seed))
    model = FinalClassifier(small("logistic-regression"), task_of(y)).fit(X, y)
    by_the_method = model.estimator_.predict_proba(X)[:, 1].argsort()
    assert (np.diff(model.predict_proba(X)[by_the_method, 1]) > 0).all()
    assert_array_equal(model.predict(X), model.predict_proba(X).argmax(axis=1))


def test_the_folds_need_not_hold_out_every_row_nor_all_be_large_enough_to_fit(monkeypatch):
    X, y, _ = Case("", 60, 4, (0.5, 0.5), 12).draw(60, np.random.default_rng(0))
    rows = np.arange(60)
    monkeypatch.setattr(InnerFolds, "_folds", [(rows[:n], rows[n : n + 20]) for n in (1, 20, 40)])
    model = FinalClassifier(small("rase-lda"), task_of(y), optimise="mcc").fit(X, y)
    assert (model.predict_proba(X)[rows, y] > 0.9).all()
    assert_array_equal(model.predict(X), y)


def run_on(data, method="logistic-regression", **options):
    return hetbench.run(data, methods=[method], reps=1, jobs=1, **options)


def test_a_users_estimator_keeps_its_classes_and_any_probabilities():
    X, y, _ = Case("", 100, 4, (0.8, 0.2), 1).draw(100, np.random.default_rng(0))
    ridge = RidgeClassifier(class_weight="balanced")
    run = hetbench.run((X, y), methods=[("bayes", GaussianNB()), ("ridge", ridge)], reps=1, jobs=1)
    assert_allclose(run.fit("bayes").predict_proba(X), GaussianNB().fit(X, y).predict_proba(X))
    model = run.fit("ridge")
    assert_array_equal(model.predict(X), ridge.fit(X, y).predict(X))
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("task", TARGETS)
def test_a_tuned_threshold_is_recorded_and_said_and_gives_the_classes(task, in_tmp):
    shares = {"binary": (0.85, 0.15), "multi-class": (0.7, 0.2, 0.1), "multi-label": (0.2, 0.1)}[task]
    X, y, _ = Case("", 150, 6, shares, 1.5, task == "multi-label").draw(150, np.random.default_rng(0))
    targets = pd.DataFrame(y).add_prefix("y")
    pd.DataFrame(X).add_prefix("x").join(targets).to_csv("data.csv", index=False)
    options = f"--methods logistic-regression --reps 1 --optimise macro-f1 --target {','.join(targets)}"
    support.hetbench(f"run --data data.csv {options} --out mine")
    assert set(json.loads(support.trials("mine")[0]["chosen"])) == {"C", "decision_threshold"}

    result = support.hetbench("predict mine data.csv --method logistic-regression")
    sentence = re.search("As tuned by --optimise macro-f1, .*", result.stderr)[0]
    thresholds = np.array(re.findall(r"(?:above|') ([\d.e-]*\d)", sentence), float)
    said = pd.read_csv(io.StringIO(result.stdout))
    chances = said.filter(like="probability:").to_numpy()
    if task == "multi-label":
        agrees = said.filter(like="predicted:").to_numpy() == (chances > thresholds)
    else:
        by_thresholds = chances[:, 1] > thresholds if task == "binary" else (chances / thresholds).argmax(axis=1)
        agrees = said["predicted"] == by_thresholds
    assert agrees.mean() > 0.99  # the sentence is rounded


def test_classes_are_in_numpys_order_and_the_columns_of_predict_in_their_own():
    table = pd.read_csv(FAULTS / "mixed-case-classes.csv")
    X, y, run = table[["a", "b"]], table["y"], run_on(table, target="y")
    model, said = run.fit("logistic-regression"), run.predict(X, "logistic-regression")
    assert model.classes_.tolist() == ["Tumour", "normal"]
    assert list(said.filter(like="probability:")) == ["probability:normal", "probability:Tumour"]
    assert_allclose(model.predict_proba(X), said[["probability:Tumour", "probability:normal"]])
    assert cross_val_score(model, X, y, scoring="roc_auc", cv=2).mean() > 0.85
    held_out = cross_val_predict(model, X, y, method="predict_proba", cv=2)  # which numbers the classes
    assert (model.classes_[held_out.argmax(axis=1)] == y).mean() > 0.75
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


def test_a_refit_has_the_classes_that_it_saw():
    X, y, _ = Case("", 60, 6, (0.4, 0.3, 0.3), 12).draw(60, np.random.default_rng(0))
    names = np.array(["a2", "a10", "B"])[y]
    model = clone(run_on((X, names)).fit("logistic-regression")).fit(X[y != 1], names[y != 1])
    assert model.classes_.tolist() == ["B", "a2"]
    assert_allclose(model.predict_proba(X[y != 1]), names[y != 1, None] == model.classes_, atol=0.1)


@pytest.mark.parametrize("id", ["logistic-regression", "hetboost-auto"])
def test_scikit_learns_settings_change_nothing_but_the_frames(id):
    table = patients(40)
    X, y, run = table[["marker", "noise", "site"]], table["status"], run_on(table, id, target="status", id="name")
    expected = run.fit(id).predict_proba(X)
    with config_context(enable_metadata_routing=True, transform_output="pandas"):
        model = run.fit(id)
        assert_allclose(model.predict_proba(X), expected)
        groups = {"groups": np.arange(40) // 4}
        assert cross_val_score(model, X, y, cv=GroupKFold(2), params=groups, error_score="raise").mean() > 0.7
    assert model.feature_names_in_.tolist() == list(X)
    encoded = model.set_output(transform="pandas")[:-1].transform(X)
    assert list(encoded) == (list(X) if id == "hetboost-auto" else ["marker", "noise", "site_0", "site_1"])
    assert len(clone(model[0]).fit(X).transform(X.iloc[0]).index) == 1  # a Series is one row, also for a clone
    assert_allclose(model.predict_proba(X), expected)
