"""Algorithm 1 with scikit-learn's regressors as its base learners."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from hetbench import HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor
from hetbench.boosting.recipe import PROJECTIONS
from hetbench.theory import ConvexCombination

(X, y), (X_new, y_new) = (make_friedman1(200, 6, random_state=seed) for seed in (0, 1))
TREE = DecisionTreeRegressor(max_depth=3)


def test_one_round_is_least_squares_shrunk_by_the_papers_penalty():
    model = HetBoostRegressor("none", 2.0, 0.5, 1, 50, base_learner=LinearRegression()).fit(X, y)
    g = LinearRegression().fit(X, y).predict(X) - y.mean()
    g /= np.abs(g).max()
    a = np.mean(g * (y - y.mean())) / (np.mean(g**2) + 2.0 * np.sqrt(6 / 200))
    np.testing.assert_allclose(model.predict(X), y.mean() + 0.5 * a * g, rtol=1e-4)


@pytest.mark.parametrize("projection", PROJECTIONS)
def test_trees_learn_a_numeric_target_from_their_own_k_inputs(projection):
    sizes = "exponential" if projection == "none" else 4
    model = HetBoostRegressor(projection, 0, 0.3, 40, random_state=0, sizes=sizes, base_learner=TREE).fit(X, y)
    assert model.score(X_new, y_new) > 0.35
    widths = {learner.regressors[0].n_features_in_ for learner in model._ensemble.learners}
    assert widths == set(model._ensemble.sizes) == {6 if projection == "none" else 4}
    first, *_, last = model.staged_predict(X_new)
    np.testing.assert_allclose(last, model.predict(X_new))
    assert first.std() < last.std()


@pytest.mark.parametrize(
    ("loss", "target"),
    [
        ("logistic", lambda X: X[:, 3] > 0.5),
        ("exponential", lambda X: X[:, 3] > 0.5),
        ("pick_all_labels", lambda X: np.digitize(X[:, 3], [0.3, 0.7])),
        ("pick_all_labels", lambda X: np.c_[X[:, 3] > 0.5, X[:, 3] <= 0.5]),
    ],
)
def test_trees_learn_classes_and_labels_and_name_the_feature(loss, target):
    model = HetBoostClassifier(loss=loss, n_estimators=15, random_state=0, sizes=4, base_learner=TREE)
    assert model.fit(X, target(X)).score(X_new, target(X_new)) > 0.9
    assert model.feature_importances_.argmax() == 3
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_a_list_is_mixed_and_may_hold_names():
    given = [ExtraTreeRegressor(random_state=1), "KNeighborsRegressor", {"Ridge": {"alpha": 7}}]
    model = HetBoostRegressor(n_estimators=60, random_state=0, base_learner=given).fit(X, y)
    fitted = [learner.regressors[0] for learner in model._ensemble.learners]
    assert {type(each) for each in fitted} == {ExtraTreeRegressor, KNeighborsRegressor, Ridge}
    assert {each.alpha for each in fitted if isinstance(each, Ridge)} == {7}
    assert len({each.random_state for each in fitted if isinstance(each, ExtraTreeRegressor)}) > 1
    assert not hasattr(given[0], "tree_")


@pytest.mark.parametrize("scoring", ["neg_log_loss", "neg_brier_score"])
def test_cross_validation_rejects_a_crushing_penalty_on_wide_data(scoring):
    wide = np.repeat(X[:30, :1], 80, axis=1) + np.random.default_rng(0).normal(0, 0.05, (30, 80))
    model = HetBoostClassifierCV([1e4, 1e-3], 2, None, scoring, "gaussian", n_estimators=5, base_learner=Ridge())
    assert model.set_params(random_state=0).fit(wide, X[:30, 0] > 0.5).eta_ == 1e-3


@pytest.mark.parametrize("keyword", [{"base_learner": Ridge()}, {"sampling": "guided"}])
def test_the_theory_refuses_what_it_does_not_cover(keyword):
    with pytest.raises(ValueError, match=f"Fit with {min(keyword)}="):
        ConvexCombination.of(HetBoostClassifier(n_estimators=2, **keyword).fit(X, y > 14))
