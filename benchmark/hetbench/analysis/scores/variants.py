"""How a method's settings differ from those of the built-in method that it is named after, or varies."""

import inspect
import json
import pkgutil
from functools import cache
from typing import Any

from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec

_REDEFINING_SUITE = "table4-published"  # it keeps the boosters' ids, and gives them another estimator


@cache
def suite_methods(name: str) -> dict[str, MethodSpec]:
    """Of a built-in suite, by id."""
    suite, _ = catalogue.load_suite(str(catalogue.suite_files()[name]))
    return {method.id: catalogue.completed(method) for method in suite.methods}


def original(method: MethodSpec) -> MethodSpec | None:
    redefined = suite_methods(_REDEFINING_SUITE).get(method.id)
    if redefined and redefined.estimator == method.estimator:
        return redefined
    usual = catalogue.methods().get(method.base or method.id)
    if usual is None or usual.for_numbers is None or method.for_numbers:
        return usual
    return usual.for_task("regression" if method.estimator == usual.for_numbers.estimator else "binary")


def flat_settings(method: MethodSpec) -> dict[str, Any]:
    grids = {f"grid of {name}": values for name, values in method.grid.items()}
    return method.model_dump(include={"estimator", "subsample", "raw_columns"}) | method.params | grids


def changes(method: MethodSpec) -> dict[str, Any]:
    """Its own value of each setting that is not its original's. Spelling out a default changes nothing."""
    usual = original(method)
    if usual is None or usual.settings == method.settings:
        return {}
    if usual.estimator != method.estimator or method.is_object:
        return {"estimator": method.about if method.is_object else method.estimator}
    own, before = _in_full(method, usual), _in_full(usual, method)
    return {name: value for name, value in own.items() if before.get(name, ...) != value}


def _in_full(method: MethodSpec, other: MethodSpec) -> dict[str, Any]:
    """With the estimator's default for each parameter that only the other sets."""
    unset = [name for name in (*other.params, *other.grid) if name not in method.params and name not in method.grid]
    return flat_settings(method) | {name: _default(method.estimator, name) for name in unset}


def is_changed(method: MethodSpec) -> bool:
    """It has the id of a built-in method, and other settings."""
    return method.id in catalogue.methods() and bool(changes(method))


def _default(built_in_estimator: str, name: str) -> Any:
    """As a run would store it."""
    parameter = inspect.signature(pkgutil.resolve_name(built_in_estimator)).parameters.get(name)
    return "unset" if parameter is None else json.loads(json.dumps(parameter.default, default=repr))
