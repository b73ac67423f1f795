"""The part of the paper's booster that its classifiers and regressors share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from threading import Event
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from hetbench.boosting.base_learners import base_learners
from hetbench.boosting.compiled.driver import boost
from hetbench.boosting.compiled.ensemble import TanhSum
from hetbench.boosting.compiled.learner import UNROTATED
from hetbench.boosting.compiled.wide import RowSpaceSum, norm_ratios
from hetbench.boosting.draws import Sizes, check_sizes
from hetbench.boosting.plain import boost_regressors
from hetbench.boosting.recipe import BINARY_LOSSES, PROJECTIONS, SAMPLINGS, Recipe
from hetbench.boosting.regressor_sum import RegressorSum
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.kernels.layout import Scaling, VaryingColumns, padded
from hetbench.kernels.row_space import RowSpace, is_wide, rank

_LARGEST_EXPONENT = 10  # This is larger than any useful value, and small enough to avoid overflow.


def check_not_negative(value: Any, name: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}.")
    return float(value)


def check_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


class PaperBooster(ABC):
    """The base class of Algorithm 1. Subclasses decide the kind of target and how the penalty η is chosen.

    `truth` is y as `_training_data` returns it: a samples × classes matrix of indicators, or a vector of numbers.
    """

    projection: str
    learning_rate: float
    n_estimators: int
    max_iter: int
    random_state: Any
    sizes: Sizes
    size_exponent: float
    sampling: str
    base_learner: Any
    loss_: str
    _scaling: Scaling
    _space: RowSpace | None
    _ensemble: TanhSum | RowSpaceSum | RegressorSum
    _already_scored: tuple[Array, Doubles] | None = None  # a fold's rows and scores, in the copy that a scorer gets

    # These come from `ClassifierBase` or `RegressorBase`.
    _training_data: Callable[..., tuple[Array, Array]]
    _test_data: Callable[..., Array]
    _varying: VaryingColumns

    @abstractmethod
    def _set_loss(self, truth: Array) -> None:
        """Set `loss_`, and whatever else `_targets` needs to encode this target."""

    @abstractmethod
    def _targets(self, truth: Array) -> Floats:
        """Return the target as a padded outputs × samples matrix, in the coding that the compiled loss expects."""

    def _check_settings(self) -> None:
        check_choice(self.projection, "projection", PROJECTIONS)
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate < math.inf):
            raise ValueError(f"learning_rate must be a finite number above 0, not {self.learning_rate!r}.")
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_sizes(self.sizes)
        if self.projection == "none" and self.sizes != "exponential":
            raise ValueError(
                "With projection='none' a learner sees every feature. Leave out sizes, or choose a projection."
            )
        if check_not_negative(self.size_exponent, "size_exponent") > _LARGEST_EXPONENT:
            raise ValueError(
                f"size_exponent must be at most {_LARGEST_EXPONENT}, not {self.size_exponent!r}. The paper's is 0.5."
            )
        check_choice(self.sampling, "sampling", SAMPLINGS)
        if self.sampling == "guided" and self.projection != "subspace":
            raise ValueError(
                f"sampling='guided' chooses features, so it needs projection='subspace', not {self.projection!r}."
            )

    def _prepare(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Array, Recipe]:
        """Validate the data and the settings, and return the inputs × samples matrix, the truth and the recipe.

        The inputs are the standardised features or, if `_space` is set, the samples' coordinates in the row space.
        """
        self._check_settings()
        regressors = base_learners(self.base_learner)
        features, truth = self._training_data(X, y)
        self._set_loss(truth)
        self._scaling = Scaling.of(features)
        standardised = self._scaling.apply(features)
        inputs, (n, d) = standardised, features.shape
        self._space = None
        # Subspaces and regressors such as trees are not invariant to rotation, so they cannot use the row space.
        is_tied_to_axes = self.projection == "subspace" or bool(regressors)
        if is_wide(n, d) and not is_tied_to_axes:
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
            sizes=self.sizes,
            size_exponent=float(self.size_exponent),
            sampling=self.sampling,
            base_learners=regressors,
        )
        return inputs, truth, recipe

    def _ensembles(
        self,
        X: Floats,
        truth: Array,
        recipe: Recipe,
        etas: Sequence[float],
        rng: np.random.Generator,
        cancelled: Event | None = None,
    ) -> Sequence[TanhSum | RegressorSum]:
        """Fit one ensemble for each η, all with the same random draws."""
        targets, n = self._targets(truth), len(truth)
        if not recipe.base_learners:
            return boost(X, targets, n, recipe, etas, rng, cancelled)
        Y = targets[:, :n].T
        if recipe.loss in BINARY_LOSSES:  # The compiled losses take ±1, and those in NumPy take 0 and 1.
            Y = Y.clip(0)
        seed, data = rng.integers(2**63), (X[:, :n], Y)
        return [boost_regressors(*data, recipe, eta, np.random.default_rng(seed), cancelled) for eta in etas]

    def _boost(self, X: Floats, truth: Array, recipe: Recipe, eta: float, rng: np.random.Generator) -> Self:
        """Fit the final ensemble with this η, and store it."""
        (learners,) = self._ensembles(X, truth, recipe, [eta], rng)
        self._ensemble = learners
        if self._space and isinstance(learners, TanhSum):
            self._ensemble = RowSpaceSum.of(learners, self._space, rng)
        self.n_iter_ = recipe.n_rounds
        return self

    def _scores(self, X: ArrayLike) -> Doubles:
        if self._already_scored and X is self._already_scored[0]:
            return self._already_scored[1].copy()
        features = self._test_data(X)
        return self._ensemble.scores(self._scaling.apply(features), len(features))

    def _staged_scores(self, X: ArrayLike) -> Iterator[Doubles]:
        features = self._test_data(X)
        return self._ensemble.staged_scores(self._scaling.apply(features), len(features))

    @property
    def feature_importances_(self) -> Doubles:
        """The importance of each feature. The values sum to 1.

        Each learner's amplitude |a| is divided among its standardised features in proportion to their weights |w|.
        """
        check_is_fitted(self)
        varies = self._scaling.inverse_sd > 0
        totals = self._ensemble.importances(len(varies)) * varies
        return self._varying.restore(totals / totals.sum() if totals.any() else totals)
