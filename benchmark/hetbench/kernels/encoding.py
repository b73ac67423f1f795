"""Filling gaps and encoding categories, from the training rows alone."""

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

MAX_CATEGORIES = 100  # indicator columns for one feature; the rarer categories share the all-zero code


class Encoder(TransformerMixin, BaseEstimator):
    """From numbers with gaps, and the codes of categories, to numbers alone.

    A missing number becomes the training median. A category becomes one indicator column for each value among the
    training rows, so a missing or unseen one is all zeros. A column of one number and gaps counts as a category. The
    indicators follow the numbers. With `drop_constant`, the columns that do not vary among the training rows are then
    left out. `sources_` has, for each column that comes out, the one that it was made from.
    """

    def __init__(self, categorical: Sequence[int] = (), drop_constant: bool = False) -> None:
        self.categorical = categorical
        self.drop_constant = drop_constant

    def fit(self, X: Matrix, y: Any = None) -> Self:
        # A column of ticks and blanks would be constant once its gaps were filled.
        ticked = np.isnan(X).any(axis=0) & (np.fmin.reduce(X) == np.fmax.reduce(X))
        self.categorical_ = sorted({*self.categorical, *np.flatnonzero(ticked).tolist()})
        numeric = np.setdiff1d(np.arange(X.shape[1]), self.categorical_)
        # OneHotEncoder's own limit would give the rare categories a column, and a gap another.
        levels = {column: seen for column in self.categorical_ if len(seen := _commonest(X[:, column]))}
        one_hot = OneHotEncoder(categories=list(levels.values()), handle_unknown="ignore", sparse_output=False)
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        self.columns_ = ColumnTransformer([("numbers", imputer, numeric), ("categories", one_hot, list(levels))]).fit(X)
        self.varying_ = VaryingColumns.of(self._numbers(X)) if self.drop_constant else None
        self.sources_ = np.array([*numeric, *(column for column, seen in levels.items() for _ in seen)], int)
        if self.varying_ is not None:
            self.sources_ = self.sources_[self.varying_.kept]
        return self

    def transform(self, X: Matrix) -> Matrix:
        return self._numbers(X) if self.varying_ is None else self.varying_.apply(self._numbers(X))

    def _numbers(self, X: Matrix) -> Matrix:
        if not self.categorical_ and not np.isnan(X).any():
            return np.array(X, order="C")  # on wide data the imputer takes longer than some fits
        return np.ascontiguousarray(self.columns_.transform(X))


def _commonest(codes: Matrix) -> Matrix:
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return np.sort(values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
