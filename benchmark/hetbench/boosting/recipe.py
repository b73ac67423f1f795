"""The validated settings of a fit, and the random draws that depend on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hetbench.boosting.compiled.learner import NormRatios
from hetbench.boosting.draws import Sizes, draw_sizes, guided_subspaces, guiding_weights, uniform_subspaces
from hetbench.core.arrays import Doubles, Floats, Indices

PROJECTIONS = ("subspace", "gaussian", "none")
BINARY_LOSSES = ("exponential", "logistic")
SAMPLINGS = ("uniform", "guided")


@dataclass(frozen=True)
class Recipe:
    """The estimator's parameters and the facts about the data that one run of Algorithm 1 needs."""

    projection: str
    loss: str
    n_features: int
    rank: int
    n_rounds: int
    shrinkage: float
    max_iter: int
    in_row_space: bool  # whether the inputs are coordinates in the row space, and not the features themselves
    norm_ratios: NormRatios
    sizes: Sizes
    size_exponent: float
    sampling: str
    base_learners: tuple[Any, ...]  # empty for the paper's tanh learner

    def draw_sizes(self, rng: np.random.Generator) -> Indices:
        if self.projection == "none":
            return np.full(self.n_rounds, self.n_features, np.int64)
        return draw_sizes(rng, self.sizes, self.n_rounds, self.rank, self.n_features)

    def draw_subspaces(self, rng: np.random.Generator, sizes: Indices, X: Floats, targets: Floats) -> Indices:
        """Return the features of all rounds, concatenated. X and `targets` have a column for each training sample."""
        if self.sampling == "guided":
            return guided_subspaces(rng, sizes, guiding_weights(X, targets))
        return uniform_subspaces(rng, sizes, len(X))

    def complexities(self, sizes: Indices, n: int) -> Doubles:
        """Return the factor of η·(a² + b²) in each round's penalty, which by default is √(k/n)."""
        return np.sqrt(sizes ** (2 * self.size_exponent) / n)
