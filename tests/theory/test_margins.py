import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import AdaBoostClassifier

from hetbench import AutoHetBoostClassifier, HetBoostClassifier
from hetbench.theory import ConvexCombination, staged_margins
from hetbench.theory.margins import MarginStudy, study_margins
from hetbench.views.theory.tables import verdict

X, y = load_breast_cancer(return_X_y=True)
NAMES = np.array(["malignant", "benign"])[y]  # sorted the other way round


def test_adaboost_margins_agree_with_its_predictions():
    model = AdaBoostClassifier(n_estimators=15, random_state=0).fit(X[:80], NAMES[:80])
    study = study_margins(model, (X[:80], NAMES[:80]), (X[80:], NAMES[80:]))
    assert 1 - study.test_errors == pytest.approx(list(model.staged_score(X[80:], NAMES[80:])))
    assert study.first_perfect == 1 + list(model.staged_score(X[:80], NAMES[:80])).index(1)
    assert list(study.margins) == [study.first_perfect, 15]
    assert set(next(staged_margins(model, X, NAMES))) == {-1, 1}


def test_adaboost_that_stops_early():
    model = AdaBoostClassifier().fit([[0], [1]], [0, 1])
    assert np.array(list(staged_margins(model, [[0], [1]], [0, 0]))).tolist() == [[1, -1]]


def test_booster_margins_are_those_of_its_convex_combination():
    model = HetBoostClassifier(n_estimators=20, random_state=0).fit(X, NAMES)
    stages = np.array(list(staged_margins(model, X, NAMES)))
    assert np.abs(stages).max() <= 1 + 1e-6
    expected = (1 - 2 * y) * model.decision_function(X) / ConvexCombination.of(model).scale
    assert stages[-1] == pytest.approx(expected, abs=1e-6)


def test_bad_arguments():
    wine = load_wine(return_X_y=True)
    with pytest.raises(ValueError, match="two classes"):
        staged_margins(HetBoostClassifier(n_estimators=1).fit(*wine), *wine)
    with pytest.raises(ValueError, match="model's classes"):
        staged_margins(HetBoostClassifier(n_estimators=1).fit(X, y), X, 2 * y - 1)


@pytest.mark.parametrize(
    ("first_perfect", "expected"),
    [(None, "does not reach"), (1, "falls from 30"), (2, "rises from 10"), (3, "where it was"), (4, "last round")],
)
def test_verdicts(first_perfect, expected):
    assert expected in verdict(MarginStudy(np.zeros(4), np.array([0.3, 0.1, 0.2, 0.2]), first_perfect, {}))


def test_the_automatic_booster_is_refused_by_name():
    rows, classes = np.arange(20.0)[:, None], np.arange(20) // 10
    model = AutoHetBoostClassifier(0).fit(rows, classes)
    for use in ConvexCombination.of, lambda model: staged_margins(model, rows, classes):
        with pytest.raises(ValueError, match=r"not AutoHetBoostClassifier.*tanh learners"):
            use(model)
