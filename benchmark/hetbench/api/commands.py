"""The commands that read a run. Each function returns what is to be printed, and imports only what it needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hetbench.analysis.scores.lineup import shown_boards
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.api.result import RunResult, load_run
from hetbench.core.progress import OnProgress, notes_to, warnings_to
from hetbench.core.text import csv_rows, one_line
from hetbench.experiment.store.folder import open_run
from hetbench.experiment.store.run import Run
from hetbench.experiment.store.selection import selected_in_each
from hetbench.views.caveats import ranking_caveats
from hetbench.views.formats import FOR_PROGRAMS, render
from hetbench.views.notes import data_notes, without_reading_warnings
from hetbench.views.show import render_focus, render_run
from hetbench.views.words import marked_ids

if TYPE_CHECKING:
    import pandas as pd

    from hetbench.analysis.gating.gate import Outcome


class Printout(NamedTuple):
    """What a command prints."""

    text: str
    asides: Sequence[str] = ()  # for standard error, where the format has no room for them


class Choice(NamedTuple):
    """The part of a run that the user chose to see."""

    methods: Sequence[str]
    datasets: Sequence[str]
    focus: str | None


def _with_data_notes(text: str, run: Run, format: str, with_warnings: bool = True) -> Printout:
    notes = data_notes(run, run.scenarios) if format in FOR_PROGRAMS else []
    return Printout(text, list(map(one_line, notes if with_warnings else without_reading_warnings(notes))))


def table_of(run: Run, format: str, metric: str | None, with_warnings: bool = True) -> Printout:
    text, asides = _with_data_notes(render_run(run, format, metric, with_warnings), run, format, with_warnings)
    return Printout(text, [*_caveats(shown_boards(run, metric), format), *asides])


def _caveats(boards: Sequence[Scoreboard], format: str) -> list[str]:
    """Return what the notes under a ranking would say, for a format that has no room for notes."""
    in_words = (caveat for board in boards for caveat in ranking_caveats(board, marked_ids(board)))
    return list(map(one_line, in_words)) if format in FOR_PROGRAMS else []


def _opened(names: Sequence[str], choice: Choice, progress: OnProgress) -> list[Run]:
    runs = {name: open_run(name, notes_to(progress)) for name in names}
    methods = [*choice.methods, choice.focus] if choice.methods and choice.focus else choice.methods
    parts = selected_in_each(runs, methods, choice.datasets)
    for name in runs.keys() - parts.keys():
        warnings_to(progress)(f"Left out {name}, which has none of those methods or data sets.")
    return list(parts.values())


def show(name: str, choice: Choice, format: str, metric: str | None, progress: OnProgress) -> Printout:
    (run,) = _opened([name], choice, progress)
    if choice.focus is None:
        return table_of(run, format, metric)
    from hetbench.analysis.scores.pairwise import focused_scoreboards

    boards = [board for board, _ in focused_scoreboards(run, choice.focus, metric)]
    text, asides = _with_data_notes(render_focus(run, choice.focus, format, metric), run, format)
    return Printout(text, [*_caveats(boards, format), *asides])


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
    jobs: int | None,
    format: str,
    progress: OnProgress,
) -> Printout:
    from hetbench.views.features import render_features

    run = load_run(name, progress=progress)
    table = run.features(method, dataset=dataset, data=data, progress=progress, jobs=jobs)
    return Printout(render_features(table.to_dict("records"), table.attrs, top, format))


def predict(name: str, new_file: Path, progress: OnProgress, **options: Any) -> str:
    """Return the predictions for a file as CSV text. The options are the keywords of `RunResult.predict`."""
    table = load_run(name, progress=progress).predict(new_file, progress=progress, **options)
    return csv_rows(list(table.columns), table.astype(object).itertuples(index=False))


def compare(
    name: str,
    baseline: str | None,
    *,
    metrics: Sequence[str],
    exact: bool,
    tolerance: float | None,
    partial: bool,
    allow_stale: bool,
    format: str,
    progress: OnProgress,
) -> tuple[Printout, "Outcome"]:
    """Compare a run with a baseline run or, if there is none, with the paper."""
    from hetbench.analysis.gating.staleness import open_latest
    from hetbench.views import compare as comparing

    run = open_latest(name, baseline, allow_stale, notes_to(progress))
    if baseline is None:
        judgement = comparing.against_paper(run)
    elif exact:
        judgement = comparing.exactly_against_baseline(run, open_run(baseline, notes_to(progress)), metrics, partial)
    else:
        judgement = comparing.against_baseline(run, open_run(baseline, notes_to(progress)), metrics, tolerance, partial)
    tables, records, outcome = judgement
    notes = [note for table in tables for note in table.notes] if format in FOR_PROGRAMS else []
    return Printout(render(format, tables, records), notes), outcome


def merge(names: Sequence[str], out: Path, format: str, metric: str | None, progress: OnProgress) -> Printout:
    from hetbench.analysis.gating.staleness import later_runs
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
    choice: Choice,
    out: Path,
    figures: Path | None,
    ranks_features: bool,
    jobs: int | None,
    metric: str | None,
    show_ids: bool,
    progress: OnProgress,
) -> int:
    """Write the report on these runs, and return the number of figures that were also saved as files."""
    from hetbench.api.reporting import write_report

    def find_features(run: Run, dataset: str) -> "pd.DataFrame":
        return RunResult(run).features(dataset=dataset, progress=progress, jobs=jobs)

    runs = _opened(names, choice, progress)
    return write_report(runs, out, figures, metric, choice.focus, find_features if ranks_features else None, show_ids)
