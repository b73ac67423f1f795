"""What the benchmarks share."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from hetbench.data import builtin
from speed.reference import Array


def seconds(work: Callable[[], Any], budget: float, clock: Callable[[], float] = time.process_time) -> float:
    """The best of as many runs as start within `budget` seconds, and of one at least."""
    times: list[float] = []
    while not times or sum(times) < budget:
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def peak_megabytes(work: Callable[[], Any]) -> float:
    """The most that `work` allocates at once. Tracing slows it, so this is never the run that is timed."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def training_rows(name: str, n_train: int) -> tuple[Array, Array]:
    dataset = builtin.load(name)
    train = dataset.split(n_train, 1).train
    return dataset.X[train], dataset.y[train]
