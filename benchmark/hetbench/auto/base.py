"""The steps of fitting and scoring that the automatic classifier and regressor share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.auto.columns import CategoryCoder
from hetbench.auto.combining import Blend, Scores, candidate_weights
from hetbench.auto.feature_views import ViewMaker
from hetbench.auto.inputs import Inputs
from hetbench.auto.learners import candidates
from hetbench.auto.rows import TrainingRows, held_out_folds, inner_folds, rows_to_fit
from hetbench.core.arrays import Array, Doubles, Indices
from hetbench.core.seeds import generator
from hetbench.fitting.classifiers import one_blas_thread
from hetbench.fitting.losses import NewtonLoss
from hetbench.kernels.layout import blocks

_GAPS_ALLOWED = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class HeldOutScores(NamedTuple):
    """The rows that were held out, and their scores from learners that had not seen their targets."""

    rows: Indices
    scores: Scores


class AutoBase(BaseEstimator):
    """The base of the automatic estimators. A subclass encodes y, chooses the loss, and makes the predictions."""

    raw_columns = True  # A run passes missing values and categories to this estimator without encoding them.

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def _checked(self, X: ArrayLike, y: ArrayLike, **checks_of_y: bool) -> tuple[Doubles, Array]:
        """Validate the training data, and return X with its categories replaced by numeric codes, and y."""
        self._categories = CategoryCoder.of(X)
        coded, target = validate_data(self, self._categories.coded(X), y, **checks_of_y, **_GAPS_ALLOWED)
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)  # This records the column names.
        if np.isnan(coded).all():
            raise ValueError("Every value of X is missing, so there is nothing to learn from.")
        return coded, target

    def _fit(self, coded: Doubles, truth: Array, groups: ArrayLike | None, sample_weight: ArrayLike | None) -> None:
        """Validate the groups and the weights, choose the rows to fit, and train on them."""
        units = None if groups is None else _group_codes(groups, coded)
        row_contents = coded if units is None else np.column_stack([coded, units])
        kept, row_weights = rows_to_fit(row_contents, truth, _checked_weights(sample_weight, coded))
        if len(kept) < 2:
            raise ValueError(self._ONE_ROW)
        rng = generator(self.random_state)
        order = rng.permutation(len(kept))  # The greedy trees take consecutive rows as a random sample.
        kept, row_weights = kept[order], row_weights[order]
        # The matrix products are small, so waking the BLAS threads of NumPy and SciPy would cost more than it saves.
        with one_blas_thread():
            self._train(coded[kept], truth[kept], row_weights, None if units is None else units[kept], rng)

    _ONE_ROW = "Only one sample has any weight, not counting its copies. Give at least two different rows."

    def _train(
        self, coded: Doubles, truth: Array, row_weights: Doubles, groups: Array | None, rng: np.random.Generator
    ) -> None:
        """Choose the loss and the strata for this task, and call `_fit_learners`."""
        raise NotImplementedError

    def _fit_learners(
        self,
        coded: Doubles,
        truth: Doubles,
        loss: NewtonLoss,
        strata: Array,
        row_weights: Doubles,
        groups: Array | None,
        rng: np.random.Generator,
    ) -> HeldOutScores:
        """Fit and weight the candidates, store their blend, and return its scores on the held-out rows."""
        all_folds = inner_folds(strata, groups, int(rng.integers(2**31)))
        n_levels = {at: len(levels) for at, levels in self._categories.levels.items()}
        self._inputs = Inputs.of(coded, n_levels, truth, row_weights)
        inputs = self._inputs.of_training_rows(coded, truth, row_weights, all_folds)
        self._view_maker = ViewMaker.of(inputs, self._inputs.spreads(inputs), rng)
        self._training = self._view_maker.apply(inputs)  # Kernel ridge regression looks up its centres here.
        views = *self._training, coded.T
        rows = TrainingRows.of(views, truth, row_weights, groups, self._inputs.sources, tuple(n_levels))

        folds = held_out_folds(all_folds, rows.has_groups)
        fitted, gains = self._candidates(rows, loss, folds, rng)
        self.feature_importances_ = gains / gains.sum() if gains.any() else gains

        at = np.concatenate(folds)
        self._blend = Blend.of(fitted, rows, at, loss, self._weigh)
        return HeldOutScores(at, self._blend.scores([candidate.held_out for candidate in self._blend.candidates]))

    # The ablation study overrides these two steps.
    _candidates = staticmethod(candidates)
    _weigh = staticmethod(candidate_weights)

    def _scores(self, X: ArrayLike) -> Scores:
        check_is_fitted(self)
        if self._categories.levels or hasattr(X, "columns"):  # Columns are coded by position, so check them first.
            if np.ndim(X) != 2:
                raise ValueError("X must be a table. Reshape your data: one row of a DataFrame is frame.iloc[[0]].")
            validate_data(self, X, reset=False, skip_check_array=True)
            coded = check_array(self._categories.coded(X), input_name="X", estimator=self, **_GAPS_ALLOWED)
        else:
            coded = validate_data(self, self._categories.coded(X), reset=False, **_GAPS_ALLOWED)
        width = max(len(self._inputs.sources) // 8, 512)
        by_block = [self._scores_of_candidates(coded[rows]) for rows in blocks(len(coded), width)]
        return self._blend.scores(list(np.concatenate(by_block, axis=1)))

    def _scores_of_candidates(self, coded: Doubles) -> list[Doubles]:
        views = *self._view_maker.apply(self._inputs.of_new_rows(coded)), coded.T
        return [candidate.predict(views, self._training) for candidate in self._blend.candidates]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _group_codes(groups: ArrayLike, X: Array) -> Array:
    units = check_array(groups, input_name="groups", ensure_2d=False, dtype=None)
    check_consistent_length(X, units)
    if units.ndim != 1 or any(unit is None for unit in units.tolist()):
        raise ValueError("groups must have one name or number for each row, with no missing values.")
    return np.unique(units.astype(str) if units.dtype == object else units, return_inverse=True)[1]


def _checked_weights(sample_weight: Any, X: Array) -> Doubles:
    if sample_weight is None or np.isscalar(sample_weight):
        sample_weight = np.full(len(X), 1 if sample_weight is None else sample_weight)
    weights = check_array(sample_weight, input_name="sample_weight", ensure_2d=False, dtype=np.float64)
    if weights.shape != (len(X),):
        raise ValueError(f"sample_weight has the shape {weights.shape}. Give one number for each of the {len(X)} rows.")
    if (weights < 0).any() or not weights.any():
        raise ValueError("Sample weights must not be negative, nor all zero.")
    return weights
