"""Options and output that several commands share."""

import threading
import time
from typing import TYPE_CHECKING, Self

import click

from hetbench.core.progress import Progress

if TYPE_CHECKING:
    from hetbench.api.commands import Printout

COMPARISON_FAILED, BAD_INPUT, TRIAL_FAILED, INTERRUPTED = 1, 2, 3, 130
LONGEST_SILENCE = 20  # seconds after which a log repeats the current status

format_option = click.option(
    "--format",
    type=click.Choice(["text", "markdown", "latex", "csv", "json"]),
    default="text",
    show_default=True,
    help="csv and json have a row for each number, with all its digits.",
)
metric_option = click.option(
    "--metric", metavar="M", help="The metric to show, such as error, auc or mcc: see `list metrics`."
)
methods_option = click.option(
    "--methods", multiple=True, metavar="A,B", help="Only these methods, in this order; `all` shows every row."
)
datasets_option = click.option("--datasets", multiple=True, metavar="A,B", help="Only these data sets, in this order.")
focus_option = click.option(
    "--focus", metavar="METHOD", help="Keep the data sets that it ran on, and test it against each other method."
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="How many fits run at once; by default one for each core."
)
mirror_option = click.option(
    "--mirror",
    metavar="DIR_OR_URL",
    envvar="HETBENCH_MIRROR",
    show_envvar=True,
    help="A folder or base URL with the data files, tried first.",
)


def note(message: str) -> None:
    """Print to standard error, where everything but results goes."""
    click.echo(message, err=True)


def tell(progress: Progress) -> None:
    """Print a progress report as one line, for a command that is too quick to need a `Narrator`."""
    note(_as_line(progress))


def _as_line(progress: Progress) -> str:
    return f"Warning: {progress}" if progress.kind == "warning" else progress.message


def echo(printout: "Printout") -> None:
    if printout.text:
        click.echo(printout.text)
    for aside in printout.asides:
        note(aside)


class Narrator:
    """A display of progress: a bar on a terminal, and otherwise lines in a log, which is never silent for long."""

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
            self._line(_as_line(progress))
        else:
            # After the last trial, the check of determinism may go on.
            is_going = progress.done != progress.total or progress.kind == "trials"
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
