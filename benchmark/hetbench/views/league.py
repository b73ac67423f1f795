"""The scores of a run on many data sets: a row for each data set, and a column for each method."""

import math
from dataclasses import replace

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Scenario
from hetbench.experiment.store.tabarena import ANCHOR, PublishedMethod
from hetbench.views.caveats import selection_caveats
from hetbench.views.formats import Styled, Table
from hetbench.views.leaderboard import shown_methods
from hetbench.views.notes import cell_notes, data_notes, positive_classes, suite_note, variant_notes
from hetbench.views.numbers import brief_decimals, mean_and_sd
from hetbench.views.words import (
    GUESSED,
    averaged_over,
    marked_ids,
    printed_names,
    run_title,
    single_score,
    which_is_better,
)

_PARTLY_FAILED, _IMPUTED = "†", "§"
_FEW = 5  # With more methods than this, LaTeX rotates their labels, and has an sd only if the user named them.
_ACROSS_A_PAGE = 88  # LaTeX divides a table of more characters than this, which it would shrink below about 8 points.


def row_name(board: Scoreboard, scenario: Scenario) -> str:
    has_several_sizes = len(board.run.spec(scenario).train_sizes) > 1
    name = f"{scenario.dataset}, n = {scenario.n_train}" if has_several_sizes else scenario.dataset
    return f"{name} {GUESSED}" if scenario in board.guessed else name


def _score(board: Scoreboard, method: MethodSpec, scenario: Scenario, is_best: bool, with_sd: bool) -> Styled:
    cell, decimals = board.cell(method, scenario), brief_decimals(board.metric_on(scenario))
    if board.ranks_last(method, scenario) or not board.can_rank(method, scenario):
        return Styled("–" if cell.status == "not run" else cell.status)
    text = mean_and_sd(board.score(method, scenario), cell.std if with_sd else math.nan, decimals)
    is_imputed = isinstance(method, PublishedMethod) and scenario.dataset in method.imputed
    return Styled(text + _PARTLY_FAILED * bool(cell.failures) + _IMPUTED * is_imputed, "bold" if is_best else None)


def league_table(board: Scoreboard, for_a_paper: bool = False) -> Table:
    """Return the table of scores. Unless the user named some, one column stands for all the published methods."""
    run, metric = board.run, board.metric
    pooled = [] if run.named_methods else [method for method in board.published if method.id != board.focus]
    methods = [method for method in shown_methods(board) if method not in pooled]
    is_roomy = for_a_paper and len(methods) + bool(pooled) <= _FEW
    with_sd = is_roomy or (for_a_paper and bool(run.named_methods))
    rows: list[list[str | Styled]] = []
    for scenario in board.scenarios:
        winners = board.winners(scenario)
        best = [min(pooled, key=lambda method: method.losses[scenario.dataset])] if pooled else []
        scores = [_score(board, m, scenario, m.id in winners, with_sd) for m in (*methods, *best)]
        rows.append([row_name(board, scenario), *scores])

    spread = averaged_over(board)
    splits = f"{'mean ± sd' if with_sd else 'mean'} of {spread}" if spread else single_score(board)
    names = printed_names(board) if for_a_paper else marked_ids(board)
    return Table(
        f"{run_title(run)}: {metric.title} ({splits}; {which_is_better(metric)})",
        ["Data set", *(names[method.id] for method in methods), *["best published"] * bool(pooled)],
        [rows],
        _notes(board, methods, for_a_paper) + (selection_caveats(board, names) if for_a_paper else []),
        has_narrow_columns=not is_roomy,
        key=f"{run.suite.name} {metric.name}",
    )


def in_page_widths(table: Table) -> list[Table]:
    """Divide a table of scores into as few tables as fit across a page, with about as many methods in each."""
    (rows,) = table.sections
    label_width, *widths = (max(map(len, column)) + 1 for column in zip(*table.written(str)[0], strict=True))
    n_tables = math.ceil(sum(widths) / max(_ACROSS_A_PAGE - label_width, _ACROSS_A_PAGE / 2))
    size, parts = math.ceil(len(widths) / n_tables), []
    for start in range(1, len(table.header), size):
        header, *cut = ([row[0], *row[start : start + size]] for row in (table.header, *rows))
        part = replace(table, header=list(map(str, header)), sections=[cut])
        parts.append(part if start == 1 else replace(part, title=f"{table.title}, continued", notes=()))
    return parts


def _notes(board: Scoreboard, methods: list[MethodSpec], for_a_paper: bool) -> list[str]:
    notes = [*suite_note(board.run), *variant_notes(methods, for_a_paper)]
    if for_a_paper and len(board.competitors) > 1:
        notes.append("Bold: a row's best.")
    if board.metric.name == TABARENA_LOSS:
        notes.append("The loss is 1 − AUC for two classes, log loss for more, and RMSE for regression.")
    elif board.mixes_units(board.scenarios) and not board.metric.is_cost:
        notes.append("Each row has its own units.")
    if board.guessed:
        notes.append(f"{GUESSED}: no method beats the dummy by two standard errors, so none wins.")
    if any(method.imputed for method in board.published if method in methods):
        notes.append(f"{_IMPUTED}: imputed, with the loss of {ANCHOR}.")
    cells = [board.cell(method, scenario) for method in methods for scenario in board.scenarios]
    if any(0 < cell.failures < len(cell.rows) for cell in cells):
        notes.append(f"{_PARTLY_FAILED}: some splits failed, and have the score of ignoring the features.")
    if any(cell.status == "not run" for cell in cells):
        notes.append("–: not run.")
    notes += cell_notes(board, [cell for cell in cells if cell.status != "not run"], counts_splits=False)
    return [*notes, *positive_classes(board, [board.metric]), *data_notes(board.run, board.scenarios)]
