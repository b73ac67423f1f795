"""What the automatic classifier and regressor share: from a user's table to a weighted sum of learners."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.auto.columns import Categories
from hetbench.auto.combining import LearnerSum, candidate_weights
from hetbench.auto.learners import Candidate, candidates
from hetbench.auto.rows import TrainingRows, held_out_folds, rows_to_fit
from hetbench.auto.views import Viewer
from hetbench.core.arrays import Array, Doubles, Indices
from hetbench.core.seeds import generator
from hetbench.kernels.classifiers import one_blas_thread
from hetbench.kernels.encoding import Encoder

_GAPS_ALLOWED = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class HeldOut(NamedTuple):
    rows: Indices
    scores: Doubles  # rows × outputs, from learners that had not seen those rows' targets


class AutoBase(BaseEstimator):
    """A subclass turns y into centred targets for least squares, and the scores back into predictions."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def _checked(self, X: ArrayLike, y: ArrayLike, **checks_of_y: bool) -> tuple[Doubles, Array]:
        """X with its categories as codes, and y."""
        self._categories = Categories.of(X)
        coded, target = validate_data(self, self._categories.coded(X), y, **checks_of_y, **_GAPS_ALLOWED)
        if np.isnan(coded).all():
            raise ValueError("Every value of X is missing, so there is nothing to learn from.")
        return coded, target

    def _fit(self, coded: Doubles, truth: Array, groups: ArrayLike | None, sample_weight: ArrayLike | None) -> None:
        units = None if groups is None else _group_codes(groups, coded)
        described = coded if units is None else np.column_stack([coded, units])
        kept, row_weights = rows_to_fit(described, truth, _checked_weights(sample_weight, coded))
        if len(kept) < 2:
            raise ValueError(self._ONE_ROW)
        encoder = Encoder(tuple(self._categories.levels), drop_constant=True)
        self._encoder = encoder.set_output(transform="default").fit(coded[kept])

        # The products are small: waking the threads of NumPy's and SciPy's BLAS in turn costs more than they save.
        with one_blas_thread():
            features = self._encoder.transform(coded[kept])
            self._train(features, truth[kept], row_weights, None if units is None else units[kept])

    _ONE_ROW = "Only one sample has any weight, not counting its copies. Give at least two different rows."

    def _train(self, features: Array, truth: Array, row_weights: Doubles, groups: Array | None) -> None:
        """Calls `_fit_learners`."""
        raise NotImplementedError

    def _fit_learners(
        self, features: Array, targets: Array, strata: Array, row_weights: Doubles, groups: Array | None
    ) -> HeldOut:
        rng = generator(self.random_state)
        folds = held_out_folds(strata, groups, int(rng.integers(2**31)))
        viewer = Viewer.of(features, rng)
        targets = np.ascontiguousarray(targets, np.float32)
        rows = TrainingRows(viewer.apply(features), targets, row_weights, groups is not None)

        found, gains = self._candidates(rows, folds, rng)
        held_out, at = np.array([candidate.held_out for candidate in found]), np.concatenate(folds)
        weights = self._weigh(held_out, targets[at], row_weights[at])
        learners = [learner.scaled(w) for c, w in zip(found, weights, strict=True) if w > 0 for learner in c.learners]
        self._ensemble = LearnerSum(viewer, rows.views, learners, targets.shape[1])
        shares = gains / gains.sum() if gains.any() else gains
        self.feature_importances_ = np.bincount(self._encoder.sources_, shares, self.n_features_in_)
        return HeldOut(at, np.tensordot(weights, held_out, 1))

    # The ablation replaces these two steps.
    def _candidates(
        self, rows: TrainingRows, folds: Sequence[Indices], rng: np.random.Generator
    ) -> tuple[list[Candidate], Doubles]:
        return candidates(rows, folds, rng)

    _weigh = staticmethod(candidate_weights)

    def _scores(self, X: ArrayLike) -> Doubles:
        check_is_fitted(self)
        if self._categories.levels or hasattr(X, "columns"):  # columns are coded by position, so check them first
            if np.ndim(X) != 2:
                raise ValueError("X must be a table. Reshape your data: one row of a DataFrame is frame.iloc[[0]].")
            validate_data(self, X, reset=False, skip_check_array=True)
        coded = validate_data(self, self._categories.coded(X), reset=False, **_GAPS_ALLOWED)
        return self._ensemble.scores(self._encoder.transform(coded))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _group_codes(groups: ArrayLike, X: Array) -> Array:
    units = check_array(groups, input_name="groups", ensure_2d=False, dtype=None)
    check_consistent_length(X, units)
    if units.ndim != 1 or any(unit is None for unit in units.tolist()):
        raise ValueError("groups must have one name or number for each row, and no gaps.")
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
