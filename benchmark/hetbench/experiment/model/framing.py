"""The first step of a model whose method asks for the raw columns. It takes the place of the encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from hetbench.core.arrays import Array

if TYPE_CHECKING:
    import pandas as pd


class Framer(TransformerMixin, BaseEstimator):
    """A transformer from coded rows to a DataFrame, with missing values kept and categorical columns marked as such.

    The categories are those of the training rows. `names` are the names of the input columns. If `only` is given, just
    the columns at those positions are returned.
    """

    def __init__(self, categorical: Sequence[int], names: Sequence[str], only: Sequence[int] | None = None) -> None:
        self.categorical = categorical
        self.names = names
        self.only = only

    def fit(self, X: Array, y: Any = None) -> Self:
        X = np.asarray(X)
        self.n_features_in_ = X.shape[1]
        self.levels_ = {at: np.unique(X[~np.isnan(X[:, at]), at]).astype(int) for at in self.categorical}
        return self

    def transform(self, X: Array) -> "pd.DataFrame":
        import pandas as pd

        X = np.asarray(X)
        frame = pd.DataFrame(X, columns=self._all_names(), copy=True)
        if self.levels_:  # they are replaced together, as setting one column of a wide frame copies the others
            columns = {
                frame.columns[at]: pd.Categorical.from_codes(pd.Index(levels).get_indexer(X[:, at]), pd.Index(levels))
                for at, levels in self.levels_.items()
            }
            frame = pd.concat([frame.drop(columns=list(columns)), pd.DataFrame(columns)], axis=1)[frame.columns]
        return frame if self.only is None else frame.iloc[:, list(self.only)]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = np.array(self._all_names(), object)
        return names if self.only is None else names[list(self.only)]

    def _all_names(self) -> list[str]:
        return list(self.names) or [f"x{column}" for column in range(self.n_features_in_)]
