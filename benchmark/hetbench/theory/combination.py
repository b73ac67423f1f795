"""A fitted booster in the form that the theorems need: a convex combination of learners with values in [−1, 1].

The learners form the class {a·tanh(w·x + v) + b : |a| + |b| ≤ 1}. This module bounds the Rademacher width of that class
from above, and estimates it from below.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from hetbench.boosting.classifier import PaperClassifier
from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.wide import RowSpaceSum
from hetbench.core.arrays import Doubles
from hetbench.theory.widths import WidthEstimate, check_count, estimate_of, random_signs

_STEEPNESS = 1e6  # This makes tanh almost the sign function, while the learner stays in the class.


def log_dichotomies(most: int, n: int) -> Doubles:
    """Return ln N for each k from 0 to `most`, where N bounds the ways in which half-spaces of R^k label n points.

    By Cover's theorem, N = 2·Σ_{i≤k} C(n − 1, i).
    """
    i = np.arange(1.0, min(most, n - 1) + 1)
    log_binomials = np.append(0, np.cumsum(np.log((n - i) / i)))  # `gammaln` would lose precision at large n.
    return np.pad(np.log(2) + np.logaddexp.accumulate(log_binomials), (0, most - len(i)), "edge")


def learner_width_bound(k: ArrayLike, n: int) -> Doubles:
    """Bound the Rademacher width of the paper's learners in k dimensions, on any n points, by min(1, √(2 ln N / n)).

    As tanh z = ½∫ sign(tanh z − t) dt over [−1, 1], a learner is a convex combination of ±1 half-spaces, whatever its
    w. Cover's count N of half-spaces and Massart's lemma do the rest. With Q outputs, the same number bounds the width
    of Theorem 5's projected class on nQ points, because √(n ln N) is concave in n.

    Parameters
    ----------
    k : int or array-like of int
        The dimension that a learner sees, at least 1.
    n : int
        The number of points.

    Returns
    -------
    bound : ndarray of the shape of k
        Between 0 and 1.

    Examples
    --------
    >>> from hetbench.theory import learner_width_bound
    >>> learner_width_bound([8, 166], 1000).round(3)
    array([0.301, 0.945])
    """
    sizes = np.asarray(k)
    check_count(n, "n")
    if not sizes.size or sizes.dtype.kind not in "iu" or sizes.min() < 1:
        raise ValueError("k must be one or more whole numbers of at least 1.")
    return np.minimum(np.sqrt(2 * log_dichotomies(int(sizes.max()), n)[sizes] / n), 1)


def learner_width_estimate(X: Doubles, draws: int, rng: np.random.Generator) -> WidthEstimate:
    """Estimate the learners' Rademacher width on the rows of X from below.

    For each draw of random signs, least squares finds a learner that correlates well with them, though not the best
    one.
    """
    spread = X.std(axis=0)
    design = np.column_stack([(X - X.mean(axis=0)) / np.where(spread > 0, spread, 1), np.ones(len(X))])
    signs = random_signs(rng, (len(X), draws))
    fitted = design @ np.linalg.lstsq(design, signs)[0]
    return estimate_of((signs * np.tanh(_STEEPNESS * fitted)).mean(axis=0))


def _tanh_learners(booster: Any) -> TanhSum | RowSpaceSum:
    """Return the booster's fitted ensemble, or raise ValueError if the theory does not cover it."""
    if not isinstance(booster, PaperClassifier):
        raise ValueError(
            f"Expected a HetBoostClassifier or HetBoostClassifierCV, not {type(booster).__name__}: "
            "the theory is worked out only for the paper's tanh learners, on classes and labels."
        )
    check_is_fitted(booster)
    if not isinstance(booster._ensemble, TanhSum | RowSpaceSum):
        raise ValueError("The theory is worked out only for the paper's tanh learners. Fit with base_learner=None.")
    return booster._ensemble


def learner_ranges(booster: Any) -> Doubles:
    """Return each learner's largest possible magnitude, ε(|a| + |b|), taking the maximum over the outputs."""
    ensemble = _tanh_learners(booster)
    return (np.abs(ensemble.a, dtype=float) + np.abs(ensemble.b, dtype=float)).max(axis=0)


@dataclass(frozen=True, eq=False)
class ConvexCombination:
    """A booster as F / scale = Σ_t weights_t·h_t, where h_t maps sizes_t dimensions into [−1, 1]. Make one with `of`.

    Parameters
    ----------
    weights : ndarray of shape (n_rounds,)
        Each learner's share of the scale. They sum to 1.
    sizes : ndarray of shape (n_rounds,)
        The dimension k that each learner sees.
    scale : float
        Σ ε(|a| + |b|) over the rounds, taking each round's largest output.
    m : int
        The number of base classes: one for each projection drawn, or one in all without projections.
    n_features : int
        The number of features of the data.
    n_outputs : int
        1 for the logistic and exponential losses, and otherwise the number of classes or labels.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from hetbench import HetBoostClassifier, theory
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> booster = HetBoostClassifier(n_estimators=50, random_state=0).fit(X, y)
    >>> combination = theory.ConvexCombination.of(booster)
    >>> combination.m
    50
    >>> combination.elementwise_complexity(len(X)) < combination.worst_case_complexity(len(X))
    True
    """

    weights: Doubles
    sizes: NDArray[np.int64]
    scale: float
    m: int
    n_features: int
    n_outputs: int

    @classmethod
    def of(cls, booster: Any) -> Self:
        """Normalise a fitted booster.

        Parameters
        ----------
        booster : HetBoostClassifier or HetBoostClassifierCV
            Fitted. The automatic booster has other learners, which these bounds do not cover.

        Returns
        -------
        combination : ConvexCombination
            Its learners' weights and sizes.
        """
        ranges = learner_ranges(booster)
        if booster.sampling == "guided":
            raise ValueError(
                "The bounds need subspaces that are drawn without looking at y. Fit with sampling='uniform'."
            )
        if not ranges.any():
            raise ValueError("Every learner of this booster is zero, so it cannot be normalised.")
        return cls(
            weights=ranges / ranges.sum(),
            sizes=booster._ensemble.sizes.copy(),
            scale=float(ranges.sum()),
            m=1 if booster.projection == "none" else len(ranges),
            n_features=booster.n_features_in_,
            n_outputs=len(booster._ensemble.a),
        )

    def elementwise_complexity(self, n: int) -> float:
        """Average the learners' width bounds, by weight.

        Parameters
        ----------
        n : int
            The number of points.

        Returns
        -------
        complexity : float
            The paper's element-wise complexity, an infimum, is at most this.
        """
        return float(self.weights @ learner_width_bound(self.sizes, n))

    def worst_case_complexity(self, n: int) -> float:
        """Take the largest of the learners' width bounds.

        Parameters
        ----------
        n : int
            The number of points.

        Returns
        -------
        complexity : float
            What a bound that ignores the weights has to use.
        """
        return float(learner_width_bound(self.sizes.max(), n))
