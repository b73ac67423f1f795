"""Measures the verdict on studies of 100 rows drawn from large real tables, whose remaining rows give the truth.

Each study is run once, as a validation on the remaining rows. Its splits of the training rows are those of a plain run
on the 100 rows, and its validation gives the true score of each method's final model.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean, stdev
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

import hetbench
from hetbench.analysis.verdict import Verdict, judge
from hetbench.core.arrays import Array
from hetbench.core.seeds import seed_of
from hetbench.data import builtin
from hetbench.data.dataset import Dataset
from hetbench.data.designs import VALIDATION
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.predictions import HeldOut, HeldOutSplit, held_out
from hetbench.experiment.store.run import Row, Run
from hetbench.views.formats import Table
from studies.evidence import record
from studies.findings import AUTO

TABLES = (
    *("musk", "mice", "biodegradation", "hill-valley"),
    *("credit-german", "credit-approval", "diabetes", "tic-tac-toe"),
)
METHODS = AUTO, "svm", "extra-trees", "logistic-regression"
FIRST_FRESH_SEED = 1000  # The rules were tried on lower seeds.
N_ROWS, MOST_OTHER_ROWS = 100, 2000
N_TEST_FILES, N_TEST_ROWS = 10, 60  # Each study is also validated on this many small test files, of this size.
SIMULATED_LEADS, N_SIMULATED = (0.05, 0.1, 0.15, 0.2), 10  # Each study gets this many simulated rivals with each lead.
HARDEST_TABLE = "credit-german"  # Only there do the AUCs leave room for such leads.
PRETRAINED = "pretrained"
LEADS = (0, 0.05), (0.05, 0.1), (0.1, 1)  # These are ranges of its lead in true AUC over all the other methods.


class Study(NamedTuple):
    """A run with its predictions. Its test rows are all those that are left of the table."""

    run: Run
    predictions: HeldOut

    @classmethod
    def of(cls, run: Run, splits: dict[int, HeldOutSplit]) -> "Study":
        """Return the study that has these predictions in place of the run's own."""
        (scenario,) = run.scenarios
        auc = run.task(scenario).metric("auc")
        rows = [
            Row(id, *scenario, rep, 0, "ok", {"auc": auc.of(predictions)}, "")
            for rep, split in splits.items()
            for id, predictions in split.by_method.items()
        ]
        return cls(replace(run, rows=rows), HeldOut.of(run.task(scenario).names, splits, run.design(scenario)))

    @property
    def splits(self) -> dict[int, HeldOutSplit]:
        return self.predictions.splits | self.predictions.choosing_splits

    def true_score(self, method: str) -> float:
        return self.run.cell(method, self.run.scenarios[0], "auc").mean

    def plain_verdict(self) -> Verdict:
        """Return the verdict of a run that has only the training rows."""
        return judge(self.run.for_choosing, self.run.scenarios[0], self.predictions.for_choosing)

    def validated(self, rows: Array, target_rows: Array) -> Verdict:
        """Return the verdict with a test file of these remaining rows, which take their targets from `target_rows`."""
        tested = self.predictions.splits[VALIDATION]
        truth = tested.truth[target_rows]
        by_method = {id: own.of_rows(rows)._replace(truth=truth) for id, own in tested.by_method.items()}
        run, predictions = Study.of(self.run, self.splits | {VALIDATION: HeldOutSplit(rows, None, None, by_method)})
        return judge(run, run.scenarios[0], predictions)

    def with_method(self, id: str, probabilities: Array) -> "Study":
        """Add a user's own method, which gives the training rows and then the test rows these probabilities."""
        task, splits = self.run.task(self.run.scenarios[0]), {}
        for rep, split in self.splits.items():
            own = task.guessed(split.truth, probabilities[split.rows - 1 + (N_ROWS if rep == VALIDATION else 0)])
            splits[rep] = split._replace(by_method=split.by_method | {id: own})
        suite = self.run.suite.model_copy(update={"methods": (*self.run.suite.methods, MethodSpec(id=id))})
        return Study.of(replace(self.run, description=self.run.description.model_copy(update={"suite": suite})), splits)


@cache
def _table(name: str) -> Dataset:
    dataset = builtin.load(name)
    return dataset.take(np.flatnonzero(~pd.DataFrame(dataset.X).duplicated()))


def _frame(table: Dataset, rows: Array) -> pd.DataFrame:
    frame = pd.DataFrame(table.X[rows]).add_prefix("x")
    for column in frame.columns[list(table.categorical)]:
        frame[column] = frame[column].map("level {:.0f}".format, na_action="ignore")
    return frame.assign(y=np.array(["a", "b"])[table.y[rows]])


def _drawn(table: Dataset, methods: Sequence[str], rng: np.random.Generator) -> tuple[Study, Array, Array]:
    """Run the methods on a random study of the table. Return it, with its rows and the remaining ones."""
    rows, others = np.split(rng.permutation(len(table.y))[: N_ROWS + MOST_OTHER_ROWS], [N_ROWS])
    train, test = _frame(table, rows), _frame(table, others)
    # The safeguards are off, since grouping similar rows would change what the true score is.
    run = hetbench.run(train, test=test, target="y", methods=list(methods), no_safeguards=True, jobs=1)._run
    return Study(run, held_out(run, run.scenarios[0])), rows, others


class Outcome(NamedTuple):
    """What was measured on one study. The first four fields are true AUCs."""

    recommended: float
    best_mean: float
    auto: float
    hindsight: float
    holds_truth: bool
    validation_holds_truth: float  # This and the next are shares of the test files.
    false_claims: float
    pretrained_lead: float
    recommends_pretrained: bool


def outcome(name: str, seed: int) -> Outcome:
    """Draw one study from the table, run the methods on it, and compare its verdicts with the truth."""
    table, rng = _table(name), np.random.default_rng(seed_of(seed, name))
    study, rows, others = _drawn(table, METHODS, rng)
    verdict = study.plain_verdict()
    truths = {id: study.true_score(id) for id in verdict.best_first}
    truth, hindsight = truths[verdict.method], max(truths.values())

    test_files = [rng.choice(len(others), N_TEST_ROWS, replace=False) for _ in range(N_TEST_FILES)]
    intervals = [study.validated(some, some).score for some in test_files]
    claims = [study.validated(some, rng.permutation(some)).beats_chance for some in test_files]

    rival = study.with_method(PRETRAINED, _pretrained(table, rows, others))
    return Outcome(
        *(truth, truths[verdict.best], truths[AUTO], hindsight),
        holds_truth=verdict.score.low <= truth <= verdict.score.high,
        validation_holds_truth=fmean(low <= truth <= high for _, low, high in intervals),
        false_claims=fmean(claims),
        pretrained_lead=rival.true_score(PRETRAINED) - hindsight,
        recommends_pretrained=rival.plain_verdict().method == PRETRAINED,
    )


def _pretrained(table: Dataset, rows: Array, others: Array) -> Array:
    """Return the probabilities of models that were trained on half of the other rows, and never on a row they score."""
    halves = np.array_split(others, 2)
    first, second = (HistGradientBoostingClassifier(random_state=0).fit(table.X[at], table.y[at]) for at in halves)
    scored = (first, rows), (second, halves[0]), (first, halves[1])
    return np.vstack([model.predict_proba(table.X[at]) for model, at in scored])


def _summary(name: str, found: Sequence[Outcome]) -> list[str]:
    columns = dict(zip(Outcome._fields, zip(*found, strict=True), strict=True))
    aucs = [f"{fmean(columns[field]):.3f}" for field in ("recommended", "best_mean", "auto", "hindsight")]
    shares = [f"{100 * fmean(columns[field]):.1f}" for field in ("validation_holds_truth", "false_claims")]
    return [name, *aucs, f"{sum(columns['holds_truth'])} of {len(found)}", *shares]


def _pretrained_table(found: Sequence[Outcome]) -> Table:
    rows = []
    for least, most in LEADS:
        chosen = [one.recommends_pretrained for one in found if least < one.pretrained_lead <= most]
        rows.append([f"{least:g} to {most:g}" if most < 1 else f"over {least:g}", str(len(chosen)), str(sum(chosen))])
    return Table("", ["Its lead in true AUC", "Studies", "Recommended in"], [rows])


def _leads_table(seeds: range) -> Table:
    """Count how often a simulated method is recommended, if its true AUC exceeds that of hetboost-auto by each lead."""
    table, found = _table(HARDEST_TABLE), dict.fromkeys(SIMULATED_LEADS, 0)
    for seed in seeds:
        rng = np.random.default_rng(seed_of(seed, "leads"))
        study, rows, others = _drawn(table, [AUTO], rng)
        y = table.y[np.concatenate([rows, others])]
        for lead in SIMULATED_LEADS * N_SIMULATED:
            # Normal scores whose class means are d apart have an AUC of Φ(d / √2).
            distance = 2**0.5 * ndtri(study.true_score(AUTO) + lead)
            second = ndtr(distance * (y - 0.5) + rng.standard_normal(len(y)))
            rival = study.with_method("rival", np.column_stack([1 - second, second]))
            found[lead] += rival.plain_verdict().method == "rival"
    rows_shown = [[f"{lead:.2f}", f"{n} of {N_SIMULATED * len(seeds)}"] for lead, n in found.items()]
    return Table("", ["Its lead in true AUC", "Recommended in"], [rows_shown])


@click.command()
@click.option("--leads", is_flag=True, help="Measure only how large a lead a user's method needs.")
@click.option("--studies", type=click.IntRange(1), default=3, show_default=True, help="Draw this many from each table.")
@click.option("--first-seed", type=click.IntRange(0), default=FIRST_FRESH_SEED, show_default=True)
def main(leads: bool, studies: int, first_seed: int) -> None:
    if leads:
        record("small-studies-leads", _leads_table(range(first_seed, first_seed + 2 * studies)))
        return
    rows, every = [], []
    with threadpool_limits(1):
        for name in TABLES:
            found = [outcome(name, seed) for seed in range(first_seed, first_seed + studies)]
            rows.append(_summary(name, found))
            every += found
            click.echo(" | ".join(rows[-1]), err=True)
    header = ["Table", "Recommended", "Best mean", f"Always {AUTO}", "Hindsight", "Interval covers"]
    header += ["Test file: coverage, %", "Shuffled test file: signal claimed, %"]
    gains = [one.recommended - one.auto for one in every]
    note = (
        f"The recommended method's true AUC minus that of {AUTO} is {fmean(gains):+.4f}, with a standard error of "
        f"{stdev(gains) / len(gains) ** 0.5:.4f}."
    )
    record("small-studies", Table("", header, [[*rows, _summary("All", every)]], [note]))
    record("small-studies-pretrained", _pretrained_table(every))


if __name__ == "__main__":
    main()
