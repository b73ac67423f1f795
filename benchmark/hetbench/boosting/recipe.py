"""The checked settings of a fit, and the random draws that follow from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hetbench.boosting.compiled.learner import NormRatios
from hetbench.boosting.draws import Sizes, draw_sizes, guided_subspaces, guiding_weights, uniform_subspaces
from hetbench.core.arrays import Doubles, Floats, Indices

PROJECTIONS = ("subspace", "gaussian", "none")
SAMPLINGS = ("uniform", "guided")


@dataclass(frozen=True)
class Recipe:
    projection: str
    loss: str
    n_features: int
    rank: int
    n_rounds: int
    shrinkage: float
    max_iter: int
    in_row_space: bool  # whether the inputs are coordinates, and not the features themselves
    norm_ratios: NormRatios
    sizes: Sizes
    size_exponent: float
    sampling: str
    base_learners: tuple[Any, ...]  # none stands for the tanh unit

    def draw_sizes(self, rng: np.random.Generator) -> Indices:
        if self.projection == "none":
            return np.full(self.n_rounds, self.n_features, np.int64)
        return draw_sizes(rng, self.sizes, self.n_rounds, self.rank, self.n_features)

    def draw_subspaces(self, rng: np.random.Generator, sizes: Indices, X: Floats, targets: Floats) -> Indices:
        """The features of every round, end to end. X and `targets` have a column for each sample to be fitted."""
        if self.sampling == "guided":
            return guided_subspaces(rng, sizes, guiding_weights(X, targets))
        return uniform_subspaces(rng, sizes, len(X))

    def complexities(self, sizes: Indices, n: int) -> Doubles:
        """What multiplies η·(a² + b²) in each round: by default √(k/n)."""
        return np.sqrt(sizes ** (2 * self.size_exponent) / n)
