"""The locations of hetbench's own files and caches."""

import hashlib
import os
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parents[1]


def shipped(name: str) -> Path:
    """Return the path of a top-level file or folder of the project, which a wheel carries inside the package."""
    in_wheel = PACKAGE / "_shipped"
    return (in_wheel if in_wheel.is_dir() else PACKAGE.parent.parent) / name


def _home() -> Path:
    return Path(os.environ.get("HETBENCH_HOME") or user_cache_path("hetbench")).expanduser()


def downloads() -> Path:
    return _home() / "datasets"


def cached_trials() -> Path:
    return _home() / "trials"


def noted_paths() -> Path:
    """Return the folder that records where the data files of local runs were, which a run folder does not say."""
    return _home() / "paths"


def compiled_kernels() -> Path:
    """Return the folder of compiled code. It is outside HETBENCH_HOME, as it belongs to the machine, not a study."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) / "hetbench" if chosen else user_cache_path("hetbench") / "kernels"


@cache
def source_digest(*parts: str) -> str:
    """Return a checksum of the named modules and sub-packages of hetbench."""
    digest = hashlib.sha256()
    for part in parts:
        path = PACKAGE / part
        for file in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
            digest.update(file.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]
