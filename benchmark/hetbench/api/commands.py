"""What the commands that read a run do. Each returns what is to be printed, and imports only what it needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hetbench.api.result import RunResult, load_run
from hetbench.core.progress import OnProgress, notes_to, warnings_to
from hetbench.core.text import csv_rows, one_line
from hetbench.experiment.store.folder import open_run
from hetbench.experiment.store.run import Run
from hetbench.views.notes import data_notes
from hetbench.views.show import render_focus, render_run

if TYPE_CHECKING:
    import pandas as pd

    from hetbench.analysis.gate import Outcome

FOR_PROGRAMS = ("csv", "json")


class Printout(NamedTuple):
    text: str
    asides: Sequence[str] = ()  # for standard error, where the format has no room for them


def _with_data_notes(text: str, run: Run, format: str) -> Printout:
    return Printout(text, list(map(one_line, data_notes(run, run.scenarios))) if format in FOR_PROGRAMS else ())


def table_of(run: Run, format: str, metric: str | None) -> Printout:
    return _with_data_notes(render_run(run, format, metric), run, format)


def show(name: str, focus: str | None, format: str, metric: str | None, progress: OnProgress) -> Printout:
    run = open_run(name, notes_to(progress))
    return table_of(run, format, metric) if focus is None else Printout(render_focus(run, focus, format, metric))


def verdict(name: str, format: str, progress: OnProgress) -> Printout:
    from hetbench.analysis.verdict import verdicts
    from hetbench.views.verdict import render_verdicts

    run = open_run(name, notes_to(progress))
    return _with_data_notes(render_verdicts(run, verdicts(run), format), run, format)


def features(
    name: str,
    method: str | None,
    top: int | None,
    data: Path | None,
    dataset: str | None,
    format: str,
    progress: OnProgress,
) -> Printout:
    from hetbench.views.features import render_features

    table = load_run(name, progress=progress).features(method, dataset=dataset, data=data, progress=progress)
    return Printout(render_features(table.to_dict("records"), table.attrs, top, format))


def predict(name: str, new_file: Path, progress: OnProgress, **options: Any) -> str:
    """As CSV. The options are the keywords of `RunResult.predict`."""
    table = load_run(name, progress=progress).predict(new_file, progress=progress, **options)
    return csv_rows(list(table.columns), table.astype(object).itertuples(index=False))


def compare(
    name: str,
    baseline: str | None,
    *,
    metric: str | None,
    tolerance: float | None,
    allow_stale: bool,
    format: str,
    progress: OnProgress,
) -> tuple[Printout, "Outcome"]:
    """With the paper, if there is no baseline."""
    from hetbench.analysis.staleness import open_latest
    from hetbench.views import compare as comparing
    from hetbench.views.formats import render

    run = open_latest(name, baseline, allow_stale, notes_to(progress))
    earlier = None if baseline is None else open_run(baseline, notes_to(progress))
    table, records, outcome = comparing.compare(run, earlier, metric, tolerance)
    return Printout(render(format, [table], records), table.notes if format in FOR_PROGRAMS else ()), outcome


def merge(names: Sequence[str], out: Path, format: str, metric: str | None, progress: OnProgress) -> Printout:
    from hetbench.analysis.staleness import later_runs
    from hetbench.experiment.store.origin import Origin

    runs = [open_run(name, notes_to(progress)) for name in names]
    warn = warnings_to(progress)
    for name, run in zip(names, runs, strict=True):
        for later in later_runs(Path(name), run):
            warn(f"{name} may be stale. There is a later run of its suite, {later}.")
    joined = Origin.merged(list(map(Origin.recalled, runs)), names, warn)
    table = table_of(joined.run, format, metric)  # a misspelt metric is refused before anything is written
    joined.save(out)
    return table


def report(
    names: Sequence[str],
    out: Path,
    figures: Path | None,
    ranks_features: bool,
    metric: str | None,
    progress: OnProgress,
) -> int:
    """Returns how many figures it saved apart from the page."""
    from hetbench.core.files import write_atomically
    from hetbench.views.page.chapters import chapters
    from hetbench.views.page.output import page, save_figures

    def find_features(run: Run, dataset: str) -> "pd.DataFrame":
        return RunResult(run).features(dataset=dataset, progress=progress)

    runs = [open_run(name, notes_to(progress)) for name in dict.fromkeys(names)]
    contents = chapters(runs, metric, find_features if ranks_features else None)
    write_atomically({out: page(contents)})
    return save_figures(contents, figures) if figures else 0
