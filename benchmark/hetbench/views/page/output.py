"""Chapters as one self-contained page, and their figures as files."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from hetbench import __version__
from hetbench.views.figures.plotting import save_figure, style
from hetbench.views.page.sections import Chapter, Chart
from hetbench.views.page.templates import TEMPLATES


def _data_uri(chart: Chart, narrow: bool) -> str:
    """As an image, an SVG keeps its ids to itself and can run nothing."""
    svg = io.BytesIO()
    # SVG text stays text, so that the browser draws any script with its own fonts.
    with style(), matplotlib.rc_context({"svg.fonttype": "none"}):
        chart.draw(narrow).savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def page(chapters: Sequence[Chapter]) -> str:
    return TEMPLATES.get_template("page.html").render(chapters=chapters, data_uri=_data_uri, version=__version__)


def figures_of(chapter: Chapter) -> dict[str, Figure]:
    with style():
        return {
            "-".join(filter(None, [family.title.lower(), section.chart.name])): section.chart.draw(False)
            for family in chapter.families
            for section in family.sections
            if section.chart
        }


def save_figures(chapters: Sequence[Chapter], folder: Path) -> int:
    """Returns how many."""
    n_figures = 0
    for chapter in chapters:
        for name, figure in figures_of(chapter).items():
            for suffix in ".pdf", ".png":
                save_figure(figure, folder / f"{chapter.stem}-{name}{suffix}")
            n_figures += 1
    return n_figures
