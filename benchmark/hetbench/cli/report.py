"""`hetbench report`."""

from pathlib import Path

import click

from hetbench.cli.common import Narrator, metric_option, note
from hetbench.core.errors import InputError
from hetbench.core.files import check_writable
from hetbench.core.text import count


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    default="report.html",
    show_default=True,
    help="The page to write.",
)
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also save each figure here, as PDF and PNG.",
)
@click.option("--no-features", is_flag=True, help="Leave out the ranking of your features, which fits a method again.")
@metric_option
def report(runs: tuple[str, ...], out: Path, figures: Path | None, no_features: bool, metric: str | None) -> None:
    """Write a web page of tables, statistics and figures.

    It has a chapter for each RUN, and opens offline.
    """
    # No file of a run ends so, which keeps a slip such as `--out runs/demo/trials.csv` from destroying one.
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so {out} was left alone. Give an --out that ends in .html.")
    check_writable(out.parent)
    if figures:
        check_writable(figures)
    from hetbench.api import commands

    with Narrator() as narrate:
        n_figures = commands.report(runs, out, figures, not no_features, metric, narrate)
    if figures:
        note(f"Saved {count(n_figures, 'figure')} in {figures}, as PDF and PNG.")
    note(f"Wrote {out}.")
