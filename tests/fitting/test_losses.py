import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_softmax

from hetbench.fitting.losses import LOSSES

rng = np.random.default_rng(0)
SCORES, LABELS = rng.normal(size=(9, 3)), rng.integers(2, size=(9, 3))
STEP = 1e-5 * np.eye(3)[1]

FORMULAS = {
    "exponential": np.exp(-(2 * LABELS - 1) * SCORES),
    "logistic": np.log(1 + np.exp(-(2 * LABELS - 1) * SCORES)),
    "pick_all_labels": -LABELS * log_softmax(SCORES, axis=1),
    "squared": (SCORES - LABELS) ** 2,
}


def derivative(function):
    return (function(SCORES + STEP) - function(SCORES - STEP)) / (2 * STEP[1])


@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_the_papers_and_has_the_gradient_that_it_states(name):
    losses, gradient = LOSSES[name].evaluate(SCORES, LABELS)
    assert_allclose(losses, FORMULAS[name].sum(axis=1))
    assert_allclose(gradient[:, 1], derivative(lambda scores: LOSSES[name].evaluate(scores, LABELS)[0]), atol=1e-6)


@pytest.mark.parametrize(("name", "factor"), [("logistic", 1), ("pick_all_labels", 1), ("squared", 2)])
def test_the_expected_value_and_the_curvature_give_the_newton_step(name, factor):
    loss, classes = LOSSES[name], np.eye(3)[np.arange(9) % 3]
    expected = loss.expected(SCORES)
    assert_allclose(loss.evaluate(SCORES, classes)[1], factor * (expected - classes))
    assert_allclose(loss.curvature(expected)[:, 1], derivative(loss.expected)[:, 1], atol=1e-6)
