"""Reading the target. Each kind of target is one class, and `target_kind` chooses among them."""

from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable
from hetbench.data.targets.base import SortedColumns, Target
from hetbench.data.targets.classes import ClassTarget
from hetbench.data.targets.labels import LabelTarget
from hetbench.data.targets.numbers import NumberTarget, is_continuous

__all__ = ["SortedColumns", "Target", "target_kind"]


def target_kind(table: DataTable, names: list[str], options: DataOptions) -> type[Target]:
    """Return the class that reads these target columns: as classes, as several labels, or for regression."""
    numbers = names if options.task == "regression" else []
    if options.task is None:
        numbers = [name for name in names if is_continuous(table, name, options.spellings)]
    if len(names) == 1:
        return NumberTarget if numbers else ClassTarget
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
