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

SIGNATURE = '<footer class="note">Written by hetbench '  # This marks a file as one of our pages.


def _data_uri(chart: Chart, narrow: bool) -> str:
    """Draw the chart as an SVG data URI. As an image, it cannot run scripts or clash with the page's ids."""
    svg = io.BytesIO()
    # SVG text stays text, so that the browser draws any script with its own fonts.
    with style(), matplotlib.rc_context({"svg.fonttype": "none"}):
        chart.draw(narrow).savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def page(chapters: Sequence[Chapter]) -> str:
    """Return the HTML of the whole page."""
    return TEMPLATES.get_template("page.html").render(chapters=chapters, data_uri=_data_uri, version=__version__)


def _charts(chapter: Chapter) -> dict[str, Chart]:
    """Return the chapter's charts, by the names that their files get."""
    return {
        "-".join(filter(None, [family.title.lower(), section.chart.name])): section.chart
        for family in chapter.families
        for section in family.sections
        if section.chart
    }


def figures_of(chapter: Chapter) -> dict[str, Figure]:
    """Draw the chapter's charts, and return the figures by name."""
    with style():
        return {name: chart.draw(False) for name, chart in _charts(chapter).items()}


def _paths(chapter: Chapter, name: str, folder: Path) -> list[Path]:
    return [folder / f"{chapter.stem}-{name}{suffix}" for suffix in (".pdf", ".png")]


def figure_paths(chapters: Sequence[Chapter], folder: Path) -> list[Path]:
    """Return the files that `save_figures` would write."""
    return [path for chapter in chapters for name in _charts(chapter) for path in _paths(chapter, name, folder)]


def save_figures(chapters: Sequence[Chapter], folder: Path) -> int:
    """Save every figure as PDF and PNG, and return the number of figures."""
    n_figures = 0
    for chapter in chapters:
        for name, figure in figures_of(chapter).items():
            for path in _paths(chapter, name, folder):
                save_figure(figure, path)
            n_figures += 1
    return n_figures
