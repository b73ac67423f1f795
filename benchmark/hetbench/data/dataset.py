"""A data set in memory, wherever it came from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.tasks import Task
from hetbench.data.designs import USUAL_TRAIN_FRACTION, Design
from hetbench.data.splits import Rows, Split, checksum


@dataclass(frozen=True, eq=False)
class Dataset:
    X: NDArray[np.float64]  # rows × features; NaN is a missing value
    y: Array  # the task's codes
    task: Task
    categorical: tuple[int, ...] = ()  # columns of X that hold the codes 0, 1, … of categories
    groups: NDArray[np.int64] | None = None  # rows with one code stay on one side of every split
    design: Design = field(default_factory=Design)
    feature_names: tuple[str, ...] = ()
    ids: tuple[str, ...] | None = None  # what the user calls each row
    row_numbers: NDArray[np.int64] | None = None  # from 1, among the data rows of each row's own file

    @property
    def indicators(self) -> Array:
        return self.task.indicators(self.y)

    @property
    def n_pool(self) -> int:
        """That many first rows may train. Any others only ever test."""
        return self.design.n_pool(len(self.y))

    def train_size(self, fraction: float = USUAL_TRAIN_FRACTION) -> int:
        return self.design.train_size(self, fraction)

    def split(self, n_train: int, rep: int) -> Split:
        return self.design.split(self, n_train, rep)

    def shuffled(self, rng: np.random.Generator) -> "Dataset":
        return self.design.shuffled(self, rng)

    def take(self, rows: Rows) -> "Dataset":
        """These rows, to be split at random."""
        groups = None if self.groups is None else self.groups[rows]
        design = Design(has_groups=groups is not None)
        return Dataset(self.X[rows], self.y[rows], self.task, self.categorical, groups, design, self.feature_names)

    @cached_property
    def checksum(self) -> str:
        """Of the values alone, so the same table saved in another way has the same one."""
        groups = np.empty(0) if self.groups is None else self.groups
        return checksum(self.X, self.y, np.array(self.categorical), groups)
