"""Choosing the methods of a run, and applying the options that change their settings."""

import json
import math
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import AdaBoostClassifier

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.messages import Message, Option, Text, in_suite_file
from hetbench.core.metrics import TaskName
from hetbench.core.specs import validated
from hetbench.core.tasks import Task
from hetbench.core.text import duration, one_line, without_folders
from hetbench.experiment.plan import catalogue, user_code
from hetbench.experiment.plan.costs import Size, trial_seconds
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.options import Sweeps
from hetbench.experiment.plan.request import Request, chosen
from hetbench.experiment.plan.suite import MAX_SWEPT_ROWS, MethodSpec, Swept

_COVARIATES = "covariates"
_GRADIENT_BOOSTING = "hist-gradient-boosting"

# A default method is left out if one fit would take more seconds than this. The first may take 2 hours on 10 splits.
_LONGEST_FIT, _LONGEST_FIRST_FIT = 60, 720


def asked_for(
    offered: Sequence[MethodSpec], request: Request, folder: Path, ready: Mapping[str, Method] | None = None
) -> list[Method]:
    """Return the suite's methods that the request selects, and any that it adds. Refuse one that cannot be imported.

    `ready` has any of the offered methods that are imported already, by id.
    """
    ids, objects = _ids_and_objects(request.methods)
    entries = [(spec.id, spec) for spec in offered if spec.id not in objects]
    objects = {**(ready or {}), **objects}
    known = [*catalogue.methods(), *objects, *filter(catalogue.is_like_a_panel, ids)]  # `completed` checks the size
    specs = chosen("method", entries, ids, known, lambda id: MethodSpec(id=id))
    with redirect_stdout(sys.stderr):  # what a module prints on import is not a result
        return [objects.get(spec.id) or Method.imported(catalogue.completed(spec), folder) for spec in specs]


def lineup(asked: Sequence[Method], sweeps: Sweeps, request: Request, tasks: Sequence[TaskName]) -> list[Method]:
    """Return the methods for these tasks with the request's settings and sweeps. Refuse one that cannot be built."""
    methods = {method.spec.id: replace(method, spec=method.spec.for_tasks(tasks)) for method in asked}
    with redirect_stdout(sys.stderr):
        for id, method in methods.items():
            if request.rounds and _has_rounds(method.factory()):
                methods[id] = _with_parameter(method, "n_estimators", request.rounds)
        for name, value in request.set.items():
            id, parameter = _method_and_parameter(Option("set"), name, methods)
            methods[id] = _with_parameter(methods[id], parameter, value)
        swept: dict[str, Sweeps] = {id: {} for id in methods}
        for name, values in sweeps.items():
            if name not in request.sweep and request.methods and name.rpartition(".")[0] not in methods:
                continue  # the suite's own sweep, of a method that the request left out
            if name in request.set:
                if name in request.sweep:
                    problem = Text(f"{name} has both ", Option("set"), " and ", Option("sweep"), ".")
                    raise InputError("conflicting-options", problem, "Give only one of them.")
                continue  # the command line overrides the suite
            with in_suite_file([] if name in request.sweep else ["sweep"]):
                id, parameter = _method_and_parameter(Option("sweep"), name, methods)
            swept[id][parameter] = values
        return [row.checked(tasks) for id, method in methods.items() for row in _rows(method, swept[id])]


def _has_rounds(factory: Any) -> bool:
    # These are imported late, because they import Numba, which many runs do not need.
    from hetbench import HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor, HetBoostRegressorCV

    boosters = HetBoostClassifier, HetBoostClassifierCV, HetBoostRegressor, HetBoostRegressorCV, AdaBoostClassifier
    return isinstance(factory, type) and issubclass(factory, boosters)


def _method_and_parameter(option: Option, name: str, methods: Collection[str]) -> tuple[str, str]:
    """Split METHOD.PARAMETER, as given to `option`, and refuse a method that the run does not have."""
    id, _, parameter = name.rpartition(".")
    if id in methods:
        return id, parameter
    if catalogue.built_in(id):
        error = InputError(
            "method-not-in-run", f"{id} is not in this run.", Text("Add it with ", Option("methods"), ".")
        )
    else:
        error = unknown_name("method", id, methods)
    error.prefix(Text(option, f" {name}: "))
    raise error


def _rows(method: Method, values_by_parameter: Sweeps) -> list[Method]:
    """Return a copy of the method for each distinct combination of the swept values."""
    if not values_by_parameter:
        return [method]
    id, (first, *others) = method.spec.id, values_by_parameter
    if (n_rows := math.prod(map(len, values_by_parameter.values()))) > MAX_SWEPT_ROWS:
        problem = f"The sweep of {id} has {n_rows:,} combinations of values, and the limit is {MAX_SWEPT_ROWS}."
        raise InputError("too-large", problem, "Give fewer values, or sweep fewer parameters.")
    rows, swept = {}, Swept(method=id, parameter=first, crossed_with=tuple(others), label=method.spec.full_label)
    for combination in product(*values_by_parameter.values()):
        own, changed = id, method
        for parameter, value in zip(values_by_parameter, combination, strict=True):
            own += f":{parameter}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
            changed = _with_parameter(changed, parameter, value)
        names = {"id": own, "label": own, "group": "", "swept": swept}
        rows[own] = replace(changed, spec=validated(MethodSpec, dict(changed.spec) | names, Text(Option("sweep"))))
    return list(rows.values())


def _with_parameter(method: Method, name: str, value: Any) -> Method:
    fields = dict(method.spec.with_settings({name: value}, {}))
    return replace(method, spec=validated(MethodSpec, fields, Text(Option("set"))))


def _ids_and_objects(given: Sequence[Any]) -> tuple[list[str], dict[str, Method]]:
    """Return every method's id in the order given, and the methods that were described in Python, by id."""
    ids: list[str] = []
    objects = {}
    for item in given:
        if isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], list):
            item = {"id": item[0], "command": item[1]}
        if isinstance(item, str):
            name = item
        elif isinstance(item, Mapping):
            spec = validated(MethodSpec, dict(item), Text(Option("methods")))
            name = spec.id
            objects[name] = Method.imported(catalogue.completed(spec), Path())
        elif isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str):
            name = item[0]
            objects[name] = _from_object(*item)
        else:
            name = type(item).__name__
            objects[name] = _from_object(name, item)
        if name in ids and name in objects:
            raise InputError(
                "given-twice",
                f"Two methods are named '{name}'.",
                "Give each a name of its own, as ('name', estimator).",
            )
        ids.append(name)
    return ids, objects


def _from_object(name: str, estimator: Any) -> Method:
    if isinstance(estimator, type):
        raise InputError(
            "invalid-estimator",
            f"{estimator.__name__} is a class.",
            f"Give an estimator, such as {estimator.__name__}().",
        )
    kind = type(estimator)
    try:
        packed = user_code.packed(clone(estimator) if isinstance(estimator, BaseEstimator) else estimator)
    except Exception as error:
        raise InputError(
            "invalid-estimator", f"{name} cannot be copied for the workers ({error}).", "Make it picklable."
        ) from error
    about = " ".join(repr(estimator).split()) if isinstance(estimator, BaseEstimator) else kind.__name__
    facts = {"estimator": f"{kind.__module__}.{kind.__name__}", "about": without_folders(one_line(about))}
    return Method(validated(MethodSpec, {"id": name, "label": name, "is_object": True} | facts, name), packed=packed)


def default_methods(tasks: Iterable[Task]) -> list[MethodSpec]:
    ids = dict.fromkeys(id for task in tasks for id in task.default_methods)
    # Away from the paper's tables, "s reg" would mean nothing.
    labels = {id: "Paper's booster" if method.group else method.label for id, method in catalogue.methods().items()}
    return [MethodSpec(id=id, group="", label=labels[id]) for id in ids]


def with_panels(methods: Sequence[Method], sizes: Collection[int], tasks: Sequence[TaskName]) -> list[Method]:
    """Add a panel of each size that the methods lack, before the dummy if that is last."""
    if (largest := max(sizes, default=0)) > catalogue.LARGEST_PANEL:
        problem = Text(Option("panel"), f" has the size {largest}.")
        raise InputError("too-large", problem, f"Give sizes from 1 to {catalogue.LARGEST_PANEL}.")
    panels = [catalogue.completed(MethodSpec(id=f"panel-{size}")) for size in sorted(set(sizes))]
    if panels and not set(tasks) & set(panels[0].tasks):
        problem = Text(f"A panel does not apply to {' or '.join(tasks)} data.")
        raise InputError("unsuitable-option", problem, Text("Leave out ", Option("panel"), "."))
    ids, place = {method.spec.id for method in methods}, len(methods) - methods[-1].spec.is_dummy
    return [*methods[:place], *(Method(panel) for panel in panels if panel.id not in ids), *methods[place:]]


def with_covariates_alone(methods: list[Method], tasks: Sequence[TaskName]) -> list[Method]:
    """Add the model of the covariates alone, which the features must beat, unless there is one already.

    It must be non-linear, or a non-linear effect of a covariate would be credited to the features.
    """
    if any(method.spec.covariates_only for method in methods):
        return methods
    if any(method.spec.id == _COVARIATES for method in methods):
        problem = Text(Option("covariates"), f" adds a row with the id '{_COVARIATES}'.")
        raise InputError("given-twice", problem, "Give your method another id.")
    spec = MethodSpec(id=_COVARIATES, base="hetboost-auto", label="Covariates alone", covariates_only=True)
    return [*methods, Method(catalogue.completed(spec).for_tasks(tasks)).checked(tasks)]


def affordable(
    defaults: list[Method], largest: Size, task: TaskName, request: Request
) -> tuple[list[Method], Message | None]:
    """Return the default methods that are quick enough on data of this size, and a note on any that are left out.

    The quickest method other than the dummy always stays, as do the panels and any method whose settings were changed.
    """
    learners = [method.for_task(task) for method in defaults if not (method.spec.is_dummy or method.is_panel)]
    seconds = {method.spec.id: trial_seconds(method, largest) or 0 for method in learners}
    wanted = {min(seconds, key=seconds.__getitem__), *(name.rpartition(".")[0] for name in request.set)}
    wanted |= {method.spec.id for method in defaults if method.spec.swept}
    limits: dict[str, float] = dict.fromkeys(seconds, _LONGEST_FIT) | {defaults[0].spec.id: _LONGEST_FIRST_FIT}
    if _GRADIENT_BOOSTING in seconds:
        # It bins one feature at a time, so on wide data it can take longer than all the other methods together.
        others = sum(own for id, own in seconds.items() if id != _GRADIENT_BOOSTING and own <= limits[id])
        limits[_GRADIENT_BOOSTING] = min(others, _LONGEST_FIT)
    slow = [id for id in seconds if seconds[id] > limits[id] and id not in wanted]
    if not slow:
        return defaults, None
    times = ", ".join(f"{id} (about {duration(seconds[id])} a split)" for id in slow)
    every = ",".join(dict.fromkeys(m.spec.swept.method if m.spec.swept else m.spec.id for m in defaults))
    remedy = Text("To run every method, add ", Option("methods", every), ".")
    note = Message("slow-methods", f"Left out, as slow on data of this size: {times}.", (remedy,))
    return [method for method in defaults if method.spec.id not in slow], note
