"""Methods by their average rank over data sets."""

from dataclasses import dataclass

import numpy as np

from hetbench.analysis.statistics import Friedman, friedman, ranks
from hetbench.core.arrays import Array
from hetbench.data import builtin
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.formats import Table
from hetbench.views.tables import View, heading, loss, method_names, scored

FEWEST_DATASETS = 5  # for Friedman's test


@dataclass(frozen=True)
class Ranking:
    """Average ranks, in which each distinct data set counts once."""

    methods: list[MethodSpec]  # the best first
    datasets: list[list[Scenario]]
    ranks: Array  # data sets × methods
    test: Friedman | None

    @property
    def average(self) -> Array:
        return self.ranks.mean(axis=0)


def _marks(run: Run, column: Scenario) -> set[object]:
    """Columns that share any of these hold the same rows, whatever their target, groups or training size."""
    spec, info = next(spec for spec in run.suite.datasets if spec.name == column.dataset), run.info(column)
    # With the row count, because a run keeps only the last part of an absolute path.
    source = (spec.file, info.rows - info.fixed_test_rows) if spec.file else builtin.origin(spec.name)
    return {info.checksum, source}


def distinct_datasets(run: Run, columns: list[Scenario]) -> list[list[Scenario]]:
    groups: list[list[Scenario]] = []
    for column in columns:
        same = [group for group in groups if any(_marks(run, column) & _marks(run, other) for other in group)]
        groups = [group for group in groups if group not in same]
        groups.append([*(other for group in same for other in group), column])
    return sorted(groups, key=lambda group: columns.index(group[0]))


def _has_competitor(view: View, column: Scenario) -> bool:
    return any(not method.is_floor for method in scored(view, column))


def ranking(view: View) -> Ranking | None:
    """Of the competitors with a score in every column that has any. None unless there are two.

    The floor is no competitor: it is last everywhere, which alone would make Friedman's test significant.
    """
    columns = [column for column in view.columns if _has_competitor(view, column)]
    competitors = [method for method in view.methods if not method.is_floor]
    methods = [m for m in competitors if all(view.cell(m, column).status == "ok" for column in columns)]
    if not columns or len(methods) < 2:
        return None
    by_column = {column: ranks([loss(view, method, column) for method in methods]) for column in columns}
    datasets = distinct_datasets(view.run, columns)
    # Ranked again, since Friedman's test needs true ranks and not means of them.
    table = np.array([ranks(np.mean([by_column[column] for column in group], axis=0)) for group in datasets])
    order = np.argsort(table.mean(axis=0), kind="stable")
    test = friedman(table) if len(datasets) >= FEWEST_DATASETS else None
    return Ranking([methods[position] for position in order], datasets, table[:, order], test)


def ranking_table(view: View, ranking: Ranking) -> Table:
    names = method_names(view)
    rows = [
        [names[method.id], f"{average:.2f}", *(f"{rank:g}" for rank in by_dataset)]
        for method, average, by_dataset in zip(ranking.methods, ranking.average, ranking.ranks.T, strict=True)
    ]
    headings = [[heading(view.run, column) for column in group] for group in ranking.datasets]
    header = ["Method", "Average rank", *(", ".join(group) for group in headings)]
    notes = []
    if any(len(group) > 1 for group in headings):
        notes.append("Columns of one data set count once: methods are ranked by their mean rank over those columns.")
    if floors := [names[method.id] for method in view.methods if method.is_floor]:
        notes.append(f"Left out, as a floor that ignores the features is no competitor: {', '.join(floors)}.")
    if absent := [names[m.id] for m in view.methods if m not in ranking.methods and not m.is_floor]:
        notes.append(f"Left out, for want of a score on some data set: {', '.join(absent)}.")
    if empty := [heading(view.run, column) for column in view.columns if not _has_competitor(view, column)]:
        notes.append(f"Left out, since no competitor has a score there: {', '.join(empty)}.")
    return Table(f"Ranks by mean {view.metric.title} (1 is best)", header, [rows], notes)
