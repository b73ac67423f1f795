import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_iris, make_classification, make_multilabel_classification
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from hetbench import HetBoostClassifier, HetBoostClassifierCV
from hetbench.boosting.recipe import PROJECTIONS
from hetbench.fitting.folds import shuffled_folds

X, y = make_classification(120, 8, n_informative=2, n_redundant=0, shuffle=False, random_state=0)
X_labels, labels = make_multilabel_classification(120, 10, n_classes=4, random_state=0)
QUICK = {"n_estimators": 30, "random_state": 0}


@parametrize_with_checks(
    [
        HetBoostClassifier(n_estimators=50),
        HetBoostClassifier("gaussian", "exponential", n_estimators=50),
        HetBoostClassifier("none", "pick_all_labels", n_estimators=20),
        HetBoostClassifierCV(n_estimators=50, cv_rounds=10),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_data_frames_text_labels_pipelines_search_and_pickle():
    iris = load_iris(as_frame=True)
    species = pd.Series(iris.target_names[iris.target])
    pipeline = make_pipeline(MinMaxScaler().set_output(transform="pandas"), HetBoostClassifier(**QUICK))
    search = GridSearchCV(pipeline, {"hetboostclassifier__eta": [1e3, 1e-5]}, scoring="neg_log_loss", cv=3)
    restored = pickle.loads(pickle.dumps(search.fit(iris.data, species)))
    assert restored.best_params_ == {"hetboostclassifier__eta": 1e-5}
    assert list(restored.best_estimator_[-1].feature_names_in_) == list(iris.data.columns)
    assert (restored.predict(iris.data) == species).mean() > 0.9


@pytest.mark.parametrize(("loss", "factor"), [("logistic", 1), ("exponential", 2)])
def test_binary_probability_is_the_losses_link(loss, factor):
    model = HetBoostClassifier(loss=loss, **QUICK).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], expit(factor * model.decision_function(X)))


def test_a_label_is_on_above_one_over_q():
    model = HetBoostClassifier(**QUICK).fit(X_labels, pd.DataFrame(labels))
    np.testing.assert_array_equal(model.predict(X_labels), model.predict_proba(X_labels) > 1 / 4)
    assert model.predict(X_labels).any(axis=1).all()


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_importances_find_the_informative_feature(projection):
    data = np.c_[X, np.ones(len(X))]
    importances = HetBoostClassifier(projection, **QUICK).fit(data, data[:, 4] > 0).feature_importances_
    assert importances.argmax() == 4
    assert importances[-1] == 0
    assert importances.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("params", "features", "target", "message"),
    [
        ({}, np.where(X > 2, np.nan, X), y, "NaN"),
        ({}, np.where(X > 2, np.inf, X), y, "infinity"),
        ({}, X, np.ones(len(X)), "only one class"),
        ({}, X_labels, labels * 2, "only 0 and 1"),
        ({}, X_labels, labels * 0, "no positive label"),
        ({"loss": "logistic"}, X, np.arange(len(X)) % 3, "3 classes: use loss='pick_all_labels'"),
        ({"loss": "exponential"}, X_labels, labels, "4 labels"),
        ({"projection": "hd"}, X, y, "subspace, gaussian, none"),
        ({"eta": np.nan}, X, y, "eta must be"),
        ({"learning_rate": 0}, X, y, "learning_rate must be"),
        ({"n_estimators": 0}, X, y, "n_estimators"),
    ],
)
def test_bad_input_is_named(params, features, target, message):
    with pytest.raises(ValueError, match=message):
        HetBoostClassifier(**params).fit(features, target)


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("loss", ["exponential", "logistic", "pick_all_labels"])
@pytest.mark.parametrize(
    "features",
    [
        np.ones((20, 3)),
        X[:20, :1],
        np.random.default_rng(0).normal(size=(20, 90)),
        np.c_[np.arange(20) % 2],
        X[:20] * 1e200,
    ],
    ids=["constant", "one feature", "wide", "separable", "huge"],
)
def test_awkward_data_gives_finite_scores_with_no_regularisation(projection, loss, features):
    model = HetBoostClassifier(projection, loss, eta=0, learning_rate=1, random_state=0).fit(
        features, np.arange(20) % 2
    )
    assert np.isfinite(model.decision_function(np.r_[features, features + 1])).all()


def test_cross_validation_prefers_the_better_eta_and_the_larger_of_a_tie():
    model = HetBoostClassifierCV(etas=[1e4, 1e-3], scoring="neg_log_loss", **QUICK).fit(X, y)
    assert model.eta_ == 1e-3
    folds = [model.cv_results_[f"split{i}_test_score"] for i in range(5)]
    np.testing.assert_allclose(model.cv_results_["mean_test_score"], np.mean(folds, axis=0))
    separable = HetBoostClassifierCV(etas=[0, 1e-3, 1e-5], **QUICK).fit(np.c_[y], y)
    assert list(separable.cv_results_["mean_test_score"]) == [1, 1, 1]
    assert separable.eta_ == 1e-3


def test_validation_rows_are_held_out():
    noise = np.random.default_rng(0).normal(size=(240, 100))
    model = HetBoostClassifierCV(n_estimators=100, cv=KFold(4), random_state=0).fit(noise, np.arange(240) % 2)
    assert model.cv_results_["mean_test_score"].max() < 0.7


def test_groups_stay_whole_in_cross_validation():
    def share_of_whole_groups(_, validation_rows, y):
        return np.mean(np.unique(validation_rows[:, 0], return_counts=True)[1] == 4)

    groups = np.repeat(np.arange(30), 4)
    model, rows = HetBoostClassifierCV(scoring=share_of_whole_groups, **QUICK), np.c_[groups, X]
    assert model.fit(rows, groups % 2).cv_results_["mean_test_score"].max() < 0.5
    assert model.fit(rows, groups % 2, groups).cv_results_["mean_test_score"].min() == 1


def test_a_scorer_may_score_other_rows_and_overwrite_its_scores():
    def is_consistent(model, rows, y):
        model.decision_function(rows)[:] = 0
        return np.array_equal(model.decision_function(rows), model.decision_function(rows[::-1])[::-1])

    model = HetBoostClassifierCV(scoring=is_consistent, **QUICK).fit(np.c_[np.ones(len(X)), X], y)
    assert model.cv_results_["mean_test_score"].min() == 1


def test_folds_are_stratified():
    rare = np.arange(100) < 10
    assert [rare[validation].sum() for _, validation in shuffled_folds(5, rare, None, 0)] == [2] * 5


def test_cv_rounds_shorten_only_the_cross_validation():
    def rounds_seen(model, X, y):
        return len(list(model.staged_decision_function(X)))

    model = HetBoostClassifierCV(cv_rounds=7, scoring=rounds_seen, **QUICK).fit(X, y)
    assert set(model.cv_results_["mean_test_score"]) == {7}
    assert rounds_seen(model, X, y) == 30


@pytest.mark.parametrize("data", [(X, y), (X_labels, labels)])
def test_threads_change_nothing(data):
    one, two = (HetBoostClassifierCV(projection="gaussian", n_jobs=jobs, **QUICK).fit(*data) for jobs in (1, 2))
    np.testing.assert_equal(one.cv_results_, two.cv_results_)
    np.testing.assert_array_equal(one.decision_function(data[0]), two.decision_function(data[0]))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("estimator", ["HetBoostClassifier(", "HetBoostClassifierCV(n_jobs=2, "])
@pytest.mark.slow
def test_a_long_fit_answers_ctrl_c(estimator):
    script = f"""
import signal, threading, numpy as np
from hetbench import *
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(20000, 40))
HetBoostClassifier(n_estimators=1).fit(X, X[:, 0] > 0)
threading.Timer(0.7, print, ["fitting"], dict(flush=True)).start()
{estimator}n_estimators=10**6).fit(X, X[:, :3].prod(axis=1) > 0)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=15)[1]  # the whole fit would take an hour
        finally:
            process.kill()


@pytest.mark.slow
def test_kernels_run_where_nothing_can_be_cached():
    script = """
from numba.core.caching import _CacheLocator
def refuse(self): raise PermissionError
_CacheLocator.ensure_cache_path = refuse
import numpy as np
from hetbench.boosting.draws import uniform_subspaces
print(sorted(uniform_subspaces(np.random.default_rng(0), np.array([3]), 3).tolist()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[0, 1, 2]\n"
