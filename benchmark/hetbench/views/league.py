"""The table of a run on many data sets: a row for each data set, a column for each method, and ranks at the bottom."""

import math

from hetbench.analysis.scores.ranking import ranking
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.messages import spelled
from hetbench.core.metrics import Metric
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Scenario
from hetbench.views.caveats import NO_RANKS, UNRANKED, ranking_caveats, time_caveats
from hetbench.views.formats import Aside, Styled, Table
from hetbench.views.notes import cell_notes, data_notes, positive_classes, suite_note, variant_notes
from hetbench.views.numbers import mean_and_sd
from hetbench.views.words import averaged_over, marked_ids, printed_names, run_title, single_score, which_is_better

_PARTLY_FAILED = "†"
_MOST_ACROSS_A_PAGE = 5  # With more methods than this, LaTeX rotates their labels and shrinks each sd.


def brief_decimals(metric: Metric) -> int:
    """Return a number of decimals that lets a dozen columns fit on a page."""
    return 1 if metric.unit else metric.decimals


def row_name(board: Scoreboard, scenario: Scenario) -> str:
    has_several_sizes = len(board.run.spec(scenario).train_sizes) > 1
    return f"{scenario.dataset}, n = {scenario.n_train}" if has_several_sizes else scenario.dataset


def _number(value: float, decimals: int) -> str:
    return "–" if math.isnan(value) else f"{value:.{decimals}f}"


def _score(board: Scoreboard, method: MethodSpec, scenario: Scenario, is_best: bool, with_sd: bool) -> Styled:
    cell, decimals = board.cell(method, scenario), brief_decimals(board.metric_on(scenario))
    if board.ranks_last(method, scenario) or not board.can_rank(method, scenario):
        return Styled("–" if cell.status == "not run" else cell.status)
    text = mean_and_sd(board.score(method, scenario), cell.std if with_sd else math.nan, decimals)
    return Styled(text + _PARTLY_FAILED * bool(cell.failures), "bold" if is_best else None)


def league_table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    """Return the table of scores and ranks. For a paper it has labels and sds, which would not fit a terminal."""
    run, metric, methods, ranked = board.run, board.metric, board.methods, ranking(board)
    rows: list[list[str | Styled]] = []
    for scenario in board.scenarios:
        winners = board.winners(scenario)
        scores = [_score(board, m, scenario, m.id in winners, with_sd=for_a_paper) for m in methods]
        rows.append([row_name(board, scenario), *scores])

    ranks = {m.id: rank for m, rank in zip(ranked.methods, ranked.average, strict=True)} if ranked else {}
    means = [_number(board.mean(method, board.scenarios), brief_decimals(metric)) for method in methods]
    standing = [["Mean ratio" if board.mixes_units(board.scenarios) else "Mean", *means]]
    if len(board.competitors) > 1:
        wins = board.wins()
        standing.append(["Mean rank", *(_number(ranks.get(method.id, math.nan), 1) for method in methods)])
        standing.append(["Wins", *("–" if not method.competes else str(wins[method.id]) for method in methods)])
    standing.append(["Fit time, s", *(_seconds(board.median_seconds(method)) for method in methods)])

    spread = averaged_over(board)
    splits = f"{'mean ± sd' if for_a_paper else 'mean'} of {spread}" if spread else single_score(board)
    title = f"{run_title(run)}: {metric.title} ({splits}; {which_is_better(metric)})"
    names = printed_names(board) if for_a_paper else marked_ids(board)
    return Table(
        title,
        ["Data set", *names.values()],
        [rows, standing],
        _notes(board, list(ranks), names, for_a_paper),
        has_narrow_columns=not for_a_paper or len(methods) > _MOST_ACROSS_A_PAGE,
        key=f"{run.suite.name} {metric.name}",
    )


def _seconds(seconds: float) -> str:
    return _number(seconds, 3 if seconds < 0.01 else 2 if seconds < 0.1 else 1 if seconds < 100 else 0)


def _notes(board: Scoreboard, ranked: list[str], names: dict[str, str], for_a_paper: bool) -> list[str]:
    has_rivals = len(board.competitors) > 1
    of_ranks = "Rank 1 is the best. A win is a row's best score, shared or not. " if has_rivals else ""
    notes = [*suite_note(board.run), *variant_notes(board.methods, for_a_paper)]
    notes += [
        "Bold: a row's best." if for_a_paper and has_rivals else "",
        f"{of_ranks}The fit time is the median over the rows.",
    ]
    if board.mixes_units(board.scenarios):
        notes.append("Each row has its own units. The mean ratio is the geometric mean of the score over a row's best.")
    notes += [*time_caveats(board, names), *ranking_caveats(board, names)]
    if has_rivals and len(ranked) < len(board.competitors):
        notes.append(UNRANKED if ranked else NO_RANKS)
        notes.append(Aside(f"{spelled('focus', 'METHOD')} ranks a method on the data sets that it was run on."))
    cells = board.cells()
    if any(cell.failures for cell in cells):
        notes.append("In a mean, a failed split has the score of ignoring the features.")
    if any(0 < cell.failures < len(cell.rows) for cell in cells):
        notes.append(f"{_PARTLY_FAILED}: some splits failed.")
    if any(cell.status == "not run" for cell in cells):
        notes.append("–: not run.")
    notes += cell_notes(board, [cell for cell in cells if cell.status != "not run"], counts_splits=False)
    return [*filter(None, notes), *positive_classes(board, [board.metric]), *data_notes(board.run, board.scenarios)]
