"""Writing the report, for `hetbench report` and `RunResult.report`. It imports matplotlib, so import it late."""

from collections.abc import Sequence
from pathlib import Path

from hetbench.core.errors import InputError
from hetbench.core.files import check_replaceable, check_writable, write_atomically
from hetbench.experiment.store.run import Run
from hetbench.views.figures.plotting import check_figure_path
from hetbench.views.page.chapters import chapters
from hetbench.views.page.output import SIGNATURE, figure_paths, page, save_figures
from hetbench.views.page.verdicts import FindFeatures


def write_report(
    runs: Sequence[Run],
    out: Path,
    figures: Path | None,
    metric: str | None,
    focus: str | None,
    find_features: FindFeatures | None,
    show_ids: bool,
) -> int:
    """Write the web page, and return the number of figures that were also saved as files."""
    # No file of a run ends so, which keeps a slip such as `--out runs/demo/trials.csv` from destroying one.
    if out.suffix.lower() not in (".html", ".htm"):
        problem = f"The report is a web page, so {out} was left alone."
        raise InputError("wrong-suffix", problem, "Give a name that ends in .html.")
    check_writable(out.parent)
    check_replaceable(out, SIGNATURE, "a report")
    if figures:
        check_writable(figures)
    contents = chapters(runs, metric, find_features, focus, show_ids)
    for path in figure_paths(contents, figures) if figures else ():
        check_figure_path(path)
    write_atomically({out: page(contents)})
    return save_figures(contents, figures) if figures else 0
