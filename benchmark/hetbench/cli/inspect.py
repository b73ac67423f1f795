"""`hetbench fetch`, `list` and `show`."""

import click

from hetbench.cli.common import (
    Narrator,
    datasets_option,
    echo,
    focus_option,
    format_option,
    methods_option,
    metric_option,
    mirror_option,
    tell,
)
from hetbench.core.paths import downloads


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@mirror_option
def fetch(names: tuple[str, ...], mirror: str | None) -> None:
    """Download and verify data sets; by default, the paper's.

    A NAME may also be a suite, such as wide.
    """
    from hetbench.api import catalogue

    with Narrator() as narrate:
        n_files = catalogue.fetch(names, mirror, narrate)
    click.echo(f"{n_files} files verified in {downloads()}")


@click.command("list")
@click.argument("kind", type=click.Choice(["datasets", "methods", "metrics", "suites"]))
def list_things(kind: str) -> None:
    """List the built-in data sets, methods, metrics or suites."""
    from hetbench.api.catalogue import listing

    click.echo(listing(kind))


@click.command()
@click.argument("run")
@methods_option
@datasets_option
@focus_option
@format_option
@metric_option
def show(
    run: str, methods: tuple[str, ...], datasets: tuple[str, ...], focus: str | None, format: str, metric: str | None
) -> None:
    """Print the table of RUN, a run folder or a stored run."""
    from hetbench.api import commands

    echo(commands.show(run, commands.Choice(methods, datasets, focus), format, metric, tell))
