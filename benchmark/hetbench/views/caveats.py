"""The sentences that go with every table and figure that ranks methods, and with every fit time."""

from collections.abc import Collection, Iterator, Mapping

from hetbench.analysis.scores.coverage import coverage, developed_on
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.core.text import count, listed

Names = Mapping[str, str]  # what each method is called, by id

UNRANKED = "A method is ranked only if it has a score or a failure on every data set."
NO_RANKS = "There are no ranks, because fewer than two methods have a score or a failure on every data set."


def ranking_caveats(board: Scoreboard, names: Names) -> list[str]:
    """Say which methods failed or were not run, what was left out, and what was developed on this data."""
    return [*_failures(board, names), *_not_run(board, names), *selection_caveats(board, names)]


def selection_caveats(board: Scoreboard, names: Names) -> list[str]:
    """Give only the caveats that a table of cells cannot show by itself."""
    return [*_left_out(board, names), *_development(board, names)]


def _share(board: Scoreboard, datasets: Collection[str]) -> str:
    """Say on how many of the scoreboard's data sets something happened, such as "3 of 14 data sets"."""
    n_datasets = len({scenario.dataset for scenario in board.scenarios})
    return f"{len(datasets)} of {n_datasets} data sets" if n_datasets > 1 else "this data set"


def _failures(board: Scoreboard, names: Names) -> Iterator[str]:
    found = {names[method.id]: coverage(board, method) for method in board.competitors}
    if wholly := [f"{name} on {_share(board, own.failed)}" for name, own in found.items() if own.failed]:
        yield f"Failed, and so ranked last there: {listed(wholly)}."
    if partly := [f"{name} on {_share(board, own.partly_failed)}" for name, own in found.items() if own.partly_failed]:
        yield f"Failed on some splits, which get the score of ignoring the features: {listed(partly)}."


def _not_run(board: Scoreboard, names: Names) -> Iterator[str]:
    found = {names[method.id]: coverage(board, method) for method in board.competitors}
    reasons = {
        "Not run on {}: {}.": {name: own.not_run for name, own in found.items()},
        f"No {board.metric.name} on {{}}: {{}}.": {name: own.without_score for name, own in found.items()},
    }
    for text, by_name in reasons.items():
        by_share: dict[str, list[str]] = {}
        for name, datasets in by_name.items():
            if datasets:
                by_share.setdefault(_share(board, datasets), []).append(name)
        yield from (text.format(share, listed(whose)) for share, whose in by_share.items())


def _left_out(board: Scoreboard, names: Names) -> Iterator[str]:
    methods, datasets, focus, without_focus = board.run.left_out
    if without_focus and focus in names:
        yield f"Left out, as {names[focus]} was not run on them: {_counted(without_focus, 'data set')}."
    if parts := [_counted(some, noun) for some, noun in ((datasets, "data set"), (methods, "method")) if some]:
        yield f"Left out of this selection from the run: {' and '.join(parts)}."


def _counted(items: Collection[str], noun: str) -> str:
    return f"{count(len(items), noun)} ({listed(items, 4)})"


def _development(board: Scoreboard, names: Names) -> Iterator[str]:
    for method in board.competitors if len(board.competitors) > 1 else ():
        if datasets := developed_on(board, method):
            yield f"{names[method.id]} was developed on {_share(board, datasets)}, which flatters it."


def time_caveats(board: Scoreboard, names: Names) -> list[str]:
    """Name the methods whose fit times are withheld, because they are from another processor than the rest."""
    others = [names[method.id] for method in board.methods if method not in board.timed]
    if not others:
        return []
    if not board.timed:
        return ["No fit times are shown, because each method was timed on several processors."]
    return [f"Fit times from another processor cannot be compared, so none is shown for {listed(others)}."]
