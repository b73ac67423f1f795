"""What `hetbench list` and `hetbench run --dry-run` print."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hetbench.core.metrics import CLASSIFICATION, COSTS, METRICS, TaskName
from hetbench.data import builtin
from hetbench.data.builtin.declarations import registry
from hetbench.data.builtin.download import is_cached
from hetbench.experiment.plan import catalogue
from hetbench.experiment.store.folder import stored_runs
from hetbench.views.formats import Table, render

if TYPE_CHECKING:
    from hetbench.experiment.execute.study import Study


def _plain(header: list[str], rows: list[list[str]]) -> Table:
    return Table("", header, [rows], label_columns=len(header))


def datasets() -> Table:
    rows = []
    for name, declared in registry().items():
        is_here = all(map(is_cached, builtin.remote_files(name)))
        size = f"{declared.rows} × {declared.features}"
        rows.append([name, declared.task, size, "yes" if is_here else "no", declared.credit])
    return _plain(["Data set", "Task", "Rows × features", "On disk", "Credit"], rows)


def methods() -> Table:
    rows = [[m.id, _tasks(m.tasks), m.about] for m in catalogue.methods().values()]
    return _plain(["Method", "Tasks", "What it is"], rows)


def metrics() -> Table:
    tasks: dict[tuple[str, str, str], list[TaskName]] = {}  # A metric may have an entry for each task.
    for m in *METRICS, *COSTS.values():
        tasks.setdefault((m.name, "lower" if m.lower_is_better else "higher", m.title), []).extend(m.tasks)
    rows = [[name, _tasks(own), better, title] for (name, better, title), own in tasks.items()]
    return _plain(["Metric", "Tasks", "Better", "What it is"], rows)


def _tasks(tasks: Sequence[TaskName]) -> str:
    """Name these tasks in a few words."""
    if set(tasks) >= set(CLASSIFICATION):
        return "any" if "regression" in tasks else "classes or labels"
    return ", ".join(tasks)


def suites() -> Table:
    rows = []
    for name, path in catalogue.suite_files().items():
        suite, _ = catalogue.load_suite(str(path))
        data = ", ".join(spec.name for spec in suite.datasets)
        rows.append([name, "yes" if name in stored_runs() else "no", suite.title, data])
    return _plain(["Suite", "Stored run", "Title", "Data sets"], rows)


def render_pending(study: "Study", folder: Path, format: str) -> str:
    """Write how many trials of each cell a study would run, and how many it would take from the cache."""
    to_run = Counter(trial.cell for trial in study.pending)
    applicable = Counter(trial.cell for trial in study.trials if study.plan.applies(*trial.cell[:2]))
    header = ["method", "dataset", "n_train", "to_run", "cached"]
    rows = [[*cell, to_run[cell], total - to_run[cell]] for cell, total in applicable.items()]
    title = f"Nothing was run. These would go to {folder}"
    table = Table(title, header, [[list(map(str, row)) for row in rows]], label_columns=2)
    return render(format, [table], [dict(zip(header, row, strict=True)) for row in rows])
