"""The commands that answer a question from a run on your own data."""

import csv
from pathlib import Path
from typing import Any

import click

from hetbench.cli.common import Narrator, echo, format_option, jobs_option, note, tell
from hetbench.core.errors import InputError
from hetbench.core.files import check_writable, write_atomically
from hetbench.core.processes import prepare_for_workers

_TABLE = click.Path(path_type=Path)  # a Parquet table may be a folder
_FILE = click.Path(dir_okay=False, path_type=Path)
_NOT_CSV = (
    ".xlsx .xlsm .xlsb .xls .ods .tsv .tab .parquet .feather .arff .gct .json .jsonl .xml .html .pdf .docx .mat .npy "
    ".npz .pkl .h5 .h5ad .rds .rdata .rda .sav .dta .sas7bdat .gz .bz2 .xz .zip"
)
_PREDICTION_COLUMNS = ("predicted", "probability", "low", "high", "warning")  # how the columns of `predict` begin

method_option = click.option("--method", metavar="M", help="One of the run's methods; by default the verdict's.")
data_option = click.option("--data", type=_TABLE, metavar="FILE", help="The run's data file, if it has moved.")
dataset_option = click.option("--dataset", metavar="NAME", help="Which data set, if the run has several.")


@click.command()
@click.argument("run")
@format_option
def verdict(run: str, format: str) -> None:
    """Say whether RUN found signal, and which method to use.

    It also says what to expect of that method on new data.
    """
    from hetbench.api import commands

    echo(commands.verdict(run, format, tell))


@click.command()
@click.argument("run")
@method_option
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="How many to list: 20, or all in csv and json.")
@data_option
@dataset_option
@jobs_option
@format_option
def features(
    run: str, method: str | None, top: int | None, data: Path | None, dataset: str | None, jobs: int | None, format: str
) -> None:
    """Rank the features of RUN's data, and say which are reliable.

    They are ranked by the strength of their association with the target.
    """
    prepare_for_workers()
    from hetbench.api import commands

    with Narrator() as narrate:
        table = commands.features(run, method, top, data, dataset, jobs, format, narrate)
    echo(table)


@click.command()
@click.argument("run")
@click.argument("new_file", type=_TABLE)
@method_option
@data_option
@dataset_option
@click.option("--out", type=_FILE, metavar="FILE", help="Write the CSV here, and not to standard output.")
@click.option("--refit-on-all", is_flag=True, help="After run --test, train on the test file too.")
@click.option("--absent", type=click.Choice(["zero", "missing"]), help="How to fill in a feature that NEW_FILE lacks.")
@click.option("--samples", type=_TABLE, metavar="FILE", help="A sample sheet, for features that NEW_FILE lacks.")
@click.option("--id", metavar="COLUMN", help="Names the rows, if not the run's column.")
@click.option("--transpose/--no-transpose", default=None, help="Whether samples are the columns.")
@click.option("--no-header/--header", "no_header", default=None, help="Whether the first line is data.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook, or the table of an R file.")
@click.option("--missing", multiple=True, metavar="TEXT", help="What marks a missing value, in place of NA or ?.")
@click.option("--spellings", type=click.Choice(["keep", "merge"]), help="Whether aa is the run's category Aa.")
@click.option("--separator", metavar="S", help="The cell separator, such as ';', tab or space.")
@click.option("--decimal", metavar="D", help="The decimal mark, '.' or ','.")
@click.option("--encoding", metavar="E", help="The text encoding, such as cp1250.")
def predict(run: str, new_file: Path, out: Path | None, missing: tuple[str, ...], **options: Any) -> None:
    """Predict the target for each row of NEW_FILE.

    Classes come with probabilities, and numeric predictions with a 90% interval.

    The method that RUN's verdict recommends is fitted again, on all of the run's rows. After run --test, it is fitted
    on the training rows alone, just as it was validated. NEW_FILE needs the same feature columns, and is read as the
    run's file was unless options say otherwise. The column `warning` flags rows unlike the training rows.
    """
    if out is not None:
        check_writable(out.parent)
        _check_out(out, [new_file, options["data"], options["samples"]])
    from hetbench.api import commands

    with Narrator() as narrate:
        text = commands.predict(run, new_file, narrate, missing=missing or None, **options)
    if out is None:
        click.echo(text, nl=False)
    else:
        write_atomically({out: text})
        note(f"Wrote {out}.")


def _check_out(out: Path, inputs: list[Path | None]) -> None:
    """Refuse an output file that is not CSV or that holds other data, as after a slip such as `--out new.csv`."""
    if out.suffix.lower() in _NOT_CSV.split():
        problem = f"Predictions are written as CSV, which {out} would not be."
        raise InputError("wrong-suffix", problem, "Give an --out that ends in .csv.")
    if not (out.is_file() and out.stat().st_size):
        return
    if any(path is not None and path.exists() and out.samefile(path) for path in inputs):
        problem = f"{out} is a file that this command reads, so it was left alone."
        raise InputError("would-overwrite", problem, "Give another --out.")
    with out.open(encoding="utf-8", errors="replace", newline="") as file:
        _, *names = next(csv.reader([file.readline(2**16)]), [""])
    are_predictions = all(name.partition(":")[0] in _PREDICTION_COLUMNS for name in names)
    if names[:1] != ["predicted"] or len(names) < 2 or not are_predictions:
        problem = f"{out} holds something other than predictions, so it was left alone."
        raise InputError("would-overwrite", problem, "Give another --out.")
