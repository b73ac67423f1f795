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
    left out, and with `only`, so are all but those columns. `sources_` has, for each column that comes out, the one
    that it was made from. `names` are those of the columns that go in.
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
        # A column of ticks and blanks would be constant once its gaps were filled.
        ticked = np.isnan(X).any(axis=0) & (np.fmin.reduce(X) == np.fmax.reduce(X))
        used = np.arange(X.shape[1]) if self.only is None else np.array(self.only)
        self.categorical_ = sorted({*self.categorical, *np.flatnonzero(ticked).tolist()} & set(used.tolist()))
        numeric = np.setdiff1d(used, self.categorical_)
        # OneHotEncoder's own limit would give the rare categories a column, and a gap another.
        levels = {column: seen for column in self.categorical_ if len(seen := _commonest(X[:, column]))}
        one_hot = OneHotEncoder(categories=list(levels.values()), handle_unknown="ignore", sparse_output=False)
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        parts = [("numbers", imputer, numeric), ("categories", one_hot, list(levels))]
        # On this one row, as the imputer's own medians take longer than some fits on wide data.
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
        """An indicator has the name of its column and its category's code, as in `site_0`."""
        usual = list(self.names) or [f"x{column}" for column in range(self.n_features_in_)]
        names = usual if input_features is None else list(input_features)
        codes = self._codes if self.varying_ is None else self._codes[self.varying_.kept]
        endings = ("" if np.isnan(code) else f"_{code:g}" for code in codes)
        return np.array([f"{names[at]}{end}" for at, end in zip(self.sources_, endings, strict=True)], object)

    def _numbers(self, X: Matrix) -> Matrix:
        if self.only is None and not self.categorical_ and not np.isnan(X).any():
            return np.array(X, order="C")  # on wide data the imputer takes longer than some fits
        return np.ascontiguousarray(self.columns_.transform(X))


def _medians(X: Matrix) -> Matrix:
    """Of what each column has, or a gap if it has nothing."""
    ordered, counts = np.sort(X, axis=0), np.count_nonzero(~np.isnan(X), axis=0)  # gaps sort last
    columns = np.arange(X.shape[1])
    return ordered[(counts - 1) // 2, columns] / 2 + ordered[counts // 2, columns] / 2


def _commonest(codes: Matrix) -> Matrix:
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return np.sort(values[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
