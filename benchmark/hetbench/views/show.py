"""What `hetbench show` prints: the layout that suits the run, in any format."""

from dataclasses import replace

from hetbench.analysis.scores.scoreboard import Scoreboard, scoreboards
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Table, render
from hetbench.views.notes import without_reading_warnings
from hetbench.views.tables import main_metrics_table, records, table


def one_metric_table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    """Return the table of the scoreboard's metric, in the layout that suits its number of data sets."""
    if not board.has_many_datasets:
        return table(board, for_a_paper)
    from hetbench.views.league import league_table  # It imports SciPy, which is slow to load.

    return league_table(board, for_a_paper)


def overview(board: Scoreboard) -> Table:
    """Return the main metrics side by side if there is one scenario and no metric was named, or else one metric."""
    has_room = len(board.scenarios) == 1 and not board.is_asked_for and not board.is_as_in_the_paper
    return main_metrics_table(board) if has_room else one_metric_table(board)


def render_run(run: Run, format: str, metric: str | None = None, with_warnings: bool = True) -> str:
    """Write the run's tables in this format. `with_warnings` adds the warnings from reading the data."""
    parts = scoreboards(run, metric)
    tables = [overview(board) if format == "text" else one_metric_table(board, format == "latex") for board in parts]
    if not with_warnings:
        tables = [replace(own, notes=without_reading_warnings(own.notes)) for own in tables]
    text = render(format, tables, [record for board in parts for record in records(board)])
    if format != "text" or all(board.has_many_datasets for board in parts):
        return text
    return text + "\n\n*best*, _second best, if within one sd of the best_"


def render_focus(run: Run, id: str, format: str, metric: str | None = None) -> str:
    """Write one method's record against each other method, after the table of the data that it was run on."""
    from hetbench.analysis.scores.pairwise import focused_scoreboards
    from hetbench.views.pairwise import focus_records, focus_table

    parts, for_a_paper = focused_scoreboards(run, id, metric), format == "latex"
    tables = []
    for board, focus in parts:
        tables += [one_metric_table(board, for_a_paper), focus_table(board, focus, for_a_paper)]
    return render(format, tables, [record for board, focus in parts for record in focus_records(board, focus)])
