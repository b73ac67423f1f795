"""Rebuilding the split on which TabArena-Lite scores a task."""

import math
from dataclasses import replace

import numpy as np

from hetbench.core.errors import InputError
from hetbench.data.builtin.declarations import TabArenaTask
from hetbench.data.dataset import Dataset
from hetbench.data.designs import OneSplit
from hetbench.data.designs.weka import first_fold

_N_FOLDS, _FOLD_SEED, _SHUFFLE_SEED = 3, 0, 42


def n_training_rows(n_rows: int) -> int:
    return n_rows - math.ceil(n_rows / _N_FOLDS)


def with_published_split(dataset: Dataset, declared: TabArenaTask) -> Dataset:
    """Return the data set with TabArena's training rows first and its test rows last, and the design that says so."""
    rows = np.arange(len(dataset.y))
    for _ in range(declared.shuffles):
        rows = rows[np.random.RandomState(_SHUFFLE_SEED).permutation(len(rows))]
    train, test = first_fold(rows, None if dataset.task.needs_regressor else dataset.y, _N_FOLDS, _FOLD_SEED)
    if (first := tuple((test[: len(declared.first_test_rows)] + 1).tolist())) != declared.first_test_rows:
        problem = f"The test rows of {declared.task} begin {first}, but datasets.yaml says {declared.first_test_rows}."
        raise InputError("wrong-declaration", problem)
    order = np.concatenate([train, test])
    return replace(dataset.take(order), design=OneSplit(n_test=len(test)), row_numbers=order + 1)
