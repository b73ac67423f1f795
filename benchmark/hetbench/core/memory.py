"""Measuring the peak memory of a piece of work, from the high-water marks that Linux keeps for each process.

The kernel sees every allocation, native ones included, and keeps its mark at no cost to the work. Other systems cannot
reset that mark, so nothing is measured there.
"""

import contextlib
import ctypes
import gc
import math
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_WORTH_COLLECTING = 4  # MB of growth. A collection can take longer than a small fit, so it is not always made.
_INTERVAL = 0.01  # seconds between two readings of a child process

_after_collecting = 0.0  # MB that were resident after the last collection


@dataclass
class Peak:
    """The most memory that some work added to this process, and the most that a program which it started held."""

    own: float = math.nan
    of_children: float = 0

    @property
    def mb(self) -> float:
        return self.own + self.of_children


_measuring: list[Peak] = []


@contextlib.contextmanager
def measured() -> Iterator[Peak]:
    """Measure the peak memory of the block. The result is complete once the block ends, and NaN if it is unknown."""
    peak, start, code = Peak(), _fresh_start(), _status("self", "RssFile")
    _measuring.append(peak)
    try:
        yield peak
    finally:
        _measuring.pop()
    # The libraries' code is read in by whichever work uses it first, and would make that work look larger.
    peak.own = _status("self", "VmHWM") - start - (_status("self", "RssFile") - code)


@contextlib.contextmanager
def including(pid: int) -> Iterator[None]:
    """Count a started child process and its descendants in the current measurement, while the block waits for it.

    The peak that `wait4` reports is of no use, because it starts from the size of the parent.
    """
    has_ended = threading.Event()

    def watch() -> None:
        while _measuring:
            marks = (_status(member, "VmHWM") for member in _family(str(pid)))
            total = sum(mark for mark in marks if not math.isnan(mark))
            _measuring[-1].of_children = max(_measuring[-1].of_children, total)
            if has_ended.wait(_INTERVAL):
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        has_ended.set()
        watcher.join()


def _fresh_start() -> float:
    """Reset this process's high-water mark, and return its resident MB, or NaN if the system has no such mark.

    What earlier work left behind is first given back to the system. New work would otherwise reuse it unseen.
    """
    global _after_collecting
    _trim()
    if _status("self", "VmRSS") > _after_collecting + _WORTH_COLLECTING:
        gc.collect()
        _trim()
        _after_collecting = math.inf
    try:
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return math.nan
    resident = _status("self", "VmRSS")
    _after_collecting = min(_after_collecting, resident)
    return resident


@cache
def _c_library() -> Any:
    return ctypes.CDLL(None) if Path("/proc/self/status").exists() else None


def _trim() -> None:
    if hasattr(_c_library(), "malloc_trim"):  # only glibc has it
        _c_library().malloc_trim(0)


def _status(pid: str, field: str) -> float:
    """Return a size from the status of a process, in MB, or NaN if the process has ended or has no such status."""
    try:
        found = re.search(rf"^{field}:\s*(\d+) kB".encode(), Path("/proc", pid, "status").read_bytes(), re.MULTILINE)
    except OSError:
        return math.nan
    return int(found[1]) * 1024 / 1e6 if found else math.nan


def _family(pid: str) -> Iterator[str]:
    """Yield the id of a process and those of its living descendants."""
    yield pid
    with contextlib.suppress(OSError):
        for listing in Path("/proc", pid, "task").glob("*/children"):
            for child in listing.read_text().split():
                yield from _family(child)
