"""What the benchmarks share."""

import time
import tracemalloc
from collections.abc import Callable
from statistics import median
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


def in_turn(one: Callable[[], float], other: Callable[[], float], turns: int = 7) -> tuple[float, float, float]:
    """The median of the seconds that each returns, and of the second's ratio to the first.

    They take turns, so that a busy machine slows both alike. The first turn compiles, and does not count.
    """
    times = [(one(), other()) for _ in range(1 + turns)][1:]
    return median(a for a, _ in times), median(b for _, b in times), median(b / a for a, b in times)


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
