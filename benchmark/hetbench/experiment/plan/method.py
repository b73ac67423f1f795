"""A method, ready to be built in any process: its description, and whatever code of the user's it needs."""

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

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.metrics import CLASSIFICATION, REGRESSION, TaskName
from hetbench.core.seeds import digest
from hetbench.core.tasks import TASKS
from hetbench.core.text import one_line
from hetbench.experiment.plan import user_code
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.plan.user_code import PackedObject, Sources


@dataclass(frozen=True)
class Method:
    spec: MethodSpec
    sources: Sources = field(default_factory=dict)  # the `.py` files beside its suite
    packed: PackedObject | None = None  # an estimator that was given as an object

    @classmethod
    def imported(cls, spec: MethodSpec, folder: Path) -> "Method":
        """Refuses an estimator that cannot be imported."""
        if not spec.module:
            raise InputError(f"{spec.id}: write the estimator as module.Class, such as sklearn.svm.SVC.")
        method = cls(spec, {} if spec.base else user_code.collect(spec.module, folder))
        user_code.make_importable(method.sources)
        try:
            method.factory()
        except (Exception, SystemExit) as error:
            remedy = "Install its package, or put its .py beside the suite."
            raise InputError(f"{spec.id}: cannot import {spec.estimator} ({error}). {remedy}") from None
        try:
            if method.peer_library:
                import_module(method.peer_library)
        except (ImportError, OSError) as error:
            remedy = "In hetbench's checkout, run: pip install '.[peers]'. Or leave it out, with --methods."
            if method.peer_library == "catboost" and sys.version_info >= (3, 15):
                remedy = "On Python 3.15 that extra leaves it out. Use an older Python, or drop it with --methods."
            raise InputError(f"{spec.id} needs the extra `peers` ({one_line(str(error))}). {remedy}") from None
        return method

    def for_task(self, task: TaskName) -> "Method":
        return replace(self, spec=self.spec.for_task(task))

    @property
    def peer_library(self) -> str | None:
        """The optional package that does the work of one of hetbench's own estimators."""
        factory = self.factory()
        return factory._library if getattr(factory, "__module__", "") == "hetbench.baselines.peers" else None

    @property
    def runs_other_code(self) -> bool:
        """Whether fitting it runs code from outside hetbench and scikit-learn, which may crash or start threads."""
        is_known = self.spec.module.partition(".")[0] in ("hetbench", "sklearn")
        return not is_known or bool(self.sources or self.packed or self.peer_library)

    @cached_property  # every prediction asks, and unpacking copies the user's estimator
    def takes_raw_columns(self) -> bool:
        """The suite may say so, or the estimator itself."""
        estimator = self.packed.unpacked() if self.packed else self.factory()
        return self.spec.raw_columns or getattr(estimator, "raw_columns", False) is True

    @property
    def own_code(self) -> dict[str, str]:
        """A checksum of the user's own code for it, under the name that a run's versions give that."""
        texts = [source.text for _, source in sorted(self.sources.items())]
        if not texts and not self.packed and self.spec.module.partition(".")[0] not in ("hetbench", "sklearn"):
            with contextlib.suppress(OSError, TypeError):  # a compiled module has no source
                texts = [inspect.getsource(sys.modules[self.factory().__module__])]
        return {f"{self.spec.estimator} source": digest(texts)[:16]} if texts else {}

    def factory(self) -> Any:
        """The estimator's class, or the function that returns it."""
        if self.packed:
            return type(self.packed.unpacked())
        user_code.make_importable(self.sources)
        return pkgutil.resolve_name(self.spec.estimator)

    def build(self, seed: int, /, **overrides: Any) -> Any:
        """A new estimator. Every `random_state` that the method leaves unset, nested ones too, gets `seed`."""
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
        # The same model, with a score for each class in place of one for each pair of classes.
        supplied |= {key: "ovr" for key in known if key.endswith("decision_function_shape")}
        if supplied:
            estimator.set_params(**supplied)
        return estimator

    def example(self) -> Any:
        return self.build(0, **{name: values[0] for name, values in self.spec.grid.items()})

    def checked(self, tasks: Sequence[TaskName] = CLASSIFICATION) -> "Method":
        """Refuses a method that cannot be built, and fills in the tasks that it can do. `tasks` are the data's."""
        spec = self.spec
        if spec.for_numbers and "regression" in tasks:
            self.for_task("regression").checked(REGRESSION)
        try:
            accepted = inspect.signature(self.factory()).parameters
            if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in accepted.values()):
                for name in (*spec.params, *spec.grid):
                    if name not in accepted and "__" not in name:
                        raise unknown_name("parameter", name, accepted)
            estimator = self.example()
            if spec.base and spec.estimator.startswith("sklearn."):
                getattr(estimator, "_validate_params", lambda: None)()  # private, so it may go
        except (Exception, SystemExit) as error:
            raise InputError(f"{spec.id}: {error}") from None
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise InputError(f"{spec.id}: {spec.estimator} is not a classifier or a regressor, with fit and predict.")
        own = spec.tasks or _tasks(estimator)
        if not spec.base and not spec.tasks:
            _check_kind(spec, own, tasks)
        return replace(self, spec=spec.model_copy(update={"tasks": own}))

    @property
    def is_rehearsed(self) -> bool:
        return self.spec.module.partition(".")[0] == "hetbench"

    def rehearse(self, task: TaskName) -> None:
        """A tiny fit of one of hetbench's estimators, which compiles its kernels and shows a bad setting at once."""
        if not self.is_rehearsed:
            return
        estimator = self.for_task(task).example()
        for name, value in estimator.get_params().items():
            if name in ("n_estimators", "n_blocks") and isinstance(value, int) and value > 2:
                estimator.set_params(**{name: 2})
        X = np.random.default_rng(0).standard_normal((60, 6))
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(X, TASKS[task].example_target(X)).predict(X)


def _with_integer_keys(value: Any) -> Any:
    """Settings are held as JSON, whose keys are text, but `class_weight: {0: 1, 1: 5}` means the classes 0 and 1."""
    if isinstance(value, dict):
        return {int(key) if key.isdecimal() else key: _with_integer_keys(item) for key, item in value.items()}
    return list(map(_with_integer_keys, value)) if isinstance(value, list) else value


def _tasks(estimator: Any) -> tuple[TaskName, ...]:
    tags = get_tags(estimator) if isinstance(estimator, BaseEstimator) else None
    says_what_it_is = tags is not None and (tags.classifier_tags is not None or is_regressor(estimator))
    own = tuple(
        name for name, task in TASKS.items() if task.suits(tags if says_what_it_is else get_tags(_PlainClassifier()))
    )
    scores_classes = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    return own if says_what_it_is or scores_classes else own + REGRESSION


def _check_kind(spec: MethodSpec, own: Sequence[TaskName], of_data: Sequence[TaskName]) -> None:
    """A user's estimator of the wrong kind is a slip, or a sign that the target was not read as they meant."""
    if tuple(own) == REGRESSION and "regression" not in of_data:
        remedy = "Give a classifier, or --task regression if the target is a number."
        raise InputError(f"{spec.id}: {spec.estimator} is not a classifier, and the target has classes. {remedy}")
    if tuple(of_data) == REGRESSION and "regression" not in own:
        remedy = "Give a regressor, or --task classification if its numbers are classes."
        raise InputError(f"{spec.id}: {spec.estimator} is not a regressor, and the target is a number. {remedy}")


class _PlainClassifier(ClassifierMixin, BaseEstimator):
    """Stands for an estimator that does not say what it can do."""
