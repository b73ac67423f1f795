"""How a method's settings differ from those of the built-in method that it is based on."""

import inspect
import json
import pkgutil
from functools import cache
from typing import Any

from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run

COLLECTIONS = "wide", "small", "numeric"  # those whose stored runs have several forms of the paper's booster
_REDEFINING_SUITE = "table4-published"  # This suite gives the boosters' ids to another estimator.


@cache
def suite_methods(name: str) -> dict[str, MethodSpec]:
    """Return the methods of a built-in suite, by id."""
    suite, _ = catalogue.load_suite(str(catalogue.suite_files()[name]))
    return {method.id: catalogue.completed(method) for method in suite.methods}


def original(method: MethodSpec) -> MethodSpec | None:
    """Return the built-in method that this one is based on, or None if there is none."""
    redefined = suite_methods(_REDEFINING_SUITE).get(method.id)
    if redefined and redefined.estimator == method.estimator:
        return redefined
    built_in = catalogue.built_in(method.base or method.id)
    if built_in is None or built_in.for_numbers is None or method.for_numbers:
        return built_in
    return built_in.for_task("regression" if method.estimator == built_in.for_numbers.estimator else "binary")


def is_papers_booster(method: MethodSpec) -> bool:
    """Return whether the method is the booster of Reeve, Kabán and Bootkrajang."""
    return method.estimator.startswith("hetbench.HetBoost")


def booster_variants(run: Run) -> set[str]:
    """Return the ids of the forms of the paper's booster that came with a collection, all but the first.

    The user chose those that a suite of their own lists, and those of a run that has only some of the forms.
    """
    present, variants = {method.id for method in run.suite.methods if not is_changed(method)}, set()
    for collection in COLLECTIONS:
        ids = [id for id, method in suite_methods(collection).items() if is_papers_booster(method)]
        if present.issuperset(ids):
            variants.update(ids[1:])
    return variants - {id for part in run.parts if part.name not in COLLECTIONS for id in part.methods}


def flat_settings(method: MethodSpec) -> dict[str, Any]:
    """Return the method's estimator, parameters and grids as one flat dictionary."""
    grids = {f"grid of {name}": values for name, values in method.grid.items()}
    return method.model_dump(include={"estimator", "subsample", "raw_columns", "prepare"}) | method.params | grids


def changes(method: MethodSpec) -> dict[str, Any]:
    """Return the settings in which the method differs from its original. Stating a default is not a change."""
    built_in = original(method)
    if built_in is None or built_in.settings == method.settings:
        return {}
    if built_in.estimator != method.estimator or method.is_object:
        return {"estimator": method.about if method.is_object else method.runs}
    own, before = _in_full(method, built_in), _in_full(built_in, method)
    return {name: value for name, value in own.items() if before.get(name, ...) != value}


def _in_full(method: MethodSpec, other: MethodSpec) -> dict[str, Any]:
    """Return the method's settings, with the estimator's default for each parameter that only `other` sets."""
    unset = [name for name in (*other.params, *other.grid) if name not in method.params and name not in method.grid]
    return flat_settings(method) | {name: _default(method.estimator, name) for name in unset}


def is_changed(method: MethodSpec) -> bool:
    """Return whether the method has the id of a built-in method but different settings."""
    return catalogue.built_in(method.id) is not None and bool(changes(method))


def _default(built_in_estimator: str, name: str) -> Any:
    """Return the default of an estimator's parameter, in the form in which a run would store it."""
    parameter = inspect.signature(pkgutil.resolve_name(built_in_estimator)).parameters.get(name)
    return "unset" if parameter is None else json.loads(json.dumps(parameter.default, default=repr))
