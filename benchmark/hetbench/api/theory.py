"""The `hetbench theory` commands. Each computes a study, and returns it as tables and a figure."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from hetbench.analysis.theory import Setting, bound_studies, margin_studies, norm_study
from hetbench.views.figures.plotting import check_figure_path, save_figure, style
from hetbench.views.formats import Record, Table, render
from hetbench.views.theory.figures import bound_figure, margin_figure, norm_figure
from hetbench.views.theory.tables import bound_tables, margin_tables, norm_tables

__all__ = ["Setting", "TheoryReport", "bounds", "check_figure_path", "margins", "norms"]


class TheoryReport(NamedTuple):
    tables: list[Table]
    records: list[Record]
    draw: Callable[[], Figure]

    def text(self, format: str) -> str:
        return render(format, self.tables, self.records)

    def save_figure(self, path: Path) -> None:
        with style():
            save_figure(self.draw(), path)


def norms(dimensions: Sequence[int], ambient: int, k: int, delta: float, draws: int, seed: int) -> TheoryReport:
    study = norm_study(dimensions, ambient, k, delta, draws, seed)
    return TheoryReport(*norm_tables(study), partial(norm_figure, study))


def bounds(setting: Setting, rho: float, delta: float) -> TheoryReport:
    studies, brackets = bound_studies(setting, rho, delta)
    return TheoryReport(*bound_tables(setting.name, studies, brackets), partial(bound_figure, setting.name, studies))


def margins(setting: Setting, loss: str) -> TheoryReport:
    studies, rows = margin_studies(setting, loss)
    facts = setting.name, len(rows.train), len(rows.test), studies
    return TheoryReport(*margin_tables(*facts), partial(margin_figure, *facts))
