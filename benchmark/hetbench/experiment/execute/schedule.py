"""The order of trials, and the time left, from what earlier trials of the same cell took."""

from collections import defaultdict, deque
from collections.abc import Iterable
from statistics import fmean
from typing import Self

from hetbench.experiment.model.trial import CellName, Trial


class Schedule:
    """One trial of every cell first, to learn its cost; then the longest, so that no core idles at the end."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._waiting: dict[CellName, deque[Trial]] = defaultdict(deque)
        for trial in trials:
            self._waiting[trial.cell].append(trial)
        self._unfinished = {cell: len(waiting) for cell, waiting in self._waiting.items()}
        self._untried = deque(self._waiting)
        self._seconds: dict[CellName, float] = {}

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Trial:
        if self._untried:
            return self._waiting[self._untried.popleft()].popleft()
        if cells := [cell for cell, waiting in self._waiting.items() if waiting]:
            return self._waiting[max(cells, key=lambda cell: self._seconds.get(cell, float("inf")))].popleft()
        raise StopIteration

    def finished(self, trial: Trial, seconds: float) -> None:
        cell = trial.cell
        self._unfinished[cell] -= 1
        self._seconds[cell] = (self._seconds.get(cell, seconds) + seconds) / 2

    @property
    def seconds_left(self) -> float:
        """On one core. Call it after the first trial has finished."""
        typical = fmean(self._seconds.values())
        return sum(count * self._seconds.get(cell, typical) for cell, count in self._unfinished.items())
