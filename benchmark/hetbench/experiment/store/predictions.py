"""What the models of a run said of their test rows: a CSV text for each data set, and its arrays."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.metrics import Predictions
from hetbench.core.text import csv_rows, unescaped
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.outputs import Output
from hetbench.experiment.store.run import DataInfo, Run, Scenario

if TYPE_CHECKING:
    import pandas as pd

    from hetbench.experiment.model.trial import Trial


def predictions_text(dataset: Dataset, outputs: Mapping["Trial", Output]) -> str:
    tables = (_columns(dataset, trial, output) for trial, output in outputs.items())
    first = _columns(dataset, *next(iter(outputs.items())))
    return csv_rows(list(first), (row for table in tables for row in zip(*table.values(), strict=True)))


def _columns(dataset: Dataset, trial: "Trial", output: Output) -> dict[str, list[Any]]:
    test, names = trial.split.test, np.array(dataset.target_names, object)

    def repeated(value: Any) -> list[Any]:
        return [value] * len(test)

    def by_name(prefix: str, matrix: Array) -> dict[str, list[Any]]:
        return {f"{prefix}:{name}": column for name, column in zip(names, matrix.T.tolist(), strict=True)}

    first = len(dataset.y) - dataset.n_fixed_test if dataset.n_fixed_test else 0  # rows count within their own file
    numbers = test - first + 1 if dataset.row_numbers is None else dataset.row_numbers[test]
    columns = {"method": repeated(trial.method.spec.id), "n_train": repeated(trial.n_train), "rep": repeated(trial.rep)}
    columns["row"] = numbers.tolist()
    if dataset.task == "multi-label":
        columns |= by_name("true", dataset.y[test])
    else:
        columns |= {"true": names[dataset.y[test]].tolist(), "predicted": names[output.predicted.argmax(1)].tolist()}
    columns |= by_name("score", output.scores) | {"score_kind": repeated(output.score_kind)}
    if dataset.task == "multi-label":
        columns |= by_name("predicted", output.predicted.astype(int))
    unknown = np.full(output.scores.shape, np.nan)
    columns |= by_name("probability", unknown if output.probabilities is None else output.probabilities)
    if dataset.ids is not None:
        columns["id"] = [dataset.ids[row] for row in test]
    if dataset.groups is not None:
        columns["group"] = (dataset.groups[test] + 1).tolist()
    return columns


class HeldOutSplit(NamedTuple):
    """The test rows of one split, and what each method that finished it said of them."""

    rows: Array  # their numbers in their file
    ids: Array | None
    groups: Array | None
    by_method: dict[str, Predictions]


@dataclass(frozen=True)
class HeldOut:
    """The predictions behind one column of a run's table."""

    target_names: tuple[str, ...]
    splits: dict[int, HeldOutSplit]  # by repetition


def held_out(run: Run, column: Scenario) -> HeldOut:
    import pandas as pd

    info, text = run.info(column), run.predictions.get(column.dataset)
    if not info.target_sizes:
        lack = "it was made by an earlier version of hetbench, which did not keep all the held-out predictions"
        raise InputError(f"This run cannot give that: {lack}. Run it again: {run.description.command}")
    if text is None:
        remedy = "Run all its parts" if run.description.parts else "Run it"
        raise InputError(
            f"This run has no held-out predictions for {column.dataset}. {remedy} with --save-predictions."
        )
    names = tuple(info.target_sizes)

    try:
        as_text = dict.fromkeys(("method", "true", "predicted", "id"), str)
        gaps = {f"probability:{name}": "" for name in names}
        table = pd.read_csv(io.BytesIO(text.encode()), dtype=as_text, keep_default_na=False, na_values=gaps)
        splits = _splits(table[table["n_train"] == column.n_train].sort_values(["rep", "row"]), info)
        finished = {(row.method, row.rep) for row in run.rows if row.status == "ok" and row.scenario == column}
        if finished != {(id, rep) for rep, split in splits.items() for id in split.by_method}:
            raise ValueError("some trials are missing")
    except (ValueError, KeyError) as error:
        raise InputError(f"The predictions of {column.dataset} are damaged ({error}). Run the suite again.") from None
    return HeldOut(names, splits)


def _splits(table: "pd.DataFrame", info: DataInfo) -> dict[int, HeldOutSplit]:
    """The table becomes arrays first: slicing a DataFrame for each of thousands of trials takes far longer."""
    names = list(info.target_sizes)

    def matrix(prefix: str) -> Array:
        return table[[f"{prefix}:{name}" for name in names]].to_numpy(float)

    def indicators(prefix: str) -> Array:
        if info.task == "multi-label":
            return matrix(prefix) == 1
        return np.eye(len(names), dtype=bool)[[names.index(unescaped(name)) for name in table[prefix].tolist()]]

    truth, predicted = indicators("true"), indicators("predicted")
    scores, probabilities, rows = matrix("score"), matrix("probability"), table["row"].to_numpy(int)
    ids = table["id"].map(unescaped).to_numpy(object) if "id" in table else None
    groups = table["group"].to_numpy(int) if info.groups else None
    positive = None if info.positive is None else names.index(info.positive)

    splits: dict[int, HeldOutSplit] = {}
    for (rep, method), at in table.groupby(["rep", "method"]).indices.items():
        new = HeldOutSplit(rows[at], None if ids is None else ids[at], None if groups is None else groups[at], {})
        split = splits.setdefault(int(rep), new)
        if not np.array_equal(split.rows, new.rows):
            raise ValueError("its methods have different rows")
        chances = None if np.isnan(probabilities[at]).any() else probabilities[at]
        split.by_method[unescaped(method)] = Predictions(truth[at], scores[at], predicted[at], chances, positive)
    return splits
