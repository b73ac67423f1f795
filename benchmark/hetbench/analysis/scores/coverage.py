"""What a reader must know before trusting a ranking: where a method failed, was not run, or was developed."""

from typing import NamedTuple

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.experiment.plan.suite import MethodSpec

_AUTO_ESTIMATORS = ("AutoHetBoostClassifier", "AutoHetBoostRegressor")

# The built-in data sets whose scores guided the design of hetboost-auto.
AUTO_DEVELOPMENT_DATA = frozenset(
    {"mice", "mice-by-animal", "musk", "musk-by-molecule", "birds", "emotions", "flags", "scene", "yeast"}
    | {"allaml", "colon", "tox-171", "glioma", "nci9", "lung", "madelon", "basehock", "micromass"}
    | {"sonar", "ionosphere", "credit-approval", "diabetes", "glass", "heart", "arrhythmia", "soybean"}
    | {"contraceptive", "biodegradation", "hill-valley"}
    | {"riboflavin", "gasoline", "eye", "permeability", "chemical-yield", "concrete", "sacramento", "auto-mpg", "servo"}
    # These have the rows of diabetes, biodegradation and concrete.
    | {"tabarena-diabetes", "tabarena-qsar-biodeg", "tabarena-concrete"}
)
# It was developed on these too, but only on splits of their training rows.
AUTO_DEVELOPMENT_TASKS = frozenset(
    f"tabarena-{name}"
    for name in {"airfoil", "anneal", "bank-marketing", "bankruptcy", "churn", "credit-card", "credit-g", "diamonds"}
    | {"fish-toxicity", "fitness-club", "heloc", "hr-analytics", "insurance", "jm1", "phishing", "protein"}
    | {"seismic-bumps", "shipping", "shoppers", "splice", "students"}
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


def developed_on(board: Scoreboard, method: MethodSpec) -> set[str]:
    """Return the data sets of the scoreboard that are known to have guided the method's design."""
    if not (method.module.partition(".")[0] == "hetbench" and method.estimator.endswith(_AUTO_ESTIMATORS)):
        return set()
    built_in = [scenario for scenario in board.scenarios if not board.run.spec(scenario).file]
    tried = {scenario.dataset for scenario in built_in if board.can_rank(method, scenario)}
    return tried & (AUTO_DEVELOPMENT_DATA | AUTO_DEVELOPMENT_TASKS)
