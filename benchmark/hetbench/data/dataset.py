"""A data set in memory, wherever it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hetbench.data.designs import DEFAULT_TRAIN_FRACTION, Design
from hetbench.data.designs.observations import Observations
from hetbench.data.designs.splits import Rows, Split, checksum


@dataclass(frozen=True, eq=False)
class Dataset(Observations):
    """Observations, with the names of their rows and columns and the design that splits them."""

    design: Design = field(default_factory=Design)
    feature_names: tuple[str, ...] = ()
    category_names: Mapping[int, Sequence[str]] = field(default_factory=dict)  # by column of X, indexed by its codes
    ids: tuple[str, ...] | None = None  # the user's identifier for each row
    row_numbers: NDArray[np.int64] | None = None  # counted from 1 among the data rows of each row's own file
    batch_names: tuple[str, ...] = ()  # indexed by the codes in `batches`
    covariates: tuple[int, ...] = ()  # the columns of X that the other features are to be judged against
    preparation: str | None = None  # the name of a step that every model applies to the measured columns first
    is_built_in: bool = False
    is_adapted: bool = False  # methods are fitted as suits a user's data, and not by the paper's protocol

    @property
    def measured_columns(self) -> list[int]:
        """The columns of X that a preparation acts on: all but the categories and the covariates."""
        return np.delete(np.arange(self.X.shape[1]), [*self.categorical, *self.covariates]).tolist()

    def with_preparation(self, name: str | None) -> "Dataset":
        """Return the data with the preparation that an option names. If the option was not given, nothing changes."""
        return self if name is None else replace(self, preparation=None if name == "none" else name)

    def preparation_step(self) -> Any:
        """Return a new scikit-learn transformer for the preparation, which the data must have."""
        from hetbench.fitting.preparation import PREPARATIONS  # slow to import

        assert self.preparation is not None
        return PREPARATIONS[self.preparation](self.measured_columns)

    @cached_property
    def prepared(self) -> "Dataset":
        """The data with its preparation applied, for analyses that make no predictions."""
        if self.preparation is None:
            return self
        step = self.preparation_step().fit(self.X[: self.n_pool], self.y[: self.n_pool])
        return replace(self, X=step.transform(self.X), preparation=None)

    @property
    def n_pool(self) -> int:
        """The number of leading rows that may be trained on. Any later rows are a fixed test set."""
        return self.design.n_pool(len(self.y))

    def train_size(self, fraction: float = DEFAULT_TRAIN_FRACTION) -> int:
        return self.design.train_size(self, fraction)

    def split(self, n_train: int, rep: int) -> Split:
        return self.design.split(self, n_train, rep)

    def shuffled(self, rng: np.random.Generator) -> "Dataset":
        """Return a copy whose targets are permuted in a way that respects the design."""
        return replace(self, y=self.y[self.design.permutation_scheme(self).sources(1, rng)[0]])

    def take(self, rows: Rows, keeps_design: bool = False) -> "Dataset":
        """Return these rows, without their identifiers. They get random splits unless `keeps_design` is set."""
        design = Design(has_groups=self.groups is not None)
        by_row = {name: getattr(self, name) for name in ("X", "y", "groups", "batches", "times")}
        taken: dict[str, Any] = {name: values[rows] for name, values in by_row.items() if values is not None}
        design = self.design.of_rows(rows, len(self.y)) if keeps_design else design
        return replace(self, **taken, design=design, ids=None, row_numbers=None)

    @cached_property
    def checksum(self) -> str:
        """A checksum of the values alone, so that it does not depend on the format of the file."""
        groups = np.empty(0) if self.groups is None else self.groups
        arrays = [self.X, self.y, np.array(self.categorical), groups]
        if self.batches is not None or self.times is not None or self.covariates:
            arrays += [np.empty(0) if roles is None else roles for roles in (self.batches, self.times)]
            arrays.append(np.array(self.covariates))
        if self.preparation:
            arrays.append(np.frombuffer(self.preparation.encode(), np.uint8))
        return checksum(*arrays)
