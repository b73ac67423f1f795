"""The stacked ensemble."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn import kernel_ridge

from hetbench.baselines.stack import StackClassifier, StackRegressor, combining, estimators
from hetbench.baselines.stack.inputs import steps_for
from hetbench.baselines.stack.members import KernelRidge

pytest.importorskip("lightgbm")


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_it_learns_named_classes_of_which_one_has_a_single_row():
    X = normal(160, 4)
    y = np.where(X[:, 0] > 0, "high", "low")
    y[0] = "a"
    model, same = (StackClassifier(2, random_state=1).fit(X[:60], y[:60]) for _ in range(2))
    assert model.score(X[60:], y[60:]) > 0.85
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert_array_equal(model.predict_proba(X), pickle.loads(pickle.dumps(same)).predict_proba(X))


def test_it_finds_an_interaction_that_needs_selection_whatever_the_units(monkeypatch):
    monkeypatch.setattr(estimators, "_ENOUGH_TO_JUDGE", 30)
    X = normal(300, 40)
    y = 1e6 + 1e-3 * (X[:, 0] + X[:, 1] + X[:, 0] * X[:, 1])
    X = X * np.geomspace(1e-9, 1e9, 40)
    model = StackRegressor(8, random_state=0).fit(X[:160], y[:160])
    assert model.score(X[160:], y[160:]) > 0.95  # A linear model can explain at most two thirds.
    assert (model.weights_ > 0).all() and model.weights_.sum() == pytest.approx(1)


def test_no_fold_splits_a_group(monkeypatch):
    groups, sizes, fitted = np.arange(24) // 8, [], estimators._Fitted

    def spy(steps, members, X, *others):
        sizes.append(np.unique(X, return_counts=True)[1].tolist())
        return fitted(steps, members, X, *others)

    monkeypatch.setattr(estimators, "_Fitted", spy)
    StackRegressor(2, random_state=0).fit(groups[:, None], normal(24), groups=groups)
    assert sizes == [[8, 8]] * 3 + [[8, 8, 8]]


def test_groups_that_are_the_classes_are_refused():
    y = np.arange(20) % 2
    with pytest.raises(ValueError, match="single class"):
        StackClassifier(2).fit(normal(20, 3), y, groups=y)


@pytest.mark.parametrize(
    ("X", "prepared"),
    [
        (normal(60, 600), {"rows"}),
        (np.exp(2 * normal(60, 600)), {"rows", "log"}),
        (normal(60, 600).cumsum(axis=1), {"rows", "spectra"}),
        (np.floor(np.exp(normal(60, 600))), {"tf-idf", "counts", "log"}),
        (normal(60, 5), {"ranks"}),
    ],
)
def test_the_preparations_on_offer_suit_the_data(X, prepared):
    assert {name for name, step in steps_for(X, False, 2, 0).items() if step.source == "raw"} == {"standard", *prepared}


def test_kernel_ridge_is_scikit_learns():
    X, y = normal(30, 3), normal(20)
    (scores,) = KernelRidge("standard", [("gaussian", 0.3, 0.2)]).fit(X[:20], y, 0, 0).scores(X[20:])
    theirs = kernel_ridge.KernelRidge(0.2, kernel="rbf", gamma=0.3 / X[:20].var(axis=0).sum()).fit(X[:20], y - y.mean())
    assert_allclose(scores[:, 0], theirs.predict(X[20:]) + y.mean())


def test_the_weights_minimise_the_penalised_error():
    residuals = normal(5, 200) * [[1], [1.2], [1.5], [3], [0.1]]
    residuals[4] += 2 * residuals[0]
    penalty = combining._PENALTY * np.square(residuals).mean(axis=1).min()

    def loss(weights):
        return (np.square(weights @ residuals).sum() + penalty * weights @ weights) / 200

    total = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(loss, np.full(5, 0.2), bounds=[(0, 1)] * 5, constraints=total, tol=1e-12).x
    weights = combining.weights(residuals, 200)
    assert_allclose(weights, best, atol=1e-4)
    assert weights[4] == 0
