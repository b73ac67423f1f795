"""What a run says about a user's data: is there signal, which method to use, and what to expect of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from hetbench.analysis.resampling import Estimate, estimate
from hetbench.analysis.scoreboard import TIE
from hetbench.analysis.statistics import ALPHA
from hetbench.core.errors import InputError
from hetbench.core.metrics import Metric, Predictions
from hetbench.experiment.store.predictions import HeldOut, held_out
from hetbench.experiment.store.run import Cell, Run, Scenario

CHANCE_AUC = 0.5
FEWEST_SHUFFLES = math.ceil(1 / ALPHA) - 1  # with fewer, the exact test can never be significant


@dataclass(frozen=True)
class Verdict:
    """On one scenario of a run's table."""

    scenario: Scenario
    metric: Metric  # that chose the method
    method: str
    score: Estimate
    chance: float  # what ignoring the features scores by that metric
    auc_metric: Metric
    auc: Estimate  # of the method with the best AUC, which need not be the chosen one
    n_shuffles: int
    n_shuffles_as_good: int

    @property
    def p(self) -> float:
        """Of the exact test."""
        return (self.n_shuffles_as_good + 1) / (self.n_shuffles + 1) if self.n_shuffles else math.nan

    @property
    def beats_chance(self) -> bool:
        return self.p <= ALPHA if self.n_shuffles >= FEWEST_SHUFFLES else self.auc.low > CHANCE_AUC


@dataclass(frozen=True)
class NoVerdict:
    scenario: Scenario
    reason: str


def deciding_metric(run: Run, scenario: Scenario) -> Metric:
    return run.task(scenario).metric(run.suite.optimise or "auc")


def _competitors(run: Run, scenario: Scenario, metric: Metric) -> dict[str, Cell]:
    """By id. A method that ignores the features, or has a failed trial, cannot win."""
    cells = {
        method.id: run.cell(method.id, scenario, metric.name) for method in run.suite.methods if not method.is_floor
    }
    if competitors := {id: cell for id, cell in cells.items() if cell.status == "ok"}:
        return competitors
    problem = f"No method that uses the features has a score ({metric.title}) on {scenario.dataset}."
    if any(cell.failures for cell in cells.values()):
        raise InputError(f"{problem} One with a failed trial does not count, and trials.csv has the cause.")
    raise InputError(f"{problem} Run one that has, with --methods.")


def _best(cells: dict[str, Cell], metric: Metric) -> str:
    return (min if metric.lower_is_better else max)(cells, key=lambda id: cells[id].mean)


def winner(run: Run, scenario: Scenario) -> str:
    """The id of the method with the best mean."""
    metric = deciding_metric(run, scenario)
    return _best(_competitors(run, scenario, metric), metric)


def judge(run: Run, scenario: Scenario, predictions: HeldOut) -> Verdict:
    def estimated(metric: Metric) -> Estimate:
        cells = _competitors(run, scenario, metric)
        best = _best(cells, metric)
        splits = [predictions.splits[rep] for rep in cells[best].by_rep]
        scores = {id: cell.by_rep for id, cell in cells.items()}
        return estimate(run.task(scenario), run.design(scenario), metric, splits, scores, best)

    info, method = run.info(scenario), winner(run, scenario)
    metric, auc = deciding_metric(run, scenario), run.task(scenario).metric("auc")
    score = estimated(metric)
    shuffled = info.shuffled_aucs.get(scenario.n_train, [])
    best_auc = max(cell.mean for cell in _competitors(run, scenario, auc).values())
    n_as_good = sum(other >= best_auc - TIE for other in shuffled)
    if metric == auc:
        return Verdict(scenario, metric, method, score, CHANCE_AUC, auc, score, len(shuffled), n_as_good)
    chance = _chance(run, scenario, metric, [split.by_method[method] for split in predictions.splits.values()])
    return Verdict(scenario, metric, method, score, chance, auc, estimated(auc), len(shuffled), n_as_good)


def _chance(run: Run, scenario: Scenario, metric: Metric, by_split: Sequence[Predictions]) -> float:
    """The mean score of giving each class or label its share of the data: as in the table, if that has the row."""
    for method in run.suite.methods:
        if (
            method.is_floor
            and not method.params
            and (cell := run.cell(method.id, scenario, metric.name)).status == "ok"
        ):
            return cell.mean
    info, task = run.info(scenario), run.task(scenario)
    shares = np.array(list(info.target_sizes.values())) / info.rows
    scores = [metric.of(task.guessed(real.truth, shares)) for real in by_split]
    return fmean(score for score in scores if not math.isnan(score))


def verdict_on(run: Run, scenario: Scenario) -> tuple[Verdict | NoVerdict, HeldOut | None]:
    """With the predictions that it rests on, which are slow to read again."""
    predictions = None
    try:
        if run.info(scenario).target_sizes:  # that all trials failed says more than that they left no predictions
            winner(run, scenario)
        predictions = held_out(run, scenario)
        return judge(run, scenario, predictions), predictions
    except InputError as error:
        return NoVerdict(scenario, str(error)), predictions


def verdicts(run: Run) -> list[Verdict | NoVerdict]:
    """One for each scenario. Raises InputError if none can be given."""
    found = [verdict_on(run, scenario)[0] for scenario in run.scenarios]
    reasons = [verdict.reason for verdict in found if isinstance(verdict, NoVerdict)]
    if len(reasons) == len(found):
        raise InputError(reasons[0])
    return found
