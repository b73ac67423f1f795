"""Parsing of the parameter `base_learner`, as given in Python or in a suite file."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import all_estimators

from hetbench.core.errors import unknown


def base_learners(given: Any) -> tuple[Any, ...]:
    """Return the regressors that each round draws from. An empty tuple means the paper's tanh learner."""
    if given is None:
        return ()
    entries = given if isinstance(given, list | tuple) and given else [given]
    regressors = tuple(_named(entry) if isinstance(entry, str | Mapping) else entry for entry in entries)
    for regressor in regressors:
        if not (isinstance(regressor, BaseEstimator) and is_regressor(regressor)):
            raise ValueError(
                "base_learner must be a scikit-learn regressor, such as DecisionTreeRegressor(max_depth=3), or a list "
                f"of them, not {regressor!r}. It is fitted to gradients, so a classifier needs a regressor too."
            )
    return regressors


def _named(entry: str | Mapping[str, Any]) -> Any:
    """Build a scikit-learn regressor from its name, as in "Ridge" or {"Ridge": {"alpha": 10}}.

    Only scikit-learn's regressors can be named, since the cache of trials would not notice a change to any other code.
    """
    settings = {entry: {}} if isinstance(entry, str) else entry
    if len(settings) != 1 or not isinstance(params := next(iter(settings.values())), Mapping):
        raise ValueError(f"Write a base_learner with settings as {{Ridge: {{alpha: 10}}}}, not {entry!r}.")
    (name,), classes = settings, dict(all_estimators("regressor"))
    if name not in classes:
        raise ValueError(f"base_learner: {unknown('regressor of scikit-learn', str(name), classes)}")
    try:
        return classes[name](**params)
    except TypeError as error:
        raise ValueError(f"base_learner: {error}. Check the settings against scikit-learn's page on {name}.") from None
