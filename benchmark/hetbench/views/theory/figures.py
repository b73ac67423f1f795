"""The figures of `hetbench theory`. Call these inside `plotting.style()`."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator

from hetbench.theory.bound_study import BoundStudy
from hetbench.theory.margins import MarginStudy
from hetbench.theory.norms import NormStudy
from hetbench.views.figures.plotting import GREY, PALETTE, new_figure, plain_log_ticks
from hetbench.views.theory.tables import verdict

_BLUE, _RED, _GREEN = PALETTE[:3]
_BAR = 0.38
# The subspace and Gaussian bounds all but coincide, so the first is drawn thick enough to show around the second.
_BOOSTER_STYLES = ((PALETTE[5], "o", 4.5), (_RED, "x", 1.3), (_GREEN, "s", 1.3))
_LINES: dict[str, tuple[str, tuple[int, ...]]] = {  # a name, and dashes in points
    "theorem_3": ("Theorem 3", ()),
    "corollary_1": ("Corollary 1 (error less margin loss)", (6, 3)),
    "theorem_5": ("Theorem 5", ()),
}


def norm_figure(study: NormStudy) -> Figure:
    """Draw the measured distortion of each subspace beside its element-wise bound and the uniform bound."""
    subspaces, positions = study.subspaces, np.arange(len(study.subspaces))
    figure = new_figure(max(7.5, 1.1 * len(subspaces)), 5)
    axes = figure.subplots()
    axes.axhline(study.uniform_bound, color=_RED, ls="--", label=f"Uniform bound, {study.uniform_bound:.2f} × C")
    measured = f"Measured: {100 * (1 - study.delta):g}% quantile over {len(subspaces[0].distortions):,} projections"
    for shift, heights, label, colour in (
        (-_BAR / 2, [subspace.bound for subspace in subspaces], "Element-wise bound (Theorem 2), × C", _BLUE),
        (_BAR / 2, [study.quantile(subspace) for subspace in subspaces], measured, _GREEN),
    ):
        bars = axes.bar(positions + shift, heights, _BAR, color=colour, label=label)
        axes.bar_label(bars, fmt="%.2f", padding=3, bbox={"color": "white", "pad": 0.5})
    axes.set_xticks(positions, [f"{each.dimension}\nwidth {each.width:.2f}" for each in subspaces])
    axes.set_xlabel(f"Dimension of the subspace of R^{study.ambient}, and Gaussian width of its unit ball")
    axes.set_ylabel("Worst distortion on the unit ball\n| ‖Rs‖ − √k ‖s‖ |")
    axes.set_title(f"δ = {study.delta:g}. The bounds' universal constant C is unknown, and drawn as 1.", color=GREY)
    axes.margins(y=0.1)
    axes.grid(False, axis="x")
    figure.suptitle(f"How much a Gaussian projection to k = {study.k} dimensions distorts norms")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def bound_figure(dataset: str, studies: Mapping[str, BoundStudy]) -> Figure:
    """Draw each booster's complexity, and how its generalisation bounds fall with the number of rows."""
    first = next(iter(studies.values()))
    figure = new_figure(13, 5)
    left, right = figure.subplots(1, 2, width_ratios=(1, 1.5))
    _draw_complexities(left, studies)
    _draw_bounds(right, studies)
    constants = ", ".join(f"{name} = {value:g}" for name, value in first.constants.items() if name in "δρQq")
    rounds = len(first.combination.sizes)
    figure.suptitle(f"Generalisation bounds on {dataset}: {first.n:,} training rows, {rounds:,} rounds, {constants}")
    return figure


def _draw_complexities(axes: Axes, studies: Mapping[str, BoundStudy]) -> None:
    positions = np.arange(len(studies))
    elementwise = [study.combination.elementwise_complexity(study.n) for study in studies.values()]
    worst = [study.combination.worst_case_complexity(study.n) for study in studies.values()]
    for shift, heights, label, colour in (
        (-_BAR / 2, elementwise, "Element-wise: weighted mean of learners", "#444444"),
        (_BAR / 2, worst, "Worst case: the widest learner", "#BBBBBB"),
    ):
        axes.bar_label(axes.bar(positions + shift, heights, _BAR, color=colour, label=label), fmt="%.2f", padding=2)
    axes.set_xticks(positions, list(studies))
    axes.set(title="Complexity of each booster", ylabel="Upper bound on Rademacher width", ylim=(0, 1.3 * max(worst)))
    axes.grid(False, axis="x")
    axes.legend(loc="upper left")


def _draw_bounds(axes: Axes, studies: Mapping[str, BoundStudy]) -> None:
    first = next(iter(studies.values()))
    ceiling, lines = first.constants["B"], [key for key in _LINES if key in first.bounds_at(first.n)]
    end = 30 * max(study.rows_needed(lines[0]) for study in studies.values())
    sizes = [round(n) for n in np.geomspace(first.n, end, 80).tolist()]

    def curve(study: BoundStudy, key: str) -> list[float]:
        return [study.bounds_at(n)[key] for n in sizes]

    for (method, study), (colour, marker, thickness) in zip(studies.items(), _BOOSTER_STYLES, strict=True):
        for key in lines:
            axes.loglog(
                sizes,
                curve(study, key),
                dashes=np.divide(_LINES[key][1], thickness).tolist(),
                color=colour,
                lw=thickness,
            )
        gap = study.observed["loss_gap"]
        label = f"{method}: observed {gap:.3f}" + ("" if gap > 0 else " (off the axis)")
        axes.plot([first.n], [gap if gap > 0 else np.nan], marker=marker, color=colour, lw=thickness, label=label)
    if first.is_binary:
        axes.loglog(sizes, curve(first, "single_class"), ":", color="black", label="Single class on all features")
    axes.set_ylim(axes.get_ylim()[0], max(axes.get_ylim()[1], 2 * ceiling))
    vacuous = f"Vacuous: no gap exceeds {ceiling:.3g}"
    axes.axhspan(ceiling, axes.get_ylim()[1], color=GREY, alpha=0.15, lw=0, label=vacuous)

    plain_log_ticks(axes.yaxis)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(title="Bounds (lines) and observed gaps (marks)", xlabel="Training rows n, with the booster held fixed")
    loss = "ramp loss" if first.is_binary else "pick-all-labels loss\n(bounds at K = 1; K is unknown)"
    axes.set_ylabel(f"Test less training {loss}")
    styles = [Line2D([], [], color=GREY, label=_LINES[key][0], lw=1, dashes=_LINES[key][1]) for key in lines]
    axes.legend(handles=[*styles, *axes.get_legend_handles_labels()[0]], loc="upper left", bbox_to_anchor=(1, 1))


def margin_figure(dataset: str, n_train: int, n_test: int, studies: Mapping[str, MarginStudy]) -> Figure:
    """Draw each method's training and test error by round, above the distribution of its margins."""
    figure = new_figure(13, 7)
    top, bottom = figure.subplots(2, len(studies), sharey="row", sharex="row", squeeze=False)
    for (method, study), errors, margins in zip(studies.items(), top, bottom, strict=True):
        _draw_errors(errors, study)
        errors.set_title(f"{method}\n{textwrap.fill(verdict(study), 38)}", fontsize=10)
        _draw_margins(margins, study)
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    figure.legend(handles=list(lines.values()), loc="outside lower center", ncols=len(lines), fontsize=10)
    top[0].set_ylabel("Error, %")
    bottom[0].set_ylabel("Training rows with\nat most this margin, %")
    figure.suptitle(
        "Does test error go on falling after training error reaches zero? "
        f"One split of {dataset}: {n_train:,} training rows, {n_test:,} test rows"
    )
    return figure


def _draw_errors(axes: Axes, study: MarginStudy) -> None:
    rounds, marker = np.arange(1, study.last + 1), "o" if study.last == 1 else ""
    axes.semilogx(rounds, 100 * study.test_errors, color=_RED, marker=marker, label="Test error")
    axes.semilogx(rounds, 100 * study.train_errors, color=_BLUE, marker=marker, lw=1, label="Training error")
    if study.first_perfect is not None:
        axes.axvline(study.first_perfect, color=GREY, ls=":", label="Training error first zero")
    plain_log_ticks(axes.xaxis)
    axes.set_xlabel("Round")


def _draw_margins(axes: Axes, study: MarginStudy) -> None:
    for t, margins in study.margins.items():
        colour, line, moment = (
            (_GREEN, "-", "in the last round")
            if t == study.last
            else ("black", "--", "when training error is first zero")
        )
        shares = np.linspace(0, 100, len(margins) + 1)
        steps = np.append(margins.min(), np.sort(margins))
        axes.step(steps, shares, where="post", color=colour, ls=line, lw=1.2, label=f"Margins {moment}")
    axes.axvline(0, color="black", lw=0.8)
    axes.set_xlabel("Normalised margin (below 0 is an error)")
