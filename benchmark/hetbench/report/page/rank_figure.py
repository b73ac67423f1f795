"""The critical-difference diagram, with a row for each method so that it suits any number of them and a phone."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hetbench.report.page.names import figure_labels
from hetbench.report.page.panels import NARROW_WIDTH, ROW_HEIGHT, titled_figure
from hetbench.report.page.ranking import Ranking
from hetbench.report.page.statistics import ALPHA, Friedman, indistinct, p_text
from hetbench.report.plotting import GREY, PALETTE
from hetbench.report.tables import View


def friedman_p(test: Friedman) -> str:
    text = p_text(test.p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def rank_figure(view: View, ranking: Ranking, test: Friedman, narrow: bool) -> Figure:
    labels, average, n_methods = figure_labels(view), ranking.average, len(ranking.methods)
    stretches = indistinct(average, test)
    top = -1.6 - 0.6 * len(stretches)  # the bars lie above the methods' rows, and the ruler above them
    title = f"Average rank by {view.metric.title} on {len(ranking.datasets)} data sets (Friedman {friedman_p(test)})"
    figure = titled_figure(view, title, NARROW_WIDTH if narrow else 7.5, ROW_HEIGHT * (n_methods - top) + 1.3)
    axes = figure.add_subplot()

    axes.plot(average, range(n_methods), "o", color=PALETTE[0], zorder=3)
    for row, rank in enumerate(average):
        axes.annotate(f"{rank:.2f}", (rank, row), (-6, -3), textcoords="offset points", ha="right", fontsize=8)
    for level, stretch in enumerate(stretches):
        y, ends = -1 - 0.6 * level, [stretch[0], stretch[-1]]
        axes.plot(average[ends], [y, y], color="black", linewidth=3.5, solid_capstyle="round")
        axes.vlines(average[stretch], y, stretch, color=GREY, linewidth=0.6)
    if stretches:
        axes.plot([], [], color="black", linewidth=3.5, label=f"joins methods not told apart at the {ALPHA:.0%} level")
    ruler = f"Nemenyi's critical difference, {test.critical_difference:.2f}"
    axes.plot([1, 1 + test.critical_difference], [top, top], color=PALETTE[1], marker="|", markersize=8, label=ruler)

    axes.set_yticks(range(n_methods), [labels[method.id] for method in ranking.methods])
    right = max(n_methods, 1 + test.critical_difference)
    axes.set(xlim=(1 - 0.15 * right, 1.03 * right), ylim=(n_methods - 0.4, top - 0.7))
    axes.set_xticks([tick for tick in MaxNLocator(integer=True).tick_values(1, n_methods) if 1 <= tick <= n_methods])
    axes.set_xlabel("average rank (1 is best)")
    axes.tick_params(labelsize=9)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="x")
    figure.legend(loc="outside lower center")
    return figure
