"""Where trials run: on the cores of this machine, or on a Dask cluster."""

from collections.abc import Generator, Iterator, Mapping
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # a worker must be watching its parent before it imports anything slow
    from hetbench.data.dataset import Dataset
    from hetbench.experiment.model.trial import Outcome, Trial


class Executor(Protocol):
    width: int  # trials at once

    def run(
        self, trials: Iterator["Trial"], datasets: Mapping[tuple[str, int], "Dataset"]
    ) -> Generator[tuple["Trial", "Outcome"], None, None]: ...
