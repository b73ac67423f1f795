"""A booster whose learners all have one size, tuned together with η. It tests whether mixing sizes helps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hetbench.boosting.cross_validated import HetBoostClassifierCV
from hetbench.boosting.recipe import Recipe
from hetbench.core.arrays import Doubles

N_SIZES = 4


class OneSizeClassifierCV(HetBoostClassifierCV):
    """A booster that cross-validates one size k for all its learners, and stores it as `size_`.

    The sizes tried are spaced geometrically from 1 to half the rank, which is the range of the paper's draws. A grid in
    a suite file could not adapt to the rank, and would repeat the search for η inside each of its own folds.
    """

    def _search(self, recipe: Recipe, fold_scores: Callable[[Recipe], Doubles]) -> tuple[Recipe, Doubles]:
        if self.sizes != "exponential" or self.projection == "none":
            raise ValueError("This booster chooses its own k. Leave out sizes, and give it a projection.")
        sizes = np.unique(np.geomspace(1, max(recipe.rank / 2, 1), N_SIZES).round().astype(int)).tolist()
        scores = [fold_scores(replace(recipe, sizes=size)) for size in sizes]
        best_scores = [np.ma.masked_invalid(each).mean(axis=0).filled(-np.inf).max() for each in scores]
        best = int(np.round(best_scores, 12).argmax())  # A tie goes to the smaller size.
        self.size_ = sizes[best]
        return replace(recipe, sizes=self.size_), scores[best]
