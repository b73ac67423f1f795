import math

import numpy as np
import pytest
from scipy import stats

from hetbench.analysis.statistics import (
    Friedman,
    corrected_p,
    corrected_p_of_gain,
    friedman,
    half_interval,
    holm,
    indistinct,
    ranks,
    signed_rank_p,
    tally,
)

DIFFERENCES = np.random.default_rng(0).normal(0.5, 1, 10)


def test_the_interval_is_students():
    interval = stats.ttest_1samp(DIFFERENCES, 0).confidence_interval()
    assert half_interval(DIFFERENCES) == pytest.approx((interval.high - interval.low) / 2)


def test_with_no_overlap_the_corrected_test_is_the_plain_one():
    assert corrected_p(DIFFERENCES, 0) == pytest.approx(stats.ttest_1samp(DIFFERENCES, 0).pvalue)


def test_the_corrected_test_on_a_worked_example():
    # Mean 3 and variance 2.5, so t = 3 / √((1/5 + 1/4) × 2.5) = √8 on 4 degrees of freedom.
    assert corrected_p(np.arange(1.0, 6), 1 / 4) == pytest.approx(2 * stats.t.sf(math.sqrt(8), 4))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("differences", [[1.0], [0.0], [0.3, 0.1 + 0.2, 0.3]])
def test_no_spread_gives_no_interval_and_no_p(differences):
    assert math.isnan(half_interval(np.array(differences)))
    assert math.isnan(corrected_p(np.array(differences), 0.25))


def test_identical_scores_are_no_evidence():
    assert corrected_p(np.zeros(5), 0.25) == 1


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([math.nan, 0.01, 0.7]) == pytest.approx([math.nan, 0.03, 1], nan_ok=True)


def test_ranks_are_scipys_but_for_rounding_error():
    values = np.random.default_rng(1).integers(5, size=12)
    assert ranks(values).tolist() == stats.rankdata(values).tolist()
    assert ranks([0.1 + 0.2, 0.3, 1]).tolist() == [1.5, 1.5, 3]


def test_friedman_is_scipys_with_ties():
    scores = np.random.default_rng(2).integers(4, size=(7, 5))
    ours = friedman(stats.rankdata(scores, axis=1))
    assert ours[:2] == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))


def test_the_critical_difference_of_four_methods_on_fourteen_data_sets():
    # The tabulated q for four methods is 2.569.
    test = friedman(np.tile(np.arange(1.0, 5), (14, 1)))
    assert test.critical_difference == pytest.approx(2.569 * math.sqrt(4 * 5 / (6 * 14)), abs=1e-3)


def test_two_methods_get_the_sign_test():
    assert friedman(np.array([[1, 2]] * 5 + [[1.5, 1.5]])).p == pytest.approx(2 / 2**5)


@pytest.mark.parametrize("n_methods", [2, 3])
def test_friedman_when_all_tie(n_methods):
    assert friedman(np.full((5, n_methods), (n_methods + 1) / 2))[:2] == (0, 1)


def test_bars_join_the_longest_stretches_and_only_after_a_significant_test():
    average = np.array([1, 1.5, 2.2, 2.4, 5])
    assert indistinct(average, Friedman(20, 0.01, 1)) == [range(2), range(1, 4)]
    assert indistinct(average, Friedman(2, 0.2, 1)) == [range(5)]


def test_the_one_sided_test_takes_columns_and_a_floor_under_the_sd():
    gains = np.column_stack([DIFFERENCES, -DIFFERENCES, np.full(10, 0.01)])
    plain = stats.ttest_1samp(gains[:, :2], 0, alternative="greater").pvalue
    floored = stats.t.sf(0.01 / (0.1 / math.sqrt(10)), 9)
    assert corrected_p_of_gain(gains, 0, least_sd=0.1) == pytest.approx([*plain, floored])


def test_a_gain_of_rounding_error_is_a_tie():
    assert tally(np.array([1, 2, 0.1 + 0.2 - 0.3, 0, 0, -1])) == (2, 3, 1)


@pytest.mark.parametrize("differences", [[1, 1, -1, 2, 3, 3], [0.3, -0.1, 0.7, 0.2, 0.9, 0.5, 0.4], [1, -1], [2]])
def test_the_signed_rank_test_on_few_sets_is_scipys(differences):
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue if len(differences) > 1 else 1
    assert signed_rank_p(np.array([0, *differences], float)) == pytest.approx(expected)
    assert signed_rank_p(np.zeros(3)) == 1


@pytest.mark.parametrize(("n", "method"), [(30, "exact"), (60, "approx")])
def test_the_signed_rank_test_on_many_sets_is_scipys(n, method):
    differences = np.random.default_rng(0).normal(0.3, size=n)
    assert signed_rank_p(differences) == pytest.approx(stats.wilcoxon(differences, method=method).pvalue)
