"""Setting up the process of a command that hands its fits to workers."""

import atexit
import gc
import os
import signal
import sys

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
USUAL_COLLECTION = gc.get_threshold()

_can_fork = False


def prepare_for_workers() -> None:
    """Lets workers be forks of this process, which need import nothing again.

    The numeric libraries must then load with one thread. If they have loaded, this is somebody's own program, in a
    state that nobody can vouch for, and it is left alone.
    """
    global _can_fork
    if "numpy" in sys.modules:
        return
    if hasattr(signal, "SIGCHLD"):
        # A launcher may have left this signal ignored. The system would then discard the workers' exit codes.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # Imports make many objects and no garbage. Searching them, then and at the exit, takes a fifth of a small run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.platform == "linux":  # on macOS the system's own libraries do not survive a fork
        os.environ.update(ONE_THREAD)
        _can_fork = True


def can_fork() -> bool:
    return _can_fork
