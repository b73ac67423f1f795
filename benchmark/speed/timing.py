"""Measures time and memory for the benchmarks."""

import time
import tracemalloc
from collections.abc import Callable
from statistics import median
from typing import Any

from hetbench.data import builtin
from speed.reference import Array


def seconds(work: Callable[[], Any], budget: float, clock: Callable[[], float] = time.process_time) -> float:
    """Return the shortest time of `work`, which is run once and then repeated until `budget` seconds are spent."""
    times: list[float] = []
    while not times or sum(times) < budget:
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def in_turn(one: Callable[[], float], other: Callable[[], float], turns: int = 7) -> tuple[float, float, float]:
    """Return the median time of each of two timed calls, and the median ratio of the second to the first.

    They take turns, so that a busy machine slows both alike. The first turn compiles, and does not count.
    """
    times = [(one(), other()) for _ in range(1 + turns)][1:]
    return median(a for a, _ in times), median(b for _, b in times), median(b / a for a, b in times)


def peak_megabytes(work: Callable[[], Any]) -> float:
    """Return the most memory that `work` allocates at once. Tracing slows it, so this run must not be timed."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def rounded(value: float) -> str:
    """Return the value to three significant digits, for a CSV file."""
    return f"{float(f'{value:.3g}'):g}"


def shown(seconds: float) -> str:
    """Return the time with its unit, for a reader."""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def training_rows(name: str, n_train: int) -> tuple[Array, Array]:
    dataset = builtin.load(name)
    train = dataset.split(n_train, 1).train
    return dataset.X[train], dataset.y[train]
