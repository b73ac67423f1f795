"""Detecting a stale run, which is one that the same command has since repeated into another folder.

A script that goes on comparing the earlier folder would pass whatever happened to the code.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.text import file_name
from hetbench.experiment.store.folder import open_run, read_run
from hetbench.experiment.store.run import Run


def open_latest(run: str, baseline: str | None, allow_stale: bool, say: Callable[[str], None]) -> Run:
    """Open a run, and refuse it if it is stale. A later run that is the baseline does not make it so."""
    opened = open_run(run, say)
    for later in later_runs(Path(run), opened):
        if baseline is not None and later.resolve() == Path(baseline).resolve():
            continue
        if not allow_stale:
            raise InputError(
                "stale-run",
                f"{run} is stale: the same command has since made a later run, {later}.",
                Text("Compare that one, or add ", Option("allow_stale", True), "."),
                Text("In a script, give `hetbench run` an ", Option("out", command="run"), " to fix its folder."),
            )
        say(f"WARNING: {run} may be stale. The same command has since made a later run, {later}.")
    return opened


def later_runs(folder: Path, run: Run) -> list[Path]:
    """Return the folders beside this one in which the same command later saved a run, the latest first.

    Only the folders that `hetbench run` names by itself are considered: NAME, NAME-2 and so on.
    """
    automatic_name = re.compile(re.escape(file_name(run.suite.name)) + r"(-\d+)?")
    if not folder.is_dir() or not automatic_name.fullmatch(folder.name):
        return []
    # The time decides and not the number, because undoing a change sends a run back to its earlier folder.
    saved_at = {path.parent: path.stat().st_mtime_ns for path in folder.parent.glob("*/trials.csv")}
    later = []
    for other in sorted(saved_at, key=saved_at.__getitem__, reverse=True):
        if automatic_name.fullmatch(other.name) and saved_at[other] > saved_at[folder]:
            with suppress(InputError):
                if read_run(other).description.same_command(run.description):
                    later.append(other)
    return later
