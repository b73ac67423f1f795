"""The first step of a model whose method takes a DataFrame. It takes the place of the encoder."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from hetbench.core.arrays import Array
from hetbench.fitting.encoding import Encoder

if TYPE_CHECKING:
    import pandas as pd

CategoryNames = Mapping[int, Sequence[str]]  # by column, indexed by its codes


def _named(names: CategoryNames | None, column: int, codes: Array) -> Array:
    return np.array(names[column], object)[codes] if names and column in names else codes


class Framer(TransformerMixin, BaseEstimator):
    """A transformer from coded rows to a DataFrame, with missing values kept and categorical columns marked as such.

    The categories are those of the training rows. `names` are the names of the input columns. If `only` is given, just
    the columns at those positions are returned. Categories are codes, unless `category_names` has their column.
    """

    def __init__(
        self,
        categorical: Sequence[int],
        names: Sequence[str],
        only: Sequence[int] | None = None,
        category_names: CategoryNames | None = None,
    ) -> None:
        self.categorical = categorical
        self.names = names
        self.only = only
        self.category_names = category_names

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
                frame.columns[at]: pd.Categorical.from_codes(
                    pd.Index(levels).get_indexer(X[:, at]), pd.Index(_named(self.category_names, at, levels))
                )
                for at, levels in self.levels_.items()
            }
            frame = pd.concat([frame.drop(columns=list(columns)), pd.DataFrame(columns)], axis=1)[frame.columns]
        return frame if self.only is None else frame.iloc[:, list(self.only)]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = np.array(self._all_names(), object)
        return names if self.only is None else names[list(self.only)]

    def _all_names(self) -> list[str]:
        return list(self.names) or [f"x{column}" for column in range(self.n_features_in_)]


class EncodingFramer(Encoder):
    """An encoder that returns a DataFrame, in which an indicator is named by its category, as in `site_north`."""

    def __init__(
        self,
        categorical: Sequence[int],
        names: Sequence[str],
        only: Sequence[int] | None = None,
        category_names: CategoryNames | None = None,
    ) -> None:
        super().__init__(categorical, names=names, only=only)
        self.category_names = category_names

    def transform(self, X: Array) -> Any:
        import pandas as pd

        return pd.DataFrame(super().transform(X), columns=self.get_feature_names_out())

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = super().get_feature_names_out(input_features)
        for at, column in enumerate(self.sources_):
            if self.category_names and column in self.category_names:
                feature, _, code = names[at].rpartition("_")
                names[at] = f"{feature}_{self.category_names[column][int(code)]}"
        return names
