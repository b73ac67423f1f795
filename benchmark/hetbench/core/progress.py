"""Progress reports, by which long work tells its caller what it is doing."""

import warnings
from collections.abc import Callable
from typing import Literal, NamedTuple


class Progress(NamedTuple):
    """One progress report on a run, as given to the `progress` argument of `hetbench.run`. It prints as its message.

    Attributes
    ----------
    kind : {"note", "warning", "download", "trials"}
        Reports of the last two kinds are repeated as their count goes up.
    message : str
        One line for a person to read.
    done : int, default=0
        The bytes downloaded or the trials finished so far.
    total : int or None, default=None
        How many there are in all, if that is known.

    Examples
    --------
    >>> from hetbench import Progress
    >>> print(Progress("trials", "3 of 70 trials", 3, 70))
    3 of 70 trials
    """

    kind: Literal["note", "warning", "download", "trials"]
    message: str
    done: int = 0
    total: int | None = None

    def __str__(self) -> str:
        return self.message


OnProgress = Callable[[Progress], None]


def warn_only(progress: Progress) -> None:
    """Pass warnings to `warnings.warn` and ignore all other progress. This is the default in Python."""
    if progress.kind == "warning":
        warnings.warn(progress.message, stacklevel=2)


def notes_to(progress: OnProgress) -> Callable[[str], None]:
    return lambda message: progress(Progress("note", message))


def warnings_to(progress: OnProgress) -> Callable[[str], None]:
    return lambda message: progress(Progress("warning", message))
