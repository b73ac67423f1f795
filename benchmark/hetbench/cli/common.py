"""Options and output that several commands share."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from hetbench.core.progress import Progress
from hetbench.core.text import one_line

if TYPE_CHECKING:
    from hetbench.api import RunResult
    from hetbench.data.registry import RemoteFile
    from hetbench.experiment.store.run import Run

COMPARISON_FAILED, BAD_INPUT, TRIAL_FAILED, INTERRUPTED = 1, 2, 3, 130
FOR_PROGRAMS = ("csv", "json")
LONGEST_SILENCE = 20  # seconds, in a log

format_option = click.option(
    "--format",
    type=click.Choice(["text", "markdown", "latex", "csv", "json"]),
    default="text",
    show_default=True,
    help="csv and json have a row for each number, with all its digits.",
)
metric_option = click.option(
    "--metric", metavar="M", help="What to show, such as error, auc or mcc: see `list metrics`."
)
mirror_option = click.option(
    "--mirror",
    metavar="DIR_OR_URL",
    envvar="HETBENCH_MIRROR",
    show_envvar=True,
    help="A folder or base URL with the data files, tried first.",
)


def note(message: str) -> None:
    """Everything but results goes to standard error."""
    click.echo(message, err=True)


def print_table(result: "RunResult", format: str, metric: str | None = None) -> None:
    click.echo(result._as_text(format, metric))
    print_data_notes(result._run, format)


def print_data_notes(run: "Run", format: str) -> None:
    """For the formats that have no room for them."""
    from hetbench.views.notes import data_notes

    if format in FOR_PROGRAMS:
        for line in data_notes(run, run.scenarios):
            note(one_line(line))


class Narrator:
    """Shows progress: as a bar on a terminal, and as lines in a log, which is never silent for long."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn
        from rich.progress import Progress as Bars

        console = Console(stderr=True)
        self._is_log = not console.file.isatty() or console.no_color or console.is_dumb_terminal
        self._bars = Bars(BarColumn(), "{task.description}", console=console, transient=True, redirect_stdout=False)
        self._bar = self._bars.add_task("", visible=False)
        self._status, self._last_line_at = "Still working", time.monotonic()
        self._finished = threading.Event()

    def __enter__(self) -> Self:
        if self._is_log:
            threading.Thread(target=self._break_silences, daemon=True).start()
        else:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if not self._is_log:
            self._bars.stop()

    def __call__(self, progress: Progress) -> None:
        if progress.kind in ("note", "warning"):
            self._line(f"Warning: {progress}" if progress.kind == "warning" else progress.message)
        else:
            is_going = progress.done != progress.total
            self._status = progress.message if is_going else "Still working"
            bar = {"description": progress.message, "completed": progress.done, "total": progress.total}
            self._bars.update(self._bar, visible=is_going, **bar)  # type: ignore[arg-type]

    def _line(self, text: str) -> None:
        self._last_line_at = time.monotonic()
        if self._is_log:
            note(text)
        else:
            self._bars.console.print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def _break_silences(self) -> None:
        while not self._finished.wait(LONGEST_SILENCE / 20):
            if time.monotonic() - self._last_line_at > LONGEST_SILENCE:
                self._line(self._status)


def fetch_with_progress(file: "RemoteFile", mirror: str | None) -> Path:
    from hetbench.data.download import fetch_and_tell

    with Narrator() as narrate:
        return fetch_and_tell(file, mirror, narrate)
