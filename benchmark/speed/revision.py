"""`python -m speed.revision REVISION [fits] [commands]` prints times at an earlier commit beside those of today."""

import io
import os
import pickle
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification

from hetbench.boosting.recipe import PROJECTIONS
from hetbench.data import builtin
from hetbench.views.formats import Table, render
from speed.timing import in_turn, seconds, shown, training_rows

ROOT = Path(__file__).parents[2]

_CASES = (
    ("HetBoostClassifier", "logistic", "musk", 1000),
    ("HetBoostClassifier", "pick_all_labels", "emotions", 474),
    ("HetBoostClassifierCV", "exponential", "mice", 200),
)
_FITS_ON_REQUEST = """
import pickle, sys, time, hetbench
while sys.stdin.buffer.peek():
    name, settings, X, y = pickle.load(sys.stdin.buffer)
    model, started = getattr(hetbench, name)(**settings), time.process_time()
    model.fit(X, y)
    print(time.process_time() - started, flush=True)
"""
_WARM_UP = "run --data tiny.csv --target y --no-cache --reps 2 --out warm", "report warm --no-features"
_COMMANDS = {
    "The default run on prostate": "run --data prostate.csv --target y --no-cache --out prostate",
    "features --method hetboost-auto, on that run": "features prostate --method hetboost-auto",
    "report, on that run": "report prostate",
    "A run of dummy on 40 rows": "run --data tiny.csv --target y --no-cache --methods dummy --out tiny",
}


def _using(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(checkout / "benchmark")}


@contextmanager
def timer(checkout: Path) -> Iterator[Callable[..., float]]:
    """Yield a function that times a fit with this checkout's hetbench, in another process with one thread."""
    command, environment = [sys.executable, "-P", "-c", _FITS_ON_REQUEST], _using(checkout) | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:

        def fit_time(*request: object) -> float:
            assert process.stdin and process.stdout
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return float(process.stdout.readline())

        yield fit_time


def fits(earlier: Path, revision: str) -> Table:
    requests: dict[str, tuple[object, ...]] = {
        f"{loss}{', cross-validated' * name.endswith('CV')}, {projection}, {data.title()} {n_train}": (
            name,
            {"loss": loss, "projection": projection, "random_state": 0},
            *training_rows(data, n_train),
        )
        for name, loss, data, n_train in _CASES
        for projection in PROJECTIONS
    }
    table = make_classification(3000, 20, n_informative=10, random_state=0)
    requests["hetboost-auto, 3,000 × 20"] = "AutoHetBoostClassifier", {"random_state": 0}, *table
    rows = []
    with timer(earlier) as then, timer(ROOT) as now:
        for work, request in requests.items():
            turns = 5 if request[0] == "AutoHetBoostClassifier" else 21  # A short fit is noisier.
            after, before, ratio = in_turn(partial(now, *request), partial(then, *request), turns)
            rows.append([work, shown(before), shown(after), f"{ratio:.2f}×"])
    return Table(
        "One fit on one core: medians of 21 turns, or of five for hetboost-auto",
        ["Fit", revision, "Now", "Speed-up"],
        [rows],
    )


def commands(earlier: Path, revision: str) -> Table:
    def waited(checkout: Path, folder: str, command: str) -> float:
        words = [sys.executable, "-P", "-m", "hetbench", *command.split()]
        run = partial(subprocess.run, words, cwd=folder, env=_using(checkout), capture_output=True, check=True)
        return seconds(run, 0, time.perf_counter)

    prostate, rows = builtin.load("prostate"), []
    tables = {"prostate.csv": (prostate.X, prostate.y), "tiny.csv": make_classification(40, 5, random_state=0)}
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        sides = (earlier, old), (ROOT, new)
        for checkout, folder in sides:
            for name, (X, y) in tables.items():
                pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(Path(folder, name), index=False)
            for command in _WARM_UP:
                waited(checkout, folder, command)
        for work, command in _COMMANDS.items():
            before, after = (waited(*side, command) for side in sides)
            rows.append([work, shown(before), shown(after), f"{before / after:.1f}×"])
    title = f"Whole commands on {os.cpu_count()} cores, with kernels compiled: the time waited, in one turn"
    return Table(title, ["Command", revision, "Now", "Speed-up"], [rows])


PARTS = {"fits": fits, "commands": commands}


def main(revision: str, *parts: str) -> None:
    archive = subprocess.run(["git", "archive", "--format=zip", revision], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"Give a commit or tag of this repository, not {revision!r}.")
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        for part in parts or PARTS:
            print(render("text", [PARTS[part](Path(folder), revision)], []), end="\n\n", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or set(sys.argv[2:]) - set(PARTS):
        sys.exit(__doc__)
    main(*sys.argv[1:])
