"""`hetbench run`."""

import math
from pathlib import Path
from typing import Any

import click

from hetbench.cli.common import (
    TRIAL_FAILED,
    Narrator,
    echo,
    format_option,
    jobs_option,
    metric_option,
    mirror_option,
    note,
)
from hetbench.core.files import check_writable
from hetbench.core.processes import prepare_for_workers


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
_SECONDS = click.FloatRange(0, 10**7, min_open=True)

# The headings of the help page, each keyed by the first option under it.
_HEADINGS = {
    "data": "What to run (give one)",
    "target": "Columns of your data",
    "transpose": "How your file is laid out",
    "no_safeguards": "Safeguards (hetbench chooses these for you)",
    "methods": "Methods and splits",
    "jobs": "Running and output",
}


class _SectionedCommand(click.Command):
    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections: list[tuple[str, list[tuple[str, str]]]] = []
        for parameter in self.get_params(context):
            if parameter.name in _HEADINGS:
                sections.append((_HEADINGS[parameter.name], []))
            if record := parameter.get_help_record(context):
                sections[-1][1].append(record)
        for heading, records in sections:
            with formatter.section(heading):
                formatter.write_dl(records)


@click.command(cls=_SectionedCommand, context_settings={"allow_extra_args": True})
@click.option(
    "--data",
    multiple=True,
    metavar="FILE",
    help="Your own table: CSV, Excel, Parquet, R, SPSS and others, or openml:ID. Repeat it, or give 'folder/*.csv'.",
)
@click.option("--table", type=click.Choice(["3", "4"]), help="A table of the paper.")
@click.option(
    "--suite",
    metavar="NAME_OR_FILE",
    help="A built-in study; a YAML file of one, which can run code; or a run folder to add methods to.",
)
@click.option("--target", multiple=True, metavar="COLUMN", help="What to predict. Several, or 'label_*', are labels.")
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    help="Whether a numeric target holds class codes or quantities. It is usually detected.",
)
@click.option("--id", metavar="COLUMN", help="Names the rows in predictions and the report. It is not a feature.")
@click.option("--group", metavar="COLUMN", help="Such as the patient: its rows never both train and test.")
@click.option("--batch", metavar="COLUMN", help="Such as the plate or the site: judge signal and features within it.")
@click.option("--covariates", multiple=True, metavar="A,B", help="Such as age and sex: judge what the features add.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Columns to leave out.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Use it as a feature, although a safeguard would not.")
@click.option("--categorical", multiple=True, metavar="COLUMN", help="Columns of categories that look like numbers.")
@click.option("--positive", metavar="CLASS", help="The class that sensitivity refers to, if not 1, yes or the rarest.")
@click.option("--transpose", is_flag=True, help="Samples are the columns, as in an expression matrix.")
@click.option("--samples", metavar="FILE", help="A sample sheet or .cls file with the classes, matched by name.")
@click.option("--test", metavar="FILE", help="A fixed test set, with the columns of --data.")
@click.option("--no-header", is_flag=True, help="The first line is data. Columns are then named 1, 2, …")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook, or the table of an R file.")
@click.option("--missing", multiple=True, metavar="TEXT", help="What marks a missing value, in place of NA or ?.")
@click.option("--spellings", type=click.Choice(["keep", "merge"]), help="Whether Aa and aa are two values, or one.")
@click.option("--drop-duplicates", is_flag=True, help="Keep only the first of rows that repeat.")
@click.option("--separator", metavar="S", help="The cell separator, such as ';' or tab. It is usually detected.")
@click.option("--decimal", metavar="D", help="The decimal mark, '.' or ','. It is usually detected.")
@click.option("--encoding", metavar="E", help="The text encoding, such as cp1250. It is usually detected.")
@click.option("--no-safeguards", is_flag=True, help="Do not look for copied rows, batches, drift and other leaks.")
@click.option(
    "--prepare",
    type=click.Choice(["none", "counts", "log", "spectra"]),
    help="Prepare the features within each split. Counts are recognised without it.",
)
@click.option(
    "--together", multiple=True, metavar="ROWS", help="Keep these rows, such as 4,9,12-15, on one side of splits."
)
@click.option("--drop-test-rows", metavar="ROWS", help="Leave these rows of the test set out.")
@click.option("--methods", multiple=True, callback=_names, metavar="A,B", help="Only these: see `list methods`.")
@click.option("--panel", multiple=True, callback=_sizes, metavar="N,M", help="Add panels of so many selected features.")
@click.option("--datasets", multiple=True, callback=_names, metavar="A,B", help="Only these: see `list datasets`.")
@click.option("--optimise", metavar="METRIC", help="Tune settings and the decision threshold for it, such as mcc.")
@click.option("--paper-protocol", is_flag=True, help="Tune for accuracy on your data too, and rescale nothing.")
@click.option("--permutations", type=_COUNT, metavar="N", help="Also test for signal by N reruns on permuted targets.")
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="K", help="Use K-fold cross-validation in place of random splits."
)
@click.option("--hold-out", metavar="COLUMN", help="Test on each of its values, such as the sites, in turn.")
@click.option("--time", metavar="COLUMN", help="Train on the earlier rows, and test on the next.")
@click.option("--train-sizes", multiple=True, callback=_sizes, metavar="N,M", help="How many rows train the methods.")
@click.option("--train-fraction", type=_FRACTION, callback=_finite, metavar="F", help="Or their share; 0.8 by default.")
@click.option("--reps", type=_COUNT, metavar="N", help="Splits (10), rounds of --folds (2) or steps of --time (5).")
@click.option("--first-rep", type=_COUNT, metavar="I", help="The number of the first split.")
@click.option("--seed", type=click.IntRange(min=0), metavar="S", help="Seeds the methods, but not the splits.")
@click.option(
    "--rounds", type=click.IntRange(1, 10**6), metavar="T", help="Rounds of the paper's boosters and AdaBoost."
)
@click.option("--set", multiple=True, metavar="METHOD.PARAMETER=VALUE", help="Change a setting, such as svm.C=10.")
@click.option("--sweep", multiple=True, metavar="METHOD.PARAMETER=LIST", help="A row for each value: svm.C=1,10,100.")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://host:8786.")
@click.option("--timeout", type=_SECONDS, callback=_finite, metavar="SECONDS", help="Fail a trial that takes longer.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where to save; runs/<name> by default.")
@click.option("--save-predictions", is_flag=True, help="Keep each test row's scores for built-in data too.")
@click.option("--no-cache", is_flag=True, help="Fit everything again, and keep nothing for next time.")
@click.option("--reuse", is_flag=True, default=None, help="Also take the trials of your own methods from the cache.")
@click.option("--dry-run", is_flag=True, help="Only say what was read, what would run, and for how long.")
@format_option
@metric_option
@mirror_option
def run(out: Path | None, dry_run: bool, format: str, **options: Any) -> None:
    """Compare methods on your data, or rerun the paper.

    Each method is fitted on the training rows of several splits, and scored on the other rows. One fit is a trial.

    \b
    hetbench run --data proteins.csv --target genotype --group mouse
    hetbench run --table 3 --methods log-s,svm --reps 3
    """
    # A shell expands --data *.csv into one value for the option, followed by extra arguments.
    extra_arguments = click.get_current_context().args
    if unexpected := [word for word in extra_arguments if not (options["data"] and Path(word).exists())]:
        raise click.UsageError(f"Got unexpected extra argument ({unexpected[0]})")
    options["data"] += tuple(extra_arguments)
    prepare_for_workers()
    from hetbench.api.running import PreparedRun

    with Narrator() as narrate:
        prepared = PreparedRun({key: value for key, value in options.items() if value != ()}, narrate, out)
        if dry_run:
            for decision in prepared.decisions():
                note(decision)
            click.echo(prepared.pending(format))
            return
        check_writable(prepared.destination())
        result = prepared.finish()
    try:
        folder = prepared.destination()  # another run may have taken the name meanwhile
        replaces = ", in place of an earlier run" if (folder / "run.json").exists() else ""
        result.save(folder)
    finally:
        echo(prepared.table(format))
    for verdict in prepared.verdicts(format):
        echo(verdict)
    note(f"Saved{replaces}: {folder}")
    for step in prepared.next_steps(folder):
        note(step)
    if prepared.has_failed_trials:
        click.get_current_context().exit(TRIAL_FAILED)
