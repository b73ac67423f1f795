"""`hetbench report`."""

from pathlib import Path

import click

from hetbench.cli.common import (
    Narrator,
    datasets_option,
    focus_option,
    jobs_option,
    methods_option,
    metric_option,
    note,
)
from hetbench.core.processes import prepare_for_workers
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
@click.option("--show-ids", is_flag=True, help="Name rows by their identifiers, and not only by their numbers.")
@jobs_option
@methods_option
@datasets_option
@focus_option
@metric_option
def report(
    runs: tuple[str, ...],
    out: Path,
    figures: Path | None,
    no_features: bool,
    show_ids: bool,
    jobs: int | None,
    methods: tuple[str, ...],
    datasets: tuple[str, ...],
    focus: str | None,
    metric: str | None,
) -> None:
    """Write a web page of tables, statistics and figures.

    It has a chapter for each RUN, and opens offline.
    """
    prepare_for_workers()
    from hetbench.api import commands

    choice = commands.Choice(methods, datasets, focus)
    with Narrator() as narrate:
        n_figures = commands.report(runs, choice, out, figures, not no_features, jobs, metric, show_ids, narrate)
    if figures:
        note(f"Saved {count(n_figures, 'figure')} in {figures}, as PDF and PNG.")
    note(f"Wrote {out}.")
