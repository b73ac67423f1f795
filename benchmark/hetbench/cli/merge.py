"""`hetbench merge`."""

from pathlib import Path

import click

from hetbench.cli.common import echo, format_option, metric_option, note, tell


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", required=True, help="Where to save the result.")
@format_option
@metric_option
def merge(runs: tuple[str, ...], out: Path, format: str, metric: str | None) -> None:
    """Join runs, stored ones too, and print their table.

    Nothing is fitted again. They must agree on the data and the splits of any data set that they share.

    \b
    hetbench merge runs/mine wide --out runs/ranked
    """
    if len(runs) < 2:
        raise click.UsageError("Give two runs or more.")
    from hetbench.api import commands

    echo(commands.merge(runs, out, format, metric, tell))
    note(f"Saved: {out}")
