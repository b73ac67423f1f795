"""Imputation of missing values and one-hot encoding of categories, learnt from the training rows alone."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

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
        ticked = np.isnan(X).any(axis=0) & (np.fmin.reduce(X) == np.fmax.reduce(X))
        used = np.arange(X.shape[1]) if self.only is None else np.array(self.only)
        self.categorical_ = sorted({*self.categorical, *np.flatnonzero(ticked).tolist()} & set(used.tolist()))
        numeric = np.setdiff1d(used, self.categorical_)
        # OneHotEncoder's own `max_categories` would add a column for the rare categories, and one for missing values.
        levels = {column: seen for column in self.categorical_ if len(seen := _commonest(X[:, column]))}
        one_hot = OneHotEncoder(categories=list(levels.values()), handle_unknown="ignore", sparse_output=False)
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        parts = [("numbers", imputer, numeric), ("categories", one_hot, list(levels))]
        # The imputer is fitted on one row of medians, since on wide data its own medians take longer than some fits.
        self.columns_ = ColumnTransformer(parts).set_output(transform="default").fit(_medians(X)[None])
        self.varying_ = VaryingColumns.of(self._numbers(X)) if self.drop_constant else None
        self.sources_ = np.array([*numeric, *(column for column, seen in levels.items() for _ in seen)], int)
        self._codes = np.concatenate([np.full(len(numeric), np.nan), *levels.values()])
        if self.varying_ is not None:
            self.sources_ = self.sources_[self.varying_.kept]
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
            return np.array(X, order="C")  # On wide data, the imputer takes longer than some fits.
        return np.ascontiguousarray(self.columns_.transform(X))


def _medians(X: Matrix) -> Matrix:
    """Return the median of each column, ignoring missing values. It is NaN for an empty column."""
    ordered, counts = np.sort(X, axis=0), np.count_nonzero(~np.isnan(X), axis=0)  # NaN sorts last.
    columns = np.arange(X.shape[1])
    return ordered[(counts - 1) // 2, columns] / 2 + ordered[counts // 2, columns] / 2


def _commonest(codes: Matrix) -> Matrix:
    """Return the codes of the `MAX_CATEGORIES` most frequent categories, in ascending order."""
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return np.sort(values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
