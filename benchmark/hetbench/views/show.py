"""What `hetbench show` prints: the layout that suits the run, in any format."""

from dataclasses import replace

from hetbench.analysis.scores.lineup import shown_boards
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.experiment.store.run import Run
from hetbench.views import tables
from hetbench.views.formats import FOR_PROGRAMS, Record, Table, render
from hetbench.views.notes import without_reading_warnings
from hetbench.views.words import marked_ids, printed_names


def one_metric_tables(board: Scoreboard, for_a_paper: bool = False) -> list[Table]:
    """Return the table of the scoreboard's metric and, if there are many data sets, the ranking of the methods."""
    if not board.is_league:
        return [tables.table(board, for_a_paper)]
    # These import SciPy's statistics, which are slow to load.
    from hetbench.views.leaderboard import leaderboard_table
    from hetbench.views.league import in_page_widths, league_table

    if for_a_paper:
        return [*in_page_widths(league_table(board, for_a_paper)), leaderboard_table(board, printed_names(board))]
    return [league_table(board), leaderboard_table(board, marked_ids(board))]


def overview(board: Scoreboard) -> list[Table]:
    """Return the main metrics side by side if there is one scenario and no metric was named, or else one metric."""
    has_room = len(board.scenarios) == 1 and not (board.is_asked_for or board.is_as_in_the_paper or board.is_league)
    return [tables.main_metrics_table(board)] if has_room else one_metric_tables(board)


def records(board: Scoreboard) -> list[Record]:
    """Return each method's mean and sd on each scenario. In a ranking, each record has the method's standing too."""
    if not board.is_league:
        return tables.records(board)
    from hetbench.views.leaderboard import ratings

    rated, guessed = ratings(board), [tuple(scenario) for scenario in board.guessed]
    imputed = {(method.id, dataset) for method in board.published for dataset in method.imputed}
    return [
        {**record, **rated[record["method"]], "imputed": int((record["method"], record["dataset"]) in imputed)}
        | {"none_beats_dummy": (record["dataset"], record["n_train"]) in guessed}
        for record in tables.records(board)
    ]


def render_run(run: Run, format: str, metric: str | None = None, with_warnings: bool = True) -> str:
    """Write the run's tables in this format. `with_warnings` adds the warnings from reading the data."""
    boards = shown_boards(run, metric)
    if format in FOR_PROGRAMS:
        return render(format, [], [record for board in boards for record in records(board)])
    parts = [overview(board) if format == "text" else one_metric_tables(board, format == "latex") for board in boards]
    shown = [table for part in parts for table in part]
    if not with_warnings:
        shown = [replace(table, notes=without_reading_warnings(table.notes)) for table in shown]
    text = render(format, shown, [])
    if format != "text" or all(board.is_league for board in boards):
        return text
    return text + "\n\n*best*, _second best, if within one sd of the best_"


def render_focus(run: Run, id: str, format: str, metric: str | None = None) -> str:
    """Write one method's record against each other method, after the tables of the data that it was run on."""
    from hetbench.analysis.scores.pairwise import focused_scoreboards
    from hetbench.views.pairwise import focus_records, focus_table

    parts, for_a_paper = focused_scoreboards(run, id, metric), format == "latex"
    if format in FOR_PROGRAMS:
        return render(format, [], [record for board, focus in parts for record in focus_records(board, focus)])
    shown = []
    for board, focus in parts:
        shown += [*one_metric_tables(board, for_a_paper), focus_table(board, focus, for_a_paper)]
    return render(format, shown, [])
