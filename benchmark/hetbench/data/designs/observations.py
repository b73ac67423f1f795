"""The part of a data set that a design needs in order to split it."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.tasks import Task
from hetbench.data.designs.permutations import codes
from hetbench.data.designs.splits import Rows


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows of features and targets, with the group, batch and time of each row where the user named them."""

    X: NDArray[np.float64]  # rows × features; NaN is a missing value
    y: Array  # the targets, in the task's coding
    task: Task
    categorical: tuple[int, ...] = ()  # the columns of X that hold the codes 0, 1, … of categories
    groups: NDArray[np.int64] | None = None  # rows with the same code stay on one side of every split
    _: KW_ONLY
    batches: NDArray[np.int64] | None = None  # each row's batch or held-out site, as a code from 0
    times: NDArray[np.float64] | None = None  # only their order matters

    @cached_property
    def units(self) -> Rows:
        """The independent unit of each row, as a code from 0: its group if there are groups, or else the row itself."""
        return np.arange(len(self.y)) if self.groups is None else codes(self.groups)

    @property
    def targets(self) -> Array:
        """The targets as a matrix, with a column for each class or label, or one column for regression."""
        return self.task.matrix(self.y)
