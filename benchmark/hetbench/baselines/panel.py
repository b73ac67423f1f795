"""Panels: linear and logistic models of a few features, which are selected from the training rows."""

from collections.abc import Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.baselines.forward_selection import Candidates, selected
from hetbench.core.arrays import Array, Indices
from hetbench.fitting.classifiers import l2_logistic, unfitted_on_failure
from hetbench.fitting.encoding import Encoder

_INDICATOR_SD = 0.5  # A rare category's own standard deviation would leave its coefficient almost unpenalised.


class Terms(NamedTuple):
    """The terms of an equation. Each is a column's value, or the indicator of one of its categories."""

    columns: Indices
    categories: Array  # the category's code, or NaN for a numeric term
    if_missing: Array  # the term's value in a row that has none

    @classmethod
    def of(cls, X: Array, columns: Indices, categorical: Sequence[int]) -> "Terms":
        """Return the terms that the encoder makes of these columns, without those that are constant."""
        is_plain: Array = np.asarray(~np.isnan(X).any(axis=0))
        is_plain[list(categorical)] = False
        plain, others = columns[is_plain[columns]], columns[~is_plain[columns]]
        plain = plain[np.ptp(X, axis=0)[plain] > 0]
        # The encoder is slow on thousands of columns, so it gets only those that need it.
        terms = cls(plain, *np.full((2, len(plain)), np.nan))
        if not len(others):
            return terms
        encoder = Encoder(np.flatnonzero(np.isin(others, categorical)).tolist()).set_output(transform="default")
        encoded = encoder.fit(X[:, others]).transform(X[:, others])
        sources = others[encoder.sources_]
        categories = np.where(np.isin(encoder.sources_, encoder.categorical_), X[encoded.argmax(0), sources], np.nan)
        own = cls(sources, categories, encoder.transform(np.full((1, len(others)), np.nan))[0])
        return cls(*map(np.concatenate, zip(terms, own.take(np.ptp(encoded, axis=0) > 0), strict=True)))

    @property
    def is_indicator(self) -> Array:
        return ~np.isnan(self.categories)

    def take(self, which: Array) -> "Terms":
        return Terms(*(field[which] for field in self))

    def values(self, X: Array) -> Array:
        values = X.take(self.columns, axis=1)
        values[:, self.is_indicator] = values[:, self.is_indicator] == self.categories[self.is_indicator]
        np.copyto(values, self.if_missing, where=np.isnan(values))
        return values


class _Training(NamedTuple):
    """The training rows, in the forms that every setting of the penalty shares."""

    X: Array
    y: Array
    terms: Terms
    columns: Indices  # the column of X that each feature of the candidates is
    candidates: Candidates


class _Panel(BaseEstimator):
    """The base of the panels, which take missing values as NaN and categories as numeric codes.

    `alpha` is the ridge penalty on the coefficients of the standardised features. `categorical` and `covariates` are
    positions of columns. The covariates are always in the model, and do not count towards `n_features`. `batch` is the
    position of a column of batch codes. Features are selected within batches, and that column is not in the model.

    After fitting, `selected_` has the selected columns in order. The scores are `terms_.values(X) @ coef_.T +
    intercept_`, so the coefficients are in the features' own units.
    """

    terms_: Terms
    coef_: Array
    intercept_: Array

    _selection_penalty: ClassVar[float]  # as a multiple of `alpha`
    _clip_at: ClassVar[float]  # In selection, values are limited to this many standard deviations.
    _copy_above: ClassVar[float]  # the correlation above which a feature is a copy of a selected one

    def __init__(
        self,
        n_features: int = 10,
        alpha: float = 1.0,
        categorical: Sequence[int] = (),
        covariates: Sequence[int] = (),
        batch: int | None = None,
    ) -> None:
        self.n_features = n_features
        self.alpha = alpha
        self.categorical = categorical
        self.covariates = covariates
        self.batch = batch

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._fit(self._training(X, y))

    def _training(self, X: ArrayLike, y: ArrayLike) -> _Training:
        rows, target = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        columns, batches = np.arange(rows.shape[1]), np.zeros(len(rows), int)
        if self.batch is not None:
            columns, batches = np.delete(columns, self.batch), np.unique(rows[:, self.batch], return_inverse=True)[1]
        outputs, terms = self._outputs(target), Terms.of(rows, columns, self.categorical)
        columns, features = np.unique(terms.columns, return_inverse=True)
        candidates = Candidates.of(terms.values(rows), outputs, features, terms.is_indicator, batches, self._clip_at)
        return _Training(rows, target, terms, columns, candidates)

    def _fit(self, training: _Training) -> Self:
        if not (isinstance(self.n_features, Integral) and self.n_features >= 1):
            raise ValueError(f"n_features must be a whole number from 1 up, not {self.n_features!r}.")
        if not (isinstance(self.alpha, Real) and self.alpha > 0):
            raise ValueError(f"alpha must be a number above 0, not {self.alpha!r}.")
        X, y, terms, columns, candidates = training
        given, penalty = np.flatnonzero(np.isin(columns, self.covariates)), self._selection_penalty * self.alpha
        chosen = selected(candidates, self.n_features, given, penalty, self._copy_above)
        self.selected_ = columns[chosen]
        terms = terms.take(np.isin(candidates.features, [*chosen, *given]))
        # New rows may lack a value that no training row did.
        medians = np.where(np.isnan(terms.if_missing), np.median(X[:, terms.columns], axis=0), terms.if_missing)
        self.terms_ = terms._replace(if_missing=medians)

        values = self.terms_.values(X)
        means, sds = values.mean(axis=0), np.where(terms.is_indicator, _INDICATOR_SD, values.std(axis=0))
        weights, intercepts = self._solved((values - means) / sds, y)
        self.coef_ = weights / sds
        self.intercept_ = intercepts - self.coef_ @ means
        return self

    def _scores(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._scores_of(validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan"))

    def _scores_of(self, rows: Array) -> Array:
        return self.terms_.values(rows) @ self.coef_.T + self.intercept_

    def _outputs(self, y: Array) -> Array:
        """Return the target as the rows × outputs matrix that features are selected to explain."""
        raise NotImplementedError

    def _solved(self, X: Array, y: Array) -> tuple[Array, Array]:
        """Return the coefficients of standardised columns, as outputs × columns, and the intercepts."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class PanelClassifier(ClassifierMixin, _Panel):
    """Logistic regression on `n_features` selected features. It is multinomial for more than two classes."""

    _selection_penalty, _clip_at, _copy_above = 200, 2, 0.9
    decides_by_log_odds = True  # so calibration uses `decision_function`

    def decision_function(self, X: ArrayLike) -> Array:
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> Array:
        scores = self._scores(X)
        return expit(np.hstack([-scores, scores])) if len(self.classes_) == 2 else softmax(scores, axis=1)

    def predict(self, X: ArrayLike) -> Array:
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _outputs(self, y: Array) -> Array:
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        indicators = y[:, None] == self.classes_
        return indicators / np.sqrt(indicators.mean(axis=0))  # so that a rare class counts as much as a common one

    def _solved(self, X: Array, y: Array) -> tuple[Array, Array]:
        # scikit-learn needs a column even if no feature varies.
        model = l2_logistic(1 / self.alpha, max_iter=1000).fit(X if X.size else np.zeros((len(X), 1)), y)
        return model.coef_[:, : X.shape[1]], model.intercept_


class PanelRegressor(RegressorMixin, _Panel):
    """Ridge regression on `n_features` selected features."""

    # The small differences between near copies can be all the signal, as in spectra, and clipping would swamp them.
    _selection_penalty, _clip_at, _copy_above = 20, np.inf, 1

    def predict(self, X: ArrayLike) -> Array:
        return self._scores(X)[:, 0]

    def grid_predictions(
        self, points: list[dict[str, Any]], X_train: Array, y_train: Array, X_held_out: Array
    ) -> list[tuple[Array, Array]]:
        """Return the held-out predictions of each grid point, twice, as they are also its scores."""
        shared, predictions = copy(self)._training(X_train, y_train), []
        for point in points:
            model = copy(self).set_params(**point)
            model._fit(shared if point.keys() <= {"alpha", "n_features"} else model._training(X_train, y_train))
            predictions.append(model._scores_of(np.asarray(X_held_out, float))[:, 0])
        return list(zip(predictions, predictions, strict=True))

    def _outputs(self, y: Array) -> Array:
        return y.astype(float)[:, None]

    def _solved(self, X: Array, y: Array) -> tuple[Array, Array]:
        y = y.astype(float)
        weights = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ (y - y.mean()))
        return weights[None], np.array([y.mean()])
