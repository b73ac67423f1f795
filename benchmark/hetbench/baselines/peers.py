"""Today's tree boosters, from the extra `peers`, set up as their own users would on small tables.

Each runs on one thread, as the cores are shared out among trials. `options` go to the library as they are.
"""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.core.arrays import Array
from hetbench.core.seeds import generator
from hetbench.kernels.classifiers import all_or_nothing
from hetbench.kernels.folds import shuffled_folds
from hetbench.kernels.layout import VaryingColumns

_FOLDS = 5
_PATIENCE, _LEAST_GAIN = 20, 0.005  # the search stops after so many rounds with less gain in the held-out log loss
_MOST_FEATURES_A_TREE = 300


class _Peer(ClassifierMixin, BaseEstimator):
    """Gives the library the columns that vary, and the classes as 0, 1, 2 and so on."""

    _library: ClassVar[str]
    random_state: Any

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, target = validate_data(self, X, y)
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        self._varying = VaryingColumns.of(features)
        seed, units = int(generator(self.random_state).integers(2**31)), None if groups is None else np.asarray(groups)
        self.booster_ = self._trained(self._varying.apply(features), codes, units, seed)
        return self

    def _trained(self, X: Array, y: Array, groups: Array | None, seed: int) -> Any:
        raise NotImplementedError

    def _chances(self, X: Array) -> Array:
        """Of each class, or of the second of two."""
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        chances = self._chances(self._varying.apply(validate_data(self, X, reset=False))).astype(float)
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances

    def predict(self, X: ArrayLike) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class LightGBM(_Peer):
    """At most `n_estimators` rounds: `lightgbm.cv` chooses how many, by the log loss on five inner folds.

    The library's own smallest leaf, 20 rows, would leave a set of 40 rows a single split. By default a tree sees half
    of the features, and at most 300: with thousands, a fit would take minutes.
    """

    _library = "lightgbm"

    def __init__(
        self,
        n_estimators: int = 500,
        learning_rate: float = 0.1,
        num_leaves: int = 31,
        min_child_samples: int = 5,
        subsample: float = 0.8,
        colsample_bytree: float | None = None,
        reg_lambda: float = 1.0,
        options: dict[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.reg_lambda = reg_lambda
        self.options = options
        self.random_state = random_state

    def _trained(self, X: Array, y: Array, groups: Array | None, seed: int) -> Any:
        import lightgbm

        q = len(self.classes_)
        settings: dict[str, Any] = {"objective": "binary"} if q == 2 else {"objective": "multiclass", "num_class": q}
        settings |= {"seed": seed, "num_threads": 1, "verbosity": -1, "force_col_wise": True, "subsample_freq": 1}
        settings |= {"max_bin": 63} | _library_settings(self)
        settings["colsample_bytree"] = settings["colsample_bytree"] or min(0.5, _MOST_FEATURES_A_TREE / X.shape[1])
        rows, folds = lightgbm.Dataset(X, y, params=settings), shuffled_folds(_FOLDS, y, groups, seed)
        stop = lightgbm.early_stopping(_PATIENCE, verbose=False, min_delta=_LEAST_GAIN)
        losses: dict[str, Any] = lightgbm.cv(settings, rows, self.n_estimators, folds, callbacks=[stop])
        return lightgbm.train(settings, rows, len(next(iter(losses.values()))))  # they end at the best round

    def _chances(self, X: Array) -> Array:
        return self.booster_.predict(X, num_threads=1)


class XGBoost(_Peer):
    """At most `n_estimators` rounds: `xgboost.cv` chooses how many, by the log loss on five inner folds."""

    _library = "xgboost"

    def __init__(
        self,
        n_estimators: int = 500,
        learning_rate: float = 0.1,
        max_depth: int = 6,
        subsample: float = 0.8,
        colsample_bytree: float = 0.8,
        options: dict[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.options = options
        self.random_state = random_state

    def _trained(self, X: Array, y: Array, groups: Array | None, seed: int) -> Any:
        import xgboost

        q = len(self.classes_)
        settings = {"objective": "binary:logistic"} if q == 2 else {"objective": "multi:softprob", "num_class": q}
        settings |= {"seed": seed, "nthread": 1} | _library_settings(self)
        rows, folds = xgboost.DMatrix(X, y, nthread=1), shuffled_folds(_FOLDS, y, groups, seed)
        stop = xgboost.callback.EarlyStopping(rounds=_PATIENCE, min_delta=_LEAST_GAIN)
        until_best = xgboost.cv(settings, rows, self.n_estimators, folds=folds, callbacks=[stop])
        return xgboost.train(settings, rows, len(until_best))

    def _chances(self, X: Array) -> Array:
        return self.booster_.inplace_predict(X)


class CatBoost(_Peer):
    """With the library's defaults, which set the learning rate from the size of the data and the number of rounds."""

    _library = "catboost"

    def __init__(
        self,
        n_estimators: int = 1000,
        learning_rate: float | None = None,
        depth: int = 6,
        options: dict[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.depth = depth
        self.options = options
        self.random_state = random_state

    def _trained(self, X: Array, y: Array, groups: Array | None, seed: int) -> Any:
        import catboost

        settings = {"random_seed": seed, "thread_count": 1, "verbose": False, "allow_writing_files": False}
        model = catboost.CatBoostClassifier(n_estimators=self.n_estimators, **settings | _library_settings(self))
        return model.fit(X, y)

    def _chances(self, X: Array) -> Array:
        return self.booster_.predict_proba(X, thread_count=1)


def _library_settings(peer: _Peer) -> dict[str, Any]:
    """The parameters that have the library's own names, and then `options`."""
    settings = peer.get_params(deep=False)
    del settings["n_estimators"], settings["random_state"]
    options = settings.pop("options") or {}
    return settings | options
