"""Imputation of missing values and one-hot encoding of categories, learnt from the training rows alone."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from hetbench.kernels.layout import VaryingColumns

Matrix = NDArray[np.float64]

MAX_CATEGORIES = 100  # the most indicator columns for one feature; rarer categories are encoded as all zeros


class Encoder(TransformerMixin, BaseEstimator):
    """A transformer that imputes missing values and one-hot encodes categorical columns.

    A missing number becomes the training median. A categorical column, which arrives as numeric codes, becomes one
    indicator column for each category in the training rows, so a missing or unseen category is all zeros. A column with
    a single value and some missing values is treated as categorical. The indicator columns come after the numeric ones.

    `categorical` has the positions of the categorical columns, and `names` the names of all input columns. If `only` is
    given, only the columns at those positions are used. With `drop_constant`, output columns that do not vary among the
    training rows are left out. After fitting, `sources_` has the input column of each output column.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        drop_constant: bool = False,
        names: Sequence[str] = (),
        only: Sequence[int] | None = None,
    ) -> None:
        self.categorical = categorical
        self.drop_constant = drop_constant
        self.names = names
        self.only = only

    def fit(self, X: Matrix, y: Any = None) -> Self:
        X = np.asarray(X)
        self.n_features_in_ = X.shape[1]
        # A column of ticks and blanks would become constant if its missing values were imputed.
        incomplete = np.flatnonzero(np.isnan(X).any(axis=0))
        ticked = incomplete[np.fmin.reduce(X[:, incomplete]) == np.fmax.reduce(X[:, incomplete])]
        used = np.arange(X.shape[1]) if self.only is None else np.array(sorted(set(self.only)), int)
        is_categorical = np.isin(used, [*self.categorical, *ticked])
        self.categorical_, numeric = used[is_categorical].tolist(), used[~is_categorical]
        levels = {column: _commonest(X[:, column]) for column in self.categorical_}
        # scikit-learn's ColumnTransformer, SimpleImputer and OneHotEncoder would take longer than some methods' fits.
        self._medians = np.nan_to_num(_medians(X)[numeric])
        self._sources = np.concatenate([numeric, *(np.full(len(seen), column) for column, seen in levels.items())])
        self._codes = np.concatenate([np.full(len(numeric), np.nan), *levels.values()])
        self.varying_ = VaryingColumns.of(self._numbers(X)) if self.drop_constant else None
        self.sources_ = self._sources if self.varying_ is None else self._sources[self.varying_.kept]
        return self

    def transform(self, X: Matrix) -> Matrix:
        numbers = self._numbers(np.asarray(X))
        return numbers if self.varying_ is None else self.varying_.apply(numbers)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Return the output columns' names. An indicator is named by its column and its code, as in `site_0`."""
        default_names = list(self.names) or [f"x{column}" for column in range(self.n_features_in_)]
        names = default_names if input_features is None else list(input_features)
        codes = self._codes if self.varying_ is None else self._codes[self.varying_.kept]
        endings = ("" if np.isnan(code) else f"_{code:g}" for code in codes)
        return np.array([f"{names[at]}{end}" for at, end in zip(self.sources_, endings, strict=True)], object)

    def _numbers(self, X: Matrix) -> Matrix:
        if self.only is None and not self.categorical_ and not np.isnan(X).any():
            return np.array(X, order="C")
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} features, but the model was fitted on {self.n_features_in_}.")
        encoded = X.take(self._sources, axis=1).astype(float, copy=False)
        numbers, indicators = np.hsplit(encoded, [len(self._medians)])
        np.copyto(numbers, self._medians, where=np.isnan(numbers))
        indicators[:] = indicators == self._codes[len(self._medians) :]
        return encoded


def _medians(X: Matrix) -> Matrix:
    """Return the median of each column, ignoring missing values. It is NaN for an empty column."""
    ordered, counts = np.sort(X, axis=0), np.count_nonzero(~np.isnan(X), axis=0)  # NaN sorts last.
    columns = np.arange(X.shape[1])
    return ordered[(counts - 1) // 2, columns] / 2 + ordered[counts // 2, columns] / 2


def _commonest(codes: Matrix) -> Matrix:
    """Return the codes of the `MAX_CATEGORIES` most frequent categories, in ascending order."""
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return np.sort(values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
