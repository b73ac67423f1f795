"""Chapters as one self-contained page, and their figures as files."""

import base64
import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.font_manager import fontManager

from hetbench import __version__
from hetbench.views.figures.plotting import save_figure, style
from hetbench.views.page.sections import Chapter, Chart
from hetbench.views.page.templates import TEMPLATES

# For the scripts that matplotlib's own font lacks: Linux's, macOS's and Windows's.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it warns of each one that has no bold


@contextmanager
def _drawing() -> Iterator[None]:
    installed = {font.name for font in fontManager.ttflist}
    families = ["sans-serif", *(name for name in _FALLBACK_FONTS if name in installed)]
    # SVG text stays text, so that the browser draws any script with its own fonts.
    with style(), matplotlib.rc_context({"font.family": families, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


def _data_uri(chart: Chart, narrow: bool) -> str:
    """As an image, an SVG keeps its ids to itself and can run nothing."""
    svg = io.BytesIO()
    with _drawing():
        chart.draw(narrow).savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def page(chapters: Sequence[Chapter]) -> str:
    return TEMPLATES.get_template("page.html").render(chapters=chapters, data_uri=_data_uri, version=__version__)


def save_figures(chapters: Sequence[Chapter], folder: Path) -> int:
    """Returns how many."""
    charts = {
        "-".join(filter(None, [chapter.stem, family.title.lower(), section.chart.name])): section.chart
        for chapter in chapters
        for family in chapter.families
        for section in family.sections
        if section.chart
    }
    for name, chart in charts.items():
        with _drawing():
            figure = chart.draw(False)
            for suffix in ".pdf", ".png":
                save_figure(figure, folder / (name + suffix))
    return len(charts)
