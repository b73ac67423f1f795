"""What `hetbench show` prints: the layout that suits the run, in any format."""

from hetbench.analysis.scores.scoreboard import Scoreboard, scoreboards
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Table, render
from hetbench.views.tables import main_metrics_table, records, table


def one_metric_table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    if not board.has_many_datasets:
        return table(board, for_a_paper)
    from hetbench.views.league import league_table  # its ranks bring SciPy, which is slow to import

    return league_table(board, for_a_paper)


def overview(board: Scoreboard) -> Table:
    """For one data set, its main metrics side by side, unless one metric was asked for."""
    has_room = len(board.scenarios) == 1 and not board.is_asked_for and not board.is_as_in_the_paper
    return main_metrics_table(board) if has_room else one_metric_table(board)


def render_run(run: Run, format: str, metric: str | None = None) -> str:
    parts = scoreboards(run, metric)
    tables = [overview(board) if format == "text" else one_metric_table(board, format == "latex") for board in parts]
    text = render(format, tables, [record for board in parts for record in records(board)])
    if format != "text" or all(board.has_many_datasets for board in parts):
        return text
    return text + "\n\n*best*, _second best, if within one sd of the best_"


def render_focus(run: Run, id: str, format: str, metric: str | None = None) -> str:
    """People also get the run's table, on the data that the method was run on."""
    from hetbench.analysis.scores.pairwise import focused_scoreboards
    from hetbench.views.pairwise import focus_records, focus_table

    parts, for_a_paper = focused_scoreboards(run, id, metric), format == "latex"
    tables = []
    for board, focus in parts:
        tables += [one_metric_table(board, for_a_paper), focus_table(board, focus, for_a_paper)]
    return render(format, tables, [record for board, focus in parts for record in focus_records(board, focus)])
