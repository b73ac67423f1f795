"""The table of a run on many data sets: these down, methods across, and under them each method's standing."""

import math

from hetbench.analysis.ranking import ranking
from hetbench.analysis.scoreboard import Scoreboard
from hetbench.core.metrics import Metric
from hetbench.experiment.store.run import Cell, Scenario
from hetbench.views.formats import Styled, Table
from hetbench.views.notes import cautions, data_notes, positive_classes, time_caution, variant_notes
from hetbench.views.words import averaged_over, marked_ids, mean_and_sd, printed_names, run_title, which_is_better

_MOST_ACROSS_A_PAGE = 5  # methods, with their labels level and each sd at full size


def brief_decimals(metric: Metric) -> int:
    """So that a dozen columns fit a page."""
    return 1 if "%" in metric.title else metric.decimals


def row_name(board: Scoreboard, scenario: Scenario) -> str:
    has_several_sizes = len(board.run.spec(scenario).train_sizes) > 1
    return f"{scenario.dataset}, n = {scenario.n_train}" if has_several_sizes else scenario.dataset


def _number(value: float, decimals: int) -> str:
    return "–" if math.isnan(value) else f"{value:.{decimals}f}"


def _score(cell: Cell, decimals: int, is_best: bool, with_sd: bool) -> Styled:
    if cell.status != "ok":
        return Styled("–" if cell.status == "not run" else cell.status)
    return Styled(mean_and_sd(cell.mean, cell.std if with_sd else math.nan, decimals), "bold" if is_best else None)


def league_table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    """A paper gets labels and each sd, for which a terminal has no room."""
    run, metric, methods, ranked = board.run, board.metric, board.methods, ranking(board)
    rows: list[list[str | Styled]] = []
    for scenario in board.scenarios:
        winners, decimals = board.winners(scenario), brief_decimals(board.metric_on(scenario))
        scores = [_score(board.cell(m, scenario), decimals, m.id in winners, with_sd=for_a_paper) for m in methods]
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
    splits = f"{'mean ± sd' if for_a_paper else 'mean'} of {spread}" if spread else "one split"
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
    of_times = "The fit time is the median over the rows"
    if for_a_paper and time_caution(board.run):
        of_times += ", and was not measured on one machine"
    notes = [board.run.suite.note, *variant_notes(board.methods, names if for_a_paper else None)]
    notes += ["Bold: a row's best." if for_a_paper and has_rivals else "", f"{of_ranks}{of_times}."]
    if board.mixes_units(board.scenarios):
        notes.append("Each row has its own units. The mean ratio is the geometric mean of the score over a row's best.")
    notes.append(time_caution(board.run))
    unranked = [names[method.id] for method in board.competitors if method.id not in ranked]
    if unranked and has_rivals:
        notes.append(
            f"Not ranked, for want of a score on every data set: {', '.join(unranked)}. "
            "`--focus METHOD` ranks one on those that it has."
        )
    cells = board.cells()
    if any(cell.status == "not run" for cell in cells):
        notes.append("–: not run.")
    notes += cautions(board, [cell for cell in cells if cell.status != "not run"], marks_gaps=False)
    return [*filter(None, notes), *positive_classes(board, [board.metric]), *data_notes(board.run, board.scenarios)]
