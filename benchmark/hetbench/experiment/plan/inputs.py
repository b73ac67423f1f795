"""Loading the data sets of a suite, whether they are built in, in files or in memory."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hetbench.core.errors import InputError, naming
from hetbench.core.findings import Finding, messages
from hetbench.core.messages import Text
from hetbench.core.progress import OnProgress, Progress
from hetbench.data import builtin
from hetbench.data.dataset import Dataset
from hetbench.data.decisions import Decision
from hetbench.data.preparing import check_preparation
from hetbench.experiment.plan.suite import IN_MEMORY, DataSpec

if TYPE_CHECKING:
    from hetbench.data.schema import Schema


class LoadedData(NamedTuple):
    """A data set, with what was learnt from reading it."""

    dataset: Dataset
    schema: "Schema | None" = None  # only a user's own table has one
    warnings: tuple[str, ...] = ()
    decisions: tuple[Decision, ...] = ()  # of the safeguards


def load_built_in(spec: DataSpec, mirror: str | None, progress: OnProgress) -> LoadedData:
    from hetbench.data.builtin.download import fetch_and_tell  # slow to import

    dataset = builtin.load(spec.name, lambda file: fetch_and_tell(file, mirror, progress))
    dataset = dataset.with_preparation(spec.prepare)
    with naming(spec.name):
        check_preparation(dataset)
    return LoadedData(_with_protocol(dataset, spec))


def files_of(spec: DataSpec, folder: Path) -> dict[str, Path]:
    """Return the paths of the entry's data file, test file and sample sheet, by their keys in a suite."""
    names = {"file": None if spec.openml_id is not None else spec.file, "test": spec.test, "samples": spec.samples}
    return {key: folder / Path(name).expanduser() for key, name in names.items() if name and name != IN_MEMORY}


def load_own(spec: DataSpec, tables: Mapping[str, Any], progress: OnProgress, safeguards: bool = False) -> LoadedData:
    """Read a user's data set. `tables` has a path, a DataFrame or (X, y) for each of the keys of `files_of`.

    Only a new run applies the safeguards. A stored run has their decisions among its options.
    """
    # These import pandas, which the paper's data does not need.
    from hetbench.data.layout.frames import as_table
    from hetbench.data.loading import read_dataset
    from hetbench.data.safeguards import guarded

    from_openml: list[Finding] = []
    if "file" in tables:
        data, options = as_table(tables["file"], spec)
    else:
        from hetbench.data.builtin.openml import read_openml

        progress(Progress("note", f"Getting {spec.file}"))
        data, options, from_openml = read_openml(str(spec.openml_id), spec)
    test, samples = (as_table(tables[key], spec)[0] if key in tables else None for key in ("test", "samples"))
    read = partial(read_dataset, data, test=test, samples=samples)
    reading, decisions = guarded(read, options, spec.split_options) if safeguards else (read(options), ())
    called = data if isinstance(data, Path) else "the table" if spec.file == IN_MEMORY else spec.file
    progress(Progress("note", f"Read {called}:"))
    for note in messages(reading.findings, "note"):
        progress(Progress("note", f"  {note}"))
    warnings = tuple(messages([*from_openml, *reading.findings], "warning"))
    for warning in warnings:
        progress(Progress("warning", warning))
    return LoadedData(_with_protocol(reading.dataset, spec), reading.schema, warnings, decisions)


def with_decisions(spec: DataSpec, loaded: LoadedData) -> DataSpec:
    """Return the entry with the options that the safeguards changed."""
    for decision in loaded.decisions:
        spec = spec.model_copy(update=decision.changes)
    return spec


def _with_protocol(dataset: Dataset, spec: DataSpec) -> Dataset:
    """Return the data set with its positive class, and marked with the protocol by which methods are fitted to it."""
    y = dataset.y[: dataset.n_pool]
    if spec.is_adapted and spec.positive is None:
        task = dataset.task.with_positive_by_name(y)
    else:
        task = dataset.task.with_positive(y, spec.positive, spec.name)
    return replace(dataset, task=task, is_adapted=spec.is_adapted)


def with_design(loaded: LoadedData, spec: DataSpec, reps: int | None = None) -> LoadedData:
    """Return the data with the design of the splits that the entry's options choose."""
    dataset = loaded.dataset
    if spec.design_option and dataset.n_pool < len(dataset.y):
        remedy = Text("Leave out ", spec.design_option, ".")
        raise InputError("conflicting-options", f"{spec.name} has a test set of its own.", remedy)
    return loaded._replace(dataset=replace(dataset, design=spec.design(dataset.design, dataset.batch_names, reps)))
