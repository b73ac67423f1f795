"""`python -m speed.revision REVISION [PART...]` prints times at an earlier commit beside those of today."""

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

import click
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from hetbench.boosting.recipe import PROJECTIONS
from hetbench.data import builtin
from hetbench.experiment.model.framing import Framer
from hetbench.views.formats import Table, render
from speed.reference import Array
from speed.timing import in_turn, seconds, shown, training_rows
from studies.evidence import record

ROOT = Path(__file__).parents[2]

_CASES = (
    ("HetBoostClassifier", "logistic", "musk", 1000),
    ("HetBoostClassifier", "pick_all_labels", "emotions", 474),
    ("HetBoostClassifierCV", "exponential", "mice", 200),
)
_AUTO_DATA = (
    "heart",
    "credit-german",
    *(f"tabarena-{name}" for name in ("airfoil", "churn", "heloc", "credit-card", "protein")),
)
_FITS_ON_REQUEST = """
import pickle, sys, time, hetbench
while sys.stdin.buffer.peek():
    name, settings, X, y = pickle.load(sys.stdin.buffer)
    model, started = getattr(hetbench, name)(**settings), time.process_time()
    model.fit(X, y)
    print(time.process_time() - started, flush=True)
"""
_RECORDED = "auto", "wide", "file"  # These parts have a place in docs/evidence/speed.md.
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
    rows = []
    with timer(earlier) as then, timer(ROOT) as now:
        for work, request in requests.items():
            after, before, ratio = in_turn(partial(now, *request), partial(then, *request), 21)
            rows.append([work, shown(before), shown(after), f"{ratio:.2f}×"])
    return Table("One fit on one core: medians of 21 turns", ["Fit", revision, "Now", "Speed-up"], [rows])


def _simulated(n_rows: int, n_features: int) -> tuple[pd.DataFrame, Array]:
    """Return normal features with four decimals, of which the first 20 differ between two classes."""
    X, y = np.random.default_rng(0).normal(size=(n_rows, n_features)), np.arange(n_rows) % 2
    X[:, :20] += 0.8 * y[:, None]
    return pd.DataFrame(X.round(4)).add_prefix("x"), y


def _auto_cases() -> Iterator[tuple[str, str, pd.DataFrame, Array]]:
    """Yield the name of each data set, its estimator, and the rows that may train, as a run passes them."""
    yield "simulated", "AutoHetBoostClassifier", *_simulated(100, 5000)
    for name in _AUTO_DATA:
        dataset = builtin.load(name)
        train = slice(dataset.n_pool)
        X = Framer(dataset.categorical, dataset.feature_names).fit_transform(dataset.X[train])
        yield name, f"AutoHetBoost{'Regressor' if dataset.task.needs_regressor else 'Classifier'}", X, dataset.y[train]


def auto(earlier: Path, revision: str) -> Table:
    rows = []
    with timer(earlier) as then, timer(ROOT) as now:
        for name, estimator, X, y in _auto_cases():
            request, turns = (estimator, {"random_state": 0}, X, y), 3 if len(y) < 2000 else 1
            before, after, ratio = in_turn(partial(then, *request), partial(now, *request), turns)
            rows.append([name, f"{len(y):,}", f"{X.shape[1]:,}", shown(before), shown(after), f"{ratio:.2f}×"])
    title = "One fit of hetboost-auto on one core: medians of three turns, or one turn from 2,000 rows"
    return Table(title, ["Data", "Rows", "Features", revision, "Now", "Times as long"], [rows])


def _waited(checkout: Path, folder: str, *words: str) -> float:
    """Return the time that a command of this checkout's hetbench takes from start to end."""
    command = [sys.executable, "-P", "-m", "hetbench", *words]
    run = partial(subprocess.run, command, cwd=folder, env=_using(checkout), capture_output=True, check=True)
    return seconds(run, 0, time.perf_counter)


def default_run(earlier: Path, revision: str, data: Path, target: str, turns: int = 3) -> Table:
    def waited(checkout: Path, *options: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            words = "run", "--data", str(data.resolve()), "--target", target, "--no-cache", *options
            return _waited(checkout, folder, *words)

    for checkout in earlier, ROOT:
        waited(checkout, "--reps", "2")  # This compiles the kernels.
    before, after = np.median([(waited(earlier), waited(ROOT)) for _ in range(turns)], axis=0)
    counted = f"medians of {turns} turns" if turns > 1 else "in one turn"
    title = f"The default run on {os.cpu_count()} cores, with kernels compiled: the time waited, {counted}"
    row = [data.stem, shown(before), shown(after), f"{before / after:.2f}×"]
    return Table(title, ["Data", revision, "Now", "Speed-up"], [[row]])


def wide(earlier: Path, revision: str) -> Table:
    X, y = _simulated(100, 50_000)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "100 rows of 50,000 simulated features.csv")
        np.savetxt(data, np.column_stack([X, y]), "%g", ",", header=",".join([*X.columns, "y"]), comments="")
        return default_run(earlier, revision, data, "y", turns=1)


def commands(earlier: Path, revision: str) -> Table:
    prostate, rows = builtin.load("prostate"), []
    tables = {"prostate.csv": (prostate.X, prostate.y), "tiny.csv": make_classification(40, 5, random_state=0)}
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as new:
        sides = (earlier, old), (ROOT, new)
        for checkout, folder in sides:
            for name, (X, y) in tables.items():
                pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(Path(folder, name), index=False)
            for command in _WARM_UP:
                _waited(checkout, folder, *command.split())
        for work, command in _COMMANDS.items():
            before, after = (_waited(*side, *command.split()) for side in sides)
            rows.append([work, shown(before), shown(after), f"{before / after:.1f}×"])
    title = f"Whole commands on {os.cpu_count()} cores, with kernels compiled: the time waited, in one turn"
    return Table(title, ["Command", revision, "Now", "Speed-up"], [rows])


PARTS = {"fits": fits, "auto": auto, "commands": commands, "wide": wide}


@click.command()
@click.argument("revision")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="Time the default run on this file.")
@click.option("--target", default="y", show_default=True, help="The column to predict in that file.")
@click.option("--record", "records", is_flag=True, help="Write the tables into docs/evidence/speed.md.")
def main(revision: str, parts: tuple[str, ...], data: Path | None, target: str, records: bool) -> None:
    """Print times at the commit REVISION beside those of today. Without parts or a file, every part is measured."""
    chosen: dict[str, Callable[[Path, str], Table]] = {part: PARTS[part] for part in parts}
    if data:
        chosen["file"] = partial(default_run, data=data, target=target)
    archive = subprocess.run(["git", "archive", "--format=zip", revision], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"Give a commit or tag of this repository, not {revision!r}.")
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
        for name, measure in (chosen or PARTS).items():
            try:
                table = measure(Path(folder), revision)
            except subprocess.CalledProcessError as error:
                sys.exit(error.stderr.decode(errors="replace"))
            if records and name in _RECORDED:
                record(f"speed-revision-{name}", table)
            else:
                print(render("text", [table], []), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
