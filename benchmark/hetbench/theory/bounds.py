"""The generalisation bounds of Theorems 3 and 5 and Corollary 1, and the classical bound for a single class.

The learners' values lie in [−1, 1], so the paper's constant β is 1.
"""

from math import e, log, sqrt
from typing import NamedTuple

from hetbench.theory.combination import ConvexCombination, learner_width_bound
from hetbench.theory.widths import check_count, check_delta

THETA = 0.5  # the self-bounding exponent θ of the pick-all-labels loss (Example 4)


class GapBounds(NamedTuple):
    theorem_3: float
    theorem_3_empirical: float
    theorem_3_worst_case: float
    corollary_1: float
    single_class: float


def gap_bounds(combination: ConvexCombination, n: int, *, rho: float, delta: float = 0.05) -> GapBounds:
    """Bound a binary booster's true loss minus its training loss. A bound of 1 or more is vacuous.

    Parameters
    ----------
    combination : ConvexCombination
        A fitted booster with one output.
    n : int
        The number of training rows.
    rho : float
        The margin ρ of the ramp loss, above 0 and at most 1.
    delta : float, default=0.05
        The probability, strictly between 0 and 1, with which a bound may fail.

    Returns
    -------
    bounds : GapBounds
        A named tuple of five floats. Four bound the true ρ-ramp loss minus the training one:

        - `theorem_3`, the theorem's first inequality.
        - `theorem_3_empirical`, its second. The empirical width is not measured: it gets the same upper bound as the
          expected one, so only the other terms differ.
        - `theorem_3_worst_case`, the first inequality with the largest width in place of the weighted mean.
        - `single_class`, the classical Rademacher bound for the hull of all learners on all features.

        `corollary_1` bounds the true error rate minus the share of training margins up to ρ. It is computed as printed.
        With no projection, m = 1, and it is then smaller than Theorem 3 allows, so the paper's proof does not cover it.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from hetbench import HetBoostClassifier, theory
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> booster = HetBoostClassifier(n_estimators=50, random_state=0).fit(X, y)
    >>> bounds = theory.gap_bounds(theory.ConvexCombination.of(booster), len(X), rho=0.05)
    >>> 1 < bounds.theorem_3 < bounds.theorem_3_worst_case
    True
    """
    check_count(n, "n")
    check_delta(delta)
    if not 0 < rho <= 1:
        raise ValueError(f"rho must be above 0 and at most 1, not {rho!r}.")
    if combination.n_outputs > 1:
        raise ValueError("These bounds are for a booster with one output. For several, use multilabel_gamma.")
    width, m = combination.elementwise_complexity(n), combination.m
    union = sqrt(2 * (log(m) + 1) / n)
    rest = 4 * union / rho + sqrt(2 * log(e * n / delta) / n)
    all_features = float(learner_width_bound(combination.n_features, n))
    return GapBounds(
        theorem_3=2 * width / rho + rest,
        theorem_3_empirical=2 * (width + union) / rho + 3 * sqrt(2 * log(4 * n / delta) / n),
        theorem_3_worst_case=2 * combination.worst_case_complexity(n) / rho + rest,
        corollary_1=(2 * width + 8 * sqrt(2 * log(m) / n)) / rho + sqrt(2 * log(n / delta) / n),
        single_class=2 * all_features / rho + 2 * sqrt(2 * log(1 / delta) / n),
    )


def self_bounding_constant(q: int) -> float:
    """Return the self-bounding constant λ of the pick-all-labels loss, for rows with at most q labels."""
    return 2 * sqrt(q)


def largest_loss(Q: int, q: int) -> float:
    """Return B, a bound on the pick-all-labels loss for Q scores in [−1, 1] and rows with at most q labels.

    A label's loss is largest when its score is −1 and all the other scores are 1.
    """
    return q * log(1 + (Q - 1) * e**2)


def multilabel_gamma(combination: ConvexCombination, n: int, *, q: int, delta: float = 0.05) -> float:
    """Compute Theorem 5's Γ for the pick-all-labels loss.

    The true loss of F / scale exceeds its training loss L by at most K·(√(L·Γ) + Γ), for an unknown constant K.

    Parameters
    ----------
    combination : ConvexCombination
        A fitted booster with several outputs.
    n : int
        The number of training rows.
    q : int
        The most labels that a row can have: 1 for multi-class data.
    delta : float, default=0.05
        The probability, strictly between 0 and 1, with which a bound may fail.

    Returns
    -------
    gamma : float
        Γ.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from hetbench import HetBoostClassifier, theory
    >>> X, y = load_wine(return_X_y=True)
    >>> booster = HetBoostClassifier(n_estimators=50, random_state=0).fit(X, y)
    >>> combination = theory.ConvexCombination.of(booster)
    >>> theory.multilabel_gamma(combination, 10**6, q=1) < theory.multilabel_gamma(combination, len(X), q=1)
    True
    """
    check_count(n, "n")
    check_count(q, "q")
    check_delta(delta)
    if combination.n_outputs == 1:
        raise ValueError("Γ is for a booster with several outputs. For one, use gap_bounds.")
    if q > combination.n_outputs:
        raise ValueError(f"q must be at most the number of labels, {combination.n_outputs}, not {q}.")
    return gamma(combination.elementwise_complexity(n), combination.m, n, combination.n_outputs, q, delta)


def gamma(width: float, m: int, n: int, Q: int, q: int, delta: float) -> float:
    """Return Theorem 5's Γ for this width, m base classes, n rows, and Q labels of which a row has at most q."""
    complexity = sqrt(Q) * log(e * n * Q) ** 1.5 * (width + sqrt(log(m) / (n * Q))) + 1 / sqrt(n)
    return (self_bounding_constant(q) * complexity) ** (1 / (1 - THETA)) + 4 * largest_loss(Q, q) * log(n / delta) / n
