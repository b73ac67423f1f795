"""`make measure-verdict`: how often the verdict claims signal, and how often its interval holds the true score.

The data is simulated and the learners have closed forms, but the splits and the verdict are the real ones.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import click
import numpy as np
from threadpoolctl import threadpool_limits

from hetbench.analysis.verdict import CHANCE_AUC, Verdict, judge
from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions, metric_named
from hetbench.core.tasks import task_of
from hetbench.data.dataset import Dataset
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, Suite
from hetbench.experiment.store.predictions import HeldOut, HeldOutSplit
from hetbench.experiment.store.run import DataInfo, Description, Row, Run
from hetbench.views.formats import Table
from studies.evidence import record

FIRST_FRESH_SEED = 100_000  # the interval's form was settled on seeds below 1000
N_ROWS, GROUP_SIZE, N_INFORMATIVE = 144, 4, 5
NARROW, WIDE = 10, 500
# How far apart the classes' means lie, in sds. Wide data needs more, for the same score.
DISTANCES = {NARROW: {"none": 0, "weak": 1.2, "clear": 3.0}, WIDE: {"none": 0, "weak": 3.0, "clear": 6.0}}
SETS = {"none": 200, "weak": 100, "clear": 50}  # for each design
TRUTH_FITS, TRUTH_ROWS = 100, 720
CLASSES = ("common", "rare")


def _distances(products: Array) -> Array:
    squares = np.diag(products)
    return squares[:, None] + squares - 2 * products


def _ridge(kernel: Array, across: Array, target: Array, penalty: float) -> Array:
    return across @ np.linalg.solve(kernel + penalty * np.eye(len(target)), target)


class Geometry(NamedTuple):
    """Inner products and squared distances, for each feature: among training rows, and from test rows to those."""

    products: Array
    test_products: Array
    distances: Array
    test_distances: Array


# Each gives test scores from a target that is centred, and weighted so that both classes count alike.
LEARNERS: dict[str, Callable[[Geometry, Array], Array]] = {
    "ridge": lambda g, target: _ridge(g.products, g.test_products, target, 0.1),
    "centroids": lambda g, target: (
        -g.test_distances @ target + target @ g.distances @ np.abs(target) / np.abs(target).sum()
    ),
    "kernel-ridge": lambda g, target: _ridge(np.exp(-g.distances), np.exp(-g.test_distances), target, 0.3),
    "1-neighbour": lambda g, target: np.sign(target[g.test_distances.argmin(axis=1)]),
    "9-neighbours": lambda g, target: target[np.argpartition(g.test_distances, 9, axis=1)[:, :9]].mean(axis=1),
}


def _predictions(X: Array, y: Array, test_X: Array, test_y: Array, learners: Sequence[str]) -> dict[str, Predictions]:
    X, test_X = ((rows - X.mean(axis=0)) / math.sqrt(X.shape[1]) for rows in (X, test_X))
    products, test_products = X @ X.T, test_X @ X.T
    test_distances = (test_X**2).sum(axis=1)[:, None] + np.diag(products) - 2 * test_products
    geometry = Geometry(products, test_products, _distances(products), test_distances)
    target = np.where(y == 1, 1 / y.sum(), -1 / (1 - y).sum())
    truth, found = test_y[:, None] == [0, 1], {}
    for name in learners:
        score = LEARNERS[name](geometry, target)
        found[name] = Predictions(truth, np.c_[-score, score], np.c_[score <= 0, score > 0], None, 1)
    return found


@dataclass(frozen=True)
class Design:
    one_in: int  # rows, is of the rare class
    n_features: int
    has_groups: bool
    signal: str
    learners: tuple[str, ...] = tuple(LEARNERS)
    metric: str = "auc"
    n_rows: int = N_ROWS
    train_fraction: float = 0.8

    def draw(self, n_rows: int, rng: np.random.Generator) -> Dataset:
        """A group has one class, and its rows share half of their noise."""
        units = np.arange(n_rows) // (GROUP_SIZE if self.has_groups else 1)
        y = (units % self.one_in == 0).astype(np.int64)
        X = rng.standard_normal((n_rows, self.n_features))
        if self.has_groups:
            X = (X + rng.standard_normal((units[-1] + 1, self.n_features))[units]) / math.sqrt(2)
        X[:, :N_INFORMATIVE] += y[:, None] * DISTANCES[self.n_features][self.signal] / math.sqrt(N_INFORMATIVE)
        return Dataset(X, y, task_of(y, CLASSES), groups=units if self.has_groups else None)

    @cached_property
    def true_scores(self) -> dict[str, float]:
        """Each learner's expected score at the training size, from fresh training sets and fresh test sets."""
        if self.signal == "none":
            return dict.fromkeys(self.learners, CHANCE_AUC)
        metric, rng, scores = metric_named(self.metric, "binary"), np.random.default_rng(1), []
        for rep in range(1, TRUTH_FITS + 1):
            data, test = self.draw(self.n_rows, rng), self.draw(TRUTH_ROWS, rng)
            train = data.split(data.train_size(self.train_fraction), rep).train
            by_method = _predictions(data.X[train], data.y[train], test.X, test.y, self.learners)
            scores.append(list(map(metric.of, by_method.values())))
        return dict(zip(self.learners, np.mean(scores, axis=0), strict=True))

    def verdict(self, seed: int) -> tuple[Verdict, float]:
        """On one simulated data set; and the chosen learner's plain mean, as a table would show it."""
        rng = np.random.default_rng([seed, self.one_in, self.n_features, self.has_groups, *self.signal.encode()])
        data = self.draw(self.n_rows, rng)
        n_train = data.train_size(self.train_fraction)
        methods, spec = (
            tuple(MethodSpec(id=id) for id in self.learners),
            DataSpec(name="simulated", train_sizes=(n_train,)),
        )
        suite = Suite(datasets=(spec,), methods=methods, optimise=self.metric, first_rep=10 * seed + 1)
        metrics = [metric_named(name, "binary") for name in {"auc", self.metric}]
        rows, splits = [], {}
        for rep in suite.repetitions:
            train, test, _ = data.split(n_train, rep)
            by_method = _predictions(data.X[train], data.y[train], data.X[test], data.y[test], self.learners)
            splits[rep] = HeldOutSplit(test, None, None if data.groups is None else data.groups[test], by_method)
            for id, predictions in by_method.items():
                rows.append(Row(id, spec.name, n_train, rep, 0, "ok", {m.name: m.of(predictions) for m in metrics}, ""))
        sizes = dict(zip(CLASSES, np.bincount(data.y).tolist(), strict=True))
        info = DataInfo(
            checksum="", task="binary", rows=self.n_rows, features=self.n_features, outputs=2, target_sizes=sizes
        )
        run = Run(Description(command="", suite=suite, data={spec.name: info}, versions={}, processor=""), rows)
        verdict = judge(run, run.scenarios[0], HeldOut(CLASSES, splits))
        return verdict, run.cell(verdict.method, verdict.scenario, self.metric).mean

    def __str__(self) -> str:
        words = ["balanced" if self.one_in == 2 else f"1 to {self.one_in - 1}"]
        words += ["narrow" if self.n_features == NARROW else "wide", *["groups"] * self.has_groups]
        words += [f"trained on {self.train_fraction:.0%} of {self.n_rows} rows"] * (self.n_rows != N_ROWS)
        words += [f"{self.learners[0]} alone"] * (len(self.learners) == 1)
        return ", ".join(words + [f"by {self.metric}"] * (self.metric != "auc"))


class Outcome(NamedTuple):
    true_score: float  # of the chosen learner
    claims_signal: bool
    holds_truth: bool
    names_the_best: bool  # as chosen, or as good
    width: float
    bias: float
    plain_bias: float


def outcome(design: Design, seed: int) -> Outcome:
    verdict, plain_mean = design.verdict(seed)
    scores, (value, low, high, as_good) = design.true_scores, verdict.score
    truth = scores[verdict.method]
    best = (min if verdict.metric.lower_is_better else max)(scores, key=scores.__getitem__)
    is_named = any(scores[id] == scores[best] for id in (verdict.method, *as_good))
    errors = value - truth, plain_mean - truth
    return Outcome(truth, verdict.beats_chance, low <= truth <= high, is_named, high - low, *errors)


def designs(signal: str) -> list[Design]:
    found = [Design(*case, signal) for case in product((2, 9), (NARROW, WIDE), (False, True))]
    if signal != "clear":  # with one linear learner, the rows' effects on each other add the most variance
        found += [Design(2, NARROW, False, signal, ("centroids",)), Design(9, NARROW, True, signal, ("centroids",))]
    if signal == "weak":
        found.append(Design(9, NARROW, False, signal, metric="balanced-error"))
        found.append(Design(2, NARROW, False, signal, n_rows=400, train_fraction=0.06))
    return found


def _summary(name: str, outcomes: Sequence[Outcome], has_one_metric: bool = True) -> list[str]:
    means = dict(zip(Outcome._fields, np.mean(outcomes, axis=0), strict=True))

    def share(field: str) -> str:
        return f"{100 * means[field]:.1f} ± {100 * math.sqrt(means[field] * (1 - means[field]) / len(outcomes)):.1f}"

    scores = [f"{means['true_score']:.2f}", f"{means['width']:.2f}"]
    scores += [f"{means['plain_bias']:+.3f}", f"{means['bias']:+.3f}"]
    shares = map(share, ("claims_signal", "holds_truth", "names_the_best"))
    return [name, f"{len(outcomes):,}", *shares, *(scores if has_one_metric else [""] * len(scores))]


def _table(signal: str, seeds: range) -> Table:
    rows, every = [], []
    for design in designs(signal):
        outcomes = [outcome(design, seed) for seed in seeds]
        every += outcomes
        rows.append(_summary(str(design), outcomes))
        click.echo(" | ".join(rows[-1]), err=True)
    header = ["Data", "Sets", "Claims signal, %", "Holds the truth, %", "Names the best, %"]
    header += ["True score", "Width", "Table's bias", "Verdict's bias"]
    return Table(f"Signal: {signal}", header, [rows, [_summary("all", every, has_one_metric=False)]])


@click.command()
@click.argument("signals", nargs=-1, type=click.Choice(list(SETS)))
@click.option("--sets", type=click.IntRange(1), help="Data sets for each design, in place of the usual numbers.")
@click.option("--first-seed", type=click.IntRange(0), default=FIRST_FRESH_SEED, show_default=True)
def main(signals: tuple[str, ...], sets: int | None, first_seed: int) -> None:
    with threadpool_limits(1):
        for signal in signals or SETS:
            table = _table(signal, range(first_seed, first_seed + (sets or SETS[signal])))
            record(f"verdict {signal}", table)


if __name__ == "__main__":
    main()
