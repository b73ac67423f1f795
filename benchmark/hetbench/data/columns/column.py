"""The interface that the schema needs from a fitted column."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hetbench.data.formats.cells import Numbers
from hetbench.data.table import DataTable


class Coded(NamedTuple):
    """The values of one column as numbers."""

    values: Numbers  # NaN is a missing value
    # The rows whose category was not seen in training, and so became missing.
    is_unseen: NDArray[np.bool_] | None = None
    is_censored: NDArray[np.bool_] | None = None  # the rows with a substitute for a value such as <LOD
    codes: frozenset[float] = frozenset()  # the numbers, such as −999, that were read as missing values


class Column(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def is_empty(self) -> bool:
        """Whether every training cell was missing."""

    def transform(self, table: DataTable) -> Coded:
        """Return the values of this column in a table, which may be the training table or a later one."""
