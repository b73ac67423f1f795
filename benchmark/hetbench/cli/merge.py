"""`hetbench merge`."""

from pathlib import Path

import click

from hetbench.cli.common import format_option, metric_option, note, print_table


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", required=True, help="Where to save the result.")
@format_option
@metric_option
def merge(runs: tuple[str, ...], out: Path, format: str, metric: str | None) -> None:
    """Join runs, stored ones too, and print their table. Nothing is fitted again.

    They must agree on the data and the splits of any data set that they share.

    \b
    hetbench merge runs/mine wide --out runs/ranked
    """
    if len(runs) < 2:
        raise click.UsageError("Give two runs or more.")
    from hetbench import load_run
    from hetbench.analysis.staleness import later_runs

    first, *others = opened = [load_run(run, progress=lambda news: note(news.message)) for run in runs]
    for run, result in zip(runs, opened, strict=True):
        for later in later_runs(Path(run), result._run):
            note(f"Warning: {run} may be stale. There is a later run of its suite, {later}.")
    joined = first.merge(*others, progress=lambda news: note(f"Warning: {news.message}"))
    joined.summary(metric)  # a misspelt metric is refused before anything is written
    joined.save(out)
    print_table(joined, format, metric)
    note(f"Saved: {out}")
