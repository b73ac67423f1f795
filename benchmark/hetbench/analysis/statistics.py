"""Tests and intervals, on plain arrays. NaN stands for a value that the data cannot give."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from hetbench.analysis.scores.scoreboard import TIE
from hetbench.core.arrays import Doubles

ALPHA = 0.05
_MOST_EXACT = 50  # differences, up to which Wilcoxon's test is exact
_HUGE = 1e300  # stands for infinity, whose difference from itself is undefined


class Tally(NamedTuple):
    wins: int
    ties: int
    losses: int


def tally(gains: Doubles) -> Tally:
    wins, losses = int((gains > TIE).sum()), int((gains < -TIE).sum())
    return Tally(wins, len(gains) - wins - losses, losses)


def _varies(differences: Doubles) -> bool:
    """Not with one split, nor with a constant difference, whose sd of zero is chance and not certainty."""
    return bool(np.ptp(differences) > TIE)


def half_interval(differences: Doubles) -> float:
    """Half the width of Student's 95% interval for the mean."""
    if not _varies(differences):
        return math.nan
    return float(stats.t.isf(ALPHA / 2, len(differences) - 1) * stats.sem(differences))


def corrected_p_of_gain(gains: Doubles, test_to_train: float, least_sd: float = 0) -> Doubles:
    """Nadeau and Bengio's t-test for J overlapping splits, one-sided. `gains` has a row a split, and a column a test.

    The variance of the mean is (1/J + n_test/n_train) s², and not s²/J.
    """
    sd = np.maximum(gains.std(axis=0, ddof=1), least_sd)
    standard_error = sd * math.sqrt(1 / len(gains) + test_to_train)
    return stats.t.sf(gains.mean(axis=0) / standard_error, len(gains) - 1)


def corrected_p(differences: Doubles, test_to_train: float) -> float:
    """The same test, two-sided."""
    if len(differences) > 1 and np.abs(differences).max() <= TIE:
        return 1.0
    if not _varies(differences):
        return math.nan
    return float(2 * corrected_p_of_gain(np.column_stack([differences, -differences]), test_to_train).min())


def signed_rank_p(differences: Doubles) -> float:
    """Return the two-sided p-value of Wilcoxon's signed-rank test. Zeros are left out, and infinities rank highest."""
    others = np.round(differences[np.abs(differences) > TIE], 9)  # rounding lets equal differences share a rank
    sizes = stats.rankdata(np.abs(others))
    if len(others) > _MOST_EXACT:
        return float(stats.wilcoxon(np.sign(others) * sizes, method="approx", correction=False).pvalue)
    # SciPy's exact test ignores ties, and which method it then falls back on depends on its version.
    doubled = np.rint(2 * sizes).astype(int)  # tied ranks can be halves
    chances = np.ones(1)  # of each sum of the positive ranks, when every sign is equally likely
    for size in doubled:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller = min(doubled[others > 0].sum(), doubled[others < 0].sum())
    return min(2 * float(chances[: smaller + 1].sum()), 1)


def holm(p_values: Sequence[float]) -> Doubles:
    """Holm's adjusted p-values. A NaN stays one, and still counts as a comparison."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)  # NaNs last
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def ranks(losses: ArrayLike) -> Doubles:
    """Rank the losses from 1 for the lowest. Ties share the mean of their ranks, and so do infinite losses."""
    values = np.minimum(np.asarray(losses, float), _HUGE)
    gaps = values[:, None] - values
    return (gaps > TIE).sum(axis=1) + ((np.abs(gaps) <= TIE).sum(axis=1) + 1) / 2


class Friedman(NamedTuple):
    statistic: float
    p: float
    critical_difference: float  # Nemenyi's


def friedman(table: Doubles) -> Friedman:
    """From ranks, data sets × methods. SciPy's own function refuses two methods, and gives NaN when all tie."""
    n_datasets, n_methods = table.shape
    centred = table - (n_methods + 1) / 2
    spread = (centred**2).sum()  # ties shrink it, which is the correction for them
    statistic = (n_methods - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    p = stats.chi2.sf(statistic, n_methods - 1)
    if n_methods == 2 and spread:
        # Its exact form is then the sign test. χ² would call five wins in five significant, at 0.025 for 0.0625.
        p = stats.binomtest(int((centred[:, 0] < 0).sum()), np.count_nonzero(centred[:, 0])).pvalue
    q = stats.studentized_range.isf(ALPHA, n_methods, np.inf) / math.sqrt(2)
    return Friedman(float(statistic), float(p), float(q * math.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets))))


def indistinct(sorted_ranks: Doubles, test: Friedman) -> list[range]:
    """The longest stretches of methods that the tests cannot tell apart."""
    if test.p >= ALPHA:  # Nemenyi's test only follows a significant Friedman test
        return [range(len(sorted_ranks))]
    stretches: list[range] = []
    for start, stop in enumerate(np.searchsorted(sorted_ranks, sorted_ranks + test.critical_difference)):
        if stop - start > 1 and not (stretches and stop <= stretches[-1].stop):
            stretches.append(range(start, stop))
    return stretches
