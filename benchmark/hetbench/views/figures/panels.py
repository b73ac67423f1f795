"""The layout that the report's figures share: titles, short labels, and a panel for each scenario."""

import math
import textwrap
from collections.abc import Callable, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.metrics import Metric
from hetbench.core.text import file_name, one_line
from hetbench.views.caveats import ranking_caveats, time_caveats
from hetbench.views.figures.plotting import FOCUS, GREY, new_figure
from hetbench.views.formats import Aside
from hetbench.views.leaderboard import abridgement
from hetbench.views.words import printed_names, which_is_better

# These sizes are in inches.
NARROW_WIDTH, ROW_HEIGHT = 4.2, 0.23
_WIDTHS = {1: 6.5, 2: 8.5, 3: 10.5, 4: 10.5}  # by the number of panels across
_LINE_HEIGHT, _CHARACTER_WIDTH, _MARGIN = 0.2, 0.095, 0.06
_SMALL_LINE_HEIGHT, _SMALL_CHARACTER_WIDTH = 0.14, 0.066

_LONGEST_LABEL, _LONGEST_METHOD = 24, 30  # characters


def titled_figure(title: str, width: float, height: float, caveats: Sequence[str] = ()) -> Figure:
    """Make a figure with `height` inches below its title, and with any caveats in small type under that title."""
    lines = textwrap.wrap(title, int(width / _CHARACTER_WIDTH))
    small = textwrap.wrap(one_line(" ".join(caveats)), int(width / _SMALL_CHARACTER_WIDTH), break_on_hyphens=False)
    title_height = _MARGIN + _LINE_HEIGHT * len(lines)
    total = height + title_height + _SMALL_LINE_HEIGHT * len(small)
    figure = new_figure(width, total)
    figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.06, rect=(0, 0, 1, height / total))
    figure.suptitle("\n".join(lines), fontsize=11, y=1 - _MARGIN / total, va="top")
    if small:
        figure.text(0.5, 1 - title_height / total, "\n".join(small), ha="center", va="top", fontsize=8, color=GREY)
    return figure


def width_with_labels(board: Scoreboard, narrow: bool) -> float:
    """Return the width of a figure with a row for each method. The labels of published ones need more room."""
    return (NARROW_WIDTH if narrow else 7.5) + (1.5 if board.published else 0)


def figure_caveats(board: Scoreboard, shows_times: bool = False) -> list[str]:
    """Return the caveats that a figure must carry itself, since it may be copied out of the page."""
    labels = printed_names(board) | figure_labels(board)
    caveats = ranking_caveats(board, labels) + (time_caveats(board, labels) if shows_times else [])
    caveats += abridgement(board, labels) if board.is_league and not shows_times else []
    return [caveat for caveat in caveats if not isinstance(caveat, Aside)]


def panels(
    board: Scoreboard,
    titles: Sequence[str],
    narrow: bool,
    *,
    title: str,
    x_label: str,
    height: float,
    rows: Sequence[str] = (),
    legend: Sequence[Artist] = (),
    shows_times: bool = False,
) -> tuple[Figure, list[Axes]]:
    """Return a figure with a panel for each title, side by side or, if `narrow`, stacked for a phone.

    `height` is that of one panel. `rows` are labels for the vertical axis, at 0, 1, 2 and so on from the top. Without
    them, that axis shows the score.
    """
    across = 1 if narrow else math.ceil(len(titles) / math.ceil(len(titles) / max(_WIDTHS)))
    down, width = math.ceil(len(titles) / across), NARROW_WIDTH if narrow else _WIDTHS[across]
    legend_across = max(1, int(width / (0.6 + 0.08 * max((len(str(key.get_label())) for key in legend), default=0))))
    legend_height = _LINE_HEIGHT * math.ceil(len(legend) / legend_across)
    caveats = figure_caveats(board, shows_times)
    figure = titled_figure(title, width, down * (height + 1.05) + legend_height + 0.2, caveats)
    if legend:
        figure.legend(handles=legend, loc="outside lower center", ncols=legend_across)

    room = int((width - 1.8) / across / _CHARACTER_WIDTH)  # in characters, beside the rows' labels
    result = []
    for position, name in enumerate(titles):
        axes = figure.add_subplot(down, across, position + 1)
        if len(board.scenarios) > 1:
            axes.set_title(textwrap.fill(shortened(name, min(2 * room - 8, 48)), room), fontsize=10)
        axes.set_xlabel(textwrap.fill(x_label, room + 4), fontsize=9)
        axes.tick_params(labelsize=9)
        axes.locator_params(axis="x", nbins=4)
        if rows:
            axes.set_yticks(range(len(rows)), rows)
            axes.set_ylim(len(rows) - 0.4, -0.6)
            axes.spines["left"].set_visible(False)
            axes.tick_params(axis="y", length=0, labelleft=position % across == 0)
        else:
            axes.set_ylabel(board.metric.title, fontsize=9)
        result.append(axes)
    return figure, result


def remark(axes: Axes, row: int, text: str, right: bool = False) -> None:
    """Write a few words in a row that has no marks."""
    x, side = (0.99, "right") if right else (0.02, "left")
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    where = axes.get_yaxis_transform()
    axes.text(x, row, text, transform=where, ha=side, va="center", color=GREY, fontsize=8, bbox=backing)


def shortened(name: str, length: int = _LONGEST_LABEL) -> str:
    """Shorten a name by cutting out its middle, since names that begin alike tend to differ at the end."""
    name = one_line(name)
    return name if len(name) <= length else f"{name[: length // 2 - 1]}…{name[-(length // 2) :]}"


def figure_labels(board: Scoreboard) -> dict[str, str]:
    """Return each method's label as in LaTeX, by id, shortened where it would leave no room for the data."""
    names, published = printed_names(board), {method.id for method in board.published}
    labels = [name if id in published else shortened(name, _LONGEST_METHOD) for id, name in names.items()]
    by_id = dict(zip(names, _distinct(labels, "{} ({})"), strict=True))
    return {method.id: by_id[method.id] for method in board.methods}


def with_bold(label: str, draw: Callable[[bool], Figure], narrow: bool) -> Figure:
    """Draw a figure, and make this label stand out wherever it appears."""
    figure = draw(narrow)
    for text in figure.findobj(Text):
        if text.get_text().strip() == label:
            text.set(fontweight="bold", color=FOCUS)
    return figure


def stems(names: Sequence[str]) -> list[str]:
    """Return a version of each name that is distinct and safe to use in a file name."""
    return _distinct([file_name(name) for name in names], "{}-{}")


def _distinct(names: Sequence[str], numbered: str) -> list[str]:
    """Return the names, with each repeat numbered by the pattern `numbered`."""
    taken: dict[str, str] = {}  # The keys ignore case, as some file systems do.
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = numbered.format(name, number)
        taken[candidate.casefold()] = candidate
    return list(taken.values())


def with_direction(metric: Metric) -> str:
    return f"{metric.title} ({which_is_better(metric)})"
