"""A child process that is a fork of this one, with as much of `subprocess.Popen`'s interface as a worker needs.

A worker can always be a new process, but each of those spends about three seconds importing the libraries and loading
the kernels again. A default run on 100 rows × 20 features with two workers took 29 s of CPU time that way, and 23 s
with forks (medians of three). So forks are used wherever they are safe.
"""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from typing import IO, NoReturn

from hetbench.core.processes import DEFAULT_GC_THRESHOLD


class Fork:
    """A forked process that runs `main` in a session of its own, with pipes for its standard input and output.

    `multiprocessing` is not used because it keeps one record of all its children, for which the waiting threads would
    race.
    """

    stdin: IO[bytes]
    stdout: IO[bytes]

    def __init__(self, main: Callable[[], None], siblings: "list[Fork]") -> None:
        (reads, requests), (replies, writes) = os.pipe(), os.pipe()
        gc.freeze()  # or the child's collector would write to every object, and so copy its memory
        # Python warns of forking with threads. The only other one draws progress, and the child avoids its streams.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._pid = os.fork()
        if self._pid == 0:
            # While a copy of the parent's end of a pipe is open, no worker can tell that the parent is gone.
            inherited = [pipe.fileno() for other in siblings for pipe in (other.stdin, other.stdout)]
            _become_child(main, reads, writes, unwanted=[requests, replies, *inherited])
        os.close(reads)
        os.close(writes)
        self.stdin, self.stdout = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        self._code: int | None = None
        self._lock = threading.RLock()

    def poll(self) -> int | None:
        with self._lock:
            if self._code is None and (ended := os.waitpid(self._pid, os.WNOHANG))[0]:
                self._code = os.waitstatus_to_exitcode(ended[1])
            return self._code

    def wait(self, timeout: float = float("inf")) -> int:
        deadline = time.monotonic() + timeout
        while (code := self.poll()) is None:
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("a worker", timeout)
            time.sleep(0.002)
        return code

    def kill(self) -> None:
        with self._lock:  # once it is reaped, its id may be another process's
            if self.poll() is None:
                os.kill(self._pid, signal.SIGKILL)


def _become_child(main: Callable[[], None], reads: int, writes: int, unwanted: list[int]) -> NoReturn:
    """Set up the forked process, run `main` in it and exit, without ever returning into the parent's code."""
    try:
        os.setsid()
        os.dup2(reads, 0)
        os.dup2(writes, 1)
        for descriptor in {reads, writes, *unwanted} - {0, 1, 2}:  # a pipe takes the place of a closed stream
            os.close(descriptor)
        sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
        gc.set_threshold(*DEFAULT_GC_THRESHOLD)
        main()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
