"""What `hetbench list` prints."""

from hetbench.data import builtin
from hetbench.data.download import is_cached
from hetbench.experiment import catalogue
from hetbench.experiment.folder import stored_runs
from hetbench.report.formats import Table


def _plain(header: list[str], rows: list[list[str]]) -> Table:
    return Table("", header, [rows], label_columns=len(header))


def datasets() -> Table:
    rows = []
    for name in builtin.names():
        task, (n_rows, n_features), credit = builtin.outline(name)
        is_here = all(map(is_cached, builtin.remote_files(name)))
        rows.append([name, task, f"{n_rows} × {n_features}", "yes" if is_here else "no", credit])
    return _plain(["Data set", "Task", "Rows × features", "On disk", "Credit"], rows)


def methods() -> Table:
    rows = [[m.id, "any" if len(m.tasks) == 3 else ", ".join(m.tasks), m.about] for m in catalogue.methods().values()]
    return _plain(["Method", "Tasks", "What it is"], rows)


def suites() -> Table:
    rows = []
    for name, path in catalogue.suite_files().items():
        suite, _ = catalogue.load_suite(str(path))
        data = ", ".join(spec.name for spec in suite.datasets)
        rows.append([name, "yes" if name in stored_runs() else "no", suite.title, data])
    return _plain(["Suite", "Stored run", "Title", "Data sets"], rows)
