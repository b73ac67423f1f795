"""What the paper's classifiers and regressors share: all but the loss, and the coding of the target."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from hetbench.boosting.compiled.driver import PROJECTIONS, Recipe, boost
from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.learner import UNROTATED
from hetbench.boosting.compiled.wide import RowSpaceSum, norm_ratios
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.kernels.layout import Scaling, VaryingColumns, padded
from hetbench.kernels.row_space import RowSpace, is_wide, rank


def check_not_negative(value: Any, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}.")
    return float(value)


def check_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


class PaperBooster(ABC):
    """Algorithm 1, with the kind of target and the choice of η left open.

    The truth is y as `_training_data` gives it: samples × classes indicators, or numbers.
    """

    projection: str
    learning_rate: float
    n_estimators: int
    max_iter: int
    random_state: Any
    loss_: str
    _scaling: Scaling
    _space: RowSpace | None
    _ensemble: TanhSum | RowSpaceSum

    # From the base of the classifiers, or of the regressors.
    _training_data: Callable[..., tuple[Array, Array]]
    _test_data: Callable[..., Array]
    _varying: VaryingColumns

    @abstractmethod
    def _settle_coding(self, truth: Array) -> None:
        """Sets `loss_`, and whatever else `_targets` needs."""

    @abstractmethod
    def _targets(self, truth: Array) -> Floats:
        """Outputs × samples, padded, as the loss reads them."""

    def _check_settings(self) -> None:
        check_choice(self.projection, "projection", PROJECTIONS)
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate < math.inf):
            raise ValueError(f"learning_rate must be a finite number above 0, not {self.learning_rate!r}.")
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Array, Recipe]:
        """The inputs × samples to boost on, the truth, and the checked settings.

        The inputs are the standardised features or, if `_space` is set, their coordinates in it.
        """
        self._check_settings()
        features, truth = self._training_data(X, y)
        self._settle_coding(truth)
        self._scaling = Scaling.of(features)
        standardised = self._scaling.apply(features)
        inputs, (n, d) = standardised, features.shape
        self._space = None
        if self.projection != "subspace" and is_wide(n, d):  # subspaces are tied to the features' own axes
            self._space = RowSpace.of(standardised[:, :n])
            inputs = padded(self._space.coordinates)
        recipe = Recipe(
            projection=self.projection,
            loss=self.loss_,
            n_features=d,
            rank=len(inputs) if self._space or self.projection == "none" else rank(inputs),
            n_rounds=int(self.n_estimators),
            shrinkage=float(self.learning_rate),
            max_iter=int(self.max_iter),
            in_row_space=self._space is not None,
            norm_ratios=norm_ratios(standardised[:, :n]) if self._space and self.projection == "none" else UNROTATED,
        )
        return inputs, truth, recipe

    def _boost(self, X: Floats, truth: Array, recipe: Recipe, eta: float, rng: np.random.Generator) -> Self:
        (learners,) = boost(X, self._targets(truth), len(truth), recipe, [eta], rng)
        self._ensemble = RowSpaceSum.of(learners, self._space, rng) if self._space else learners
        self.n_iter_ = recipe.n_rounds
        return self

    def _scores(self, X: ArrayLike) -> Doubles:
        features = self._test_data(X)
        return self._ensemble.scores(self._scaling.apply(features), len(features))

    def _staged_scores(self, X: ArrayLike) -> Iterator[Doubles]:
        features = self._test_data(X)
        return self._ensemble.staged_scores(self._scaling.apply(features), len(features))

    @property
    def feature_importances_(self) -> Doubles:
        """Each learner's |a|, shared among its standardised features in proportion to |w|. Sums to 1."""
        check_is_fitted(self)
        varies = self._scaling.inverse_sd > 0
        totals = self._ensemble.importances(len(varies)) * varies
        return self._varying.restore(totals / totals.sum() if totals.any() else totals)
