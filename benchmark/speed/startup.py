"""Start-up, compilation and a worker's memory."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time

import psutil

from hetbench.views.formats import Table
from speed.timing import seconds, shown

_COMPILE_EVERYTHING = """
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
for method in catalogue.methods().values():
    Method(method).rehearse(method.tasks[-1])
"""
_LARGEST_TRIALS = (
    "run --table 4 --datasets musk,scene --methods log-hd,pal-hd-0.1 --train-sizes 1925 --reps 1 --no-cache --jobs 1"
)


def _worker_peak(scratch: str) -> int:
    command = [sys.executable, "-m", "hetbench", *_LARGEST_TRIALS.split()]
    process, peak = psutil.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max([peak, *(child.memory_info().rss for child in process.children())])
        time.sleep(0.05)
    return peak


def _children_time() -> float:
    return os.times().children_user + os.times().children_system


def startup() -> Table:
    def python(*words: str, **environment: str) -> None:
        subprocess.run([sys.executable, *words], env=os.environ | environment, stdout=subprocess.DEVNULL, check=True)

    with tempfile.TemporaryDirectory() as scratch:
        cold, warm = (
            seconds(lambda: python("-c", _COMPILE_EVERYTHING, NUMBA_CACHE_DIR=scratch), 0, _children_time)
            for _ in range(2)
        )
        rows = [
            ["hetbench --help", shown(seconds(lambda: python("-m", "hetbench", "--help"), 1, _children_time))],
            ["Compiling every kernel, once", shown(cold - warm)],
            ["A worker's peak resident memory, HD on Musk and Scene", f"{_worker_peak(scratch) / 1e6:.0f} MB"],
        ]
    return Table("Start-up and memory", ["What", "Measured"], [rows])
