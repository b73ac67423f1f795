"""Reading the target. Each kind of target is one class, and `target_kind` chooses among them."""

import numpy as np

from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable
from hetbench.data.targets.base import Target
from hetbench.data.targets.classes import ClassTarget
from hetbench.data.targets.inference import inferred_kind, numbers_among
from hetbench.data.targets.labels import LabelTarget
from hetbench.data.targets.numbers import NumberTarget

__all__ = ["Target", "target_kind"]


def target_kind(table: DataTable, names: list[str], options: DataOptions) -> type[Target]:
    """Return the class that reads these target columns: as classes, as several labels, or for regression."""
    if len(names) == 1:
        task = options.task or _inferred_task(table, names[0])
        return NumberTarget if task == "regression" else ClassTarget
    numbers = names if options.task == "regression" else []
    if options.task is None:
        numbers = [name for name in names if inferred_kind(table, name) == "quantity"]
    if numbers:
        raise table.error(
            "several-regression-targets",
            f"it has several targets, {listed(map(quoted, names))}, but regression takes only one.",
            Text(
                "Give one ",
                Option("target"),
                f" for each run, such as {quoted(numbers[0])}, and ",
                Option("drop"),
                " the others.",
            ),
        )
    return LabelTarget


def _inferred_task(table: DataTable, name: str) -> str:
    """Return the task that a target's values call for, and refuse a target that would suit either."""
    kind = inferred_kind(table, name)
    if kind == "classes":
        return "classification"
    values = np.unique(numbers_among(table, name))
    as_classes = Text("If they are classes, give ", Option("task", "classification"), ".")
    if kind == "ambiguous":
        problem = f"its {len(values):,} different numbers may be a quantity, such as a score or a count, or classes."
        as_quantity = Text("If they are a quantity, give ", Option("task", "regression"), ".")
        raise table.error("ambiguous-task", problem, as_quantity, as_classes, column=name)
    if (values == np.round(values)).all():
        message = (
            f"The whole numbers in {quoted(name)} are spread like a measurement or a count, so the task is regression."
        )
        table.report("whole-number-target", message, as_classes, columns=[name])
    return "regression"
