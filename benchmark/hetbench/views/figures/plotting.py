"""What every figure shares: colours, style and saving. No pyplot, so no global state and no need for a display."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from hetbench.core.errors import InputError
from hetbench.core.files import check_replaceable

# Okabe and Ito's colours, which stay distinct under colour blindness. Yellow is last, as it is faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
GREY = "#666666"

SUFFIXES = (".png", ".pdf", ".svg")

_STYLE: dict[Any, Any] = {
    # Names come from users' files, and a dollar sign in one must not start a formula. matplotlib writes the labels
    # of a logarithmic axis as formulas, so such an axis needs `plain_log_ticks`.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.titlesize": 11,
    "grid.color": "#E6E6E6",
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "hetbench",  # the same ids every time
}
# For the scripts that matplotlib's own font lacks: Linux's, macOS's and Windows's.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
# Without a date, the same figure gives the same bytes.
_SIGNATURE = "Drawn by hetbench with Matplotlib"
_METADATA: dict[str, dict[str, Any]] = {
    ".png": {"Software": _SIGNATURE},
    ".pdf": {"Creator": _SIGNATURE, "CreationDate": None},
    ".svg": {"Creator": _SIGNATURE, "Date": None},
}


@contextmanager
def style() -> Iterator[None]:
    """Draw inside this. Whatever it changes of matplotlib's, it puts back."""
    installed = {font.name for font in fontManager.ttflist}
    families = ["sans-serif", *(name for name in _FALLBACK_FONTS if name in installed)]
    font_log = logging.getLogger("matplotlib.font_manager")
    level = font_log.level
    font_log.setLevel(logging.ERROR)  # it warns of each fallback that has no bold
    try:
        with matplotlib.rc_context(_STYLE | {"font.family": families}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            yield
    finally:
        font_log.setLevel(level)


class _StyledFigure(Figure):
    """It keeps the style whoever saves it: matplotlib makes some text, such as tick labels, only then."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with style():
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been used."""
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=100)
        return png.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """In inches."""
    return _StyledFigure(figsize=(width, height), layout="constrained")


def plain_log_ticks(axis: Axis) -> None:
    """Labels a logarithmic axis 0.1, 1, 10, with 2 and 5 between them where it spans little."""

    def label(value: float, _: float) -> str:
        return f"{value:,.0f}" if 1000 <= value < 1e7 else f"{value:g}"

    def minor_label(value: float, position: float) -> str:
        low, high = sorted(axis.get_view_interval())
        return label(value, position) if high < 30 * low and f"{value:.0e}"[0] in "25" else ""

    axis.set_major_formatter(label)
    axis.set_minor_formatter(minor_label)


def check_figure_path(path: Path) -> None:
    """Lets a command refuse a path before it does the work."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell a figure's format from '{path}'. End its name in one of: {', '.join(SUFFIXES)}.")
    check_replaceable(path, _SIGNATURE, "a figure")


def save_figure(figure: Figure, path: Path) -> None:
    check_figure_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata=_METADATA.get(path.suffix.lower()))
