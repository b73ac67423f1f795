"""The fitted model, a sum of learners, and its scores on new samples."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench.auto.chain import Learner
from hetbench.auto.views import Viewer, Views
from hetbench.boosting.layout import Doubles

# Always a whole block, padded if need be: a sample's score then never depends on how many others come with it.
_BLOCK = 256


def weighted_learners(chains: list[list[list[Learner]]], weights: Doubles) -> list[Learner]:
    """The learners of Σ weights[c, s]·(chain c stopped after stage s): each counts in its own and all later stages."""
    learners: list[Learner] = []
    for stages, chain_weights in zip(chains, weights, strict=True):
        for s, stage in enumerate(stages):
            if (weight := float(chain_weights[s:].sum())) > 0:
                learners += [learner._replace(values=weight * learner.values) for learner in stage]
    return learners


class Ensemble(NamedTuple):
    viewer: Viewer
    training: Views  # where radial learners find their centres
    learners: list[Learner]
    n_outputs: int

    def scores(self, X: NDArray[Any]) -> Doubles:
        """Samples × outputs, from samples × features."""
        scores = np.empty((len(X), self.n_outputs))
        for start in range(0, len(X), _BLOCK):
            rows = X[start : start + _BLOCK]
            views = self.viewer.apply(np.pad(rows, ((0, _BLOCK - len(rows)), (0, 0)), "edge"))
            sums = np.zeros((_BLOCK, self.n_outputs))
            for learner in self.learners:
                sums += learner.predict(views, self.training)
            scores[start : start + _BLOCK] = sums[: len(rows)]
        return scores
