"""The commands that are worth trying once a run is saved."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from hetbench.analysis.gating.paper import has_only_printed_scenarios
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.experiment.store.run import Run
from hetbench.views.paper import agreement
from hetbench.views.preparations import preparation_advice


def next_steps(run: Run, folder: Path) -> Iterator[str]:
    """Yield a line for each command that suits this run, after its agreement with the paper if that applies."""
    typed, boards, specs = shlex.quote(folder.as_posix()), scoreboards(run), run.suite.datasets
    if any(board.is_as_in_the_paper for board in boards) and (matches := agreement(run)):
        yield matches
        yield f"To see your numbers beside the printed ones: hetbench compare {typed} --paper"
    if any(board.has_many_datasets for board in boards) and any(spec.file for spec in specs):
        yield f"For a verdict on each data set: hetbench verdict {typed}"
    yield from preparation_advice(run)
    curves = []
    if any(method.swept for method in run.suite.methods):
        curves.append("the sweep")
    if any(len(spec.train_sizes) > 1 for spec in specs) and not all(map(has_only_printed_scenarios, boards)):
        curves.append("the learning curve")
    if curves:
        yield f"To draw {' and '.join(curves)}: hetbench report {typed}"
