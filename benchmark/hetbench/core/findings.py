"""What reading and checking have to say to the user."""

from dataclasses import dataclass
from typing import Literal

from hetbench.core.progress import Progress


@dataclass(frozen=True)
class Finding:
    code: str  # of its kind, such as "repeated-rows". The docs have an entry for each.
    level: Literal["note", "warning"]  # a note says what was done, and a warning what may spoil a result
    message: str  # a sentence or two, with the remedy
    columns: tuple[str, ...] = ()  # those concerned, by name
    rows: tuple[int, ...] = ()  # those concerned, from 1 among the data rows of their file

    def as_progress(self) -> Progress:
        return Progress(self.level, self.message)
