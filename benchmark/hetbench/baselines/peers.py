"""LightGBM, XGBoost and CatBoost, from the extra `peers`, set up as their users would for small tables.

Each runs on one thread, because the cores are shared among trials. `options` are passed to the library, under any name
that it has for them, once `peer_options` has checked that they apply.
"""

import re
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hetbench.baselines.peer_options import CATBOOST, LIGHTGBM, XGBOOST, DataFacts, Library, Settings, library_settings
from hetbench.core.arrays import Array
from hetbench.core.seeds import generator
from hetbench.core.strata import quantile_strata
from hetbench.core.text import one_line
from hetbench.fitting.classifiers import unfitted_on_failure
from hetbench.fitting.folds import N_FOLDS, FoldRows, shuffled_folds
from hetbench.fitting.regressors import TargetScale
from hetbench.kernels.layout import VaryingColumns

_PATIENCE = 20  # Cross-validation stops after this many rounds without enough improvement in the held-out loss.
_MOST_FEATURES_PER_TREE = 300

# XGBoost and CatBoost start a message with the time and the place in their source code.
_SOURCE_LINE = re.compile(r"(\[[\d:]+\] )?\S+\.(cc|cpp|cu|h):\d+: ")


class _Peer(BaseEstimator):
    """The base of the wrappers. Each estimator combines the subclass for a library with the subclass for a task."""

    _library: ClassVar[str]  # the name of the package to import
    _error: ClassVar[str]  # the import path of its exception
    _known: ClassVar[Library]  # the settings that it may be given
    _least_gain: ClassVar[float]  # the smallest fall in the held-out loss that counts as an improvement
    random_state: Any

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        features, target = validate_data(self, X, y)
        codes, self._varying = self._codes(target), VaryingColumns.of(features)
        seed, units = int(generator(self.random_state).integers(2**31)), None if groups is None else np.asarray(groups)
        try:
            self.booster_ = self._trained(self._varying.apply(features), codes, units, seed)
        except (resolve_name(self._error), TypeError) as error:  # These are the ways in which it refuses a value.
            cause = one_line(_SOURCE_LINE.sub("", str(error).partition("Stack trace")[0])).strip(" .:")
            raise ValueError(f"{self._known.name} could not be fitted with these settings: {cause}.") from error
        return self

    def _codes(self, target: Array) -> Array:
        """Return the target in the form that the library is trained on."""
        raise NotImplementedError

    def _objective(self, binary: str, multi_class: str, regression: str) -> dict[str, Any]:
        """Return the settings that select this task's objective, given the library's name for each objective."""
        raise NotImplementedError

    def _task(self) -> str:
        raise NotImplementedError

    def _settings(self, defaults: Settings, X: Array) -> Settings:
        """Return `defaults`, overridden by the estimator's parameters and its options."""
        parameters, own_defaults = self.get_params(deep=False), type(self)().get_params(deep=False)
        options = parameters.pop("options") or {}
        del parameters["random_state"]
        if self._known.stopping:  # Then n_estimators limits the cross-validation, and is no setting of the library.
            del parameters["n_estimators"]
        given = {name: value for name, value in parameters.items() if value is not None}
        changed = {name: value for name, value in given.items() if value != own_defaults[name]}
        facts = DataFacts(self._task(), has_constant_columns=X.shape[1] < self.n_features_in_)
        return library_settings(self._known, defaults | given, changed, options, facts)

    def _folds(self, y: Array, groups: Array | None, seed: int) -> FoldRows:
        return shuffled_folds(N_FOLDS, quantile_strata(y) if is_regressor(self) else y, groups, seed)

    def _trained(self, X: Array, y: Array, groups: Array | None, seed: int) -> Any:
        raise NotImplementedError

    def _outputs(self, X: Array) -> Array:
        """Return the probability of each class (or only of the second of two), or the standardised prediction."""
        raise NotImplementedError

    def _checked_outputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self._outputs(self._varying.apply(validate_data(self, X, reset=False))).astype(float)


class _Classifier(ClassifierMixin, _Peer):
    """The classification part of a wrapper, which gives the library the classes as 0, 1, 2 and so on."""

    _least_gain = 0.005

    def _codes(self, target: Array) -> Array:
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        if len(self.classes_) == 1:
            raise ValueError(f"y has only one class, {self.classes_[0]}; give training rows of at least two.")
        return codes

    def _objective(self, binary: str, multi_class: str, regression: str) -> dict[str, Any]:
        q = len(self.classes_)
        return {"objective": binary} if q == 2 else {"objective": multi_class, "num_class": q}

    def _task(self) -> str:
        return "binary" if len(self.classes_) == 2 else "multi-class"

    def predict_proba(self, X: ArrayLike) -> Array:
        probabilities = self._checked_outputs(X)
        return np.column_stack([1 - probabilities, probabilities]) if probabilities.ndim == 1 else probabilities

    def predict(self, X: ArrayLike) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class _Regressor(RegressorMixin, _Peer):
    """The regression part of a wrapper. It standardises the target, so that early stopping ignores its units."""

    _least_gain = 0.0001  # A numeric target may have very little noise.

    def _codes(self, target: Array) -> Array:
        self._scale = TargetScale.of(target.astype(float))
        return self._scale.standardised(target.astype(float))

    def _objective(self, binary: str, multi_class: str, regression: str) -> dict[str, Any]:
        return {"objective": regression}

    def _task(self) -> str:
        return "regression"

    def predict(self, X: ArrayLike) -> Array:
        outputs = self._checked_outputs(X)
        return self._scale.restored(outputs)


class _LightGBM(_Peer):
    """LightGBM with at most `n_estimators` rounds. `lightgbm.cv` chooses how many, by the loss on five inner folds.

    The smallest leaf has 5 rows, since the library's default of 20 would allow only one split on 40 rows. By default a
    tree uses half of the features, and at most 300, since with thousands a fit would take minutes.
    """

    _library, _error, _known = "lightgbm", "lightgbm.basic:LightGBMError", LIGHTGBM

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

        settings = self._objective("binary", "multiclass", "regression")
        settings |= {"seed": seed, "num_threads": 1, "verbosity": -1, "force_col_wise": True, "subsample_freq": 1}
        settings |= {"max_bin": 63, "colsample_bytree": min(0.5, _MOST_FEATURES_PER_TREE / X.shape[1])}
        settings = self._settings(settings, X)
        rows, folds = lightgbm.Dataset(X, y, params=settings), self._folds(y, groups, seed)
        stop = lightgbm.early_stopping(_PATIENCE, verbose=False, min_delta=self._least_gain)
        # The callback switches itself off if it sees boosting=dart, as a dart model cannot be cut back to its best
        # round. Ours is trained again for that many rounds, so the callback is not shown the settings.
        callbacks: Any = [lambda state: stop(replace(state, params={}))]
        losses: dict[str, Any] = lightgbm.cv(
            settings, rows, self.n_estimators, folds, stratified=False, callbacks=callbacks
        )
        return lightgbm.train(settings, rows, len(next(iter(losses.values()))))  # The losses end at the best round.

    def _outputs(self, X: Array) -> Array:
        return self.booster_.predict(X, num_threads=1)


class _XGBoost(_Peer):
    """XGBoost with at most `n_estimators` rounds. `xgboost.cv` chooses how many, by the loss on five inner folds."""

    _library, _error, _known = "xgboost", "xgboost.core:XGBoostError", XGBOOST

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

        settings = self._objective("binary:logistic", "multi:softprob", "reg:squarederror")
        settings = self._settings(settings | {"seed": seed, "nthread": 1}, X)
        for name, value in settings.items():
            if name == "quantile_alpha" and isinstance(value, list | tuple):
                raise ValueError("hetbench scores one prediction for each row. Give XGBoost a single quantile_alpha.")
            # It takes constraints on the columns' positions as text, and only a list of their names as a list.
            if name == "monotone_constraints" and isinstance(value, list):
                settings[name] = f"({','.join(map(str, value))})"
            if name == "interaction_constraints" and isinstance(value, list):
                settings[name] = str(value)
        rows, folds = xgboost.DMatrix(X, y, nthread=1), self._folds(y, groups, seed)
        stop = xgboost.callback.EarlyStopping(rounds=_PATIENCE, min_delta=self._least_gain)
        until_best = xgboost.cv(settings, rows, self.n_estimators, folds=folds, callbacks=[stop])
        return xgboost.train(settings, rows, len(until_best))

    def _outputs(self, X: Array) -> Array:
        import xgboost

        return self.booster_.predict(xgboost.DMatrix(X, nthread=1))  # gblinear has no inplace_predict


class _CatBoost(_Peer):
    """CatBoost with its defaults, which set the learning rate from the size of the data and the number of rounds."""

    _library, _error, _known = "catboost", "catboost:CatBoostError", CATBOOST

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

        defaults = {"random_seed": seed, "thread_count": 1, "allow_writing_files": False}
        settings = self._settings(defaults, X)
        if not settings.keys() & {"verbose", "silent", "logging_level"}:  # It refuses more than one of these.
            settings["verbose"] = False
        model = catboost.CatBoostRegressor if is_regressor(self) else catboost.CatBoostClassifier
        return model(**settings).fit(X, y)

    def _outputs(self, X: Array) -> Array:
        return (self.booster_.predict if is_regressor(self) else self.booster_.predict_proba)(X, thread_count=1)


class LightGBM(_Classifier, _LightGBM):
    pass


class LightGBMRegressor(_Regressor, _LightGBM):
    pass


class XGBoost(_Classifier, _XGBoost):
    pass


class XGBoostRegressor(_Regressor, _XGBoost):
    pass


class CatBoost(_Classifier, _CatBoost):
    pass


class CatBoostRegressor(_Regressor, _CatBoost):
    pass
