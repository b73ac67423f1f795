"""The colours, style and saving that all figures share. pyplot is avoided because it has global state."""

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
GREY, FOCUS = "#666666", PALETTE[1]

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
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "hetbench",  # This gives the same element ids every time.
}
# These fonts of Linux, macOS and Windows cover scripts that matplotlib's own font lacks.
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
    """Apply hetbench's style to whatever is drawn inside this context, and restore matplotlib's settings after it."""
    installed = {font.name for font in fontManager.ttflist}
    families = ["sans-serif", *(name for name in _FALLBACK_FONTS if name in installed)]
    font_log = logging.getLogger("matplotlib.font_manager")
    level = font_log.level
    font_log.setLevel(logging.ERROR)  # It warns of each fallback font that has no bold.
    try:
        with matplotlib.rc_context(_STYLE | {"font.family": families}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            yield
    finally:
        font_log.setLevel(level)


class _StyledFigure(Figure):
    """A figure that applies the style when it is saved, since matplotlib makes tick labels only then."""

    def savefig(self, *args: Any, **options: Any) -> None:
        with style():
            super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        """Return the figure as a PNG for a notebook, which shows a plain Figure only after pyplot has been used."""
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=100)
        return png.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """Return an empty figure of this size in inches."""
    return _StyledFigure(figsize=(width, height), layout="constrained")


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 0.1, 1, 10 and so on, adding 2 and 5 if it covers a short range."""

    def label(value: float, _: float) -> str:
        return f"{value:,.0f}" if 1000 <= value < 1e7 else f"{value:g}"

    def minor_label(value: float, position: float) -> str:
        low, high = sorted(axis.get_view_interval())
        return label(value, position) if high < 30 * low and f"{value:.0e}"[0] in "25" else ""

    axis.set_major_formatter(label)
    axis.set_minor_formatter(minor_label)


def check_figure_path(path: Path) -> None:
    """Raise InputError unless a figure can be saved at this path. Commands call it before doing their work."""
    if path.suffix.lower() not in SUFFIXES:
        remedy = f"End its name in one of: {', '.join(SUFFIXES)}."
        raise InputError("wrong-suffix", f"Cannot tell a figure's format from '{path}'.", remedy)
    check_replaceable(path, _SIGNATURE, "a figure")


def save_figure(figure: Figure, path: Path) -> None:
    check_figure_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata=_METADATA.get(path.suffix.lower()))
