"""Expanding a suite's entries, which may be file patterns or whole collections, into one named entry per data set."""

import glob
from collections.abc import Sequence
from pathlib import Path

from hetbench.core.errors import InputError
from hetbench.data import builtin
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import DataSpec


def collection(name: str) -> tuple[DataSpec, ...]:
    """Return the data sets of the built-in suite with this name, or none if the name is not that of a suite."""
    path = catalogue.suite_files().get(name)
    return () if path is None or name in builtin.names() else catalogue.load_suite(str(path))[0].datasets


def members_of(name: str) -> list[str]:
    """Return the names of a collection's data sets, or just the given name if it is not a collection."""
    return [spec.name for spec in collection(name)] or [name]


def expanded(entries: Sequence[DataSpec], folder: Path) -> list[DataSpec]:
    """Return one named entry for each data set that these entries stand for."""
    specs: list[DataSpec] = []
    for entry in entries:
        for spec in _matches(entry, folder) if entry.file else _members(entry):
            if spec.name or spec not in specs:  # two patterns may match one file
                specs.append(spec)
    unnamed = [spec for spec in specs if not spec.name]
    return [spec.model_copy(update={"name": spec.name or _name_among(spec, unnamed)}) for spec in specs]


def _name_among(spec: DataSpec, unnamed: Sequence[DataSpec]) -> str:
    """Name a file by its stem or, if other files share that, by as much of its path as tells them apart."""
    own = Path(spec.file or "").parts
    others = [Path(other.file or "").parts for other in unnamed if other.file_stem == spec.file_stem and other != spec]
    if not others or own in others:  # a file that is given twice is refused later, as a repeated name
        return spec.file_stem
    for depth in range(1, len(own)):
        if all(other[-depth:] != own[-depth:] for other in others):
            return "/".join(own[-depth:])
    return "/".join(own)


def _members(entry: DataSpec) -> Sequence[DataSpec]:
    own = {key: getattr(entry, key) for key in entry.model_fields_set - {"name"}}
    sizes = {"train_sizes": (), "train_fraction": None} if entry.train_sizes or entry.train_fraction else {}
    return [member.model_copy(update=sizes | own) for member in collection(entry.name)] or [entry]


def _matches(entry: DataSpec, folder: Path) -> Sequence[DataSpec]:
    """Return an entry for each file that matches the entry's pattern. An existing file's name is never a pattern."""
    pattern = str(Path(entry.file or "").expanduser())
    if not any(mark in pattern for mark in "*?[") or (folder / pattern).exists():
        return [entry]
    found = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207  (Path.glob takes no absolute pattern)
    if not (files := [name for name in found if (folder / name).is_file() or name.endswith(".parquet")]):
        raise InputError("missing-file", f"No file matches {entry.file}.", "Check the folder and the pattern.")
    if len(files) > 1 and (entry.name or entry.test):
        problem = (
            f"{entry.file} matches {len(files)} files, which cannot share one {'name' if entry.name else 'test file'}."
        )
        raise InputError("conflicting-options", problem, "Give each its own entry in a suite file.")
    return [entry.model_copy(update={"file": name}) for name in files]
