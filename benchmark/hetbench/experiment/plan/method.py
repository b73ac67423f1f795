"""A method that can be built in any process: its description, together with any user code that it needs."""

import contextlib
import inspect
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, is_regressor
from sklearn.utils import get_tags

from hetbench.core.errors import InputError, naming, unknown_name
from hetbench.core.messages import Option, Text, Words
from hetbench.core.metrics import CLASSIFICATION, REGRESSION, TaskName
from hetbench.core.seeds import digest
from hetbench.core.tasks import TASKS, regressor_tasks
from hetbench.core.text import one_line
from hetbench.experiment.plan import user_code
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.plan.user_code import PackedObject, Sources

CHOOSE_ANOTHER_METHOD = Text("Choose another ", Option("method"), ".")  # the remedy when a method cannot be refitted


@dataclass(frozen=True)
class Method:
    spec: MethodSpec
    sources: Sources = field(default_factory=dict)  # the `.py` files beside its suite
    packed: PackedObject | None = None  # an estimator that was given as an object

    @classmethod
    def imported(cls, spec: MethodSpec, folder: Path) -> "Method":
        """Return the method of this description, and refuse it if its estimator cannot be imported."""
        if spec.command:
            from hetbench.experiment.plan.command_method import CommandMethod  # it imports this module

            return CommandMethod.found(spec, folder)
        if not spec.module:
            problem = f"{spec.id}: '{spec.estimator}' names no module."
            raise InputError("cannot-import", problem, "Write the estimator as module.Class, such as sklearn.svm.SVC.")
        method = cls(spec, {} if spec.base else user_code.collect(spec.module, folder))
        user_code.make_importable(method.sources)
        try:
            method.factory()
        except (Exception, SystemExit) as error:
            remedy = "Install its package, or put its .py beside the suite."
            raise InputError("cannot-import", f"{spec.id}: cannot import {spec.estimator} ({error}).", remedy) from None
        try:
            if method.peer_library:
                import_module(method.peer_library)
        except (ImportError, OSError) as error:
            install = "In hetbench's checkout, run: pip install '.[peers]'."
            if method.peer_library == "catboost" and sys.version_info >= (3, 15):
                install = "On Python 3.15 that extra leaves it out, so use an older Python."
            leave_out = Text("To run without it, name the other methods with ", Option("methods"), ".")
            problem = f"{spec.id} needs the extra `peers` ({one_line(str(error))})."
            raise InputError("missing-extra", problem, install, leave_out) from None
        return method

    def for_task(self, task: TaskName) -> "Method":
        return replace(self, spec=self.spec.for_task(task))

    @property
    def peer_library(self) -> str | None:
        """The optional package that does the work of one of hetbench's own estimators."""
        factory = self.factory()
        is_baseline = getattr(factory, "__module__", "").startswith("hetbench.baselines.")
        return getattr(factory, "_library", None) if is_baseline else None

    @property
    def is_panel(self) -> bool:
        """Whether it selects a few of all the features, and predicts by an equation in those."""
        spec = self.spec
        return spec.module == "hetbench.baselines.panel" and spec.is_built_in and not spec.covariates_only

    @property
    def runs_other_code(self) -> bool:
        """Whether fitting it runs code from outside hetbench and scikit-learn, which may crash or start threads."""
        is_known = self.spec.module.partition(".")[0] in ("hetbench", "sklearn")
        return not is_known or bool(self.sources or self.packed or self.peer_library)

    @cached_property  # every prediction asks, and unpacking copies the user's estimator
    def takes_raw_columns(self) -> bool:
        """Whether the estimator gets a DataFrame that is not encoded. The suite or the estimator may ask for that."""
        estimator = self.packed.unpacked() if self.packed else self.factory()
        return self.spec.raw_columns or getattr(estimator, "raw_columns", False) is True

    @property
    def takes_frame(self) -> bool:
        """Whether the estimator gets a DataFrame, and not an array."""
        return self.takes_raw_columns

    @property
    def own_code(self) -> dict[str, str]:
        """The checksum of the user's source code for this method, if any, under its key in a run's `versions`."""
        texts = [source.text for _, source in sorted(self.sources.items())]
        if not texts and not self.packed and self.spec.module.partition(".")[0] not in ("hetbench", "sklearn"):
            with contextlib.suppress(OSError, TypeError):  # a compiled module has no source
                texts = [inspect.getsource(sys.modules[self.factory().__module__])]
        return {f"{self.spec.estimator} source": digest(texts)[:16]} if texts else {}

    def factory(self) -> Any:
        """Return the estimator's class, or the function that makes the estimator."""
        if self.packed:
            return type(self.packed.unpacked())
        user_code.make_importable(self.sources)
        return pkgutil.resolve_name(self.spec.estimator)

    def build(self, seed: int, /, **overrides: Any) -> Any:
        """Return a new estimator. Every `random_state` that the method leaves unset, nested ones too, gets `seed`."""
        params = _with_integer_keys(self.spec.params | overrides)
        if self.packed:
            estimator, later = self.packed.unpacked(), params
        else:
            later = {key: value for key, value in params.items() if "__" in key}
            estimator = self.factory()(**{key: params[key] for key in params.keys() - later.keys()})
        if later:
            estimator.set_params(**later)
        known = estimator.get_params() if hasattr(estimator, "get_params") else {}
        supplied: dict[str, Any] = {
            key: seed for key, value in known.items() if key.endswith("random_state") and value is None
        }
        # This leaves the model as it is, but gives a score for each class in place of one for each pair of classes.
        supplied |= {key: "ovr" for key in known if key.endswith("decision_function_shape")}
        if supplied:
            estimator.set_params(**supplied)
        return estimator

    def example(self) -> Any:
        """Return an estimator built with the first point of the method's grid."""
        return self.build(0, **{name: values[0] for name, values in self.spec.grid.items()})

    def checked(self, tasks: Sequence[TaskName] = CLASSIFICATION) -> "Method":
        """Refuse a method that cannot be built for data of these tasks, and fill in the tasks that it can do."""
        spec = self.spec
        if spec.for_numbers and regressor_tasks(tasks):
            replace(self, spec=spec.as_regressor()).checked(regressor_tasks(tasks))
        with naming(spec.id):
            estimator = self._checked_example()
            own = spec.tasks or _tasks(estimator)
            if not spec.base and not spec.tasks:
                _check_kind(spec, own, tasks)
        return replace(self, spec=spec.model_copy(update={"tasks": own}))

    def _checked_example(self) -> Any:
        spec = self.spec
        try:
            accepted = inspect.signature(self.factory()).parameters
            if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in accepted.values()):
                for name in (*spec.params, *spec.grid):
                    if name not in accepted and "__" not in name:
                        raise unknown_name("parameter", name, accepted)
            estimator = self.example()
            if spec.base and spec.estimator.startswith("sklearn."):
                _check_parameters(self.example())
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError("invalid-setting", str(error) or repr(error)) from None
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            problem = f"{spec.estimator} is not a classifier or a regressor, with fit and predict."
            raise InputError("invalid-estimator", problem)
        return estimator

    @property
    def needs_warm_up(self) -> bool:
        return self.spec.module.partition(".")[0] == "hetbench"

    def warm_up(self, task: TaskName) -> None:
        """Fit one of hetbench's own estimators on a few rows, to compile its kernels and reveal a bad setting early."""
        if not self.needs_warm_up:
            return
        estimator = self.for_task(task).example()
        for name, value in estimator.get_params().items():
            if name in ("n_estimators", "n_blocks") and isinstance(value, int) and value > 2:
                estimator.set_params(**{name: 2})
        X = np.random.default_rng(0).standard_normal((60, 6))
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(X, TASKS[task].example_target(X)).predict(X)


def _check_parameters(estimator: BaseEstimator) -> None:
    """Raise the error of a scikit-learn estimator whose parameters are invalid, without fitting it.

    `fit` checks the parameters before the data. Only its error for a parameter is both a ValueError and a TypeError.
    """
    try:
        estimator.fit(None, None)
    except Exception as error:
        if isinstance(error, ValueError) and isinstance(error, TypeError):
            raise


def _with_integer_keys(value: Any) -> Any:
    """Turn keys such as "0" back into integers. JSON made them text, but `class_weight: {0: 1}` means the class 0."""
    if isinstance(value, dict):
        return {int(key) if key.isdecimal() else key: _with_integer_keys(item) for key, item in value.items()}
    return list(map(_with_integer_keys, value)) if isinstance(value, list) else value


def _tasks(estimator: Any) -> tuple[TaskName, ...]:
    """Return the tasks that an estimator can do, judged by its scikit-learn tags or else by its methods."""
    tags = get_tags(estimator) if isinstance(estimator, BaseEstimator) else None
    declares_its_kind = tags is not None and (tags.classifier_tags is not None or is_regressor(estimator))
    own = tuple(
        name for name, task in TASKS.items() if task.suits(tags if declares_its_kind else get_tags(_PlainClassifier()))
    )
    scores_classes = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    return own if declares_its_kind or scores_classes else own + REGRESSION


def _check_kind(spec: MethodSpec, own: Sequence[TaskName], of_data: Sequence[TaskName]) -> None:
    """Refuse a user's classifier for a numeric target, or a regressor for classes. The target may be misread."""
    remedies: list[Words]
    if own and len(regressor_tasks(own)) == len(own) and not regressor_tasks(of_data):
        problem = f"{spec.estimator} is not a classifier, and the target has classes."
        remedies = ["Give a classifier.", Text("If the target is numeric, give ", Option("task", "regression"), ".")]
    elif len(regressor_tasks(of_data)) == len(of_data) and not regressor_tasks(own):
        problem = f"{spec.estimator} is not a regressor, and the target is numeric."
        remedies = ["Give a regressor.", Text("If it holds classes, give ", Option("task", "classification"), ".")]
    else:
        return
    raise InputError("unsuitable-method", problem, *remedies)


class _PlainClassifier(ClassifierMixin, BaseEstimator):
    """A stand-in that provides default tags for an estimator that has none."""
