"""Ordering the trials and estimating the time left, from earlier trials of the same method and scenario."""

from collections import defaultdict, deque
from collections.abc import Iterable
from statistics import fmean
from typing import Self

from hetbench.experiment.model.trial import CellName, Trial


class Schedule:
    """An iterator over trials: one of each cell to learn its cost, then the slowest first so that no core ends idle."""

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
        """The estimated time that the unfinished trials need on one core. At least one trial must have finished."""
        typical = fmean(self._seconds.values())
        return sum(count * self._seconds.get(cell, typical) for cell, count in self._unfinished.items())
