"""What a reader must know before trusting a ranking: where a method failed, was not run, or was developed."""

from functools import cache
from typing import NamedTuple

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.scores.variants import COLLECTIONS
from hetbench.experiment.plan.data_entries import members_of
from hetbench.experiment.plan.suite import MethodSpec

_AUTO_ESTIMATORS = ("AutoHetBoostClassifier", "AutoHetBoostRegressor")

# The built-in data sets whose scores guided the design of earlier versions of hetboost-auto.
AUTO_DEVELOPMENT_DATA = frozenset(
    {"mice", "mice-by-animal", "musk", "musk-by-molecule", "birds", "emotions", "flags", "scene", "yeast"}
    | {"allaml", "colon", "tox-171", "glioma", "nci9", "lung", "madelon", "basehock", "micromass"}
    | {"sonar", "ionosphere", "credit-approval", "diabetes", "glass", "heart", "arrhythmia", "soybean"}
    | {"contraceptive", "biodegradation", "hill-valley"}
    | {"riboflavin", "gasoline", "eye", "permeability", "chemical-yield", "concrete", "sacramento", "auto-mpg", "servo"}
    # It was developed on other copies of these.
    | {"tabarena-diabetes", "tabarena-qsar-biodeg", "tabarena-concrete", "tabarena-credit-g"}
)
# Its latest version was developed on resplits of the training rows of these.
AUTO_DEVELOPMENT_TASKS = frozenset(
    f"tabarena-{name}"
    for name in {"airfoil", "anneal", "bank-marketing", "bankruptcy", "churn", "credit-card", "credit-g", "diamonds"}
    | {"fish-toxicity", "fitness-club", "heloc", "hr-analytics", "insurance", "jm1", "phishing", "protein"}
    | {"seismic-bumps", "shipping", "shoppers", "splice", "students", "diabetes", "qsar-biodeg", "concrete"}
)


class Coverage(NamedTuple):
    """The data sets of a scoreboard on which one method has less than a full result, by name."""

    failed: set[str]  # it ranks last there
    partly_failed: set[str]  # its failed splits get the dummy's score
    not_run: set[str]
    without_score: set[str]  # the method or the metric does not apply

    @property
    def n_failed(self) -> int:
        return len(self.failed | self.partly_failed)


def coverage(board: Scoreboard, method: MethodSpec) -> Coverage:
    """Return the data sets on which the method failed, was not run or has no score."""
    found = Coverage(set(), set(), set(), set())
    for scenario in board.scenarios:
        cell = board.cell(method, scenario)
        if not cell.rows:
            found.not_run.add(scenario.dataset)
        elif board.ranks_last(method, scenario):
            found.failed.add(scenario.dataset)
        elif cell.failures:
            found.partly_failed.add(scenario.dataset)
        elif cell.status != "ok":
            found.without_score.add(scenario.dataset)
    return found


class Development(NamedTuple):
    """The data sets of a scoreboard that are known to have guided a method's design, by name."""

    earlier: set[str]  # earlier versions were developed on all their rows
    latest: set[str]  # the latest version was developed on resplits of their training rows
    checked: set[str]  # the latest version was checked on other splits of them


def development(board: Scoreboard, method: MethodSpec) -> Development:
    """Return the data sets that guided the method's design. That is known only of hetboost-auto."""
    if not (method.module.partition(".")[0] == "hetbench" and method.estimator.endswith(_AUTO_ESTIMATORS)):
        return Development(set(), set(), set())
    built_in = [scenario for scenario in board.scenarios if not board.run.spec(scenario).file]
    tried = {scenario.dataset for scenario in built_in if board.can_rank(method, scenario)}
    return Development(tried & AUTO_DEVELOPMENT_DATA, tried & AUTO_DEVELOPMENT_TASKS, tried & _in_collections())


@cache
def _in_collections() -> set[str]:
    return {name for collection in COLLECTIONS for name in members_of(collection)}
