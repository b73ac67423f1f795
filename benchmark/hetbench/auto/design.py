"""The one configuration that serves all data. Only the ablation and the tests use another."""

from typing import NamedTuple

import numpy as np

from hetbench.auto.radial import RadialFitter
from hetbench.auto.trees import TreeFitter
from hetbench.auto.views import DAMPED_RANKED, DAMPED_STANDARD, RANKED, STANDARD
from hetbench.boosting.layout import Doubles

ROUNDS = 300  # every chain's length is a share of this, so the cost of a fit is proportional to it
STAGES = 4  # the places at which a chain may be stopped, equally far apart
FOLDS = 5


class Kind(NamedTuple):
    fitter: RadialFitter | TreeFitter
    length: float  # as a share of the rounds
    first_step: float
    last_step: float

    def steps(self, rounds: float) -> Doubles:
        """Stages × rounds of shrinkage. It grows, so that a chain stopped early still averages many learners."""
        count = max(round(self.length * rounds / STAGES), 1)
        return np.geomspace(self.first_step, self.last_step, STAGES * count).reshape(STAGES, count)


class Design(NamedTuple):
    rounds: int = ROUNDS
    # Radial chains whose subspaces owe nothing to the labels.
    blind: tuple[Kind, ...] = (
        Kind(RadialFitter((DAMPED_STANDARD, DAMPED_RANKED)), 1, 0.05, 1),
        Kind(RadialFitter((STANDARD, RANKED)), 0.5, 0.05, 1),
    )
    trees: Kind = Kind(TreeFitter(), 0.7, 0.005, 0.05)
    # Chains that favour the features on which the trees gained most.
    focused: tuple[Kind, ...] = (Kind(RadialFitter((STANDARD, RANKED), centres=1.5), 0.2, 0.1, 1),)
