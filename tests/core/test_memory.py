"""A peak belongs to one piece of work, whatever the process did before."""

import mmap
import subprocess
import sys

import numpy as np
import pytest

from hetbench.core import memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can reset a high-water mark")


def peak_of(work):
    with memory.measured() as peak:
        work()
    return peak.mb


def test_memory_that_python_does_not_allocate_counts_although_it_was_freed():
    def work():
        with mmap.mmap(-1, 40_000_000, flags=mmap.MAP_PRIVATE) as pages:
            pages[:: mmap.PAGESIZE] = b"x" * len(pages[:: mmap.PAGESIZE])

    assert peak_of(work) == pytest.approx(40, abs=8)
    assert peak_of(lambda: None) < 4


def test_what_earlier_work_left_behind_does_not_hide_a_later_peak():
    kept = []

    def work():
        pieces = [np.ones(5000) for _ in range(1000)]  # Small blocks stay in the heap when they are freed.
        kept.append(pieces[-1])
        pieces.append(pieces)  # Only the collector can free a cycle.

    assert [peak_of(work) for _ in range(3)] == pytest.approx([40] * 3, abs=8)


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$@"; true', "sh"]])
def test_a_program_counts_with_its_descendants_and_without_its_parent(wrapper):
    def work():
        code = "import time; held = b'x' * 50_000_000; time.sleep(0.3)"
        with subprocess.Popen([*wrapper, sys.executable, "-S", "-c", code]) as process, memory.including(process.pid):
            process.wait()

    assert 50 < peak_of(work) < 80


def test_nothing_is_measured_where_the_mark_cannot_be_reset(monkeypatch):
    def refuse(*_):
        raise FileNotFoundError

    monkeypatch.setattr(memory.Path, "write_text", refuse)
    assert np.isnan(peak_of(lambda: None))
