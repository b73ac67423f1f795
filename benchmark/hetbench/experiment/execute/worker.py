"""A process that runs trials one at a time, and the handle that controls it.

A pool would lose its other trials when one crashes, and cannot stop one that runs too long. Here each trial has a
process to itself, so either costs that trial alone. Messages are pickled between parent and child only.
"""

import contextlib
import importlib
import os
import pickle
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any, TypeVar

from hetbench.core.processes import ONE_THREAD
from hetbench.experiment.command.program import USERS_PYTHONPATH
from hetbench.experiment.execute.forking import Fork

if TYPE_CHECKING:
    from hetbench.data.dataset import Dataset
    from hetbench.experiment.model.trial import Outcome, Trial

Result = TypeVar("Result")
Work = Callable[["Trial", "Dataset"], Result]  # such as `run_trial`; it must be picklable
_Process = subprocess.Popen[bytes] | Fork


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


class Worker:
    """A handle on one worker process, which is started or restarted as needed. Any thread may call `close`."""

    def __init__(self, process: Fork | None = None) -> None:
        self._process: _Process | None = process
        self._dataset: Dataset | None = None  # the one that the process already has
        self._closed, self._lock = False, threading.Lock()

    def run(self, work: Work[Result], trial: "Trial", dataset: "Dataset", timeout: float | None) -> "Result | Outcome":
        """Return the result of `work` on the trial, or a failed outcome if the process dies or runs out of time."""
        from hetbench.experiment.model.trial import Outcome

        process, expired = self._started(), threading.Event()
        assert process.stdin and process.stdout

        def expire() -> None:
            expired.set()
            process.kill()

        timer = threading.Timer(timeout or threading.TIMEOUT_MAX, expire)
        try:
            _send(process.stdin, (work, trial, None if self._dataset is dataset else dataset))
            self._dataset = dataset
            pickle.load(process.stdout)  # start-up is over, and does not count against the time limit
            timer.start()
            outcome = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            outcome = None
        finally:
            timer.cancel()
        if outcome is None or expired.is_set():
            code = _reap(process)
            cause = (
                f"passed the time limit of {timeout:g} s" if expired.is_set() else f"its process died ({_ending(code)})"
            )
            return Outcome("failed", cause=cause) if outcome is None else outcome
        return outcome

    def _started(self) -> _Process:
        with self._lock:
            if self._closed:
                raise InterruptedError
            if self._process is None or self._process.poll() is not None:
                self._dataset = None
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | ONE_THREAD | _python_paths(),
                    # Ctrl-C is the parent's to handle. POSIX heeds the first of these, and Windows the second.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._process

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process is not None:
                self._process.kill()
                _reap(self._process)


def _python_paths() -> dict[str, str]:
    """Return the variables that let a worker import what this process can, such as the class of an estimator object.

    A command may use another Python, so it gets the user's own path back.
    """
    own = os.pathsep.join(map(os.path.abspath, sys.path))
    return {"PYTHONPATH": own, USERS_PYTHONPATH: os.environ.get("PYTHONPATH", "")}


def forked_workers(number: int) -> list[Worker]:
    """Return workers that are forks of this process. They inherit its imports and kernels, so they start at once."""
    forks: list[Fork] = []
    # A system that has too little memory for a fork may still be able to start a new process.
    with contextlib.suppress(OSError):
        while len(forks) < number:
            forks.append(Fork(_serve, forks))
    return [*(Worker() for _ in range(number - len(forks))), *map(Worker, forks)]


def _reap(process: _Process) -> int:
    """End the process, close its pipes and return its exit code."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(2)
    process.kill()
    for pipe in process.stdin, process.stdout:
        with contextlib.suppress(OSError):
            pipe and pipe.close()
    return process.wait()


def _ending(code: int) -> str:
    if code >= 0:
        return f"exit code {code}"
    return f"signal {-code}, {signal.strsignal(-code)}" + ("; out of memory?" if code == -signal.SIGKILL else "")


def _fork_watchdog() -> None:
    """Fork a watchdog, which kills this worker and all its children once the worker or its parent is gone.

    A thread could not do that while a method holds the interpreter lock.
    """
    worker = os.getpid()
    if not hasattr(os, "fork") or os.fork():
        return
    os.close(1)
    parent_gone = select.poll()
    parent_gone.register(0, select.POLLHUP)
    while not parent_gone.poll(100) and os.getppid() == worker:
        pass
    os.killpg(0, signal.SIGKILL)


def _serve() -> None:
    """Run the requests that arrive on standard input until it closes. This is the main loop of a worker."""
    _fork_watchdog()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a method prints must not mix with replies or results

    importlib.import_module("pandas")  # Some trials need it, and its import must not count against a time limit.
    warmed_up = set()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            work, trial, new_dataset = pickle.load(requests)
            if new_dataset is not None:
                dataset = new_dataset
            if (trial.method.spec.estimator, dataset.task.name) not in warmed_up:
                warmed_up.add((trial.method.spec.estimator, dataset.task.name))
                trial.method.warm_up(dataset.task.name)  # loads the compiled kernels before the clock starts
            _send(replies, "ready")
            _send(replies, work(trial, dataset))


if __name__ == "__main__":
    _serve()
