"""Estimating how long a trial takes on one core from the size of its data. `costs.yaml` has the measured formulas."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hetbench.core.metrics import has_threshold
from hetbench.core.specs import read_yaml
from hetbench.data.dataset import Dataset
from hetbench.experiment.plan.method import Method
from hetbench.fitting.encoding import MAX_CATEGORIES
from hetbench.fitting.folds import N_FOLDS

FORMULAS = Path(__file__).with_name("costs.yaml")

_BOOSTERS = ("HetBoostClassifier", "HetBoostClassifierCV", "HetBoostRegressor", "HetBoostRegressorCV")
# Their time is not proportional to `n_estimators`, so the formula is of a whole fit.
_WHOLE_FITS = ("LightGBM", "XGBoost", "LightGBMRegressor", "XGBoostRegressor", "StackClassifier", "StackRegressor")
_INNER_FIT_COST = 0.45  # relative to a whole fit: an inner fold has fewer rows, and shares its random draws
_SECONDS_PER_TRIAL, _SECONDS_PER_CELL = 0.02, 1e-7  # for encoding and scoring


class Size(NamedTuple):
    """The dimensions of a training set, on which the time of a fit depends."""

    rows: int
    features: int  # once categories are encoded
    outputs: int  # 1 for two classes

    @classmethod
    def of(cls, dataset: Dataset, n_train: int) -> "Size":
        levels = [min(np.nanmax(dataset.X[:, column]) + 1, MAX_CATEGORIES) for column in dataset.categorical]
        features = dataset.X.shape[1] + int(sum(levels)) - len(levels)
        return cls(n_train, features, dataset.task.n_scores)

    def term(self, product: str) -> float:
        """Return the value of a term of a formula, such as "n^2 d"."""
        n, d, q = self
        values = {"1": 1, "n": n, "d": d, "m": min(n, d), "q": q}
        factors = (factor.partition("^") for factor in product.split())
        return math.prod(values[name] ** float(power or 1) for name, _, power in factors)


@cache
def formulas() -> dict[str, dict[str, float]]:
    return read_yaml(FORMULAS, dict[str, dict[str, float]])


def formula_and_repeats(method: Method, optimise: str | None = None) -> tuple[str, float]:
    """Return the name of the method's formula, and how many rounds, trees, blocks or fits it is multiplied by."""
    n_points = math.prod(map(len, method.spec.grid.values()))
    fits = 1 + N_FOLDS * n_points if n_points > 1 or has_threshold(optimise) else 1
    name = getattr(method.factory(), "__name__", "")
    if method.spec.module.partition(".")[0] not in ("hetbench", "sklearn"):
        return "", fits
    settings: Mapping[str, Any] = method.example().get_params(deep=False)
    if name in _BOOSTERS:
        if settings["base_learner"] is not None or settings["sizes"] not in ("exponential", "mean"):
            return "", fits  # the formulas are for tanh units of the paper's mean size
        rounds = settings["n_estimators"]
        inner = N_FOLDS * len(settings.get("etas", ())) * min(settings.get("cv_rounds") or rounds, rounds)
        return f"booster-{settings['projection']}", fits * (rounds + _INNER_FIT_COST * inner)
    if name in _WHOLE_FITS:
        return name, fits
    is_boosted_trees = name.startswith("HistGradientBoosting")
    return name, fits * settings.get("max_iter" if is_boosted_trees else "n_estimators", settings.get("n_blocks", 1))


def trial_seconds(method: Method, size: Size, optimise: str | None = None) -> float | None:
    """Return the estimated time of one trial, or None for an estimator that has no formula."""
    try:
        name, repeats = formula_and_repeats(method, optimise)
    except (TypeError, ValueError, AttributeError):  # a bad setting, which is refused when the method is warmed up
        return None
    if name not in formulas():
        return None
    fit = repeats * sum(seconds * size.term(product) for product, seconds in formulas()[name].items())
    return fit + _SECONDS_PER_TRIAL + _SECONDS_PER_CELL * size.rows * size.features
