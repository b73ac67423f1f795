"""Running trials, on the cores of this machine or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterator, Mapping
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # a worker must be watching its parent before it imports anything slow
    from hetbench.data.dataset import Dataset
    from hetbench.experiment.model.trial import Outcome, Trial

# An executor calls this about once a second, with the trial that has been running the longest and its seconds so far.
OnRunning = Callable[["Trial", float], None]


class Executor(Protocol):
    """Something that runs trials in parallel, and yields each with its outcome as it finishes."""

    width: int  # how many trials run at once

    def run(
        self, trials: Iterator["Trial"], datasets: Mapping[tuple[str, int], "Dataset"], on_running: OnRunning
    ) -> Generator[tuple["Trial", "Outcome"], None, None]: ...
