"""The built-in data sets, each of which is read as `datasets.yaml` declares."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import arff
import numpy as np
from scipy.io import loadmat

from hetbench.core.errors import InputError, naming, unknown_name
from hetbench.core.metrics import BEHIND_TABARENA_LOSS, TABARENA_LOSS
from hetbench.core.tasks import MultiLabel, task_of
from hetbench.data.builtin.declarations import Declaration, Loader, RemoteFile, registry
from hetbench.data.builtin.tabarena import n_training_rows, with_published_split
from hetbench.data.dataset import Dataset
from hetbench.data.designs import BuiltInSplits, CappedGroups, Design, PublishedSplits
from hetbench.data.designs.one_split import PUBLISHED
from hetbench.data.options import DataOptions

Get = Callable[[RemoteFile], Path]  # returns the local path of a file, downloading it if necessary


def names() -> list[str]:
    return list(registry())


def fetched_by_default() -> list[str]:
    return [name for name, declared in registry().items() if declared.fetched_by_default]


def check_name(name: str) -> None:
    if name not in registry():
        raise unknown_name("data set", name, names())


def origin(name: str) -> str:
    """Return the data set that this one takes its rows from. That is itself unless it declares `rows_of`."""
    return (registry()[name].rows_of if name in registry() else None) or name


def remote_files(name: str) -> tuple[RemoteFile, ...]:
    check_name(name)
    declared = registry()[name]
    return (*registry()[declared.rows_of].data, *declared.files) if declared.rows_of else declared.files


def usual_train_sizes(name: str, first_rep: int = 1) -> tuple[int, ...]:
    """Return the default training sizes of a data set, or nothing if the default is a fraction of the rows."""
    if _in_tabarena(name) and first_rep == PUBLISHED:
        return (n_training_rows(registry()[name].rows),)
    return registry()[name].train_sizes if name in registry() else ()


def _in_tabarena(name: str) -> bool:
    return name in registry() and registry()[name].tabarena is not None


def usual_metric(names: Iterable[str]) -> str | None:
    """Return the metric by which all these data sets are shown, or None if that is left to their tasks."""
    return TABARENA_LOSS if all(map(_in_tabarena, names)) else None


def tuning_metric(name: str) -> str | None:
    """Return the metric that methods are tuned for on a data set, or None if it follows the paper's protocol."""
    return BEHIND_TABARENA_LOSS[registry()[name].task] if _in_tabarena(name) else None


def tabarena_task(name: str, n_train: int, rep: int) -> str | None:
    """Return TabArena's name for a data set, but only if this training size and split are the very ones it scored."""
    task = registry()[name].tabarena if name in registry() else None
    return task.task if task and rep == PUBLISHED and n_train in usual_train_sizes(name) else None


def _fetched(file: RemoteFile) -> Path:
    # This is slow to import, and a user's own data does not need it.
    from hetbench.data.builtin.download import fetch_and_tell

    return fetch_and_tell(file, None, lambda _: None)


def load(name: str, get: Get = _fetched) -> Dataset:
    """Read a built-in data set, and check that its task and size are as declared."""
    check_name(name)
    declared = registry()[name]
    dataset = replace(_read(declared, get), is_built_in=True)
    n_labels = dataset.y[0].size if declared.labels else 0
    found = dataset.task.name, *dataset.X.shape, n_labels
    expected = declared.task, declared.rows, declared.features, declared.labels
    if found != expected:
        raise InputError(
            "wrong-declaration",
            f"{name} has (task, rows, features, labels) = {found}, but datasets.yaml says {expected}.",
        )
    if declared.tabarena:
        return with_published_split(dataset, declared.tabarena)
    groups = np.repeat(np.arange(len(declared.group_sizes)), declared.group_sizes) if declared.group_sizes else None
    return replace(dataset, groups=groups, design=_design(declared, get))


def _design(declared: Declaration, get: Get) -> Design:
    if declared.splits:
        return PublishedSplits(orders=loadmat(get(declared.splits))["perms"].astype(np.int64) - 1)
    if declared.group_sizes and declared.most_rows_a_group:
        return CappedGroups(has_groups=True, most_rows=declared.most_rows_a_group)
    return BuiltInSplits(has_groups=bool(declared.group_sizes))


def _read(declared: Declaration, get: Get) -> Dataset:
    """Read the features and the target of a data set, without its groups or its design."""
    if declared.reader:
        dataset = _READERS[declared.reader](declared, [get(file) for file in declared.data])
    else:
        dataset = _read(registry()[str(declared.rows_of)], get)
    if declared.classes:
        if len(declared.classes) != len(dataset.task.names):
            problem = f"datasets.yaml gives the names {declared.classes} to the classes {dataset.task.names}."
            raise InputError("wrong-declaration", problem)
        dataset = replace(dataset, task=task_of(dataset.y, declared.classes))
    return _labelled(dataset, declared.labels_from_classes) if declared.labels_from_classes else dataset


def _labelled(dataset: Dataset, classes_of_label: dict[str, tuple[str, ...]]) -> Dataset:
    """Turn a multi-class data set into a multi-label one, in which each label stands for some of the classes."""
    for classes in classes_of_label.values():
        if unknown := [name for name in classes if name not in dataset.task.names]:
            with naming("datasets.yaml"):
                raise unknown_name("class", unknown[0], dataset.task.names)
    class_of_row = np.array(dataset.task.names)[dataset.y]
    labels = np.column_stack([np.isin(class_of_row, classes) for classes in classes_of_label.values()])
    return replace(dataset, y=labels.astype(np.int64), task=MultiLabel(tuple(classes_of_label)))


def _from_table(declared: Declaration, paths: list[Path]) -> Dataset:
    """Read the data set in the same way as a user's own file."""
    from hetbench.data.loading import read_dataset  # This imports pandas, which the paper's data does not need.

    target = (declared.target,) if declared.target else ()
    task = "regression" if declared.task == "regression" else None
    given = declared.model_dump(include={"sheet", "drop", "categorical", "no_header"})
    options = DataOptions.model_validate(given | {"target": target, "task": task})
    with TemporaryDirectory() as folder:
        path = shutil.copyfile(paths[0], Path(folder, f"table{declared.read_as}")) if declared.read_as else paths[0]
        dataset = read_dataset(path, options).dataset
    return dataset.take(np.arange(declared.skip_rows, len(dataset.y))) if declared.skip_rows else dataset


def _from_mat(declared: Declaration, paths: list[Path]) -> Dataset:
    contents = loadmat(paths[0])
    X, y = np.ascontiguousarray(contents[declared.matrix], float), contents[declared.target].squeeze()
    if y.ndim == 2:
        return Dataset(
            X, (y > 0).astype(np.int64), MultiLabel(tuple(f"label {number + 1}" for number in range(y.shape[1])))
        )
    values, codes = np.unique(y, return_inverse=True)
    return Dataset(X, codes.astype(np.int64), task_of(codes, [f"{value:g}" for value in values]))


def _from_mulan(_: Declaration, paths: list[Path]) -> Dataset:
    *parts, label_file = paths
    labels = tuple(label.attrib["name"] for label in ElementTree.parse(label_file).getroot())
    tables = [arff.loads(part.read_text(encoding="utf-8")) for part in parts]
    columns = [name for name, _ in tables[0]["attributes"]]
    cells = np.vstack([np.array(table["data"], float) for table in tables])
    y = cells[:, [columns.index(label) for label in labels]].astype(np.int64)
    return Dataset(np.ascontiguousarray(cells[:, ~np.isin(columns, labels)]), y, MultiLabel(labels))


def _from_scikit_learn(declared: Declaration, _: list[Path]) -> Dataset:
    from sklearn import datasets  # This is slow to import, and `fetch` does not need it.

    bunch = getattr(datasets, declared.loader)()
    X, y = np.ascontiguousarray(bunch.data, float), bunch.target.astype(np.int64)
    return Dataset(X, y, task_of(y, list(map(str, bunch.target_names))))


_READERS: dict[Loader, Callable[[Declaration, list[Path]], Dataset]] = {
    "table": _from_table,
    "mat": _from_mat,
    "mulan": _from_mulan,
    "scikit-learn": _from_scikit_learn,
}
