"""Elo ratings and their intervals."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from hetbench.analysis.scores.elo import elo


def test_the_ratings_are_those_of_a_logistic_regression_on_every_game():
    rng = np.random.default_rng(0)
    losses = (rng.normal(size=(20, 4)) + np.arange(4)).round()  # Rounding makes ties.
    sides, outcomes, weights = [], [], []
    for a, b in combinations(range(4), 2):
        won = (losses[:, a] < losses[:, b]).sum() + (losses[:, a] == losses[:, b]).sum() / 2
        sides += 2 * [np.eye(4)[a] - np.eye(4)[b]]
        outcomes += [1, 0]
        weights += [won + 1 / 6, 20 - won + 1 / 6]  # A method's one added tie is shared among three rivals.
    (strengths,) = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-9).fit(sides, outcomes, weights).coef_
    expected = 1000 + 400 / np.log(10) * (strengths - strengths[2])
    assert elo(rankdata(losses, axis=1), anchor=2).value == pytest.approx(expected, abs=0.1)


def test_400_points_are_a_factor_of_ten_in_the_odds():
    ranks = np.array([[1, 2]] * 52 + [[1.5, 1.5]] * 5 + [[2, 1]] * 8)  # With the added tie, the score is 55 to 11.
    assert elo(ranks).value == pytest.approx(1000 + np.array([200, -200]) * np.log10(5), abs=0.01)


def test_winning_or_losing_everything_is_finite():
    rated = elo(np.tile(np.arange(1.0, 9), (24, 1)))
    assert np.isfinite(rated).all()
    assert (np.diff(rated.value) < 0).all()


def test_an_anchor_moves_the_intervals_and_changes_none_of_their_widths():
    ranks = rankdata(np.random.default_rng(0).normal(size=(12, 5)), axis=1)
    free, anchored = np.array(elo(ranks)), np.array(elo(ranks, anchor=0))
    assert anchored == pytest.approx(free + 1000 - free[0, 0])
    assert anchored[1, 0] < 1000 < anchored[2, 0]


def test_four_times_the_data_sets_halve_an_interval():
    ranks = rankdata(np.random.default_rng(0).normal(size=(30, 4)), axis=1)
    few, many = elo(ranks), elo(np.tile(ranks, (4, 1)))
    assert many.high - many.low == pytest.approx((few.high - few.low) / 2, rel=0.25)
