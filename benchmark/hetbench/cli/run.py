"""`hetbench run`: its options. `running.py` does the work."""

import math
from pathlib import Path
from typing import Any

import click

from hetbench.cli.common import format_option, metric_option, mirror_option
from hetbench.cli.run_options import RunOptions


def _names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    if values and not names:
        raise click.BadParameter("it is empty. Give a list separated by commas.")
    return names


def _sizes(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(click.IntRange(min=1)(name, parameter, context) for name in _names(context, parameter, values))


def _finite(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a number that can be used.")
    return value


_COUNT = click.IntRange(min=1)
_FRACTION = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command()
@click.option("--table", type=click.Choice(["3", "4"]), help="A table of the paper.")
@click.option("--suite", metavar="NAME_OR_FILE", help="A built-in suite or a YAML file. A suite file can run code.")
@click.option("--data", metavar="FILE", help="Your own data: CSV, TSV, xlsx, ARFF, .mat or .npz.")
@click.option("--target", multiple=True, metavar="COLUMN", help="What to predict. Several, or a glob, for multi-label.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Columns to leave out.")
@click.option("--group", metavar="COLUMN", help="Keep rows with the same value on one side of every split.")
@click.option("--test", metavar="FILE", help="A fixed test set, with the columns of --data.")
@click.option("--methods", multiple=True, callback=_names, metavar="A,B", help="Only these; any built-in one will do.")
@click.option("--datasets", multiple=True, callback=_names, metavar="A,B", help="Only these; any built-in one will do.")
@click.option("--train-sizes", multiple=True, callback=_sizes, metavar="N,M", help="Training rows, for every data set.")
@click.option("--train-fraction", type=_FRACTION, callback=_finite, metavar="F", help="Or their share; 0.8 is usual.")
@click.option("--reps", type=_COUNT, metavar="N", help="Repetitions, each on its own split; 10 is usual.")
@click.option("--first-rep", type=_COUNT, metavar="I", help="The number of the first split.")
@click.option("--seed", type=click.IntRange(min=0), metavar="S", help="Seeds the methods. Splits stay the same.")
@click.option(
    "--rounds", type=click.IntRange(1, 10**6), metavar="T", help="Rounds of the paper's boosters and AdaBoost."
)
@click.option("--set", "assignments", multiple=True, metavar="METHOD.PARAMETER=VALUE", help="Change a setting.")
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Worker processes; all cores by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://host:8786.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**7, min_open=True),
    callback=_finite,
    metavar="SECONDS",
    help="Fail a trial that takes longer.",
)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="The run folder; runs/<suite> by default.")
@click.option("--save-predictions", is_flag=True, help="Keep each test row's scores in the run folder.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write cached trials.")
@click.option("--dry-run", is_flag=True, help="Read the data and the suite, and say what would run.")
@format_option
@metric_option
@mirror_option
def run(**given: Any) -> None:
    """Run a suite, or your own data, and print its table."""
    options = RunOptions(**given)
    if sum(source is not None for source in (options.table, options.suite, options.data)) != 1:
        raise click.UsageError("Give one of --table, --suite and --data. To start, try: hetbench run --suite demo")
    if options.data is None and (options.target or options.drop or options.group or options.test):
        raise click.UsageError("--target, --drop, --group and --test go with --data. In a suite file they are keys.")
    if options.scheduler and options.jobs:
        raise click.UsageError("--jobs is for this machine. With --scheduler, the cluster decides.")
    from hetbench.cli.running import run_study

    click.get_current_context().exit(run_study(options))
