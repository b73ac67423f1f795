"""The estimators that stand for a program. `fit` only keeps the rows, as one run of the program fits and predicts."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.tasks import Classification, Task
from hetbench.experiment.command import output
from hetbench.experiment.command.output import LABEL_PREFIX
from hetbench.experiment.command.program import CommandError, Program, last_words

if TYPE_CHECKING:
    import pandas as pd

_TARGET = "target"


class CommandRegressor:
    """A program that predicts a number. `task` has the name of the target."""

    def __init__(self, program: Program, task: Task, seed: int, params: Mapping[str, Any]) -> None:
        self.program, self.task, self.seed, self.params = program, task, seed, params

    def fit(self, X: "pd.DataFrame", y: Array, groups: Array | None = None) -> Self:
        self._X, self._y, self._groups = X, y, np.arange(len(y)) if groups is None else groups
        self._latest: tuple[pd.DataFrame, Array] | None = None
        return self

    def predict(self, X: "pd.DataFrame") -> Array:
        return self._output(X)

    def _output(self, X: "pd.DataFrame") -> Array:
        """Return the program's output. It is kept, since a trial asks for the classes and the probabilities in turn."""
        if self._latest is None or not self._latest[0].equals(X):
            environment = {"HETBENCH_TASK": self.task.name}
            with self.program.finished(lambda folder: self._write(folder, X), environment) as folder:
                if not (folder / "out.csv").is_file():
                    raise CommandError(f"the command wrote no output file at {{out}}{last_words(folder)}")
                self._latest = X.copy(), self._read(folder / "out.csv", len(X))
        return self._latest[1].copy()

    def _write(self, folder: Path, test: "pd.DataFrame") -> dict[str, str]:
        """Write the input files, and return the value of each placeholder."""
        import pandas as pd

        targets = pd.DataFrame(self._targets(), self._X.index)
        names = _headings(self._X.columns.tolist(), self.task.is_multi_label)
        tables = {
            "train": pd.concat([self._X.set_axis(names, axis=1), targets], axis=1),
            "test": test.set_axis(names, axis=1),
            "groups": pd.DataFrame({"group": np.unique(self._groups, return_inverse=True)[1] + 1}),
        }
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
        values = {name: value if isinstance(value, str) else json.dumps(value) for name, value in self.params.items()}
        return values | {name: str(folder / f"{name}.csv") for name in (*tables, "out")} | {"seed": str(self.seed)}

    def _targets(self) -> dict[str, Array]:
        return {_TARGET: self._y}

    def _read(self, path: Path, n_rows: int) -> Array:
        return output.read_numbers(path, n_rows)


class CommandClassifier(CommandRegressor):
    """A program that gives the probabilities of classes or labels. It sees the names in `task`, and not the codes."""

    task: Classification

    def predict_proba(self, X: "pd.DataFrame") -> Array:
        return self._output(X)

    def predict(self, X: "pd.DataFrame") -> Array:
        probabilities = self._output(X)
        return probabilities > 0.5 if self.task.is_multi_label else probabilities.argmax(axis=1)

    def _targets(self) -> dict[str, Array]:
        if self.task.is_multi_label:
            return {f"{LABEL_PREFIX}{name}": self._y[:, at] for at, name in enumerate(self.task.names)}
        return {_TARGET: np.array(self.task.names)[self._y]}

    def _read(self, path: Path, n_rows: int) -> Array:
        names = list(map(str, self.task.names))
        if self.task.is_multi_label:
            return output.read_labels(path, n_rows, names)
        return output.read_classes(path, n_rows, names, np.unique(self._y).tolist())


def _headings(features: Sequence[str], has_labels: bool) -> list[str]:
    """Return the features' names, with a prefix on any that is repeated or could be taken for a target."""
    headings: dict[str, None] = {}
    for name in features:
        while name in headings or name == _TARGET or (has_labels and name.startswith(LABEL_PREFIX)):
            name = f"feature_{name}"
        headings[name] = None
    return list(headings)
