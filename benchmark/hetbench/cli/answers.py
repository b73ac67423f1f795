"""The commands that answer a question from a run on your own data."""

from pathlib import Path

import click

from hetbench.cli.common import Narrator, echo, format_option, note, tell
from hetbench.core.errors import InputError
from hetbench.core.files import check_writable, write_atomically

_FILE = click.Path(dir_okay=False, path_type=Path)

method_option = click.option("--method", metavar="M", help="One of the run's methods; by default the verdict's.")
data_option = click.option("--data", type=_FILE, metavar="FILE", help="The run's data file, if it has moved.")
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
@format_option
def features(
    run: str, method: str | None, top: int | None, data: Path | None, dataset: str | None, format: str
) -> None:
    """Rank the features of RUN's data, and say which are reliable.

    They are ranked by how much they tell of the target.
    """
    from hetbench.api import commands

    with Narrator() as narrate:
        table = commands.features(run, method, top, data, dataset, format, narrate)
    echo(table)


@click.command()
@click.argument("run")
@click.argument("new_file", type=_FILE)
@method_option
@data_option
@dataset_option
@click.option("--out", type=_FILE, metavar="FILE", help="Write the CSV here, and not to standard output.")
def predict(
    run: str, new_file: Path, method: str | None, data: Path | None, dataset: str | None, out: Path | None
) -> None:
    """Give each row of NEW_FILE its class and its probabilities.

    The best method of RUN is fitted again, on all of the run's rows. NEW_FILE is read as the run's file was, and needs
    the same feature columns.
    """
    from hetbench.api import commands

    if out is not None:
        check_writable(out.parent)
        _check_replaceable(out)
    with Narrator() as narrate:
        text = commands.predict(run, new_file, method, data, dataset, narrate)
    if out is None:
        click.echo(text, nl=False)
    else:
        write_atomically({out: text})
        note(f"Wrote {out}.")


def _check_replaceable(out: Path) -> None:
    """A slip such as `--out new.csv` must not destroy data."""
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if b",predicted," not in (header := file.readline(2**16)) or header.startswith(b"method,n_train,"):
                raise InputError(f"{out} holds something else than predictions, so it was left alone. Give another.")
