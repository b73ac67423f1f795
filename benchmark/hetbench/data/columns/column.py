"""What the schema asks of a fitted column."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hetbench.data.formats.cells import Numbers
from hetbench.data.table import Table


class Coded(NamedTuple):
    values: Numbers  # NaN is a gap
    is_unseen: NDArray[np.bool_] | None = None  # rows whose cell means nothing to the column, and so became a gap


class Column(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def is_empty(self) -> bool:
        """Whether every training cell was a gap."""

    def transform(self, table: Table) -> Coded:
        """The column of that name, in the training table or in any later one."""
