"""Which methods have done best on other data, for choosing among those that a user's data cannot tell apart."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hetbench.core.metrics import TaskName
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec

# For each task, each method's mean rank on the stored collections, from 0 (first) to 1 (last). `make docs` writes it.
RANKS_FILE = Path(__file__).with_name("stored_ranks.json")


@cache
def stored_ranks() -> dict[str, dict[str, float]]:
    return json.loads(RANKS_FILE.read_bytes())


def built_in_id(method: MethodSpec, task: TaskName) -> str | None:
    """Return the id of the built-in method that has exactly this method's settings, or None if they were changed."""
    built_in = catalogue.methods().get(method.base or method.id)
    if built_in is None or method.is_object:
        return None
    return built_in.id if built_in.for_task(task).settings == method.for_task(task).settings else None


def by_stored_rank(methods: Iterable[MethodSpec], task: TaskName) -> list[str]:
    """Return the ids of those methods that have a rank on the stored collections, the best first."""
    known = stored_ranks()[task]
    ranks = {method.id: known[id] for method in methods if (id := built_in_id(method, task)) in known}
    return sorted(ranks, key=ranks.__getitem__)
