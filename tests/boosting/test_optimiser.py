"""The objective, the line search and L-BFGS against the plain NumPy version."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from hetbench.boosting.compiled import lbfgs
from hetbench.boosting.compiled.lbfgs import CURVATURE, SUFFICIENT_DECREASE, LinePoint, cubic_minimum, wolfe_step
from hetbench.boosting.compiled.learner import fit_learners, new_optimiser
from hetbench.boosting.compiled.objective import LOSSES, evaluate, new_sample_state
from hetbench.boosting.recipe import BINARY_LOSSES
from hetbench.fitting import losses
from hetbench.kernels.layout import padded
from speed import reference

PENALTY = 0.03


class Problem:
    def __init__(self, loss, seed, n=600, k=5, n_boosters=1):
        self.rng = rng = np.random.default_rng(seed)
        self.Q, self.n, self.loss = 4 if loss == "pick_all_labels" else 1, n, losses.LOSSES[loss]
        self.X, self.F = rng.normal(size=(n, k)), rng.normal(size=(n, self.Q))
        is_on = self.X[:, : self.Q] + rng.normal(size=(n, self.Q)) > 0.5
        self.Y = is_on * 1.0
        if loss == "squared":
            self.Y = (2 * self.Y - 1) * rng.exponential(size=(n, 1))
        self.theta = rng.normal(size=self.Q * (3 + k))
        targets = 2 * self.Y - 1 if loss in BINARY_LOSSES else self.Y
        self.samples = new_sample_state(LOSSES[loss], n, padded(targets.T), n_boosters)
        self.samples.scores[:, :n] = np.tile(self.F.T, (n_boosters, 1))

    def twin(self, theta, penalty=PENALTY):
        return reference.objective(theta, self.X, self.Y, self.F, self.loss, penalty)

    def aim(self, direction):
        for rows, parameters in (self.samples.z, self.theta), (self.samples.z_direction, direction):
            v, w = parameters[2 * self.Q : 3 * self.Q], parameters[3 * self.Q :].reshape(self.Q, -1)
            rows[:, : self.n] = w @ self.X.T + v[:, None]

    def fit(self, penalties, max_iter):
        k = self.X.shape[1]
        optimiser = new_optimiser(len(penalties), self.Q, k)
        optimiser.theta[:] = self.theta
        fit_learners(
            self.samples, optimiser, padded(self.X.T), np.arange(k, dtype=np.int32), np.array(penalties), max_iter
        )
        return optimiser


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("n", [7, 600])
def test_objective_matches_its_twin_and_finite_differences(loss, n):
    problem = Problem(loss, 0, n)
    direction, gradient = problem.rng.normal(size=len(problem.theta)), np.zeros(len(problem.theta))
    problem.aim(direction)
    value, slope = evaluate(problem.samples, 0, PENALTY, problem.theta, direction, 0.3, gradient)
    gradient[3 * problem.Q :] = (problem.samples.z_gradient[:, :n] @ problem.X).ravel() / n

    there = problem.theta + 0.3 * direction
    differences = approx_fprime(there, lambda theta: problem.twin(theta)[0], 1e-7)
    assert value == pytest.approx(problem.twin(there)[0], rel=1e-5)
    np.testing.assert_allclose(gradient, differences, atol=1e-4)
    np.testing.assert_allclose(problem.twin(there)[1], differences, atol=1e-5)
    assert slope == pytest.approx(differences @ direction, abs=1e-4)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("first_step", [1e-4, 1.0, 300.0, 1e30])
def test_line_search_meets_the_strong_wolfe_conditions(loss, first_step):
    for seed in range(8):
        problem = Problem(loss, seed)
        value, gradient = problem.twin(problem.theta)
        direction = -gradient * (1 if first_step < 1e30 else 1e-27)
        problem.aim(direction)
        origin = LinePoint(0.0, value, gradient @ direction)
        found = wolfe_step(problem.samples, 0, PENALTY, problem.theta, direction, origin, first_step, gradient.copy())
        new_value, new_gradient = problem.twin(problem.theta + found.step * direction)
        assert new_value <= value + SUFFICIENT_DECREASE * found.step * origin.slope
        assert abs(new_gradient @ direction) <= CURVATURE * abs(origin.slope) * 1.001


def test_cubic_minimum_is_exact_for_a_cubic_and_bisects_what_is_not_finite():
    p, q = (LinePoint(t, t**3 - 3 * t, 3 * t**2 - 3) for t in (0.0, 3.0))
    assert cubic_minimum(p, q, 0.0, 3.0) == pytest.approx(1) == cubic_minimum(q, p, 0.0, 3.0)
    assert cubic_minimum(p, q, 1.5, 3.0) == 1.5
    assert cubic_minimum(p, LinePoint(3.0, np.inf, np.nan), 0.0, 3.0) == 1.5


@pytest.mark.parametrize("n_pairs", [0, 3, lbfgs.MEMORY + 3])
def test_two_loop_recursion_is_the_bfgs_update_of_the_last_pairs(n_pairs):
    rng, size = np.random.default_rng(0), 15
    hessian, history, gradient = np.diag(rng.uniform(1, 9, size)), lbfgs.new_history(1, size), rng.normal(size=size)
    pairs = [(s, hessian @ s) for s in rng.normal(size=(n_pairs, size))]
    for s, y in pairs:
        lbfgs.remember(history, 0, 0.5, 2 * s, gradient, gradient + y)
        lbfgs.remember(history, 0, 1.0, s, gradient, gradient - y)  # negative curvature: skipped
    inverse = np.eye(size) * (pairs[-1][0] @ pairs[-1][1] / (pairs[-1][1] @ pairs[-1][1]) if pairs else 1)
    for s, y in pairs[-lbfgs.MEMORY :]:
        left = np.eye(size) - np.outer(s, y) / (s @ y)
        inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)
    direction = np.empty(size)
    lbfgs.descent_direction(history, 0, gradient, direction)
    np.testing.assert_allclose(direction, -inverse @ gradient)


@pytest.mark.parametrize("loss", LOSSES)
def test_each_booster_in_lock_step_reaches_its_own_stationary_point(loss):
    penalties = [1.0, 0.1, 0.01, 0.03, 0.3]
    problem = Problem(loss, 1, n_boosters=5)
    optimiser = problem.fit(penalties, 300)
    for theta, value, penalty in zip(optimiser.theta, optimiser.value, penalties, strict=True):
        expected, gradient = problem.twin(theta, penalty)
        assert value == pytest.approx(expected, rel=1e-4)
        assert np.abs(gradient).max() < 0.1 * np.abs(problem.twin(problem.theta, penalty)[1]).max()


def test_one_iteration_is_one_step_down_the_gradient():
    problem = Problem("logistic", 2)
    move, gradient = problem.fit([PENALTY], 1).theta[0] - problem.theta, problem.twin(problem.theta)[1]
    np.testing.assert_allclose(move / np.linalg.norm(move), -gradient / np.linalg.norm(gradient), atol=1e-4)
