"""What every figure shares: colours, style and saving. No pyplot, so no global state and no need for a display."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from hetbench.core.errors import InputError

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
# Without a date, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def style() -> AbstractContextManager[None]:
    """Draw and save inside this: matplotlib makes some text, such as tick labels, only when it saves."""
    return matplotlib.rc_context(_STYLE)


def new_figure(width: float, height: float) -> Figure:
    """In inches."""
    return Figure(figsize=(width, height), layout="constrained")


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


def save_figure(figure: Figure, path: Path) -> None:
    check_figure_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with style():
        figure.savefig(path, metadata=_METADATA.get(path.suffix.lower()))
