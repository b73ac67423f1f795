"""`hetbench theory`: the paper's bounds beside what they bound."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hetbench.cli.common import Narrator, format_option, mirror_option, note

if TYPE_CHECKING:
    from hetbench.api.theory import TheoryReport

_MOST_SUBSPACES = 10


class _Number(click.FloatRange):
    """A range of floats that also refuses NaN, which click's own lets through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def _dimensions(context: click.Context, parameter: click.Parameter, text: str) -> list[int]:
    parts: list[Any] = text.split(",")
    dimensions = [click.IntRange(min=1)(part, parameter, context) for part in parts]
    if len(set(dimensions)) < len(dimensions) or len(dimensions) > _MOST_SUBSPACES:
        raise click.BadParameter(f"give at most {_MOST_SUBSPACES} dimensions, each once.")
    return sorted(dimensions)


def _figure_path(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from hetbench.api.theory import check_figure_path

        check_figure_path(path)
    return path


def _together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_option = partial(click.option, show_default=True)
_delta_option = _option(
    "--delta", type=_Number(1e-12, 1, max_open=True), default=0.05, help="A bound may fail with this probability."
)
_shared_options = _together(
    _option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The seed of the random draws."),
    _option(
        "--out",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_figure_path,
        help="Also draw a figure, in this .png, .pdf or .svg file.",
    ),
    format_option,
)
_fit_options = _together(
    _option("--dataset", "name", metavar="NAME", default="breast-cancer", help="See `hetbench list datasets`."),
    _option("--train-size", type=click.IntRange(min=4), help="Default: the paper's larger size, or 80% of the rows."),
    _option("--rep", type=click.IntRange(min=1), default=1, help="Which split, as in `hetbench run`."),
    _option("--rounds", type=click.IntRange(1, 10_000), default=1000, help="Boosting rounds, T."),
    _option("--eta", type=_Number(0, 1), default=1e-5, help="The boosters' penalty, η."),
    mirror_option,
)


@click.group()
def theory() -> None:
    """Compute the paper's bounds, beside what they bound."""


@theory.command()
@_option("--dimensions", metavar="A,B,…", default="5,150,400", callback=_dimensions, help="The subspaces' dimensions.")
@_option("--ambient", type=click.IntRange(1, 5000), default=500, help="The dimension of the space they lie in.")
@_option("--k", type=click.IntRange(1, 5000), default=100, help="The dimension after projection.")
@_option("--draws", type=click.IntRange(1, 10_000), default=100, help="Projections to measure.")
@_delta_option
@_shared_options
def norms(
    dimensions: list[int], ambient: int, k: int, draws: int, delta: float, seed: int, out: Path | None, format: str
) -> None:
    """Norms under random projection: Theorem 2 and Figure 1.

    For the unit balls of random subspaces: the element-wise bound, the uniform bound that it improves on, and the
    measured worst distortion. Also the widths of finite sets in those subspaces.
    """
    from hetbench.api import theory as studies

    _show(studies.norms(dimensions, ambient, k, delta, draws, seed), format, out)


@theory.command(epilog="Example: hetbench theory bounds --dataset musk --out bounds.png")
@_fit_options
@_option("--rho", type=_Number(1e-4, 1), default=0.05, help="The ramp loss's margin ρ, for binary data.")
@_delta_option
@_shared_options
def bounds(rho: float, delta: float, out: Path | None, format: str, **fit_options: Any) -> None:
    """Generalisation bounds beside the train-test gap.

    Fits the subspace, Gaussian and HD boosters. Binary data gets Theorem 3, Corollary 1 and the single-class
    Rademacher bound; multi-label and multi-class data get Theorem 5.
    """
    from hetbench.api import theory as studies

    with Narrator() as narrate:
        report = studies.bounds(studies.Setting(progress=narrate, **fit_options), rho, delta)
    _show(report, format, out)


@theory.command(epilog="Example: hetbench theory margins --dataset musk --train-size 200 --out margins.png")
@_fit_options
@_option("--loss", type=click.Choice(["logistic", "exponential"]), default="logistic", help="The boosters' loss.")
@_shared_options
def margins(loss: str, out: Path | None, format: str, **fit_options: Any) -> None:
    """Does test error fall after training error is zero?

    Errors by round and the distribution of margins, for AdaBoost on stumps and the paper's boosters, on binary data.
    """
    from hetbench.api import theory as studies

    with Narrator() as narrate:
        report = studies.margins(studies.Setting(progress=narrate, **fit_options), loss)
    _show(report, format, out)


def _show(report: "TheoryReport", format: str, out: Path | None) -> None:
    click.echo(report.text(format))
    if out is not None:
        report.save_figure(out)
        note(f"Saved {out}")
