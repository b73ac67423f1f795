"""Telling the user how far the trials have come, and which one is taking long."""

from hetbench.core.progress import OnProgress, Progress
from hetbench.core.text import duration, one_line
from hetbench.experiment.model.trial import Trial

LONG_TRIAL = 10  # seconds, after which the progress names the trial
_INTERVAL = 5  # seconds between two reports about one long trial


class Tracker:
    """A reporter of progress through a number of trials. `hint` is shown after the name of a slow trial."""

    def __init__(
        self, total: int, progress: OnProgress, noun: str = "trials", prefix: str = "", hint: str = ""
    ) -> None:
        self._total, self._progress, self._noun, self._prefix, self._hint = total, progress, noun, prefix, hint
        self._done, self._outlook = 0, ""
        self._long: tuple[Trial, float] | None = None
        self._tell()

    def finished(self, seconds_left: float | None = None, next_step: str = "") -> None:
        """Count a trial. After the last one, `next_step` is shown in place of the time left."""
        self._done += 1
        if self._done == self._total:
            self._outlook = next_step and f"; {next_step}"
        else:
            self._outlook = "" if seconds_left is None else f", about {duration(seconds_left)} left"
        self._tell()

    def running(self, trial: Trial, seconds: float) -> None:
        """Take note of the trial that has been running the longest."""
        if seconds < LONG_TRIAL:
            self._long = None
        elif self._long is None or self._long[0] is not trial or seconds >= self._long[1] + _INTERVAL:
            self._long = trial, seconds
            self._tell()

    def _tell(self) -> None:
        message = f"{self._prefix}{self._done:,} of {self._total:,} {self._noun}{self._outlook}"
        if self._long:
            trial, seconds = self._long
            message += f"; {trial} has run for {duration(seconds)}. {self._hint}".rstrip()
        self._progress(Progress("trials", one_line(message), self._done, self._total))
