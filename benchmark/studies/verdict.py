"""`make measure-verdict` measures how often the verdict claims signal, and how often its interval covers the truth."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np
from threadpoolctl import threadpool_limits

from hetbench.analysis.verdict import Verdict, judge
from hetbench.analysis.verdict.contest import pools_splits
from hetbench.analysis.verdict.predictions import by_split
from hetbench.analysis.verdict.resampling import Interval
from hetbench.core.errors import InputError
from hetbench.core.tasks import Task
from hetbench.experiment.store.predictions import HeldOut
from hetbench.views.formats import Table
from studies.evidence import store
from studies.simulated import COVARIATES, NARROW, REGRESSORS, WIDE, Groups, Layout, Setting, Target

FIRST_FRESH_SEED = 300_000  # The verdict was designed on lower seeds.
SETS = {"none": 100, "weak": 100, "clear": 25}  # Each setting gets this many data sets.


def settings(signal: str) -> list[Setting]:
    targets: list[Target] = ["balanced", "1 to 8"]
    groupings: list[Groups] = ["", "groups"]
    layouts: list[Layout] = ["5 folds", "fixed test set", "sites held out", "steps in time", "batches", "covariates"]
    usual = Setting(signal)
    found = [Setting(signal, *case) for case in product(targets, (NARROW, WIDE), groupings)]
    found += [replace(usual, target="three classes"), replace(usual, target="three labels")]
    found += [replace(usual, layout=layout) for layout in layouts]
    if signal == "clear":
        return found
    found += [replace(usual, n_features=WIDE, layout="batches"), replace(usual, groups="groups", layout="5 folds")]
    found += [replace(usual, groups="groups, one row mislabelled"), replace(usual, groups="uneven mixed groups")]
    found.append(replace(usual, groups="sites as groups"))
    # With one linear learner, the rows' effects on each other add the most variance.
    alone = replace(usual, learners=("centroids",))
    found += [alone, replace(alone, layout="5 folds"), replace(alone, target="1 to 8", groups="groups")]
    if signal == "none":
        return [*found, replace(usual, target="2 in 150", n_rows=150)]
    return [
        *found,
        replace(usual, target="1 to 8", metric="balanced-error"),
        replace(usual, n_rows=400, train_fraction=0.06),
    ]


def numeric_settings(signal: str) -> list[Setting]:
    layouts: list[Layout] = ["5 folds", "fixed test set", "sites held out", "steps in time", "batches", "covariates"]
    usual = Setting(signal, "a number", learners=REGRESSORS, metric="r2")
    found = [usual, replace(usual, n_features=WIDE), replace(usual, n_rows=40), replace(usual, metric="rmse")]
    found += [replace(usual, target="a skewed number"), replace(usual, groups="groups")]
    found.append(replace(usual, n_rows=400, train_fraction=0.06))
    return found + [replace(usual, layout=layout) for layout in layouts]


class Answer(NamedTuple):
    """An answer is what one verdict said about signal, signal within batches, or the gain over covariates."""

    claims: bool
    interval: Interval
    method: str  # The interval is for this method.
    as_good: list[str]
    plain: dict[str, float]  # These are the learners' scores, with no correction for choosing the best.
    true_score: float | None = None  # This is known where the interval is for one fitted model.


def answer(setting: Setting, seed: int) -> Answer | None:
    """Return the verdict's answer on one simulated data set, or None if the data gives no verdict."""
    try:
        run, held_out = setting.run(seed)
        (scenario,) = run.scenarios
        verdict: Verdict = judge(run, scenario, held_out)
    except InputError:
        return None
    task, ids = run.task(scenario), [method.id for method in run.suite.methods]
    means = {id: run.cell(id, scenario, setting.metric).mean for id in ids}
    if pools_splits(run, scenario):
        means = {id: _pooled(task, held_out, id, setting.metric) for id in ids}
    if setting.n_test:
        truth = setting.score_on_new_rows(seed, verdict.method)
        return Answer(verdict.beats_chance, verdict.score, verdict.method, verdict.as_good, means, truth)
    if verdict.gain:
        gains = {id: means[id] - means[COVARIATES] for id in setting.learners}
        return Answer(verdict.has_gain, verdict.gain, verdict.method, verdict.as_good, gains)
    if verdict.batch and verdict.batch.within:
        within = {id: _within_batches(task, held_out, id) for id in setting.learners}
        return Answer(verdict.beats_chance, verdict.batch.within, verdict.batch.method, list(setting.learners), within)
    return Answer(verdict.beats_chance, verdict.score, verdict.method, verdict.as_good, means)


def _pooled(task: Task, held_out: HeldOut, method: str, metric: str) -> float:
    splits = by_split(held_out, method)
    truth, predicted = np.vstack([p.truth for p in splits]), np.vstack([p.predicted for p in splits])
    return task.metric(metric).of(task.guessed(truth, predicted))


def _within_batches(task: Task, held_out: HeldOut, method: str) -> float:
    scores = []
    for split in held_out.splits.values():
        for batch in np.unique(np.asarray(split.batches)):
            own = split.by_method[method].of_rows(np.flatnonzero(split.batches == batch))
            scores.append(task.metric(task.signal_metric).of(own))
    return float(np.nanmean(scores))


class Outcome(NamedTuple):
    true_score: float  # This is the chosen learner's.
    claims: bool
    holds_truth: bool
    names_the_best: bool  # The truly best learner was chosen, or was called not significantly worse.
    width: float
    error: float
    plain_error: float


def outcomes(setting: Setting, seeds: range) -> list[Outcome]:
    """Compare the verdict on each data set with the truth.

    A learner's true score is its mean on the other data sets, which played no part in choosing it.
    """
    answers = [found for seed in seeds if (found := answer(setting, seed))]
    if len(answers) < 2:
        return []
    is_known = setting.signal == "none" and setting.layout != "covariates" and setting.metric == "auc"
    result = []
    for own in answers:
        others = [other.plain for other in answers if other is not own]
        truths = {id: 0.5 if is_known else fmean(plain[id] for plain in others) for id in own.plain}
        best = (max if setting.metric in ("auc", "r2") else min)(truths.values())
        is_named = any(truths[id] == best for id in (own.method, *own.as_good))
        truth, (value, low, high) = truths[own.method] if own.true_score is None else own.true_score, own.interval
        errors = value - truth, own.plain[own.method] - truth
        result.append(Outcome(truth, own.claims, low <= truth <= high, is_named, high - low, *errors))
    return result


def _summary(name: str, found: Sequence[Outcome]) -> list[str]:
    if not found:
        return [name, "0", *[""] * 8]
    means = dict(zip(Outcome._fields, np.mean(found, axis=0), strict=True))
    shares = [f"{100 * means[field]:.1f}" for field in ("claims", "holds_truth")]
    shares.append(f"{100 * means['names_the_best']:.0f}")
    needed = 2 * 1.96 * np.std([outcome.error for outcome in found])
    scores = [f"{means['true_score']:.2f}", f"{means['width']:.3f}", f"{needed:.3f}"]
    return [name, str(len(found)), *shares, *scores, f"{means['plain_error']:.3f}", f"{means['error']:.3f}"]


def _table(signal: str, chosen: list[Setting], seeds: range) -> Table:
    rows = []
    for setting in chosen:
        rows.append(_summary(str(setting), outcomes(setting, seeds)))
        click.echo(" | ".join(rows[-1]), err=True)
    header = ["Setting", "Data sets", "Signal claimed, %", "Coverage, %", "Best method named, %", "True score"]
    header += ["Interval width", "Width needed", "Bias of the winner's mean", "Bias of the verdict's estimate"]
    return Table(f"Signal: {signal}", header, [rows])


@click.command()
@click.argument("signals", nargs=-1, type=click.Choice(list(SETS)))
@click.option("--numbers", is_flag=True, help="Simulate regression instead of classification.")
@click.option("--sets", type=click.IntRange(2), help="Simulate this many data sets for each setting.")
@click.option("--first-seed", type=click.IntRange(0), default=FIRST_FRESH_SEED, show_default=True)
def main(signals: tuple[str, ...], numbers: bool, sets: int | None, first_seed: int) -> None:
    with threadpool_limits(1):
        for signal in signals or SETS:
            table = _table(
                signal,
                numeric_settings(signal) if numbers else settings(signal),
                range(first_seed, first_seed + (sets or SETS[signal])),
            )
            store(f"verdict-{'regression' if numbers else 'classification'}-{signal}", table)


if __name__ == "__main__":
    main()
