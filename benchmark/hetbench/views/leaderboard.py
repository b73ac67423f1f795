"""The ranking of a run on many data sets: a row for each method, with its Elo, mean rank, wins and fit time."""

import math
from itertools import compress

from hetbench.analysis.scores.coverage import coverage
from hetbench.analysis.scores.elo import FEWEST_FOR_INTERVAL
from hetbench.analysis.scores.ranking import Ranking, ranking
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.messages import spelled
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.core.text import count
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.tabarena import ANCHOR, PublishedMethod
from hetbench.views.caveats import NO_RANKS, UNRANKED, Names, ranking_caveats, time_caveats
from hetbench.views.formats import Aside, Record, Styled, Table
from hetbench.views.numbers import brief_decimals, number_text
from hetbench.views.words import provenance, run_title

_LEADERS, _NEIGHBOURS = 3, 2  # An abridged ranking keeps this many from the top, and on each side of the focus.
_FIELDS = "mean_rank", "elo", "elo_low", "elo_high"
_LANDMARKS = (
    "AutoGluon 1.4 (best, 4h)",
    "REALMLP_GPU (tuned + ensemble)",
    "CAT (tuned + ensemble)",
    "CAT (default)",
    "XGB (default)",
    ANCHOR,
    "LR (default)",
)


def centre(board: Scoreboard, ranked: Ranking) -> MethodSpec:
    """Return the method that a ranking is about: the focus, or the user's best, or else the best that was fitted."""
    fitted = [method for method in ranked.methods if not isinstance(method, PublishedMethod)]
    in_focus = [method for method in ranked.methods if method.id == board.focus]
    return [*in_focus, *(method for method in fitted if not method.is_built_in), *fitted, *ranked.methods][0]


def shown_places(board: Scoreboard, ranked: Ranking) -> list[int]:
    """Return the positions in the ranking of the methods that are shown. Only published ones are ever hidden."""
    places = range(len(ranked.methods))
    if board.run.named_methods:
        return list(places)
    middle = ranked.methods.index(centre(board, ranked))
    fitted = [at for at in places if not isinstance(ranked.methods[at], PublishedMethod)]
    landmarks = [at for at in places if ranked.methods[at].label in _LANDMARKS]
    neighbours = [at for at in places if abs(at - middle) <= _NEIGHBOURS]
    return sorted({*places[:_LEADERS], *fitted, *landmarks, *neighbours})


def shown_methods(board: Scoreboard) -> list[MethodSpec]:
    """Return the scoreboard's methods in their own order, without those that an abridged ranking leaves out."""
    if (ranked := ranking(board)) is None:
        return board.methods
    places = shown_places(board, ranked)
    hidden = {method.id for at, method in enumerate(ranked.methods) if at not in places}
    return [method for method in board.methods if method.id not in hidden]


def abridgement(board: Scoreboard, names: Names) -> list[str]:
    """Say which methods are shown, if not all are."""
    ranked = ranking(board)
    if ranked is None or len(places := shown_places(board, ranked)) == len(ranked.methods):
        return []
    return [
        f"Of the {len(ranked.methods)} ranked methods, {len(places)} are shown: those of this run, the leaders, "
        f"the neighbours of {names[centre(board, ranked).id]}, and some landmarks.",
        Aside(f"CSV and JSON have them all, and so does {spelled('methods', 'all')}."),
    ]


def elo_note(ranked: Ranking) -> str:
    """Say how to read the Elo and its interval."""
    if len(ranked.datasets) == 1:
        return "There is no Elo for a single data set."
    anchor = f"{ANCHOR} is" if ranked.anchor else "the mean of the ranked methods is"
    text = f"Elo: a lead of 400 is odds of 10 to 1 of winning on a data set, and {anchor} set to 1000. "
    if len(ranked.datasets) < FEWEST_FOR_INTERVAL:
        return text + f"An interval needs {FEWEST_FOR_INTERVAL} data sets."
    return text + "An interval shows how far a method may move against the field, from a bootstrap over data sets."


def standing(board: Scoreboard, ranked: Ranking, names: Names) -> str:
    """Say in a sentence where the method at the centre of the ranking stands."""
    at = ranked.methods.index(method := centre(board, ranked))
    elo, low, high = (values[at] for values in ranked.elo)
    text = f"{names[method.id]} is number {place(ranked, at)} of {len(ranked.methods)}"
    text += "" if math.isnan(elo) else f", with an Elo of {elo:.0f}"
    text += "." if math.isnan(low) else f" (95% interval {low:.0f} to {high:.0f})."
    n_failed = coverage(board, method).n_failed
    return f"{text} It had failures on {count(n_failed, 'data set')}." if n_failed else text


def place(ranked: Ranking, position: int) -> int:
    """Return a method's place, from 1. Methods with the same mean rank share the better place."""
    return 1 + int((ranked.average < ranked.average[position]).sum())


def elo_cells(ranked: Ranking, position: int) -> list[str]:
    """Write the Elo of the method at this position, and its interval."""
    elo, low, high = (values[position] for values in ranked.elo)
    return [number_text(elo, 0), "–" if math.isnan(low) else f"{low:.0f} to {high:.0f}"]


def leaderboard_table(board: Scoreboard, names: Names) -> Table:
    """Return the table of the ranked methods, the best first, followed by those that have no rank."""
    ranked, wins = ranking(board), board.wins()

    def row(method: MethodSpec, number: str, rating: list[str]) -> list[str | Styled]:
        n_wins = str(wins[method.id]) if method.competes and len(board.competitors) > 1 else "–"
        name = Styled(names[method.id], "bold" if method.id == board.focus else None)
        return [number, name, *rating, n_wins, _mean(board, method), _seconds(board.median_seconds(method))]

    rows = []
    if ranked:
        for at in shown_places(board, ranked):
            rating = [*elo_cells(ranked, at), f"{ranked.average[at]:.1f}"]
            rows.append(row(ranked.methods[at], str(place(ranked, at)), rating))
    others = [row(m, "", ["–"] * 3) for m in board.methods if not (ranked and m in ranked.methods)]
    mean = "Mean ratio" if board.mixes_units(board.scenarios) else "Mean"
    header = ["", "Method", "Elo", "95% interval", "Mean rank", "Wins", mean, "Fit, s"]
    is_filled = [any(cell != "–" for cell in column) for column in zip(*rows, *others, strict=True)]
    n_datasets = len({scenario.dataset for scenario in board.scenarios})
    return Table(
        f"{run_title(board.run)}: methods by {board.metric.title} on {count(n_datasets, 'data set')}",
        list(compress(header, is_filled)),
        [[list(compress(cells, is_filled)) for cells in section] for section in (rows, others) if section],
        _notes(board, ranked, names),
        label_columns=2,
        key=f"ranking {board.run.suite.name} {board.metric.name}",
        summary=[standing(board, ranked, names)] if ranked else [],
    )


def _mean(board: Scoreboard, method: MethodSpec) -> str:
    """Write the method's mean score or ratio. TabArena's loss has neither, since it is of three kinds."""
    if board.metric.name == TABARENA_LOSS or (board.metric.is_cost and not method.competes):
        return "–"
    decimals = 2 if board.mixes_units(board.scenarios) else brief_decimals(board.metric_on(board.scenarios[0]))
    return number_text(board.mean(method, board.scenarios), decimals)


def _seconds(seconds: float) -> str:
    return number_text(seconds, 3 if seconds < 0.01 else 2 if seconds < 0.1 else 1 if seconds < 100 else 0)


def _notes(board: Scoreboard, ranked: Ranking | None, names: Names) -> list[str]:
    notes = [*abridgement(board, names), elo_note(ranked)] if ranked else []
    has_rivals = len(board.competitors) > 1
    of_ranks = "Rank 1 is the best. A win is the best score on a data set, shared or not. " if has_rivals else ""
    notes.append(f"{of_ranks}The fit time is the median over the data sets.")
    if board.mixes_units(board.scenarios) and board.metric.name != TABARENA_LOSS:
        notes.append("The mean ratio is the geometric mean of a method's score over the best one on each data set.")
    notes += [*time_caveats(board, names), *ranking_caveats(board, names)]
    if has_rivals and len(ranked.methods if ranked else ()) < len(board.competitors):
        notes.append(UNRANKED if ranked else NO_RANKS)
        notes.append(Aside(f"{spelled('focus', 'METHOD')} ranks a method on the data sets that it was run on."))
    if any(cell.failures for cell in board.cells()) and not board.metric.is_cost and board.metric.name != TABARENA_LOSS:
        notes.append("In a mean, a failed split has the score of ignoring the features.")
    return notes


def ratings(board: Scoreboard) -> dict[str, Record]:
    """Return the mean rank, the Elo and the source of every method, by id. One that has no rank gets NaN."""
    ranked = ranking(board)
    columns = zip(ranked.methods, ranked.average, *ranked.elo, strict=True) if ranked else ()
    numbers = {method.id: map(float, values) for method, *values in columns}
    return {
        method.id: dict(zip(_FIELDS, numbers.get(method.id, [math.nan] * 4), strict=True)) | provenance(method)
        for method in (*board.run.suite.methods, *board.published)
    }


def ranking_records(board: Scoreboard) -> list[Record]:
    """Return a record for each ranked method, the best first."""
    if (ranked := ranking(board)) is None:
        return []
    wins, rated = board.wins(), ratings(board)
    return [
        {"method": method.id, "metric": board.metric.name, "datasets": len(ranked.datasets), "wins": wins[method.id]}
        | dict(rated[method.id])
        for method in ranked.methods
    ]
