"""The Rademacher width of the base class {a·tanh(w·x + v) + b : |a| + |b| ≤ 1}, from above and from below."""

import numpy as np
from numpy.typing import ArrayLike

from hetbench.theory._checks import Doubles, check_count
from hetbench.theory.widths import Estimate, estimate_of, random_signs

_STEEPNESS = 1e6  # tanh is then all but a sign, and the learner is still in the class


def log_dichotomies(most: int, n: int) -> Doubles:
    """ln N for k = 0…`most`, where half-spaces of R^k label n points in at most N = 2·Σ_{i≤k} C(n − 1, i) ways."""
    i = np.arange(1.0, min(most, n - 1) + 1)
    log_binomials = np.append(0, np.cumsum(np.log((n - i) / i)))  # gammaln would cancel badly at large n
    return np.pad(np.log(2) + np.logaddexp.accumulate(log_binomials), (0, most - len(i)), "edge")


def learner_width_bound(k: ArrayLike, n: int) -> Doubles:
    """min(1, √(2 ln N / n)): an upper bound on the Rademacher width of learners in k dimensions, on any n points.

    As tanh z = ½∫ sign(tanh z − t) dt over [−1, 1], a learner is a convex combination of ±1 half-spaces, whatever its
    w. Cover's count N of half-spaces and Massart's lemma do the rest. With Q outputs, the same number bounds the width
    of Theorem 5's projected class on nQ points, because √(n ln N) is concave in n. The result has the shape of k.
    """
    sizes = np.asarray(k)
    check_count(n, "n")
    if not sizes.size or sizes.dtype.kind not in "iu" or sizes.min() < 1:
        raise ValueError("k must be one or more whole numbers of at least 1.")
    return np.minimum(np.sqrt(2 * log_dichotomies(int(sizes.max()), n)[sizes] / n), 1)


def learner_width_estimate(X: Doubles, draws: int, rng: np.random.Generator) -> Estimate:
    """A lower estimate on the rows of X: least squares finds a good learner for each draw of signs, not the best."""
    spread = X.std(axis=0)
    design = np.column_stack([(X - X.mean(axis=0)) / np.where(spread > 0, spread, 1), np.ones(len(X))])
    signs = random_signs(rng, (len(X), draws))
    fitted = design @ np.linalg.lstsq(design, signs)[0]
    return estimate_of((signs * np.tanh(_STEEPNESS * fitted)).mean(axis=0))
