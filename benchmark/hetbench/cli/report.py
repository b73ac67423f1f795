"""`hetbench report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hetbench.cli.common import Narrator, metric_option, note
from hetbench.core.errors import InputError
from hetbench.core.files import check_writable, write_atomically
from hetbench.core.text import count

if TYPE_CHECKING:
    import pandas as pd

    from hetbench.experiment.store.run import Run


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    default="report.html",
    show_default=True,
    help="The page to write.",
)
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also save each figure here, as PDF and PNG.",
)
@click.option("--no-features", is_flag=True, help="Leave out the ranking of your features, which fits a method again.")
@metric_option
def report(runs: tuple[str, ...], out: Path, figures: Path | None, no_features: bool, metric: str | None) -> None:
    """Write one page, which opens offline, with the tables, statistics and figures of each RUN."""
    # No file of a run ends so, which keeps a slip such as `--out runs/demo/trials.csv` from destroying one.
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so {out} was left alone. Give an --out that ends in .html.")
    check_writable(out.parent)
    if figures:
        check_writable(figures)
    from hetbench.api import RunResult
    from hetbench.experiment.store.folder import open_run
    from hetbench.views.page.chapters import chapters
    from hetbench.views.page.output import page, save_figures

    opened = [open_run(run, note) for run in dict.fromkeys(runs)]
    with Narrator() as narrate:

        def find_features(run: "Run", dataset: str) -> "pd.DataFrame":
            return RunResult(run).features(dataset=dataset, progress=narrate)

        contents = chapters(opened, metric, None if no_features else find_features)
    write_atomically({out: page(contents)})
    if figures:
        note(f"Saved {count(save_figures(contents, figures), 'figure')} in {figures}, as PDF and PNG.")
    note(f"Wrote {out}.")
