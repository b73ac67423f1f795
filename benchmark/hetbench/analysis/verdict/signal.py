"""The rule that decides whether the features carry signal. docs/reference/statistics.md explains it."""

import math
from dataclasses import dataclass

from hetbench.analysis.statistics import ALPHA

# With fewer permutations than this, the full permutation test can never be significant.
FEWEST_PERMUTATIONS = math.ceil(1 / ALPHA) - 1

# The fast permutation test and the test of the best score share the 5% of false claims.
FAST_TEST_LEVEL, SCORE_TEST_LEVEL = 0.045, 0.005
SCORE_TEST_ALONE_LEVEL = 0.025  # for a run that has no fast permutation test


@dataclass(frozen=True)
class Signal:
    """The evidence that the features predict the target. If there are batches, it is evidence within them.

    The *fast* permutation test uses a few simple models, and is part of every run on a user's data. The *full* one
    repeats the whole comparison on permuted targets, and is made only on request. Both p-values have the names of the
    verdict's columns.
    """

    signal_p: float  # of the fast permutation test, or of a validation's; NaN if the run has none
    best_score_p: float  # of a one-sided test that the best method's score is above chance
    n_permutations: int  # of the full permutation test
    n_permutations_as_good: int  # those whose best score was at least that of the real targets
    has_exact_permutations: bool = True  # false for rows in time order, whose neighbours may be correlated
    is_ruled_out: bool = False  # a safeguard found that no analysis of this data is safe
    is_validation: bool = False  # `signal_p` is of the chosen model on a test file, and is the only test

    @property
    def permutation_p(self) -> float:
        """The p-value of the full permutation test, or NaN if it was not made."""
        return (self.n_permutations_as_good + 1) / (self.n_permutations + 1) if self.n_permutations else math.nan

    @property
    def has_fast_test(self) -> bool:
        return not (self.is_validation or math.isnan(self.signal_p))

    @property
    def has_full_test(self) -> bool:
        """Whether the full permutation test had enough permutations to decide."""
        return self.n_permutations >= FEWEST_PERMUTATIONS

    @property
    def is_shown_without_full_test(self) -> bool:
        if self.is_validation:
            return self.signal_p <= ALPHA
        if not self.has_fast_test:
            return self.best_score_p <= SCORE_TEST_ALONE_LEVEL
        # The test of the best score takes the test rows for independent, which rows in time order are not.
        is_shown_by_scores = self.has_exact_permutations and self.best_score_p <= SCORE_TEST_LEVEL
        return self.signal_p <= FAST_TEST_LEVEL or is_shown_by_scores

    @property
    def is_shown_only_by_scores(self) -> bool:
        """Whether the methods' own scores show signal although the fast permutation test does not."""
        return not self.is_validation and self.signal_p > FAST_TEST_LEVEL and self.is_shown_without_full_test

    @property
    def is_shown(self) -> bool:
        if self.is_ruled_out:
            return False
        if not self.has_full_test:
            return self.is_shown_without_full_test
        # Only the fast test allows for correlated neighbours, so the full test cannot then overrule it.
        return self.permutation_p <= ALPHA and (self.has_exact_permutations or self.is_shown_without_full_test)
