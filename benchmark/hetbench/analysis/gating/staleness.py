"""Whether a run is the latest of its suite, since a gate that judges an earlier one passes for nothing."""

import re
from collections.abc import Callable
from pathlib import Path

from hetbench.core.errors import InputError
from hetbench.core.text import file_name
from hetbench.experiment.store.folder import open_run, read_run
from hetbench.experiment.store.run import Run


def open_latest(run: str, baseline: str | None, allow_stale: bool, say: Callable[[str], None]) -> Run:
    """Refuses a run that the same command has since repeated, unless that later one is the baseline."""
    opened = open_run(run, say)
    for folder, later in later_runs(Path(run), opened).items():
        if baseline is not None and folder.resolve() == Path(baseline).resolve():
            continue
        # Another command is another study, such as a part of the suite. The same one is a script that ran again.
        if later.description.command == opened.description.command and not allow_stale:
            raise InputError(
                f"{run} is stale: the same command has since made a later run, {folder}. Compare that one, or add "
                "--allow-stale. In a script, give `hetbench run` an --out, so that the folder is always the same."
            )
        say(f"WARNING: {run} may be stale. There is a later run of its suite, {folder}.")
    return opened


def later_runs(folder: Path, run: Run) -> dict[Path, Run]:
    """The latest first. `hetbench run` names the runs of a suite NAME, NAME-2 and so on, unless told otherwise."""
    numbered = re.compile(re.escape(file_name(run.suite.name)) + r"(?:-(\d+))?")
    if not folder.is_dir() or not numbered.fullmatch(folder.name):
        return {}
    # By time and not by number, since undoing a change sends a run back to its earlier folder.
    order = {
        path.parent: (path.stat().st_mtime_ns, int(match[1] or 1))
        for path in folder.parent.glob("*/trials.csv")
        if (match := numbered.fullmatch(path.parent.name))
    }
    later = {}
    for other in sorted(order, key=order.__getitem__, reverse=True):
        if other == folder:
            break
        try:
            found = read_run(other)
        except InputError:
            continue
        if found.suite.name == run.suite.name:
            later[other] = found
    return later
