"""What a run says about a user's data: is there signal, which method to use, and what to expect of it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from hetbench.analysis.scores.scoreboard import TIE
from hetbench.analysis.verdict.batches import BatchEffect, batch_effect
from hetbench.analysis.verdict.contest import Contest, best_of, competitors, pools_splits
from hetbench.analysis.verdict.diagnostic import Accuracy, accuracies
from hetbench.analysis.verdict.panels import Panels, compare_panels
from hetbench.analysis.verdict.resampling import Interval
from hetbench.analysis.verdict.signal import Signal
from hetbench.analysis.verdict.sites import SiteScore, site_scores
from hetbench.analysis.verdict.validation import validation_p
from hetbench.core.errors import InputError
from hetbench.core.messages import Message
from hetbench.core.metrics import Metric
from hetbench.data.designs import VALIDATION
from hetbench.experiment.store.predictions import HeldOut, held_out
from hetbench.experiment.store.run import Run, Scenario


@dataclass(frozen=True)
class Verdict:
    """The answers for one scenario: whether there is signal, which method to use, and what score to expect."""

    scenario: Scenario
    metric: Metric  # the metric by which the method was chosen
    method: str  # the id of the chosen method, which is the one that is recommended
    best: str  # the id of the method with the best observed score
    score: Interval  # its expected score on new data, corrected for its having been chosen
    observed: dict[str, float]  # each competitor's score on the splits that chose, without that correction
    behind: dict[str, Interval]  # how much worse each other competitor is, in the metric's units
    chance: float  # the score of ignoring the features
    signal_metric: Metric  # the metric by which signal is judged
    signal_score: Interval  # the best score by that metric, or in a validation the chosen method's
    signal: Signal
    n_tested: dict[str, int]  # the number of rows, or groups, that were ever tested with each class or label
    chance_mae: float = math.nan  # in regression, the mean absolute error of ignoring the features
    batch: BatchEffect | None = None
    sites: Sequence[SiteScore] = ()
    covariates: float = math.nan  # the score of the covariates alone
    gain: Interval | None = None  # the chosen method's score minus that of the covariates alone
    accuracies: Sequence[Accuracy] = ()  # for two classes; the first is the chosen method's, as `predict` classifies
    panels: Panels | None = None

    @property
    def beats_chance(self) -> bool:
        return self.signal.is_shown

    @property
    def best_first(self) -> list[str]:
        """The ids of all the competitors: the chosen one, and then the others from the best to the worst."""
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

    @property
    def features_help(self) -> bool:
        """Whether there is signal, and it is not that of the covariates alone."""
        return self.beats_chance and (self.gain is None or self.has_gain)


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


def winner(run: Run, scenario: Scenario) -> str:
    """Return the id of the method that the verdict recommends."""
    metric = deciding_metric(run, scenario)
    cells = competitors(run.for_choosing, scenario, metric)
    if len(cells) > 1:
        with suppress(InputError):  # The run may have kept no predictions, or too few.
            return Contest(run.for_choosing, scenario, held_out(run, scenario).for_choosing, metric).recommended
    return best_of({id: cell.mean for id, cell in cells.items()}, metric)


def judge(run: Run, scenario: Scenario, predictions: HeldOut, metric: Metric | None = None) -> Verdict:
    """Return the verdict on a scenario, or raise InputError if its predictions cannot support one."""
    info, task, design = run.info(scenario), run.task(scenario), run.design(scenario)
    metric, signal_metric = metric or deciding_metric(run, scenario), task.metric(task.signal_metric)
    choice = Contest(run.for_choosing, scenario, predictions.for_choosing, metric)
    method = choice.recommended
    # In a validation, only the chosen method is judged on the test rows, so its scores there need no correction.
    only = method if design.is_validation else None
    tested = Contest(run, scenario, predictions, metric, only) if only else choice
    by_signal = tested if metric == signal_metric else Contest(run, scenario, predictions, signal_metric, only)
    # Held-out sites are never trained on, so no method can have learnt them as batches.
    has_batches = info.batches and run.spec(scenario).hold_out is None
    batch = batch_effect(run, scenario, predictions, by_signal.competitors) if has_batches else None
    accuracy = accuracies(run, scenario, predictions, method)

    verdict = Verdict(
        scenario,
        metric.at_size(tested.recommended_score.value),
        method,
        choice.best,
        tested.recommended_score,
        observed={id: choice.observed[id] for id in choice.competitors},
        behind={id: choice.behind(id, method) for id in choice.competitors if id != method},
        chance=task.chance if metric == signal_metric else _chance(run, scenario, metric, predictions),
        signal_metric=signal_metric,
        signal_score=by_signal.best_score,
        signal=_signal(run, scenario, predictions, by_signal, batch),
        n_tested=dict(zip(task.names, tested.resamples.units_with.tolist(), strict=True)),
        chance_mae=_chance(run, scenario, task.metric("mae"), predictions) if task.needs_regressor else math.nan,
        batch=batch,
        sites=site_scores(
            run, scenario, predictions, method, metric, accuracy[0].classified.held_out if accuracy else predictions
        ),
    )
    if (alone := tested.covariates_alone) is not None:
        gain = tested.difference(method, alone, verdict.score.value - tested.observed[alone])
        verdict = replace(verdict, covariates=tested.observed[alone], gain=gain)
    panels = compare_panels(run, scenario, predictions, choice, verdict.features_help)
    if accuracy and panels and panels.recommended and panels.recommended.method != method:
        accuracy += accuracies(run, scenario, predictions, panels.recommended.method)
    return replace(verdict, accuracies=accuracy, panels=panels)


def _signal(run: Run, scenario: Scenario, predictions: HeldOut, contest: Contest, batch: BatchEffect | None) -> Signal:
    """Gather the evidence of signal. `contest` is by the task's signal metric."""
    info, design = run.info(scenario), run.design(scenario)
    if design.is_validation:
        p = validation_p(predictions.splits[VALIDATION], contest.best)
        return Signal(p, math.nan, 0, 0, is_ruled_out=info.rules_out_signal, is_validation=True)
    permuted = info.shuffled_aucs.get(scenario.n_train, [])
    best_mean = max(run.cell(id, scenario, contest.metric.name).mean for id in contest.competitors)
    return Signal(
        signal_p=math.nan if info.signal_p is None else info.signal_p,
        best_score_p=batch.p if batch else contest.resamples.p_of_signal(contest.best, contest.best_score.value),
        n_permutations=len(permuted),
        n_permutations_as_good=sum(other >= best_mean - TIE for other in permuted),
        has_exact_permutations=design.has_exact_permutations,
        is_ruled_out=info.rules_out_signal,
    )


def _chance(run: Run, scenario: Scenario, metric: Metric, predictions: HeldOut) -> float:
    """Return the score of always predicting the mean target. It is the dummy's, if that was run and is not pooled."""
    info, task = run.info(scenario), run.task(scenario)
    truths, totals = [split.truth for split in predictions.splits.values()], np.array(info.profile.totals)
    dummies = [run.cell(m.id, scenario, metric.name) for m in run.suite.methods if m.is_dummy and not m.params]
    if pools_splits(run, scenario) or run.design(scenario).pools_rounds:
        return metric.of(task.guessed(np.vstack(truths), totals / info.rows))
    if scored := [cell for cell in dummies if cell.status == "ok"]:
        return scored[0].mean
    guesses = (task.guessed(truth, (totals - truth.sum(axis=0)) / (info.rows - len(truth))) for truth in truths)
    return fmean([score for score in map(metric.of, guesses) if not math.isnan(score)] or [math.nan])


def verdict_on(
    run: Run, scenario: Scenario, metric: Metric | None = None
) -> tuple[Verdict | NoVerdict, HeldOut | None]:
    """Return the verdict or the reason for none, with the held-out predictions, which are slow to read again."""
    predictions = None
    try:
        # If all trials failed, it is more useful to say so than that they left no predictions.
        if run.info(scenario).supports_verdict:
            competitors(run, scenario, deciding_metric(run, scenario))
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
