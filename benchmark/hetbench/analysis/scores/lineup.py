"""Which methods a run is shown with: published ones are added, and the variants of the paper's booster set aside.

The gate, the verdict and the studies use `scoreboards`, which have the run's own methods and no others.
"""

from dataclasses import replace

from hetbench.analysis.scores.scoreboard import Scoreboard, scoreboards
from hetbench.analysis.scores.variants import booster_variants
from hetbench.core.errors import InputError
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.experiment.store import tabarena
from hetbench.experiment.store.run import Run


def shown_boards(run: Run, metric: str | None = None) -> list[Scoreboard]:
    """Return the scoreboards that tables and figures show. The data sets with published rows have one of their own."""
    boards = [part for board in scoreboards(run, metric) for part in _divided(board)]
    if len(boards) > 1 and any(board.published for board in boards):
        boards = list(map(_without_absent_methods, boards))
    return [_comparable(_with_one_booster(board)) for board in boards]


def _divided(board: Scoreboard) -> list[Scoreboard]:
    run = board.run
    same = [s for s in board.scenarios if board.metric.name == TABARENA_LOSS and tabarena.task_of(run, s)]
    # Tasks on which only published methods compete are left out, so that a run of classifiers alone is ranked too.
    tried = [s for s in same if any(board.can_rank(method, s) for method in board.competitors)] or same
    if not (published := tabarena.published_methods(run, tried)):
        return [board]
    methods = [*board.methods, *published]
    if run.named_methods:
        methods.sort(key=lambda method: run.named_methods.index(method.id))
    untried = tuple(scenario.dataset for scenario in same if scenario not in tried)
    part = replace(run, left_out=run.left_out._replace(datasets=run.left_out.datasets + untried))
    others = [scenario for scenario in board.scenarios if scenario not in same]
    boards = replace(board, run=part, scenarios=tried, methods=methods), replace(board, scenarios=others)
    return [board for board in boards if board.scenarios]


def _without_absent_methods(board: Scoreboard) -> Scoreboard:
    """Drop the methods that came with another collection in a merge, and have no trial on this one."""
    return replace(board, methods=[m for m in board.methods if any(board.cell(m, s).rows for s in board.scenarios)])


def _with_one_booster(board: Scoreboard) -> Scoreboard:
    if board.run.named_methods or not board.has_many_datasets:
        return board
    ids = booster_variants(board.run) - {board.focus}
    variants = [method for method in board.methods if method.id in ids]
    return replace(board, methods=[method for method in board.methods if method not in variants], variants=variants)


def _comparable(board: Scoreboard) -> Scoreboard:
    """Leave out of a table of times the methods that were timed on another processor."""
    if not board.metric.is_time:
        return board
    if not board.timed:
        problem = "Each method was timed on several processors, so their times cannot be compared."
        raise InputError("several-processors", problem, "Run the methods on one machine.")
    processor = board.run.processor(board.timed[0].id, board.scenarios)
    variants = [method for method in board.variants if board.run.processor(method.id, board.scenarios) == processor]
    untimed = [method for method in board.methods if method not in board.timed]
    return replace(board, methods=board.timed, variants=variants, untimed=untimed)
