"""`hetbench compare`."""

import click

from hetbench.cli.common import BAD_INPUT, COMPARISON_FAILED, echo, format_option, tell

EXIT_CODES = {"Passed": 0, "Failed": COMPARISON_FAILED, "Cannot judge": BAD_INPUT}


@click.command()
@click.argument("run")
@click.argument("baseline", required=False)
@click.option("--paper", is_flag=True, help="Compare with the printed Tables 3 and 4.")
@click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="M",
    help="What to compare; by default the run's own metric, AUC and log loss. Time and memory are compared only if "
    "named: seconds, predict_seconds, peak_mb.",
)
@click.option("--exact", is_flag=True, help="Fail on any change, for better or worse, by default in any metric.")
@click.option(
    "--tolerance",
    type=float,
    metavar="T",
    help="A smaller change always passes. In the metric's units: by default 0.5 points of error, 0.005 of AUC, "
    "or 1% of the baseline's RMSE.",
)
@click.option(
    "--partial", is_flag=True, help="Judge only the cells that both runs have. Otherwise a missing one fails."
)
@click.option("--allow-stale", is_flag=True, help="Compare RUN even if the same command has since made a later run.")
@format_option
def compare(
    run: str,
    baseline: str | None,
    paper: bool,
    metrics: tuple[str, ...],
    exact: bool,
    tolerance: float | None,
    partial: bool,
    allow_stale: bool,
    format: str,
) -> None:
    """Compare RUN with a BASELINE run, or with the paper.

    Exits with 1 on a worse or missing cell, any change under --exact, a newly failed trial or an unexplained difference
    from the paper. Otherwise exits with 2 if a cell cannot be judged against the baseline, if none can be judged
    against the paper, or if RUN is stale.
    """
    if paper == (baseline is not None):
        raise click.UsageError("Give either a BASELINE run or --paper.")
    if paper and metrics:
        raise click.UsageError("--paper compares the metric that the paper prints, so leave out --metric.")
    if paper and tolerance is not None:
        raise click.UsageError("--paper takes each cell's tolerance from the printed sd, so leave out --tolerance.")
    if paper and exact:
        raise click.UsageError("The paper's numbers come from other random draws, so leave out --exact.")
    if exact and tolerance is not None:
        raise click.UsageError("--exact lets no change pass, so leave out --tolerance.")
    from hetbench.api import commands

    printout, outcome = commands.compare(
        run,
        baseline,
        metrics=metrics,
        exact=exact,
        tolerance=tolerance,
        partial=partial,
        allow_stale=allow_stale,
        format=format,
        progress=tell,
    )
    echo(printout)
    click.get_current_context().exit(EXIT_CODES[outcome])
