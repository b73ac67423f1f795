"""A fitted booster as the theorems see it: a convex combination of learners with values in [−1, 1]."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from hetbench.theory._checks import Doubles
from hetbench.theory.learners import learner_width_bound


def learner_ranges(booster: Any) -> Doubles:
    """ε(|a| + |b|) for each round; with several outputs, the largest."""
    check_is_fitted(booster)
    if not hasattr(booster, "_ensemble"):
        raise ValueError(f"Expected a HetBoostClassifier or HetBoostClassifierCV, not {type(booster).__name__}.")
    ensemble = booster._ensemble
    return (np.abs(ensemble.a, dtype=float) + np.abs(ensemble.b, dtype=float)).max(axis=0)


@dataclass(frozen=True, eq=False)
class ConvexCombination:
    """F / scale = Σ_t weights_t·h_t, where h_t maps sizes_t dimensions into [−1, 1]. Make one with `of`."""

    weights: Doubles
    sizes: NDArray[np.int64]
    scale: float
    m: int  # base classes: one for each projection drawn, or one in all without projections
    n_features: int
    n_outputs: int

    @classmethod
    def of(cls, booster: Any) -> Self:
        """From a fitted HetBoostClassifier or HetBoostClassifierCV."""
        ranges = learner_ranges(booster)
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
        """The weighted mean of the learners' width bounds on n points. The paper's infimum is at most this."""
        return float(self.weights @ learner_width_bound(self.sizes, n))

    def worst_case_complexity(self, n: int) -> float:
        """The largest of the learners' width bounds on n points."""
        return float(learner_width_bound(self.sizes.max(), n))
