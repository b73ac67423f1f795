"""A data set in memory, wherever it came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.tasks import Task
from hetbench.data.designs import USUAL_TRAIN_FRACTION, Design
from hetbench.data.designs.permutations import codes
from hetbench.data.designs.splits import Rows, Split, checksum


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
    batches: NDArray[np.int64] | None = None  # positions in `batch_names`: of --batch, or the sites of --hold-out
    batch_names: tuple[str, ...] = ()
    times: NDArray[np.float64] | None = None  # of --time; only their order counts
    covariates: tuple[int, ...] = ()  # columns of X

    @cached_property
    def units(self) -> Rows:
        """For each row, a code from 0 of what is independent: its group, or else the row itself."""
        return np.arange(len(self.y)) if self.groups is None else codes(self.groups)

    @property
    def targets(self) -> Array:
        """As the task's matrix."""
        return self.task.matrix(self.y)

    @property
    def n_pool(self) -> int:
        """That many first rows may train. Any others only ever test."""
        return self.design.n_pool(len(self.y))

    def train_size(self, fraction: float = USUAL_TRAIN_FRACTION) -> int:
        return self.design.train_size(self, fraction)

    def split(self, n_train: int, rep: int) -> Split:
        return self.design.split(self, n_train, rep)

    def shuffled(self, rng: np.random.Generator) -> "Dataset":
        return replace(self, y=self.y[self.design.permutation_scheme(self).sources(1, rng)[0]])

    def take(self, rows: Rows, keeps_design: bool = False) -> "Dataset":
        """These rows, without their names. They are to be split at random, unless they keep the design."""
        design = Design(has_groups=self.groups is not None)
        by_row = {name: getattr(self, name) for name in ("X", "y", "groups", "batches", "times")}
        taken: dict[str, Any] = {name: values[rows] for name, values in by_row.items() if values is not None}
        design = self.design.of_rows(rows, len(self.y)) if keeps_design else design
        return replace(self, **taken, design=design, ids=None, row_numbers=None)

    @cached_property
    def checksum(self) -> str:
        """Of the values alone, so the same table saved in another way has the same one."""
        groups = np.empty(0) if self.groups is None else self.groups
        arrays = [self.X, self.y, np.array(self.categorical), groups]
        if self.batches is not None or self.times is not None or self.covariates:
            arrays += [np.empty(0) if roles is None else roles for roles in (self.batches, self.times)]
            arrays.append(np.array(self.covariates))
        return checksum(*arrays)
