import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import NotFittedError

from hetbench import HetBoostClassifier
from hetbench.theory import ConvexCombination, gap_bounds, multilabel_gamma
from hetbench.theory.bound_study import Sample, study_binary, study_multilabel
from hetbench.theory.bounds import largest_loss

# On 101 points, half-spaces give at most 202, 10,102 and 333,502 labellings in 1, 2 and 3 dimensions.
TWO_LEARNERS = ConvexCombination(np.array([0.75, 0.25]), np.array([1, 2]), 1.0, m=2, n_features=3, n_outputs=1)
W1, W2, W3 = np.sqrt(2 * np.log([202, 10_102, 333_502]) / 101)
MEAN = 0.75 * W1 + 0.25 * W2


def fitted(load, **parameters):
    X, y = load(return_X_y=True)
    train, test = (Sample(X[start::2], y[start::2, None] == np.unique(y)) for start in (0, 1))
    return HetBoostClassifier(n_estimators=30, random_state=0, **parameters).fit(X[::2], y[::2]), train, test


def test_binary_bounds_on_a_worked_example():
    """With ρ = 0.5 and δ = 0.1; the other terms were worked out from the printed theorems."""
    bounds = gap_bounds(TWO_LEARNERS, 101, rho=0.5, delta=0.1)
    assert bounds.theorem_3 == pytest.approx(4 * MEAN + 1.4648 + 0.3960, abs=2e-4)
    assert bounds.theorem_3_empirical == pytest.approx(4 * MEAN + 0.7324 + 1.2165, abs=2e-4)
    assert bounds.theorem_3_worst_case == pytest.approx(4 * W2 + 1.4648 + 0.3960, abs=2e-4)
    assert bounds.corollary_1 == pytest.approx(4 * MEAN + 1.8745 + 0.3701, abs=2e-4)
    assert bounds.single_class == pytest.approx(4 * W3 + 0.4271, abs=2e-4)


def test_gamma_on_a_worked_example():
    """With Q = 4, q = 1 and δ = 0.1: λ = 2, ln(enQ) = 7.0014 and B = 3.1427."""
    expected = (2 * (2 * 7.0014**1.5 * (MEAN + 0.04142) + 0.0995)) ** 2 + 4 * 3.1427 * 6.9177 / 101
    found = multilabel_gamma(replace(TWO_LEARNERS, n_outputs=4), 101, q=1, delta=0.1)
    assert found == pytest.approx(expected, rel=1e-4)


def test_b_bounds_the_loss_on_the_cube():
    costs = -log_softmax(list(itertools.product([-1.0, 1.0], repeat=4)), axis=1)  # convex, so largest at a corner
    assert costs.max() == pytest.approx(largest_loss(4, 1))
    assert np.sort(costs)[:, -3:].sum(axis=1).max() <= largest_loss(4, 3)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
@pytest.mark.parametrize(("projection", "m"), [("subspace", 30), ("gaussian", 30), ("none", 1)])
def test_a_booster_is_a_convex_combination(load, projection, m):
    booster, _, test = fitted(load, projection=projection)
    combination = ConvexCombination.of(booster)
    assert combination.m == m
    assert combination.weights.sum() == pytest.approx(1)
    stages = np.array(list(booster.staged_decision_function(test.X * 100))) / combination.scale
    steps = np.abs(np.diff(stages, axis=0, prepend=0)).reshape(30, -1).max(axis=1)
    assert (steps <= combination.weights + 1e-6).all()
    saving = combination.worst_case_complexity(1000) - combination.elementwise_complexity(1000)
    assert saving == pytest.approx(0) if projection == "none" else saving > 0.01


def test_observed_losses_are_ordered_as_in_example_5():
    booster, train, test = fitted(load_breast_cancer)
    observed = study_binary(booster, train, test, rho=0.3, delta=0.05).observed
    assert observed["train_error"] < observed["train_loss"] < observed["train_margin_loss"]
    assert observed["test_error"] == pytest.approx(1 - booster.score(test.X, test.indicators[:, 1]))


def test_rows_needed_is_where_a_bound_stops_being_vacuous():
    study = study_multilabel(*fitted(load_wine), delta=0.05)
    n = study.rows_needed("theorem_5")
    assert study.bounds_at(n)["theorem_5"] < study.constants["B"] <= study.bounds_at(n - 1)["theorem_5"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gap_bounds(TWO_LEARNERS, 10, rho=np.nan), "rho"),
        (lambda: gap_bounds(TWO_LEARNERS, 0, rho=0.1), "n must"),
        (lambda: gap_bounds(replace(TWO_LEARNERS, n_outputs=2), 10, rho=0.1), "multilabel_gamma"),
        (lambda: multilabel_gamma(TWO_LEARNERS, 10, q=1), "gap_bounds"),
        (lambda: multilabel_gamma(replace(TWO_LEARNERS, n_outputs=2), 10, q=3), "q must"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_unfitted_booster():
    with pytest.raises(NotFittedError):
        ConvexCombination.of(HetBoostClassifier())
