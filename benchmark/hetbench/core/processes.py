"""Setting up the process of a command that hands its fits to workers."""

import atexit
import gc
import os
import signal
import sys

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
DEFAULT_GC_THRESHOLD = gc.get_threshold()

_can_fork = False


def prepare_for_workers() -> None:
    """Set this process up so that its workers can be forks, which need not import anything again.

    Forking is safe only if the numeric libraries load with one thread. If they have loaded already, hetbench is running
    inside someone else's program, which is left alone.
    """
    global _can_fork
    if "numpy" in sys.modules:
        return
    if hasattr(signal, "SIGCHLD"):
        # A launcher may have left this signal ignored. The system would then discard the workers' exit codes.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # Imports make many objects and no garbage. Collecting during them and at exit takes a fifth of a small run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":  # on macOS the system's own libraries do not survive a fork
        os.environ.update(ONE_THREAD)
        _can_fork = True


def can_fork() -> bool:
    return _can_fork
