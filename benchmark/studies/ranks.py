"""Ranks the built-in methods on the stored collections, for the verdict's recommendation."""

import json
from collections import defaultdict
from statistics import fmean

from hetbench.analysis.scores.ranking import ranking
from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.verdict.preference import RANKS_FILE, built_in_id
from hetbench.core.metrics import TaskName
from studies.findings import stored

COLLECTIONS = "wide", "small", "numeric", "extended-multilabel"


def mean_ranks() -> dict[str, dict[str, float]]:
    """Return each method's mean rank by the verdict's metric, for each task, with the best method first.

    The collections have different numbers of methods, so a rank is scaled to run from 0 (first) to 1 (last).
    """
    found: dict[TaskName, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in map(stored, COLLECTIONS):
        for scenario in run.scenarios:
            task = run.task(scenario)
            methods = [method for method in run.suite.methods if built_in_id(method, task.name) == method.id]
            ranked = ranking(Scoreboard(run, task.metric(task.verdict_metric), [scenario], methods))
            assert ranked is not None
            for method, rank in zip(ranked.methods, ranked.average, strict=True):
                found[task.name][method.id].append((rank - 1) / (len(ranked.methods) - 1))
    means = {task: {id: round(fmean(own), 3) for id, own in ranks.items()} for task, ranks in found.items()}
    return {task: dict(sorted(own.items(), key=lambda item: item[1])) for task, own in means.items()}


def write() -> None:
    RANKS_FILE.write_text(json.dumps(mean_ranks(), indent=2) + "\n", encoding="utf-8")
