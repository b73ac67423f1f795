"""A run's held-out predictions, which are stored as CSV text for each data set and read back as arrays."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import Predictions
from hetbench.core.tasks import Task
from hetbench.core.text import csv_rows, unescaped
from hetbench.data.dataset import Dataset
from hetbench.data.designs import Design
from hetbench.experiment.model.outputs import Output
from hetbench.experiment.store.run import Run, Scenario

if TYPE_CHECKING:
    import pandas as pd

    from hetbench.experiment.model.trial import Trial

_TEXT_COLUMNS = ("method", "true", "predicted", "id")


def predictions_text(dataset: Dataset, outputs: Mapping["Trial", Output]) -> str:
    tables = (_columns(dataset, trial, output) for trial, output in outputs.items())
    first = _columns(dataset, *next(iter(outputs.items())))
    return csv_rows(list(first), (row for table in tables for row in zip(*table.values(), strict=True)))


def _columns(dataset: Dataset, trial: "Trial", output: Output) -> dict[str, list[Any]]:
    task, test = dataset.task, trial.split.test
    numbers = test + 1 if dataset.row_numbers is None else dataset.row_numbers[test]
    predictions = output.beside(task.matrix(dataset.y[test]), task.positive)
    columns: dict[str, Any] = {"method": trial.method.spec.id, "n_train": trial.n_train, "rep": trial.rep}
    columns |= {"row": numbers, **task.held_out_columns(predictions, output.score_kind)}
    if dataset.ids is not None:
        columns["id"] = [dataset.ids[row] for row in test]
    if dataset.groups is not None:
        columns["group"] = dataset.groups[test] + 1
    if dataset.batches is not None:
        columns["batch"] = dataset.batches[test] + 1
    return {name: np.broadcast_to(values, len(test)).tolist() for name, values in columns.items()}


class HeldOutSplit(NamedTuple):
    """The test rows of one split, and the predictions of each method that finished it."""

    rows: Array  # the rows' numbers in their file, from 1
    ids: Array | None
    groups: Array | None
    by_method: dict[str, Predictions]
    batches: Array | None = None  # each row's position in the run's list of batches

    @property
    def truth(self) -> Array:
        return next(iter(self.by_method.values())).truth

    @property
    def units(self) -> Array:
        """The independent unit that each row belongs to: its group, or else the row itself."""
        return self.rows if self.groups is None else self.groups


@dataclass(frozen=True)
class HeldOut:
    """The predictions behind one column of a run's table."""

    target_names: tuple[str, ...]
    splits: dict[int, HeldOutSplit]  # by the number of the split, or of the round if its splits are pooled
    choosing_splits: dict[int, HeldOutSplit] = field(default_factory=dict)  # in a validation, of the training rows
    unpooled_splits: Mapping[int, HeldOutSplit] = field(default_factory=dict)  # if `splits` has pooled rounds

    @classmethod
    def of(cls, target_names: tuple[str, ...], splits: Mapping[int, HeldOutSplit], design: Design) -> "HeldOut":
        """Arrange the predictions of all of a design's splits in the way that they are scored."""
        if design.pools_rounds:
            rounds: dict[int, list[HeldOutSplit]] = {}
            for rep, split in splits.items():
                # The rows of a held-out site are not independent, so they are resampled together.
                own = split._replace(groups=split.batches) if design.held_out(rep) else split
                rounds.setdefault(design.round_of(rep), []).append(own)
            return cls(target_names, {number: _pooled(parts) for number, parts in rounds.items()}, {}, splits)
        choosing = {rep: split for rep, split in splits.items() if design.only_chooses(rep)}
        return cls(target_names, {rep: split for rep, split in splits.items() if rep not in choosing}, choosing)

    @property
    def for_choosing(self) -> "HeldOut":
        """The predictions that go with `Run.for_choosing`."""
        return HeldOut(self.target_names, self.choosing_splits or self.splits)


def joined(parts: Sequence[Predictions]) -> Predictions:
    """Join the predictions for several sets of rows. The result has probabilities only if every part has."""
    truth, scores = np.vstack([part.truth for part in parts]), np.vstack([part.scores for part in parts])
    predicted = np.vstack([part.predicted for part in parts])
    given = [part.probabilities for part in parts if part.probabilities is not None]
    probabilities = np.vstack(given) if len(given) == len(parts) else None
    return Predictions(truth, scores, predicted, probabilities, parts[0].positive)


def _pooled(splits: Sequence[HeldOutSplit]) -> HeldOutSplit:
    """Join splits into one, with the methods that finished all of them."""

    def column(name: str) -> Any:
        return None if getattr(splits[0], name) is None else np.concatenate([getattr(one, name) for one in splits])

    ids = [id for id in splits[0].by_method if all(id in split.by_method for split in splits)]
    by_method = {id: joined([split.by_method[id] for split in splits]) for id in ids}
    return HeldOutSplit(column("rows"), column("ids"), column("groups"), by_method, column("batches"))


def held_out(run: Run, scenario: Scenario) -> HeldOut:
    """Read the held-out predictions of one scenario, and refuse a run that lacks them."""
    import pandas as pd

    info, text = run.info(scenario), run.predictions.get(scenario.dataset)
    if not info.supports_verdict:
        problem = (
            "This run was made by an earlier version of hetbench, which did not keep all the held-out predictions."
        )
        raise InputError("no-predictions", problem, f"Run it again: {run.description.command}")
    if text is None:
        start = "Run all its parts with " if run.description.parts else "Run it with "
        remedy = Text(start, Option("save_predictions", True, "run"), ".")
        raise InputError("no-predictions", f"This run has no held-out predictions for {scenario.dataset}.", remedy)
    names = info.target_names

    try:
        as_text = dict.fromkeys(_TEXT_COLUMNS, str)
        missing = {f"probability:{name}": "" for name in names}
        table = pd.read_csv(io.BytesIO(text.encode()), dtype=as_text, keep_default_na=False, na_values=missing)
        splits = _splits(
            table[table["n_train"] == scenario.n_train].sort_values(["rep", "row"]), run.task(scenario), info.groups > 0
        )
        finished = {(row.method, row.rep) for row in run.rows if row.status == "ok" and row.scenario == scenario}
        if finished != {(id, rep) for rep, split in splits.items() for id in split.by_method}:
            raise ValueError("some trials are missing")
    except (ValueError, KeyError) as error:
        problem = f"The predictions of {scenario.dataset} are damaged ({error})."
        raise InputError("damaged-run", problem, "Run the suite again.") from None
    return HeldOut.of(names, splits, run.design(scenario))


def _splits(table: "pd.DataFrame", task: Task, has_groups: bool) -> dict[int, HeldOutSplit]:
    """Divide the table by split and method. It is converted to arrays first, as slicing a DataFrame is far slower."""

    def column(name: str) -> Array:
        return (table[name].map(unescaped) if name in _TEXT_COLUMNS else table[name]).to_numpy()

    every, rows = task.read_predictions(column), table["row"].to_numpy(int)
    ids = column("id") if "id" in table else None
    groups = table["group"].to_numpy(int) if has_groups else None
    batches = table["batch"].to_numpy(int) - 1 if "batch" in table else None

    splits: dict[int, HeldOutSplit] = {}
    for (rep, method), at in table.groupby(["rep", "method"]).indices.items():
        new = HeldOutSplit(rows[at], None if ids is None else ids[at], None if groups is None else groups[at], {})
        new = new._replace(batches=None if batches is None else batches[at])
        split = splits.setdefault(int(rep), new)
        if not np.array_equal(split.rows, new.rows):
            raise ValueError("its methods have different rows")
        own = every.of_rows(at)
        lacks_probabilities = own.probabilities is None or np.isnan(own.probabilities).any()
        split.by_method[unescaped(method)] = own._replace(probabilities=None) if lacks_probabilities else own
    return splits
