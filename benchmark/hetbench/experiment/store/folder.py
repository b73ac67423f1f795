"""The run folder: `run.json`, `trials.csv` and, where there are any, `predictions/`."""

import csv
import io
import json
import math
from collections.abc import Callable, Sequence
from itertools import count, product
from pathlib import Path
from typing import Any

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.files import is_scratch, write_atomically
from hetbench.core.messages import Option, Text, Words
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.core.paths import shipped
from hetbench.core.specs import validated
from hetbench.core.text import csv_text, file_name, unescaped
from hetbench.experiment.plan.suite import Suite
from hetbench.experiment.store.run import Description, Row, Run
from hetbench.experiment.store.upgrade import FORMAT_VERSION, upgraded

RUNS = Path("runs")

_NAMES = ("method", "dataset", "n_train", "rep", "seed", "status")
_FIRST_METRICS = ("error", "balanced-error", "auc", "micro-auc", "ndcg@3")
_FACTS = ("eta", "seconds", "labels_without_auc")
_LATER_COSTS = ("predict_seconds", "peak_mb")  # older runs lack these columns
_DETAILS = ("split", "chosen", "cause")
_IGNORED_BY_GIT = "# These files hold each row's target and identifier, so git is told to leave them out.\n*\n"


def _damaged(problem: Words) -> InputError:
    return InputError("damaged-run", problem, "Run the suite again; cached trials make that quick.")


def trial_table(run: Run) -> tuple[list[str], list[dict[str, Any]]]:
    """Return the columns and the rows of `trials.csv`. Newer columns come last, so that no column ever moves."""
    metrics = [name for name in run.description.metrics if name != TABARENA_LOSS]
    loss = [name for name in run.description.metrics if name == TABARENA_LOSS]
    held_out = ["held_out"] if any(row.held_out for row in run.rows) else []
    columns = dict.fromkeys([*_NAMES, *_FIRST_METRICS, *_FACTS, *_DETAILS, *metrics, *held_out, *loss, *_LATER_COSTS])
    return list(columns), [vars(row) | row.values for row in run.rows]


def _prediction_files(folder: Path, suite: Suite) -> dict[str, Path]:
    """Return the path of each data set's file of predictions, by the data set's name."""
    files: dict[str, Path] = {}
    for position, spec in enumerate(suite.datasets, 1):
        path = folder / "predictions" / f"{file_name(spec.name)}.csv"
        files[spec.name] = path.with_stem(f"{path.stem}-{position}") if path in files.values() else path
    return files


def has_predictions(folder: Path) -> bool:
    return any(folder.glob("predictions/*.csv"))


def write_run(folder: Path, run: Run) -> None:
    """Write the run into a folder that `destination` chose. Only an earlier run of the same study is overwritten."""
    files = _prediction_files(folder, run.suite)
    would_go_stale = any(path.exists() for name, path in files.items() if name not in run.predictions)
    if would_go_stale and not _holds(folder, run.description, same_code=True):
        problem = f"{folder} has saved predictions, and this run has none to replace them."
        raise InputError("would-overwrite", problem, "Choose another folder.")
    texts = {files[name]: text for name, text in run.predictions.items()}
    if texts:
        texts[folder / "predictions" / ".gitignore"] = _IGNORED_BY_GIT
    description = {"format_version": FORMAT_VERSION} | run.description.model_dump(mode="json")
    texts[folder / "trials.csv"] = csv_text(*trial_table(run))
    texts[folder / "run.json"] = json.dumps(description, indent=2, ensure_ascii=False) + "\n"  # it is written last
    if _is_damaged(folder) or _has_no_run_yet(folder):  # it may hold another study, so its files are backed up
        old = {path: _text_of(path) for path in texts if path.is_file()}
        lost = {path: text for path, text in old.items() if text != texts[path]}
        texts = {path.with_stem(f"{path.stem}-damaged"): text for path, text in lost.items()} | texts
    leftovers = [path for path in _entries(folder) if is_scratch(path)]
    write_atomically(texts)
    for path in leftovers:
        path.unlink(missing_ok=True)


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _read_description(folder: Path) -> Description:
    path = folder / "run.json"
    if not path.is_file():
        problem = f"{folder} is not a run folder: it has no run.json."
        raise InputError("not-a-run", problem, "Give the folder that `hetbench run` printed.")
    try:
        contents = json.loads(path.read_bytes())
        is_newer = contents["format_version"] > FORMAT_VERSION
        fields = contents if is_newer else upgraded(contents)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _damaged(f"{path} is damaged.") from None
    if is_newer:
        problem = f"{path} has format {contents['format_version']}, from a newer hetbench."
        raise InputError("newer-format", problem, "Upgrade to read it.")
    try:
        description = validated(Description, fields, f"{path} is damaged")
    except InputError as error:
        raise _damaged(error.message.cause) from None
    if any(spec.name not in description.data for spec in description.suite.datasets):
        raise _damaged(f"{path} lacks the details of a data set.")
    return description


def read_run(folder: Path) -> Run:
    description, path = _read_description(folder), folder / "trials.csv"
    rows: list[Row] = []
    try:
        for record in csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))):
            rows.append(_parse_row(record, description.metrics))
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, csv.Error, FileNotFoundError):
        raise _damaged(f"{path} is missing or damaged at line {len(rows) + 2}.") from None
    saved = _prediction_files(folder, description.suite)
    run = Run(description, rows, {name: _text_of(file) for name, file in saved.items() if file.is_file()})
    expected = [
        (method.id, *scenario, rep)
        for method, scenario in product(run.suite.methods, run.scenarios)
        if any(part.has(method.id, scenario) for part in run.parts)
        for rep in run.all_splits(scenario)
    ]
    if sorted(expected) != sorted((row.method, row.dataset, row.n_train, row.rep) for row in rows):
        raise _damaged(f"{path} does not hold the {len(expected)} trials that run.json describes.")
    return run


def _parse_row(record: dict[str, str], metrics: Sequence[str]) -> Row:
    text = {key: unescaped(record[key]) for key in (*_NAMES, *_DETAILS)}
    record = dict.fromkeys(_LATER_COSTS, "") | record
    values = {key: float(record[key]) for key in (*metrics, *_FACTS, *_LATER_COSTS) if record[key] != ""}
    if "labels_without_auc" in values:
        values["labels_without_auc"] = int(values["labels_without_auc"])
    if text["status"] not in ("ok", "failed", "n/a") or not all(map(math.isfinite, values.values())):
        raise ValueError
    n_train, rep, seed = (int(text[key]) for key in ("n_train", "rep", "seed"))
    details = [*(text[key] for key in _DETAILS), unescaped(record.get("held_out", ""))]
    return Row(text["method"], text["dataset"], n_train, rep, seed, text["status"], values, *details)


def stored_runs() -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(shipped("results").glob("*/run.json"))}


def open_run(name_or_path: str, say: Callable[[str], None]) -> Run:
    """Read the run folder at this path or, if there is no such path, the stored run of this name."""
    path, namesake = Path(name_or_path), RUNS / name_or_path
    has_namesake = not path.is_absolute() and (namesake / "run.json").is_file()
    if path.exists():
        run = read_run(path)
        say(f"Read the run in {path}.")
    elif name_or_path in stored_runs():
        run = read_run(stored_runs()[name_or_path])
        own = f" For your own run of that name, give {namesake}." if has_namesake else ""
        say(f"Read the stored run {name_or_path}, which ships with hetbench.{own}")
    elif has_namesake:
        raise InputError("unknown-name", f"There is no run '{name_or_path}'.", f"Did you mean {namesake}?")
    else:
        nearby = [str(file.parent) for file in sorted(RUNS.glob("*/run.json"))]
        raise unknown_name("run", name_or_path, [*stored_runs(), *nearby])
    return run


def _entries(folder: Path) -> list[Path]:
    """List the folder, with the contents of `predictions/` in place of that subfolder."""
    predictions = folder / "predictions"
    return [*(path for path in folder.glob("*") if not (path == predictions and path.is_dir())), *predictions.glob("*")]


def _is_our_table(path: Path) -> bool:
    """Return whether the file is a table of trials or of predictions that hetbench wrote."""
    start = "method,n_train,rep," if path.parent.name == "predictions" else ",".join(_NAMES)
    if path.suffix != ".csv" or not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(start)) == start


def _is_ours(path: Path) -> bool:
    return _is_our_table(path) or (path.name == ".gitignore" and path.is_file() and _text_of(path) == _IGNORED_BY_GIT)


def _has_no_run_yet(folder: Path) -> bool:
    """Return whether the folder is new, empty, or holds only what an interrupted save left behind."""
    is_folder = folder.is_dir() or not folder.exists()
    return is_folder and all(is_scratch(path) or _is_ours(path) for path in _entries(folder))


def _is_damaged(folder: Path) -> bool:
    """Return whether the folder holds a hetbench run with an unreadable run.json, and not another program's file."""
    try:
        _read_description(folder)
    except InputError as error:
        return error.code == "damaged-run" and _is_our_table(folder / "trials.csv")
    return False


def _holds(folder: Path, description: Description, same_code: bool) -> bool:
    try:
        earlier = _read_description(folder)
    except InputError:
        return False
    return earlier.same_study(description) and (earlier.code == description.code or not same_code)


def destination(description: Description, out: Path | None) -> Path:
    """Return the folder to save a run in: `out`, or else the first suitable one under `runs/`.

    A folder is suitable if it has no run yet, is damaged, or holds the same study. Unless the user named it, that study
    must also have been computed by the same code.
    """

    def suits(folder: Path) -> bool:
        return _has_no_run_yet(folder) or _is_damaged(folder) or _holds(folder, description, same_code=out is None)

    if out is None:
        name = file_name(description.suite.name)
        return next(filter(suits, (RUNS / (name if number == 1 else f"{name}-{number}") for number in count(1))))
    if suits(out):
        return out
    held = "holds a different run" if (out / "run.json").exists() else "exists and is not a run"
    remedies = Text("Give another ", Option("out"), "."), "To use this folder, remove what is there first."
    raise InputError("would-overwrite", f"{out} {held}, so it was left alone.", *remedies)
