"""What a run says about a user's data: is there signal, which method to use, and what to expect of it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hetbench.analysis.scores.scoreboard import TIE
from hetbench.analysis.verdict.batches import BatchEffect, SiteScore, batch_effect, site_scores
from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.analysis.verdict.signal import Signal
from hetbench.core.errors import InputError
from hetbench.core.messages import Message, Option, Text
from hetbench.core.metrics import Metric
from hetbench.core.text import quoted
from hetbench.experiment.store.predictions import HeldOut, held_out
from hetbench.experiment.store.run import Cell, Run, Scenario


@dataclass(frozen=True)
class Verdict:
    """The answers for one scenario: whether there is signal, which method to use, and what score to expect."""

    scenario: Scenario
    metric: Metric  # the metric by which the method was chosen
    method: str  # the id of the chosen method
    score: Interval  # its expected score on new data, corrected for its having been chosen
    observed: dict[str, float]  # each competitor's score on the run's splits, without that correction
    behind: dict[str, Interval]  # how much worse each other competitor is, in the metric's units
    chance: float  # the score of ignoring the features
    signal_metric: Metric  # the metric by which signal is judged
    signal_score: Interval  # the best score by that metric, which need not be the chosen method's
    signal: Signal
    n_tested: dict[str, int]  # the number of rows, or groups, that were ever tested with each class or label
    batch: BatchEffect | None = None
    sites: Sequence[SiteScore] = ()
    covariates: float = math.nan  # the score of the covariates alone
    gain: Interval | None = None  # the chosen method's score minus that of the covariates alone

    @property
    def beats_chance(self) -> bool:
        return self.signal.is_shown

    @property
    def best_first(self) -> list[str]:
        """The ids of all the competitors, from the chosen one to the worst."""
        return [self.method, *sorted(self.behind, key=lambda id: self.behind[id].value)]

    @property
    def as_good(self) -> list[str]:
        """The ids of the other methods that are not significantly worse than the chosen one."""
        return [id for id, difference in self.behind.items() if difference.low <= TIE * self.metric.tolerance]

    @property
    def has_gain(self) -> bool:
        """Whether the chosen method is significantly better than the covariates alone."""
        if self.gain is None:
            return False
        return self.gain.high < 0 if self.metric.lower_is_better else self.gain.low > 0


@dataclass(frozen=True)
class NoVerdict:
    """The reason why a scenario has no verdict."""

    scenario: Scenario
    message: Message

    @property
    def reason(self) -> str:
        return str(self.message)


def deciding_metric(run: Run, scenario: Scenario) -> Metric:
    """Return the metric by which the verdict chooses a method."""
    task = run.task(scenario)
    return task.metric(run.suite.optimise or task.verdict_metric)


def _competitors(run: Run, scenario: Scenario, metric: Metric) -> dict[str, Cell]:
    """Return the cells of the methods that can be chosen, by id. The dummy and methods that failed cannot."""
    cells = {method.id: run.cell(method.id, scenario, metric.name) for method in run.suite.methods if method.competes}
    if competitors := _with_scores(run, scenario, cells):
        return competitors
    if (column := run.spec(scenario).hold_out) and run.info(scenario).is_confounded:
        group, folds, hold_out = (Option(name, command="run") for name in ("group", "folds", "hold_out"))
        raise InputError(
            "confounded",
            f"The target and {quoted(column)} cannot be told apart, as the target never varies within one value.",
            Text("If those values are subjects, give ", group, " and ", folds, " in place of ", hold_out, "."),
        )
    problem = f"No method that uses the features has a score ({metric.title}) on {scenario.dataset}."
    if any(cell.failures for cell in cells.values()):
        raise InputError("no-scores", problem, "A method with a failed trial does not count. trials.csv has the cause.")
    raise InputError("no-scores", problem, Text("Run one that has, with ", Option("methods", command="run"), "."))


def _with_scores(run: Run, scenario: Scenario, cells: dict[str, Cell]) -> dict[str, Cell]:
    """Keep the cells that have a score. If splits are pooled, it is enough that every trial finished."""
    is_pooled = pools_splits(run, scenario)
    return {
        id: cell
        for id, cell in cells.items()
        if cell.status == "ok" or (is_pooled and cell.rows and all(row.status == "ok" for row in cell.rows))
    }


def pools_splits(run: Run, scenario: Scenario) -> bool:
    """Return whether the verdict scores the test rows of all splits together, and not split by split."""
    return run.task(scenario).pools_splits and not run.design(scenario).has_distinct_splits


def _best(scores: dict[str, float], metric: Metric) -> str:
    return (min if metric.lower_is_better else max)(scores, key=scores.__getitem__)


def winner(run: Run, scenario: Scenario) -> str:
    """Return the id of the method that the verdict names."""
    metric = deciding_metric(run, scenario)
    cells = _competitors(run, scenario, metric)
    if pools_splits(run, scenario) and len(cells) > 1:
        with suppress(InputError):  # The run may have kept no predictions, or too few.
            return _choose(run, scenario, held_out(run, scenario), metric).method
    return _best({id: cell.mean for id, cell in cells.items()}, metric)


class _Choice(NamedTuple):
    """The best method by one metric, with what is needed to compare it with the others."""

    method: str
    score: Interval
    resamples: Resamples
    observed: dict[str, float]  # the uncorrected score of each competitor, and of the covariates alone
    by_rep: dict[str, dict[int, float]]  # their scores on each split

    def against(self, other: str, corrects_selection: bool) -> Interval:
        """Return the best method's score minus another's, with its interval."""
        own, theirs = self.by_rep[self.method], self.by_rep[other]
        differences = [own[rep] - theirs[rep] for rep in own if rep in theirs]
        value = (self.score.value if corrects_selection else self.observed[self.method]) - self.observed[other]
        return self.resamples.difference(self.method, other, value, differences)


def _choose(run: Run, scenario: Scenario, predictions: HeldOut, metric: Metric) -> _Choice:
    """Choose the best competitor by this metric, and estimate its score on new data."""
    task, design, competitors = run.task(scenario), run.design(scenario), _competitors(run, scenario, metric)
    cells = competitors | _covariates_alone(run, scenario, metric)
    if pools_splits(run, scenario):
        resamples = Resamples(task, design, metric, predictions.splits, list(cells))
        observed, by_rep = {id: resamples.whole(id) for id in cells}, {id: resamples.by_split(id) for id in cells}
    else:
        observed, by_rep = (
            {id: cell.mean for id, cell in cells.items()},
            {id: cell.by_rep for id, cell in cells.items()},
        )
        scored = by_rep[_best({id: observed[id] for id in competitors}, metric)]
        resamples = Resamples(task, design, metric, {rep: predictions.splits[rep] for rep in scored}, list(cells))
    best = _best({id: observed[id] for id in competitors}, metric)
    value = observed[best] - resamples.selection_bias(list(competitors))
    return _Choice(best, resamples.interval(best, value, list(by_rep[best].values())), resamples, observed, by_rep)


def _covariates_alone(run: Run, scenario: Scenario, metric: Metric) -> dict[str, Cell]:
    """Return the cell of the model that uses only the covariates, by id. It is empty if that has no score."""
    cells = {m.id: run.cell(m.id, scenario, metric.name) for m in run.suite.methods if m.covariates_only}
    return _with_scores(run, scenario, cells)


def judge(run: Run, scenario: Scenario, predictions: HeldOut, metric: Metric | None = None) -> Verdict:
    """Return the verdict on a scenario, or raise InputError if its predictions cannot support one."""
    info, task = run.info(scenario), run.task(scenario)
    metric, signal_metric = metric or deciding_metric(run, scenario), task.metric(task.signal_metric)
    choice = _choose(run, scenario, predictions, metric)
    by_signal = choice if metric == signal_metric else _choose(run, scenario, predictions, signal_metric)
    sites = site_scores(run, scenario, predictions, choice.method, metric)
    competitors = _competitors(run, scenario, signal_metric)
    # A held-out site is scored alone, so its score is already one within a batch.
    batch = batch_effect(run, scenario, predictions, list(competitors)) if info.batches and not sites else None

    permuted, best_mean = info.shuffled_aucs.get(scenario.n_train, []), max(cell.mean for cell in competitors.values())
    signal = Signal(
        signal_p=math.nan if info.signal_p is None else info.signal_p,
        best_score_p=batch.p if batch else by_signal.resamples.p_of_signal(by_signal.method, by_signal.score.value),
        n_permutations=len(permuted),
        n_permutations_as_good=sum(other >= best_mean - TIE for other in permuted),
        has_exact_permutations=run.design(scenario).has_exact_permutations,
        is_ruled_out=info.rules_out_signal,
    )
    rivals = [id for id in _competitors(run, scenario, metric) if id != choice.method]
    verdict = Verdict(
        scenario,
        metric.at_size(choice.score.value),
        choice.method,
        choice.score,
        observed={id: choice.observed[id] for id in (choice.method, *rivals)},
        behind={id: _as_loss(choice.against(id, corrects_selection=False), metric) for id in rivals},
        chance=task.chance if metric == signal_metric else _chance(run, scenario, metric, predictions),
        signal_metric=signal_metric,
        signal_score=by_signal.score,
        signal=signal,
        n_tested=dict(zip(task.names, choice.resamples.units_with.tolist(), strict=True)),
        batch=batch,
        sites=sites,
    )
    for id in _covariates_alone(run, scenario, metric):
        verdict = replace(verdict, covariates=choice.observed[id], gain=choice.against(id, corrects_selection=True))
    return verdict


def _as_loss(lead: Interval, metric: Metric) -> Interval:
    """Turn the best method's score minus another's into how much worse the other is."""
    return Interval(-lead.value, -lead.high, -lead.low) if metric.lower_is_better else lead


def _chance(run: Run, scenario: Scenario, metric: Metric, predictions: HeldOut) -> float:
    """Return the score of always predicting the mean target. It is the dummy's, if that was run and is not pooled."""
    info, task = run.info(scenario), run.task(scenario)
    truths = [split.truth for split in predictions.splits.values()]
    dummies = [run.cell(m.id, scenario, metric.name) for m in run.suite.methods if m.is_dummy and not m.params]
    if pools_splits(run, scenario):
        truths = [np.vstack(truths)]
    elif scored := [cell for cell in dummies if cell.status == "ok"]:
        return scored[0].mean
    scores = [metric.of(task.guessed(truth, np.array(info.profile.totals) / info.rows)) for truth in truths]
    return fmean(score for score in scores if not math.isnan(score))


def verdict_on(
    run: Run, scenario: Scenario, metric: Metric | None = None
) -> tuple[Verdict | NoVerdict, HeldOut | None]:
    """Return the verdict or the reason for none, with the held-out predictions, which are slow to read again."""
    predictions = None
    try:
        # If all trials failed, it is more useful to say so than that they left no predictions.
        if run.info(scenario).supports_verdict:
            _competitors(run, scenario, deciding_metric(run, scenario))
        predictions = held_out(run, scenario)
        return judge(run, scenario, predictions, metric), predictions
    except InputError as error:
        return NoVerdict(scenario, error.message), predictions


def verdicts(run: Run) -> list[Verdict | NoVerdict]:
    """Return a verdict for each scenario of the run, or raise InputError if no scenario has one."""
    found = [verdict_on(run, scenario)[0] for scenario in run.scenarios]
    reasons = [verdict.message for verdict in found if isinstance(verdict, NoVerdict)]
    if len(reasons) == len(found):
        raise InputError.of(reasons[0])
    return found
