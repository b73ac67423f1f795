"""A multi-label target, which has one yes/no column for each label."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.tasks import MultiLabel, Task
from hetbench.core.text import count, listed, one_line, quoted
from hetbench.data.columns.spellings import MISSING, TRUTH, CategoryCoding, Codes
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable
from hetbench.data.targets.base import Target, listed_sizes, with_a_target

_NO_TRUTH = 2  # stands for a cell that is neither yes nor no


@dataclass(frozen=True)
class LabelTarget(Target):
    names: tuple[str, ...]  # the column of each label

    @classmethod
    def fit(cls, tables: list[DataTable], names: list[str], options: DataOptions) -> tuple[Self, list[DataTable]]:
        return cls(tuple(names)), [with_a_target(table, names) for table in tables]

    @property
    def task(self) -> Task:
        return MultiLabel(tuple(map(one_line, self.names)))

    @property
    def values(self) -> tuple[Any, ...]:
        return self.names

    def read(self, tables: list[DataTable], groups: Codes | None) -> Array:
        train = tables[0]
        y = np.vstack([np.column_stack([_label(table, name) for name in self.names]) for table in tables])
        varies = np.ptp(y[: len(train)], axis=0) > 0
        if not varies.any():
            problem = "every label is the same in all rows, so there is nothing to learn."
            raise train.error("constant-target", problem, "Choose other target columns.")
        if constant := [self.names[at] for at in np.flatnonzero(~varies)]:
            message = f"{count(len(constant), 'label')} cannot be learnt, being constant: {listed(constant)}."
            train.report("constant-labels", message, columns=constant)
        if (y.sum(axis=1) == 1).all():
            remedy = "For a multi-class task, give one column of classes."
            train.report("one-label-a-row", "Every row has exactly one label.", remedy, columns=self.names)
        return y

    def describe(self, y: Array) -> Finding:
        labels = f"{len(self.names):,} labels, {y.sum() / len(y):.3f} a row"
        return Finding.of("labels", f"{labels}: {listed_sizes(self.task.names, y.sum(axis=0))}.", columns=self.names)


def _label(table: DataTable, name: str) -> Codes:
    """Return one label's column as 0 and 1."""
    cells, is_missing = table.texts(name), partial(table.is_missing, name)
    answers = CategoryCoding.fit(cells, is_missing, "merge")
    codes = answers.codes(cells, is_missing)
    if (codes == MISSING).any():
        raise table.missing_error("label", name, codes == MISSING)
    truth = np.array([TRUTH.get(answer.lower(), _NO_TRUTH) for answer in answers.names])[codes]
    is_wrong = truth == _NO_TRUTH
    if (truth == 0).any():  # −1 means "no" in a column of ±1, but beside 0 it usually means "unknown".
        is_wrong |= truth == -1
    if is_wrong.any():
        row = int(is_wrong.argmax())
        problem = f"{quoted(answers.names[codes[row]])} is not 0/1, true/false or yes/no, as several targets must be."
        remedies = "Correct it.", Text("For classes or regression, give one ", Option("target"), " column.")
        raise table.error("bad-label", problem, *remedies, column=name, row=row)
    return (truth == 1).astype(np.int64)
