"""`python -m speed.revision REVISION`: whether the paper's booster has slowed since that commit."""

import io
import os
import pickle
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from hetbench.boosting.recipe import PROJECTIONS
from hetbench.views.formats import Table
from speed.timing import in_turn, shown, training_rows
from studies.evidence import record

ROOT = Path(__file__).parents[2]
_CASES = (
    ("HetBoostClassifier", "logistic", "musk", 1000),
    ("HetBoostClassifier", "exponential", "mice", 200),
    ("HetBoostClassifier", "pick_all_labels", "emotions", 474),
    ("HetBoostClassifierCV", "logistic", "mice", 200),
)
_FITS_ON_REQUEST = """
import pickle, sys, time, hetbench
while sys.stdin.buffer.peek():
    name, settings, X, y = pickle.load(sys.stdin.buffer)
    model, started = getattr(hetbench, name)(**settings), time.process_time()
    model.fit(X, y)
    print(time.process_time() - started, flush=True)
"""


@contextmanager
def timer(checkout: Path) -> Iterator[Callable[..., float]]:
    """Times fits in a process that has this checkout's hetbench, and one thread."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "benchmark"), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-c", _FITS_ON_REQUEST]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:

        def seconds(*request: object) -> float:
            assert process.stdin and process.stdout
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return float(process.stdout.readline())

        yield seconds


def against(revision: str) -> Table:
    archive = subprocess.run(["git", "archive", "--format=zip", revision], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"Give a commit or tag of this repository, not {revision!r}.")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        with timer(Path(folder)) as then, timer(ROOT) as now:
            for name, loss, data, n_train in _CASES:
                for projection in PROJECTIONS:
                    settings = {"loss": loss, "projection": projection, "random_state": 0}
                    request = name, settings, *training_rows(data, n_train)
                    before, after, ratio = in_turn(partial(then, *request), partial(now, *request))
                    work = f"{loss}{', cross-validated' if name.endswith('CV') else ''}, {data.title()} {n_train}"
                    rows.append([work, projection, shown(before), shown(after), f"{ratio:.2f}"])
    header = ["Fit", "Projection", revision, "Now", "Ratio"]
    return Table("1000 rounds, at an earlier commit and now", header, [rows], label_columns=2)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    record("speed revision", against(sys.argv[1]))
