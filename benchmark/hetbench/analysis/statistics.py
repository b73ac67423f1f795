"""Ranks, tests and intervals on plain arrays. A result is NaN where the data cannot give it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from hetbench.analysis.scores.scoreboard import TIE
from hetbench.core.arrays import Array, Doubles

ALPHA = 0.05
_MOST_EXACT = 50  # Wilcoxon's test is exact for up to this many differences.
_HUGE = 1e300  # This stands in for infinity, whose difference from itself is undefined.


class Tally(NamedTuple):
    """The numbers of comparisons that were won, tied and lost."""

    wins: int
    ties: int
    losses: int


def tally(gains: Doubles) -> Tally:
    """Count the gains that are positive, zero and negative."""
    wins, losses = int((gains > TIE).sum()), int((gains < -TIE).sum())
    return Tally(wins, len(gains) - wins - losses, losses)


def _varies(differences: Doubles) -> bool:
    """Return whether the differences vary. An sd of zero from a few splits does not mean certainty."""
    return bool(np.ptp(differences) > TIE)


def half_interval(differences: Doubles) -> float:
    """Return half the width of Student's 95% confidence interval for the mean difference."""
    if not _varies(differences):
        return math.nan
    return float(stats.t.isf(ALPHA / 2, len(differences) - 1) * stats.sem(differences))


def corrected_p_of_gain(gains: Doubles, test_to_train: float, least_sd: float = 0) -> Doubles:
    """Return the one-sided p-values of Nadeau and Bengio's corrected t-test for overlapping splits.

    `gains` has a row for each of J splits and a column for each test. The variance of a mean is taken to be (1/J +
    n_test/n_train) s², and not s²/J.
    """
    sd = np.maximum(gains.std(axis=0, ddof=1), least_sd)
    standard_error = sd * math.sqrt(1 / len(gains) + test_to_train)
    return stats.t.sf(gains.mean(axis=0) / standard_error, len(gains) - 1)


def corrected_p(differences: Doubles, test_to_train: float) -> float:
    """Return the two-sided p-value of Nadeau and Bengio's corrected t-test."""
    if len(differences) > 1 and np.abs(differences).max() <= TIE:
        return 1.0
    if not _varies(differences):
        return math.nan
    return float(2 * corrected_p_of_gain(np.column_stack([differences, -differences]), test_to_train).min())


def signed_rank_p(differences: Doubles) -> float:
    """Return the two-sided p-value of Wilcoxon's signed-rank test. Zeros are left out, and infinities rank highest."""
    others = np.round(differences[np.abs(differences) > TIE], 9)  # Rounding lets equal differences share a rank.
    sizes = column_ranks(np.abs(others))
    if len(others) > _MOST_EXACT:
        return float(stats.wilcoxon(np.sign(others) * sizes, method="approx", correction=False).pvalue)
    # SciPy's exact test ignores ties, and which method it then falls back on depends on its version.
    doubled = np.rint(2 * sizes).astype(int)  # Tied ranks can be halves.
    chances = np.ones(1)  # the null distribution of the sum of the positive ranks
    for size in doubled:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller = min(doubled[others > 0].sum(), doubled[others < 0].sum())
    return min(2 * float(chances[: smaller + 1].sum()), 1)


def holm(p_values: Sequence[float]) -> Doubles:
    """Return Holm's adjusted p-values. A NaN stays NaN, and still counts as a comparison."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)  # NaNs sort last.
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def ranks(losses: ArrayLike) -> Doubles:
    """Rank the losses from 1 for the lowest. Losses within `TIE` of each other share their mean rank."""
    distinct, positions = np.unique(np.minimum(np.asarray(losses, float), _HUGE), return_inverse=True)
    levels = np.cumsum(np.diff(distinct, prepend=-np.inf) > TIE)
    return column_ranks(levels[positions])


def column_ranks(values: Array) -> Doubles:
    """Rank each column from 1. Ties share their mean rank, and a missing value stays NaN."""
    return stats.rankdata(np.asarray(values, float), axis=0, nan_policy="omit")


def quantile_ranks(values: Array) -> Doubles:
    """Return each value's rank in its column, on a scale from 0 to 1."""
    return (column_ranks(values) - 0.5) / len(values)


def centred_ranks(values: Array) -> Doubles:
    """Return each value's rank in its column, minus the column's mean rank. A missing value gets 0."""
    n_present = np.count_nonzero(~np.isnan(values), axis=0)
    return np.nan_to_num(column_ranks(values) - (n_present + 1) / 2)


class Friedman(NamedTuple):
    """The result of Friedman's test of whether methods have the same average rank."""

    statistic: float
    p: float
    critical_difference: float  # the least difference in average rank that Nemenyi's test finds significant


def friedman(table: Doubles) -> Friedman:
    """Run Friedman's test on a table of ranks, data sets × methods.

    SciPy's function is not used because it refuses two methods, and gives NaN when all methods tie.
    """
    n_datasets, n_methods = table.shape
    centred = table - (n_methods + 1) / 2
    spread = (centred**2).sum()  # Ties shrink this sum, which corrects for them.
    statistic = (n_methods - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    p = stats.chi2.sf(statistic, n_methods - 1)
    if n_methods == 2 and spread:
        # Its exact form is then the sign test. χ² would call five wins in five significant, at 0.025 for 0.0625.
        p = stats.binomtest(int((centred[:, 0] < 0).sum()), np.count_nonzero(centred[:, 0])).pvalue
    q = stats.studentized_range.isf(ALPHA, n_methods, np.inf) / math.sqrt(2)
    return Friedman(float(statistic), float(p), float(q * math.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets))))


def indistinct(sorted_ranks: Doubles, test: Friedman) -> list[range]:
    """Return the longest ranges of consecutive methods among which no difference is significant."""
    if test.p >= ALPHA:  # Nemenyi's test only follows a significant Friedman test.
        return [range(len(sorted_ranks))]
    stretches: list[range] = []
    for start, stop in enumerate(np.searchsorted(sorted_ranks, sorted_ranks + test.critical_difference)):
        if stop - start > 1 and not (stretches and stop <= stretches[-1].stop):
            stretches.append(range(start, stop))
    return stretches
