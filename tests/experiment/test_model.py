"""Tuning, thresholds, and what is made of an estimator's answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from hetbench.core.metrics import metric_named
from hetbench.core.tasks import Binary, MultiClass, task_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs import FixedTest
from hetbench.experiment.model.outputs import output_of, scores_of
from hetbench.experiment.model.pipeline import FinalClassifier, TunedClassifier, fit_on_rows, new_model
from hetbench.experiment.model.tuning import InnerFolds, fit_estimator
from hetbench.experiment.plan import catalogue, user_code
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.fitting.folds import shuffled_folds
from support import ROOT

FAULTS = ROOT / "tests" / "faults"


def method_of(estimator, **grid):
    return Method(MethodSpec(id="m", grid=grid), packed=user_code.packed(estimator))


def scored(model, X, y):
    return model.task.measure(model.output(X).beside(model.task.matrix(y), model.task.positive))


def fitted(method, X, y, groups=None, **options):
    task = task_of(y)
    return TunedClassifier(method, task if y.ndim == 2 else replace(task, positive=1), **options).fit(X, y, groups)


def test_a_grid_is_tuned_on_held_out_groups_which_the_estimator_also_gets():
    class Spy(BaseEstimator):
        def __init__(self, is_right):
            self.is_right = is_right

        def fit(self, X, y, groups):
            assert (groups == X[:, 0]).all()
            self.seen_ = set(groups)

        def predict(self, X):
            assert not self.seen_ & set(X[:, 0])
            return (X[:, 0] + 1 - self.is_right) % 2

    groups = np.arange(60) // 3
    model = fitted(method_of(Spy(0), is_right=[0, 1]), np.c_[groups], groups % 2, groups)
    assert (model.chosen_, len(model.estimator_.seen_)) == ({"is_right": 1}, 20)
    assert len(fit_estimator(make_pipeline(Spy(1)), np.c_[groups], groups % 2, groups)[-1].seen_) == 20


def unbalanced(n_rows, shares, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), n_rows, p=shares)
    return rng.normal(size=(n_rows, 3)) + 1.2 * np.eye(3)[y], y


@pytest.mark.parametrize("shares", [(0.93, 0.07), (0.86, 0.07, 0.07)])
@pytest.mark.parametrize("estimator", [GaussianNB(), RidgeClassifier()], ids=["probabilities", "decision values"])
def test_optimising_moves_the_threshold_and_helps_on_new_rows(shares, estimator):
    plain, tuned = (
        scored(
            fitted(method_of(estimator), *unbalanced(1500, shares, 0), optimise=goal),
            *unbalanced(3000, shares, 1),
        )
        for goal in (None, "balanced-error")
    )
    assert tuned["balanced-error"] < plain["balanced-error"] - 5
    assert tuned["auc"] == plain["auc"]


def test_each_label_gets_its_own_threshold():
    def labels(seed):
        X = np.random.default_rng(seed).normal(size=(600, 4))
        return X[:, :2], (X[:, :2] + X[:, 2:] > [2, 0]).astype(int)

    method = Method(catalogue.methods()["ecc"])
    plain, tuned = (fitted(method, *labels(0), optimise=goal) for goal in (None, "macro-f1"))
    assert tuned.rule_.thresholds[0] < tuned.rule_.thresholds[1]
    assert scored(tuned, *labels(1))["macro-f1"] > scored(plain, *labels(1))["macro-f1"] + 0.05


def test_the_threshold_comes_from_held_out_scores_and_not_from_memorised_rows():
    class Memoriser(GaussianNB):
        def fit(self, X, y):
            self.known_ = dict(zip(X[:, 0], y, strict=True))
            return super().fit(X, y)

        def decision_function(self, X):
            return np.array([100 + self.known_[x] if x in self.known_ else x for x in X[:, 0]])

    y = np.arange(60) % 2
    model = fitted(method_of(Memoriser()), np.c_[y + np.arange(60) / 1000], y, optimise="mcc")
    assert model.predict(np.array([[0.1], [0.9]])).tolist() == [0, 1]


def test_perfect_sensitivity_is_not_bought_by_calling_every_row_positive():
    y = (np.arange(600) % 3 == 0).astype(int)
    X = np.c_[y + np.random.default_rng(0).uniform(0, 2, 600)]  # half of the negatives lie below every positive
    values = scored(fitted(method_of(GaussianNB()), X, y, optimise="sensitivity"), X, y)
    assert values["sensitivity"] > 0.97
    assert values["specificity"] > 0.1


def test_a_grid_is_tuned_for_the_metric_asked():
    X, y = unbalanced(3000, (0.9, 0.1), 0)
    method = method_of(GaussianNB(), priors=[[1 - 1e-4, 1e-4], [0.7, 0.3]])
    chosen = [fitted(method, X[:, :1], y, optimise=goal).chosen_["priors"][1] for goal in (None, "log-loss")]
    assert chosen == [1e-4, 0.3]


def test_an_estimator_that_shares_work_among_grid_points_gets_the_same_choice():
    class Sharing(SVC):
        def grid_predictions(self, points, X, y, new):
            models = [SVC(**point).fit(X, y) for point in points]
            return [(model.predict(new), model.decision_function(new)) for model in models]

    X, y = unbalanced(120, (0.6, 0.3, 0.1), 0)
    points = [{"C": 1e-3}, {"C": 1}, {"C": 1e4}]
    for metric in None, metric_named("auc", "binary"):
        ours, plain = (InnerFolds(kind, X, y, None, task_of(y), 0).choose(points, metric) for kind in (Sharing, SVC))
        assert ours == plain


def test_with_rows_enough_scores_become_the_probabilities_that_scikit_learn_would_give():
    X, y = unbalanced(1000, (0.7, 0.3), 0)
    ours = FinalClassifier(method_of(RidgeClassifier()), task_of(y)).fit(X, y)
    theirs = CalibratedClassifierCV(RidgeClassifier(), cv=shuffled_folds(5, y, None, 0), ensemble=False).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=0.015)


def test_points_that_the_metric_cannot_tell_apart_go_by_log_loss():
    logistic, table = Method(catalogue.methods()["logistic-regression"]), pd.read_csv(FAULTS / "separable.csv")
    X, y = table[["a", "b"]].to_numpy(), (table["y"] == "ill").to_numpy(int)
    for goal in None, "auc", "balanced-error":
        assert fitted(logistic, X, y, optimise=goal).predict_proba(X).max(axis=1).min() > 0.9


@pytest.mark.parametrize("has_labels", [False, True])
def test_a_hair_of_auc_does_not_buy_a_model_that_calls_no_row_positive(has_labels):
    def rows(n_rows, seed):
        rng = np.random.default_rng(seed)
        Y = np.column_stack([rng.permutation(n_rows) % 4 == 0 for _ in range(2)]).astype(int)
        return rng.normal(size=(n_rows, 20)) + 0.95 * Y.repeat(10, axis=1), Y if has_labels else Y[:, 0]

    logistic = Method(catalogue.methods()["logistic-regression"])
    for seed in range(3):
        model = fitted(logistic, *rows(120, seed), optimise=None if has_labels else "auc")
        assert model.predict(rows(400, 9)[0]).mean() == pytest.approx(0.25, abs=0.1)


def test_a_point_that_is_clearly_better_by_the_metric_wins_whatever_its_log_loss():
    class Fixed(BaseEstimator):
        def __init__(self, is_timid):
            self.is_timid = is_timid

        def fit(self, X, y):
            self.classes_ = np.arange(2)

        def predict_proba(self, X):
            return 0.49 + 0.02 * X[:, 0] if self.is_timid else 0.45 + 0.54 * X[:, 0] * X[:, 1]

        def predict(self, X):
            return (self.predict_proba(X) > 0.5).astype(int)

    y = np.arange(1000) % 2
    X, method = np.c_[y, np.arange(1000) % 4 == 1], method_of(Fixed(0), is_timid=[0, 1])
    assert [fitted(method, X, y, optimise=goal).chosen_["is_timid"] for goal in (None, "log-loss")] == [1, 0]


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("estimator", [GaussianNB(), RidgeClassifier()], ids=["probabilities", "decision values"])
def test_the_recorded_threshold_is_the_one_on_the_positive_class_s_score(estimator, positive):
    X, y = unbalanced(300, (0.85, 0.15), 0)
    model = TunedClassifier(method_of(estimator), Binary((0, 1), positive), optimise="balanced-error").fit(X, y)
    is_above = model.output(X).scores[:, positive] > model.chosen_["decision_threshold"]
    assert (is_above == (model.predict(X) == positive)).all()


@pytest.mark.parametrize("forest", [RandomForestClassifier(5), ExtraTreesClassifier(5)])
def test_constant_columns_do_not_change_a_forest(forest):
    def scores(n_constant):
        X, y = unbalanced(80, (0.5, 0.5), 0)
        dataset = Dataset(np.c_[X, np.ones((80, n_constant))], y, Binary(("a", "b"), 1))
        model = fit_on_rows(new_model(method_of(forest), dataset, 0, None), dataset, np.arange(50), 0)
        return model.predict_proba(dataset.X[50:]).tolist()

    assert scores(200) == scores(0)


def test_scores_for_pairs_of_classes_are_not_taken_for_classes():
    X, y = load_wine(return_X_y=True)
    pairwise = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo"))
    assert scored(fitted(method_of(pairwise), X[::2], y[::2]), X[1::2], y[1::2])["auc"] > 0.99
    with pytest.warns(UserWarning, match="each pair"):
        output_of(pairwise.fit(X, y), X, MultiClass((0, 1, 2)))


def test_one_column_of_probabilities_is_the_second_class():
    class OneColumn:
        def predict_proba(self, X):
            return X

    assert scores_of(OneColumn(), np.array([[0.25], [1]]), Binary((0, 1))).tolist() == [[0.75, 0.25], [0, 1]]
    with pytest.raises(ValueError, match="for 3 classes"):
        scores_of(OneColumn(), np.array([[0.2], [0.9]]), MultiClass((0, 1, 2)))


def test_a_shuffle_moves_whole_groups_or_stays_within_them_and_keeps_a_test_set_apart():
    rng, rows = np.random.default_rng(0), np.arange(60)

    def shuffle(y, **more):
        result = Dataset(np.zeros((60, 1)), y, task_of(y), **more).shuffled(rng).y
        assert (result != y).any()
        return result

    groups = rows % 12
    pure = shuffle(groups % 2, groups=groups)
    assert (pure == pure[groups]).all()
    assert pure.sum() == 30
    assert np.bincount(groups, shuffle((rows < 24).astype(int), groups=groups)).tolist() == [2] * 12
    assert set(shuffle(rows % 2 + (rows >= 40), design=FixedTest(n_test=20))[:40]) == {0, 1}
