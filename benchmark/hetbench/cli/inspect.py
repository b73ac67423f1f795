"""`hetbench fetch`, `list` and `show`."""

import click

from hetbench.cli.common import fetch_with_progress, format_option, metric_option, mirror_option, note, print_table


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@mirror_option
def fetch(names: tuple[str, ...], mirror: str | None) -> None:
    """Download and verify data sets, or those of a suite such as wide. By default, the paper's."""
    from hetbench.core.paths import downloads
    from hetbench.data import builtin
    from hetbench.experiment.plan.data_entries import collection

    names = tuple(member for name in names for member in [spec.name for spec in collection(name)] or [name])
    files = {file.name: file for name in names or builtin.fetched_by_default() for file in builtin.remote_files(name)}
    for file in files.values():
        fetch_with_progress(file, mirror)
    click.echo(f"{len(files)} files verified in {downloads()}")


@click.command("list")
@click.argument("kind", type=click.Choice(["datasets", "methods", "metrics", "suites"]))
def list_things(kind: str) -> None:
    """List the built-in data sets, methods, metrics or suites."""
    from hetbench.views import listings
    from hetbench.views.formats import render

    click.echo(render("text", [getattr(listings, kind)()], []))


@click.command()
@click.argument("run")
@click.option("--focus", metavar="METHOD", help="Its wins, ties and losses against each other method, with a test.")
@format_option
@metric_option
def show(run: str, focus: str | None, format: str, metric: str | None) -> None:
    """Print the table of RUN, a run folder or the name of a stored run."""
    from hetbench import load_run
    from hetbench.views.show import render_focus

    result = load_run(run, progress=lambda news: note(news.message))
    if focus is None:
        print_table(result, format, metric)
    else:
        click.echo(render_focus(result._run, focus, format, metric))
