"""What the benchmarks share."""

import time
from collections.abc import Callable
from typing import Any

from hetbench.data import builtin
from hetbench.data.splits import split
from speed.reference import Array


def seconds(work: Callable[[], Any], budget: float = 3) -> float:
    """The best of as many runs as start within `budget` seconds, and of one at least."""
    times: list[float] = []
    while not times or sum(times) < budget:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def training_rows(name: str, n_train: int) -> tuple[Array, Array]:
    dataset = builtin.load(name)
    train = split(dataset, n_train, 1).train
    return dataset.X[train], dataset.y[train]
