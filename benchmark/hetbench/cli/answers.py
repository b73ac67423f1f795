"""The commands that answer a question from a run on your own data."""

from pathlib import Path

import click

from hetbench.cli.common import Narrator, format_option, note, print_data_notes
from hetbench.core.errors import InputError
from hetbench.core.files import check_writable, write_atomically
from hetbench.core.text import csv_rows

_FILE = click.Path(dir_okay=False, path_type=Path)

method_option = click.option("--method", metavar="M", help="One of the run's methods; by default the verdict's.")
data_option = click.option("--data", type=_FILE, metavar="FILE", help="The run's data file, if it has moved.")
dataset_option = click.option("--dataset", metavar="NAME", help="Which data set, if the run has several.")


@click.command()
@click.argument("run")
@format_option
def verdict(run: str, format: str) -> None:
    """Say whether RUN found signal, which method to use, and what to expect of it on new data."""
    from hetbench.analysis.verdict import verdicts
    from hetbench.experiment.store.folder import open_run
    from hetbench.views.verdict import render_verdicts

    opened = open_run(run, note)
    click.echo(render_verdicts(opened, verdicts(opened), format))
    print_data_notes(opened, format)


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
    """Rank the columns of RUN's data by how much they tell of the target, and say which are reliable."""
    from hetbench import load_run
    from hetbench.views.features import render_features

    with Narrator() as narrate:
        table = load_run(run, progress=narrate).features(method, dataset=dataset, data=data, progress=narrate)
    click.echo(render_features(table.to_dict("records"), table.attrs["method"], top, format))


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
    """Say which class each row of NEW_FILE has, and how likely each class is.

    The best method of RUN is fitted again, on all of the run's rows. NEW_FILE is read as the run's file was, and needs
    the same feature columns.
    """
    from hetbench import load_run

    if out is not None:
        check_writable(out.parent)
        _check_replaceable(out)
    with Narrator() as narrate:
        table = load_run(run, progress=narrate).predict(new_file, method, dataset=dataset, data=data, progress=narrate)
    text = csv_rows(list(table.columns), table.astype(object).itertuples(index=False))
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
