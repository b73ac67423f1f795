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


_PLAIN, _DAMPED = (STANDARD, RANKED), (DAMPED_STANDARD, DAMPED_RANKED)

DAMPED = Kind(RadialFitter(_DAMPED, shares=(0.15, 0.8), sharpness=(0.7, 5), penalty=1.5, centres=3.5), 1, 0.05, 1)
SMOOTH = Kind(RadialFitter(_PLAIN, shares=(0.3, 1), sharpness=(0.05, 0.5), penalty=0.1, centres=1), 0.2, 0.07, 1)
TREES = Kind(TreeFitter(_PLAIN, shares=(0.5, 1), penalty=10), 0.65, 0.01, 0.2)
FOCUSED = Kind(RadialFitter(_PLAIN, shares=(0.15, 0.8), sharpness=(0.7, 5), penalty=1.5, centres=1.5), 0.2, 0.1, 1)


class Design(NamedTuple):
    rounds: int = ROUNDS
    blind: tuple[Kind, ...] = (DAMPED, SMOOTH)  # radial chains whose subspaces owe nothing to the labels
    trees: Kind = TREES
    focused: Kind = FOCUSED  # favours the features on which the trees gained most
