"""`make measure-new-rows` measures how often `predict` warns about ordinary rows, and about faulty ones.

Each table is cut into five folds. One fold at a time is held out, and is read as new rows after the other four.
No model is fitted, since the warnings do not depend on one.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.layout.frames import column_names
from hetbench.data.loading import read_dataset
from hetbench.data.new_rows import NewRows, judged, read_new_rows
from hetbench.data.new_rows.row_warnings import TrainingRange
from hetbench.data.options import DataOptions
from hetbench.data.schema import Schema
from hetbench.experiment.plan.data_entries import collection
from hetbench.experiment.plan.inputs import load_built_in
from hetbench.views.formats import Table
from studies.evidence import store

FOLDS = KFold(5, shuffle=True, random_state=0)
ROWS_SPOILT = 30  # Faults are put into at most this many rows of each fold.
COLUMN_CODES = {"other-units", "empty-new-columns"}
ROW_FAULTS = ("Empty row", "Unseen category", "One extreme value", "Row ×1000", "Row ÷1000")
COLUMN_FAULTS = ("Empty column", "Column ×100", "Column ÷100", "Column ×2.54")

Read = Callable[[Array], NewRows]
Shares = dict[str, list[float]]


def measure(train: Array, new: Array, categorical: tuple[int, ...], read: Read, shares: Shares) -> None:
    """Add one held-out fold's warnings to `shares`. Categories are given as codes, and −1 is an unseen one."""
    ordinary = read(new)
    shares["Ordinary rows"] += map(bool, ordinary.warnings)
    shares["Ordinary rows with an unseen category"] += [
        text.startswith("unseen") and "training rows" not in text for text in ordinary.warnings
    ]
    shares["Ordinary folds"].append(any(finding.code in COLUMN_CODES for finding in ordinary.findings))

    rng = np.random.default_rng(len(shares["Ordinary folds"]))
    new = rng.permutation(new)[:ROWS_SPOILT]
    every_row = np.arange(len(new))

    def spoilt(rows: Array | slice, columns: Array | int | slice, values: Array | float) -> NewRows:
        X = new.copy()
        X[rows, columns] = values
        return read(X)

    shares["Empty row"] += map(bool, spoilt(slice(None), slice(None), np.nan).warnings)
    if categorical:
        shares["Unseen category"] += map(bool, spoilt(every_row, rng.choice(categorical, len(new)), -1).warnings)
    # Only measurements have units, so columns with two values are not rescaled.
    low, high = np.fmin.reduce(train), np.fmax.reduce(train)
    measured = np.setdiff1d(np.flatnonzero(((train > low) & (train < high)).any(axis=0)), categorical).astype(int)
    column = int(rng.integers(train.shape[1]))
    shares["Empty column"].append(_names(spoilt(slice(None), column, np.nan), column))
    if not len(measured):
        return
    at = rng.choice(measured, len(new))
    shares["One extreme value"] += map(bool, spoilt(every_row, at, (high + 100 * (high - low))[at]).warnings)
    for fault, factor in ("Row ×1000", 1000), ("Row ÷1000", 0.001):
        shares[fault] += map(bool, spoilt(slice(None), measured, factor * new[:, measured]).warnings)
    column = int(rng.choice(measured))
    for fault, factor in ("Column ×100", 100), ("Column ÷100", 0.01), ("Column ×2.54", 2.54):
        shares[fault].append(_names(spoilt(slice(None), column, factor * new[:, column]), column))


def _names(rows: NewRows, at: int) -> bool:
    return any(f"X{at + 1}" in finding.columns for finding in rows.findings if finding.code in COLUMN_CODES)


def read_table(path: Path) -> Dataset:
    return read_dataset(path, DataOptions(target=("target",) if ".csv" in path.suffixes else ())).dataset


def of_table(path: Path) -> Shares:
    """Measure the warnings on one file, reading the training folds afresh so that they can lack a category."""
    whole = read_table(path)
    shares: Shares = defaultdict(list)
    for train, test in FOLDS.split(whole.X):
        frame = _as_frame(whole.X[train], whole).assign(y=np.arange(len(train)) % 2)
        reading = read_dataset(frame, DataOptions(target=("y",)))
        usual = TrainingRange.of(reading.dataset.X, reading.schema.feature_names, reading.dataset.categorical)

        def read(X: Array, usual: TrainingRange = usual, schema: Schema = reading.schema) -> NewRows:
            return read_new_rows(_as_frame(X, whole), schema, usual)

        measure(whole.X[train], whole.X[test], whole.categorical, read, shares)
    return shares


def _as_frame(X: Array, dataset: Dataset) -> pd.DataFrame:
    frame = pd.DataFrame(X, columns=column_names("X", X.shape[1]))
    for at in dataset.categorical:
        frame.isetitem(at, [None if np.isnan(code) else f"level {code:g}" for code in X[:, at].tolist()])
    return frame


def of_matrix(X: Array) -> Shares:
    shares: Shares = defaultdict(list)
    for train, test in FOLDS.split(X):
        usual = TrainingRange.of(X[train], column_names("X", X.shape[1]), ())
        measure(X[train], X[test], (), partial(judged, training_range=usual), shares)
    return shares


def table(measured: Iterator[tuple[str, Shares]]) -> Table:
    by_name = dict(measured)
    keys = ["Ordinary rows", "Ordinary rows with an unseen category", "Ordinary folds", *ROW_FAULTS, *COLUMN_FAULTS]
    if not any(shares["Unseen category"] for shares in by_name.values()):
        keys = [key for key in keys if not key.endswith("category")]
    means = {name: {key: fmean(shares[key]) for key in keys if shares[key]} for name, shares in by_name.items()}
    overall = {key: fmean(own[key] for own in means.values() if key in own) for key in keys}

    def row(name: str, own: dict[str, float]) -> list[str]:
        return [
            name,
            *(f"{100 * own[key]:.{int(key.startswith('Ordinary rows'))}f}" if key in own else "" for key in keys),
        ]

    return Table("", ["Data", *keys], [[row(name, own) for name, own in means.items()], [row("Mean", overall)]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="A folder of tables. In a CSV file, the target is `target`."
    )
    if folder := parser.parse_args().folder:
        store("new-rows-tables", table((path.name.split(".")[0], of_table(path)) for path in sorted(folder.iterdir())))
    else:
        wide = ((spec.name, load_built_in(spec, None, lambda _: None).dataset.X) for spec in collection("wide"))
        store("new-rows-wide", table((name, of_matrix(X)) for name, X in wide))
