"""The commands `list`, `fetch` and `cache`, which deal with built-in data and with hetbench's files on this machine."""

import re
from collections.abc import Sequence
from pathlib import Path

from hetbench.core.paths import cached_trials, compiled_kernels, downloads, noted_paths
from hetbench.core.progress import OnProgress
from hetbench.data import builtin
from hetbench.data.builtin.declarations import registry
from hetbench.data.builtin.download import fetch_and_tell
from hetbench.experiment.plan.data_entries import members_of
from hetbench.views import listings
from hetbench.views.formats import render


def listing(kind: str) -> str:
    return render("text", [getattr(listings, kind)()], [])


def fetch(names: Sequence[str], mirror: str | None, progress: OnProgress) -> int:
    """Download these data sets or suites, by default the paper's data, and return the number of files."""
    datasets = [member for name in names for member in members_of(name)] or builtin.fetched_by_default()
    files = {file.name: file for name in datasets for file in builtin.remote_files(name)}
    for file in files.values():
        fetch_and_tell(file, mirror, progress)
    return len(files)


def cached_files() -> dict[str, tuple[Path, list[Path]]]:
    """Return each cache folder with hetbench's own files in it. HETBENCH_HOME may hold other people's files too."""

    def matching(folder: Path, pattern: str) -> tuple[Path, list[Path]]:
        return folder, [path for path in folder.glob("*") if re.match(pattern, path.name)]

    fetched = [downloads() / file.name for entry in registry().values() for file in entry.files]
    return {
        "trials": matching(cached_trials(), r"\.?[0-9a-f]{64}\.json|\.?[0-9a-f]{16}\.unfinished"),
        "downloads": (downloads(), [path for path in fetched if path.exists()]),
        "paths": matching(noted_paths(), r"[0-9a-f]{16}\.json"),
        "kernels": (compiled_kernels(), list(compiled_kernels().rglob("*.nb[ic]"))),
    }
