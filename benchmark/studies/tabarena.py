"""The stored run on TabArena's tasks, as tables for the README and the docs."""

from dataclasses import replace

from hetbench.analysis.scores.pairwise import focused_scoreboards
from hetbench.analysis.scores.ranking import ranking
from hetbench.experiment.store import tabarena
from hetbench.views.formats import Aside, Table
from hetbench.views.leaderboard import elo_cells, leaderboard_table, place
from hetbench.views.pairwise import focus_table
from hetbench.views.words import marked_ids
from studies.findings import AUTO, stored

_IN_BRIEF = "TA-TABPFN-3 (default)", "AutoGluon 1.4 (best, 4h)", "CAT (tuned + ensemble)", "CAT (default)"


def leaderboard() -> Table:
    """Return the ranking as `hetbench show --focus` prints it, with the outcome of the tests."""
    ((board, focus),) = focused_scoreboards(stored("tabarena"), AUTO, None)
    table = leaderboard_table(board, marked_ids(board))
    notes = [note for note in table.notes if not isinstance(note, Aside)]
    notes.append(f"Fit times are for one core of {board.run.description.processor}.")
    return replace(
        table, title="", summary=[*table.summary, *focus_table(board, focus).summary], notes=[" ".join(notes)]
    )


def brief() -> Table:
    """Return the Elo of our methods and of a few published ones."""
    ((board, _),) = focused_scoreboards(stored("tabarena"), AUTO, None)
    ranked, names = ranking(board), marked_ids(board)
    assert ranked is not None
    shown = {*_IN_BRIEF, tabarena.ANCHOR, *(method.id for method in board.fitted)}
    rows = [
        [str(place(ranked, at)), names[method.id], *elo_cells(ranked, at)]
        for at, method in enumerate(ranked.methods)
        if method.id in shown
    ]
    note = (
        f"This is {len(board.scenarios)} of TabArena's {tabarena.n_tasks()} tasks on one split, and not its official "
        f"leaderboard. Published rows are from {tabarena.SOURCE}."
    )
    return Table("", [f"Of {len(ranked.methods)}", "Method", "Elo", "95% interval"], [rows], [note], label_columns=2)
