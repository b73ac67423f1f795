"""On a user's data, tuning suits the verdict, units do not matter, and predictions are possible ones."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

import hetbench
import support
from hetbench.analysis.verdict import verdicts
from hetbench.core.tasks import Regression, task_of, task_of_values
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.pipeline import fit_on_rows, model_output, new_model
from hetbench.experiment.model.rare_class import BALANCED_THRESHOLD, balanced_threshold
from hetbench.experiment.model.regressors import Limits
from hetbench.experiment.plan.method import Method
from hetbench.fitting.folds import shuffled_folds
from hetbench.views.page.methods_paragraph import methods_paragraph
from studies.calibration import built_in
from support import ROOT, patients

FAULTS = ROOT / "tests" / "faults"
SMALL = {"n_estimators": 20, "n_blocks": 10, "n_candidates": 5, "max_iter": 10}


def fitted(id, data, n_train, **params):
    method = built_in(id).for_task(data.task.name)
    smaller = {name: value for name, value in SMALL.items() if name in method.example().get_params()}
    method = Method(method.spec.with_settings(smaller | params, {}))
    return fit_on_rows(new_model(method, data, 0, None), data, np.arange(n_train), 0)


def events(n_rows, one_in, shift, seed=0):
    y = (np.arange(n_rows) % one_in == 0).astype(int)
    X = np.random.default_rng(seed).normal(size=(n_rows, 4)) + shift * y[:, None]
    return Dataset(X, y, task_of(y), is_adapted=True)


def test_with_a_rare_class_the_svm_is_tuned_for_its_ranking():
    data, grid = events(125, 25, 0.5), {"C": [1, 100], "gamma": [30, 0.01]}
    method, folds = Method(built_in("svm").spec.with_settings({}, grid)), shuffled_folds(5, data.y, None, 0)
    for is_adapted, scoring in (True, "roc_auc"), (False, "accuracy"):
        own = replace(data, is_adapted=is_adapted)
        chosen = fit_on_rows(new_model(method, own, 0, None), own, np.arange(125), 0)[-1].chosen_
        svm = method.example().set_params(class_weight="balanced" if is_adapted else None)
        search = GridSearchCV(svm, grid, scoring=scoring, cv=folds).fit(data.X, data.y)
        results = search.cv_results_
        assert results["mean_test_score"][results["params"].index(chosen)] >= search.best_score_ - 0.005


def test_with_a_rare_class_the_svm_ranks_nearly_as_well_as_logistic_regression():
    data = events(2000, 25, 0.7)
    svm, logistic = (
        roc_auc_score(data.y[500:], model_output(model, data.X[500:]).scores[:, 1])
        for model in (fitted("svm", data, 500, C=1, gamma=0.01), fitted("logistic-regression", data, 500, C=1))
    )
    assert svm > logistic - 0.04


def test_of_settings_that_rank_alike_the_svm_takes_one_that_predicts_the_rarer_class():
    data = events(400, 4, 2)
    assert fitted("svm", data, 60).predict(data.X[data.y == 1]).mean() > 0.7


def test_a_booster_chooses_its_penalty_by_auc_unless_it_has_a_scorer_or_follows_the_paper():
    data = events(100, 10, 0)

    def scores(data, **params):
        return fitted("log-s", data, 100, **params)[-1].estimator_.cv_results_["mean_test_score"]

    paper = replace(data, is_adapted=False)
    assert_allclose(scores(data), scores(paper, scoring="roc_auc"), atol=0.01)
    assert_allclose(scores(data, scoring="accuracy"), scores(paper))


def test_runs_of_different_protocols_share_no_trials_and_are_not_merged_or_gated(in_tmp):
    patients().drop(columns="name").to_csv("ward.csv", index=False)
    run = "run --data ward.csv --target status --methods logistic-regression --reps 3"
    support.hetbench(f"{run} --out new")
    assert "3 cached" not in support.hetbench(f"{run} --paper-protocol --out old").stderr
    assert "3 cached" in support.hetbench(f"{run} --paper-protocol --out again").stderr
    assert "--paper-protocol" in support.hetbench("merge new old --out both", code=2).stderr
    assert "Not comparable" in support.hetbench("compare new old", code=2).output
    for name, goal in ("new", "AUC"), ("old", "accuracy"):
        assert hetbench.load_run(name).fit()[-1].is_adapted == (name == "new")
        stored = hetbench.load_run(name)._run
        assert f"we optimised {goal} by" in methods_paragraph(stored, verdicts(stored)[0])


def test_a_run_of_an_earlier_release_is_refitted_as_it_was_tuned():
    folder = ROOT / "tests" / "format-3"
    name = json.loads((folder / "run.json").read_bytes())["suite"]["datasets"][-1]["name"]
    assert not hetbench.load_run(folder).fit("bayes", dataset=name, data=folder / "patients.csv")[-1].is_adapted


@pytest.mark.parametrize("id", ["svm", "log-s", "hetboost-auto", "logistic-regression", "hist-gradient-boosting"])
def test_the_threshold_for_a_rare_class_finds_it_and_ignores_the_test_rows(id):
    data, train = events(3000, 12, 1.2), np.arange(300)
    model = fitted(id, data, 300)
    threshold = balanced_threshold(model, data, train)
    is_called = model_output(model, data.X[300:]).scores[:, 1] > threshold[BALANCED_THRESHOLD]
    assert is_called[data.y[300:] == 1].mean() - is_called[data.y[300:] == 0].mean() > 0.5
    assert balanced_threshold(model, data.take(train), train) == threshold


@pytest.mark.parametrize("method", ["svm", GaussianNB()], ids=["calibrated", "own probabilities"])
def test_with_a_test_file_the_threshold_is_for_the_scores_of_the_validated_model(method, in_tmp):
    train, test = events(120, 8, 1.2), events(400, 8, 1.2, seed=1)
    hetbench.run((train.X, train.y), test=(test.X, test.y), methods=[method], reps=2).save("mine")
    said = " ".join(support.hetbench("verdict mine").stdout.split())
    rates = re.search(r"0\.\d+ \(balanced\) (\d+)% \S+ (\d+)%", said)
    assert int(rates[1]) + int(rates[2]) > 140


@pytest.mark.parametrize(("one_in", "is_rare"), [(12, True), (3, False)])
def test_the_verdict_gives_the_rates_at_that_threshold(one_in, is_rare, in_tmp):
    data = events(360, one_in, 0.9)
    hetbench.run((data.X, data.y), methods=[GaussianNB()], reps=3).save("mine")
    said = " ".join(support.hetbench("verdict mine").stdout.split())
    assert ("The balanced threshold was chosen within the training rows" in said) == is_rare
    if is_rare:
        rows = pd.read_csv("mine/predictions/data.csv")
        limits = {int(t["rep"]): json.loads(t["chosen"])[BALANCED_THRESHOLD] for t in support.trials("mine")}
        shares = (rows["score:1"] > rows["rep"].map(limits)).groupby(rows["true"]).mean()
        assert re.search(rf"balanced {shares[1]:.0%} \S+ {1 - shares[0]:.0%} ", said)


@pytest.mark.parametrize("id", ["random-forest", "extra-trees", "hist-gradient-boosting", "rp-knn", "rase-knn"])
def test_units_change_no_score(id):
    X = np.random.default_rng(0).normal(size=(500, 3))
    z = X[:, 0] + X[:, 1]

    def score(X, y):
        y = (z > 0).astype(int) if "knn" in id else y
        task = task_of(y) if "knn" in id else Regression(("y",))
        data = Dataset(X, y, task, is_adapted=True)
        output = model_output(fitted(id, data, 100), X[100:])
        return task.metric(task.verdict_metric).of(output.beside(data.targets[100:], task.positive))

    others = [score(X * 1e-9, z * 1e-9), score(X * [1e-9, 1, 1e9], z + 1e9), score(X + 1e9, z)]
    assert others == pytest.approx([score(X, z)] * 3, abs=0.03)


def forest_on(name, target="y", **options):
    small = {"methods": ["extra-trees"], "set": {"extra-trees.n_estimators": 10}, "reps": 2}
    return hetbench.run(FAULTS / name, target=target, **small | options)


def test_a_forest_predicts_a_tiny_target_in_its_own_units():
    table = pd.read_csv(FAULTS / "molar-target.csv")
    # Without a bootstrap, a forest repeats its training targets exactly.
    run = forest_on("molar-target.csv", "molar", set={"extra-trees.n_estimators": 10, "extra-trees.bootstrap": False})
    said = run.predict(table)
    assert run.verdict()["estimate"][0] > 0.5
    assert_allclose(said["predicted"], table["molar"], rtol=1e-6)
    assert 0.1 < (said["high"] - said["predicted"]).mean() / table["molar"].std() < 1.5


@pytest.mark.parametrize(
    ("values", "positive"),
    [
        ("1 1 0", "1"),
        ("1.0 1.0 -1.0", "1.0"),
        ("Yes Yes No", "Yes"),
        ("True True False", "True"),
        ("case case control", "case"),
        ("CRC CRC Healthy_control", "CRC"),
        ("smoker smoker non-smoker", "smoker"),
        ("Y Y N", "Y"),
        ("control adenoma cancer cancer", "cancer"),
        ("1 1 2", "2"),
        ("0 0 1 1 2", "2"),
        ("M M F", "F"),
        ("a b", "b"),
    ],
)
def test_the_positive_class_goes_by_name_and_then_by_rarity(values, positive):
    values = np.array(values.split())
    task = task_of_values(values)
    assert task.with_positive_by_name(task.codes(values)).positive_name == positive


@pytest.mark.parametrize(("options", "positive"), [({}, "1"), ({"positive": 0}, "0"), ({"paper_protocol": True}, "0")])
def test_a_run_keeps_its_positive_class(options, positive, in_tmp):
    forest_on("majority.csv", "disease", **options).save("mine")
    run = hetbench.load_run("mine")
    assert run.verdict()["positive"][0] == str(run.fit()[-1].task.positive_name) == positive


def test_a_positive_target_gets_no_impossible_value():
    table = pd.read_csv(FAULTS / "skew.csv")
    run = hetbench.run(table, target="y", methods=["ridge"], reps=2)
    said = run.predict(table)
    assert said["low"].min() == 0 < said["predicted"].min()
    assert_allclose(run.fit().predict(table), said["predicted"])
    assert table["y"].between(said["low"], said["high"]).mean() > 0.85


@pytest.mark.parametrize(
    ("y", "limits"),
    [
        ([-1, 5], (-np.inf, np.inf)),
        ([0.2, 0.9, 1], (0, np.inf)),
        ([0.2, 1, 1, 1], (0, 1)),
        ([0, 100, 100, 100], (0, 100)),
        ([0, 7, 7, 7], (0, np.inf)),
    ],
)
def test_a_target_has_a_ceiling_only_if_several_rows_reach_it(y, limits):
    assert Limits.of(np.array(y, float))[:2] == limits


@pytest.mark.parametrize(("name", "options"), [("two-sites.csv", {"hold_out": "site"}), ("six-rows.csv", {})])
def test_too_few_sites_or_rows_give_no_interval(name, options):
    run, notes = hetbench.run(FAULTS / name, target="y", methods=["ridge"], **options), []
    said = run.predict(FAULTS / "two-sites-new.csv", "ridge", progress=notes.append)
    assert said["predicted"].notna().all()
    assert said[["low", "high"]].isna().all(axis=None)
    assert "should have their true value" not in str(notes)
