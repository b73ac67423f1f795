"""The booster with nothing to choose, as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.auto.columns import Categories
from hetbench.auto.combining import LearnerSum, LogOdds, candidate_weights
from hetbench.auto.learners import candidates
from hetbench.auto.rows import TrainingRows, held_out_folds, rows_to_fit
from hetbench.auto.views import Viewer
from hetbench.core.arrays import Array, Doubles
from hetbench.core.seeds import generator
from hetbench.kernels.classifiers import BoosterBase, all_or_nothing, one_blas_thread, probabilities, warns_of_weights
from hetbench.kernels.encoding import Encoder

_GAPS_ALLOWED = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class AutoHetBoostClassifier(BoosterBase):
    """A weighted sum of unlike learners, each penalised by its own complexity: kernel ridge fits and boosted trees.

    Scores on held-out rows decide how much each counts, and calibrate the probabilities. X may have gaps, text columns
    and pandas categories, and needs no scaling. y may be binary, multi-class, or a 0/1 matrix of labels.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=None
        Seeds every random draw. Give an int for the same model at each fit.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each feature's share of what the random trees gained on the training rows.
    classes_ : ndarray of shape (n_classes,)
        The classes or, for a matrix of labels, the numbers of its columns.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had column names that are all strings.

    Notes
    -----
    Radial learners are centred on training rows, so a fitted model, pickled or not, contains its training data.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from hetbench import AutoHetBoostClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = AutoHetBoostClassifier(random_state=0).fit(X, y)
    >>> model.predict([[5.0, 3.4, 1.5, 0.2], [6.9, 3.1, 5.8, 2.2]])
    array([0, 2])
    """

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    @warns_of_weights
    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, *, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the learners, weigh them on held-out rows, and calibrate the probabilities.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            Numbers, text or categories. A missing number becomes the median, and a category becomes 0/1 columns.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Classes, or a 0/1 matrix of labels.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value are held out together. These are not sample weights.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts: 2 is the row given twice, and 0 leaves it out.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._categories = Categories.of(X)
        coded, target = validate_data(self, self._categories.coded(X), y, multi_output=True, **_GAPS_ALLOWED)
        if np.isnan(coded).all():
            raise ValueError("Every value of X is missing, so there is nothing to learn from.")
        indicators = self._indicators(target)
        units = None if groups is None else _group_codes(groups, coded)
        described = coded if units is None else np.column_stack([coded, units])
        kept, row_weights = rows_to_fit(described, indicators, _checked_weights(sample_weight, coded))
        if len(kept) < 2:
            raise ValueError("Only one distinct row, of one class, has any weight. Give at least two.")
        encoder = Encoder(tuple(self._categories.levels), drop_constant=True)
        self._encoder = encoder.set_output(transform="default").fit(coded[kept])

        # The products are small: waking the threads of NumPy's and SciPy's BLAS in turn costs more than they save.
        with one_blas_thread():
            features = self._encoder.transform(coded[kept])
            gains = self._train(features, indicators[kept], row_weights, None if units is None else units[kept])
        shares = gains / gains.sum() if gains.any() else gains
        self.feature_importances_ = np.bincount(self._encoder.sources_, shares, self.n_features_in_)
        return self

    def _train(self, features: Array, indicators: Array, row_weights: Doubles, groups: Array | None) -> Doubles:
        """Returns what the trees gained on each feature."""
        rng = generator(self.random_state)
        strata = indicators if self._is_multilabel else indicators.argmax(axis=1)
        folds = held_out_folds(strata, groups, int(rng.integers(2**31)))
        truth = indicators[:, 1:] if self._is_binary else indicators
        targets = np.ascontiguousarray(truth - np.average(truth, axis=0, weights=row_weights), np.float32)
        viewer = Viewer.of(features, rng)
        rows = TrainingRows(viewer.apply(features), targets, row_weights, groups is not None)

        found, gains = self._candidates(rows, folds, rng)
        held_out, at = np.array([candidate.held_out for candidate in found]), np.concatenate(folds)
        weights = self._weigh(held_out, targets[at], row_weights[at])
        exclusive = not (self._is_binary or self._is_multilabel)
        self._calibration = LogOdds.of(np.tensordot(weights, held_out, 1), truth[at], row_weights[at], exclusive)
        learners = [learner.scaled(w) for c, w in zip(found, weights, strict=True) if w > 0 for learner in c.learners]
        self._ensemble = LearnerSum(viewer, rows.views, learners, truth.shape[1])
        return gains

    # The ablation replaces these two steps.
    _candidates = staticmethod(candidates)
    _weigh = staticmethod(candidate_weights)

    @property
    def _is_binary(self) -> bool:
        return not self._is_multilabel and len(self.classes_) == 2

    def _logits(self, X: ArrayLike) -> Doubles:
        check_is_fitted(self)
        if self._categories.levels or hasattr(X, "columns"):  # columns are coded by position, so check them first
            if np.ndim(X) != 2:
                raise ValueError("X must be a table. Reshape your data: one row of a DataFrame is frame.iloc[[0]].")
            validate_data(self, X, reset=False, skip_check_array=True)
        coded = validate_data(self, self._categories.coded(X), reset=False, **_GAPS_ALLOWED)
        return self._calibration.apply(self._ensemble.scores(self._encoder.transform(coded)))

    def decision_function(self, X: ArrayLike) -> Doubles:
        """Compute log-odds.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            A vector for two classes, positive for the second; otherwise one column a class or label.
        """
        logits = self._logits(X)
        return logits[:, 0] if self._is_binary else logits

    def predict_proba(self, X: ArrayLike) -> Doubles:
        """Compute calibrated probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            One column a class or label. Each label has its own probability, so those rows need not sum to 1.
        """
        logits = self._logits(X)
        if self._is_binary:
            return probabilities(logits, "logistic")
        return expit(logits) if self._is_multilabel else softmax(logits, axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict classes or labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        y : ndarray of shape (n_samples,) or (n_samples, n_labels)
            The most probable class, or every label that is more likely than not, which may be none.
        """
        return self._labels(self.predict_proba(X), threshold=0.5)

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
