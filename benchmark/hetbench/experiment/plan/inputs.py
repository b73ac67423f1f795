"""From a suite's data sets, and any tables given in memory, to data that trials can use."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hetbench.core.errors import InputError, unknown
from hetbench.core.progress import OnProgress, Progress
from hetbench.data import builtin, download
from hetbench.data.dataset import Dataset
from hetbench.experiment.plan.suite import IN_MEMORY, DataSpec

if TYPE_CHECKING:
    from hetbench.data.schema import Schema


class LoadedData(NamedTuple):
    dataset: Dataset
    positive: int  # the class that is looked for; labels have no use for it
    schema: "Schema | None" = None  # of a user's own table
    warnings: tuple[str, ...] = ()


def load_built_in(spec: DataSpec, mirror: str | None, progress: OnProgress) -> LoadedData:
    dataset = builtin.load(spec.name, lambda file: download.fetch_and_tell(file, mirror, progress))
    return LoadedData(dataset, _positive(spec, dataset))


def files_of(spec: DataSpec, folder: Path) -> dict[str, Path]:
    """By their keys in a suite."""
    names = {"file": None if spec.openml_id is not None else spec.file, "test": spec.test, "samples": spec.samples}
    return {key: folder / Path(name).expanduser() for key, name in names.items() if name and name != IN_MEMORY}


def load_own(spec: DataSpec, tables: Mapping[str, Any], progress: OnProgress) -> LoadedData:
    """`tables` has a path, a DataFrame or (X, y) for each of the keys of `files_of`."""
    # These bring pandas, which the paper's data does not need.
    from hetbench.data.loading import read_dataset
    from hetbench.data.pairs import as_table

    told: list[str] = []
    if "file" in tables:
        data, options = as_table(tables["file"], spec)
    else:
        from hetbench.data.openml import read_openml

        progress(Progress("note", f"Getting {spec.file}"))
        data, options, told = read_openml(str(spec.openml_id), spec)
    test, samples = (as_table(tables[key], spec)[0] if key in tables else None for key in ("test", "samples"))
    reading = read_dataset(data, options, test, samples)
    called = data if isinstance(data, Path) else "the table" if spec.file == IN_MEMORY else spec.file
    for line in (f"Read {called}:", *(f"  {s}" for s in reading.summary)):
        progress(Progress("note", line))
    for warning in (warnings := (*told, *reading.warnings)):
        progress(Progress("warning", warning))
    return LoadedData(reading.dataset, _positive(spec, reading.dataset), reading.schema, warnings)


def _positive(spec: DataSpec, dataset: Dataset) -> int:
    """The class asked for, or else the rarest; of several such, the last."""
    names = dataset.target_names
    if spec.positive is None:
        sizes = dataset.indicators[: len(dataset.y) - dataset.n_fixed_test].sum(axis=0)
        return int(np.flatnonzero(sizes == sizes.min())[-1])
    if dataset.task == "multi-label":
        raise InputError(f"--positive names a class, and {spec.name} has labels, each its own positive. Leave it out.")
    for same in str, str.casefold, _as_number:
        if len(found := [code for code, name in enumerate(names) if same(name) == same(spec.positive)]) == 1:
            return found[0]
    raise InputError(f"{spec.name}: {unknown('--positive class', spec.positive, names)}")


def _as_number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
