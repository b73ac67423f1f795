"""What is predicted: one of two classes, one of several, any number of labels, or a number.

A target comes in three forms. Its *values* are the user's own. Its *codes* are what a data set and an estimator hold,
`y`. Its *matrix* is what metrics compare: a column for each class or label, or one for the number.
"""

from collections.abc import Sequence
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
    "task_of",
    "task_of_values",
]

TASKS: dict[TaskName, type[Task]] = {task.name: task for task in (Binary, MultiClass, MultiLabel, Regression)}


def task_of(y: Array, names: Sequence[Any] | None = None) -> Classification:
    """That of these codes of classes or labels. Without names, they go by their numbers."""
    if y.ndim == 2:
        return MultiLabel(tuple(names or range(y.shape[1])))
    names = tuple(names or range(y.max() + 1))
    return (Binary if len(names) == 2 else MultiClass)(names).with_positive(y)


def task_of_values(values: Array) -> Classification:
    if values.ndim == 2:
        return task_of(values)
    classes, codes = np.unique(values, return_inverse=True)
    return task_of(codes, classes.tolist())
