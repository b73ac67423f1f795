"""A small process that runs one program, and then removes every process and temporary file that the program left.

A worker cannot do that itself, because it may be killed at any moment. This script cleans up as soon as its standard
input closes, whether the worker closed it or died. It imports nothing from hetbench, so that it starts at once.

It writes three lines of JSON: its temporary folder, the program's process id or the reason why it did not start, and
the program's exit code. Between the first two it reads one line, which has the program's arguments.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def _reply(value: object) -> None:
    with contextlib.suppress(OSError):  # the worker may be gone
        os.write(1, json.dumps(value).encode() + b"\n")


def _run(arguments: list[str], folder: Path) -> None:
    """Run the program, with its temporary files in the folder, until standard input closes."""
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
    with (folder / "stdout.txt").open("wb") as out, (folder / "stderr.txt").open("wb") as errors:
        try:
            program = subprocess.Popen(
                arguments, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, env=environment, start_new_session=True
            )
        except (OSError, ValueError) as error:
            _reply(getattr(error, "strerror", None) or str(error))
            return
    waiter = threading.Thread(target=lambda: _reply(program.wait()))
    try:
        _reply(program.pid)
        waiter.start()
        sys.stdin.read()
    finally:
        _kill_group(program.pid)
        waiter.join()
        _kill_orphans()


def _kill_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def _kill_orphans() -> None:
    """Kill the descendants that left the program's group. Linux makes each a child of ours when its parent dies."""
    listing = Path(f"/proc/self/task/{os.getpid()}/children")
    while children := listing.exists() and listing.read_text().split():
        for pid in map(int, children):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # a batch system sends this to all the processes of a job
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryDirectory(prefix="hetbench-", ignore_cleanup_errors=True) as folder:
        _reply(folder)
        if request := sys.stdin.readline():
            _run(json.loads(request), Path(folder))


if __name__ == "__main__":
    _main()
