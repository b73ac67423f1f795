"""Measures the time to start and to compile, and a worker's memory."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time

import psutil

from hetbench.views.formats import Table
from speed.timing import rounded, seconds

_COMPILE_EVERYTHING = """
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
for method in catalogue.methods().values():
    Method(method).warm_up(method.tasks[-1])
"""
_COMPILE_THE_BOOSTER = """
import time
import numpy as np
from hetbench.kernels import jit
if {without_override}:
    jit._FOR_CALLERS.clear()
from hetbench import HetBoostClassifierCV
X, y = np.random.default_rng(0).normal(size=(60, 6)), np.arange(60) % 2
started = time.process_time()
HetBoostClassifierCV(n_estimators=2).fit(X, y).predict(X)
print(time.process_time() - started)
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
            ["hetbench --help", rounded(seconds(lambda: python("-m", "hetbench", "--help"), 1, _children_time)), "s"],
            ["Compiling every kernel, once", rounded(cold - warm), "s"],
            ["A worker's peak resident memory, HD on Musk and Scene", f"{_worker_peak(scratch) / 1e6:.0f}", "MB"],
        ]
    return Table("Start-up and memory", ["What", "Measured", "Unit"], [rows])


def _first_fit_seconds(without_override: bool) -> float:
    command = [sys.executable, "-c", _COMPILE_THE_BOOSTER.format(without_override=without_override)]
    with tempfile.TemporaryDirectory() as empty_cache:
        return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": empty_cache}))


def compilation() -> Table:
    """Time the booster's first compilation with and without the override of Numba in `kernels/jit.py`."""
    plain, overridden = _first_fit_seconds(without_override=True), _first_fit_seconds(without_override=False)
    row = [rounded(plain), rounded(overridden), f"{100 * (1 - overridden / plain):.0f}"]
    header = ["Without the override, s", "With the override, s", "Saved, %"]
    return Table("The booster's first compilation", header, [[row]], label_columns=0)
