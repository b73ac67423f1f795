"""The sentences that go with every table and figure that ranks methods, and with every fit time."""

from collections.abc import Collection, Iterator, Mapping

from hetbench.analysis.scores.coverage import coverage, development
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.scores.variants import is_papers_booster
from hetbench.core.messages import spelled
from hetbench.core.metrics import TABARENA_LOSS
from hetbench.core.text import count, listed
from hetbench.data import builtin
from hetbench.experiment.store import tabarena
from hetbench.experiment.store.run import Scenario
from hetbench.views.formats import Aside

Names = Mapping[str, str]  # what each method is called, by id

UNRANKED = "A method is ranked only if it has a score or a failure on every data set."
NO_RANKS = "There are no ranks, because fewer than two methods have a score or a failure on every data set."


def ranking_caveats(board: Scoreboard, names: Names) -> list[str]:
    """Say which methods failed or were not run, what was left out, and what was developed on this data."""
    return [*_failures(board, names), *_not_run(board, names), *_guessed(board), *selection_caveats(board, names)]


def selection_caveats(board: Scoreboard, names: Names) -> list[str]:
    """Give only the caveats that a table of cells cannot show by itself."""
    return [*_published(board), *_left_out(board, names), *_set_aside(board, names), *_development(board, names)]


def _published(board: Scoreboard) -> Iterator[str]:
    if board.published:
        yield (
            f"Published rows are from {tabarena.SOURCE}, and were not fitted here. This is {len(board.scenarios)} of "
            f"its {tabarena.n_tasks()} tasks on one split, and not its official leaderboard."
        )
        if any(method.imputed for method in board.published):
            yield f"Where a published method could not run, its loss is imputed as that of {tabarena.ANCHOR}."
    elif any(_lacks_published_rows(board, scenario) for scenario in board.scenarios):
        yield Aside(f"TabArena's published rows appear only by {TABARENA_LOSS}, on its own split at full size.")


def _lacks_published_rows(board: Scoreboard, scenario: Scenario) -> bool:
    """Return whether this is one of TabArena's tasks, but with a metric or a split that it did not publish."""
    is_task = not board.run.spec(scenario).file and builtin.usual_metric([scenario.dataset]) == TABARENA_LOSS
    return is_task and not (board.metric.name == TABARENA_LOSS and tabarena.task_of(board.run, scenario))


def _guessed(board: Scoreboard) -> Iterator[str]:
    if datasets := dict.fromkeys(scenario.dataset for scenario in board.guessed):
        yield f"No method beats the dummy on {listed(datasets)}. Ranks there still count, and are mostly chance."


def _set_aside(board: Scoreboard, names: Names) -> Iterator[str]:
    if board.variants:
        kept = [names[method.id] for method in board.methods if is_papers_booster(method)]
        shown = f" It is shown as {listed(kept)}." if kept else ""
        yield f"Left out of the ranking: {count(len(board.variants), 'variant')} of the paper's booster.{shown}"
        yield Aside(f"{spelled('methods', 'all')} adds {listed(method.id for method in board.variants)}.")
    if board.untimed:
        yield f"Left out, having been timed on another processor: {listed(names[m.id] for m in board.untimed)}."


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
        name, (earlier, latest, checked) = names[method.id], development(board, method)
        if latest:
            share = _share(board, latest)
            yield f"{name} was developed on resplits of the training rows of {share}, which flatters it."
        if earlier and latest:
            yield f"Earlier versions were developed on copies of {_share(board, earlier)}, test rows included."
        elif earlier:
            yield f"{name} was developed on {_share(board, earlier)}, which flatters it."
        if checked:
            yield f"The latest version of {name} was checked on other splits of {_share(board, checked)}."


def time_caveats(board: Scoreboard, names: Names) -> list[str]:
    """Name the methods whose fit times are withheld, because they are from another processor than the rest."""
    others = [names[method.id] for method in board.fitted if method not in board.timed]
    if not others:
        return []
    if not board.timed:
        return ["No fit times are shown, because each method was timed on several processors."]
    return [f"Fit times from another processor cannot be compared, so none is shown for {listed(others)}."]
