"""The kinds of prediction task: binary, multi-class and multi-label classification, and regression.

A target comes in three forms. Its *values* are the user's own, such as the names of classes. Its *codes*, `y`, are what
a data set and an estimator hold. Its *matrix* is what metrics compare: it has a column for each class or label, or a
single column in regression.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.metrics import TaskName
from hetbench.core.tasks.base import Profile, Task
from hetbench.core.tasks.choices import Classification
from hetbench.core.tasks.classes import Binary, MultiClass
from hetbench.core.tasks.labels import MultiLabel, rarest_column
from hetbench.core.tasks.regression import Regression

__all__ = [
    "TASKS",
    "Binary",
    "Classification",
    "MultiClass",
    "MultiLabel",
    "Profile",
    "Regression",
    "Task",
    "rarest_column",
    "regressor_tasks",
    "task_of",
    "task_of_values",
]

TASKS: dict[TaskName, type[Task]] = {task.name: task for task in (Binary, MultiClass, MultiLabel, Regression)}


def regressor_tasks(names: Iterable[TaskName]) -> tuple[TaskName, ...]:
    """Return those of the named tasks that need a regressor. The others need a classifier."""
    return tuple(name for name in names if TASKS[name].needs_regressor)


def task_of(y: Array, names: Sequence[Any] | None = None) -> Classification:
    """Return the classification task of these codes. Without `names`, the classes or labels are named by number."""
    if y.ndim == 2:
        return MultiLabel(tuple(names or range(y.shape[1])))
    names = tuple(names or range(y.max() + 1))
    return (Binary if len(names) == 2 else MultiClass)(names).with_positive(y)


def task_of_values(values: Array) -> Classification:
    """Return the classification task of a target given as the user's own values."""
    if values.ndim == 2:
        return task_of(values)
    classes, codes = np.unique(values, return_inverse=True)
    return task_of(codes, classes.tolist())
