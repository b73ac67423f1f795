"""Simulates studies, with hetbench's own splits and permutation test, and with quick closed-form learners."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from hetbench.core.arrays import Array
from hetbench.core.metrics import Predictions
from hetbench.core.seeds import seed_of
from hetbench.core.tasks import Classification, Regression, Task, task_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs import design_of
from hetbench.experiment.execute.record import data_info
from hetbench.experiment.model.signal import signal_p
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, Suite
from hetbench.experiment.store.predictions import HeldOut, HeldOutSplit
from hetbench.experiment.store.run import Description, Row, Run

N_ROWS, GROUP_SIZE, N_INFORMATIVE, N_SITES = 144, 4, 5, 6
NARROW, WIDE = 10, 500
# The class means lie this many standard deviations apart. Wide data needs more for the same score.
DISTANCES = {NARROW: {"none": 0, "weak": 1.2, "clear": 3.0}, WIDE: {"none": 0, "weak": 3.0, "clear": 6.0}}
COVARIATES = "covariates"
_NEW_ROWS = 5000

Target = Literal["balanced", "1 to 8", "2 in 150", "three classes", "three labels", "a number", "a skewed number"]
Layout = Literal["", "5 folds", "fixed test set", "sites held out", "steps in time", "batches", "covariates"]
Groups = Literal["", "groups", "groups, one row mislabelled", "uneven mixed groups", "sites as groups"]

_OPTIONS: dict[Layout, dict[str, object]] = {
    "5 folds": {"folds": 5},
    "sites held out": {"hold_out": "site"},
    "steps in time": {"time": "day"},
}


class Geometry(NamedTuple):
    """This holds inner products and squared distances among the training rows, and from the test rows to them."""

    products: Array
    test_products: Array
    distances: Array
    test_distances: Array

    @classmethod
    def of(cls, X: Array, test_X: Array) -> "Geometry":
        X, test_X = ((rows - X.mean(axis=0)) / math.sqrt(X.shape[1]) for rows in (X, test_X))
        products, test_products = X @ X.T, test_X @ X.T
        squares, test_squares = np.diag(products), (test_X**2).sum(axis=1)
        distances = squares[:, None] + squares - 2 * products
        return cls(products, test_products, distances, test_squares[:, None] + squares - 2 * test_products)


def _ridge(kernel: Array, across: Array, target: Array, penalty: float) -> Array:
    return across @ np.linalg.solve(kernel + penalty * np.eye(len(target)), target)


def _centroids(g: Geometry, target: Array) -> Array:
    return -g.test_distances @ target + np.sum(target * (g.distances @ np.abs(target)), axis=0) / 2


# Each learner returns test scores. Its target is centred, and weighted to balance the rows with and without a class.
LEARNERS: dict[str, Callable[[Geometry, Array], Array]] = {
    "ridge": lambda g, target: _ridge(g.products, g.test_products, target, 0.1),
    "centroids": _centroids,
    "kernel-ridge": lambda g, target: _ridge(np.exp(-g.distances), np.exp(-g.test_distances), target, 0.3),
    "1-neighbour": lambda g, target: np.sign(target[g.test_distances.argmin(axis=1)]),
    "9-neighbours": lambda g, target: target[np.argpartition(g.test_distances, 9, axis=1)[:, :9]].mean(axis=1),
}


REGRESSORS = ("ridge", "kernel-ridge", "9-neighbours")


def _predictions(data: Dataset, train: Array, test: Array, learners: Sequence[str]) -> dict[str, Predictions]:
    task, known, truth = data.task, data.targets[train], data.targets[test]
    if isinstance(task, Classification):
        target = np.where(known, 1 / known.sum(axis=0).clip(1), -1 / (~known).sum(axis=0).clip(1))
    else:
        target = known - known.mean()
    geometry = Geometry.of(data.X[train], data.X[test])
    scores = {name: LEARNERS[name](geometry, target) for name in learners}
    if data.covariates:
        own = data.X[:, data.covariates]
        scores[COVARIATES] = LEARNERS["kernel-ridge"](Geometry.of(own[train], own[test]), target)
    if not isinstance(task, Classification):
        return {name: task.guessed(truth, own + known.mean()) for name, own in scores.items()}
    return {name: Predictions(truth, own, task.decide(own), None, task.positive) for name, own in scores.items()}


@dataclass(frozen=True)
class Setting:
    signal: str
    target: Target = "balanced"
    n_features: int = NARROW
    groups: Groups = ""
    layout: Layout = ""
    learners: tuple[str, ...] = tuple(LEARNERS)
    metric: str = "auc"
    n_rows: int = N_ROWS
    train_fraction: float = 0.8

    def __str__(self) -> str:
        """Return the setting's name, which also seeds its data, so that renaming a setting changes its results."""
        words = [self.target, "narrow" if self.n_features == NARROW else "wide", self.groups, self.layout]
        if self.train_fraction != 0.8:
            words.append(f"trained on {self.train_fraction:.0%} of {self.n_rows} rows")
        elif self.n_rows < N_ROWS:
            words.append(f"{self.n_rows} rows")
        if len(self.learners) == 1:
            words.append(f"{self.learners[0]} alone")
        if self.metric not in ("auc", "r2"):
            words.append(f"by {self.metric}")
        return ", ".join(filter(None, words))

    def draw(self, rng: np.random.Generator) -> Dataset:
        """Simulate one data set of this setting, as docs/evidence/verdict.md describes."""
        rows, X = np.arange(self.n_rows), rng.standard_normal((self.n_rows, self.n_features))
        units, sites = self._units(rng), rows * N_SITES // self.n_rows
        is_number = self.target.endswith("number")
        y, strength = self._numbers(units, rng) if is_number else self._classes(units, rng), np.ones(self.n_rows)
        if self.groups in ("groups", "groups, one row mislabelled", "uneven mixed groups"):
            X = (X + rng.standard_normal((units[-1] + 1, self.n_features))[units]) / math.sqrt(2)
        if self.layout in ("sites held out", "batches") or self.groups == "sites as groups":
            luck, usual = rng.random(self.n_rows), rng.uniform(0.15, 0.85, N_SITES)[sites]
            y = 1.5 * (usual - luck) if is_number else (luck < usual).astype(int)
            X += rng.standard_normal((N_SITES, self.n_features))[sites] / 2
            strength = rng.uniform(0.6, 1.4, N_SITES)[sites]
        elif self.layout == "steps in time":
            X = lfilter([0.8], [1, -0.6], X, axis=0) + np.outer(
                rows / self.n_rows, rng.standard_normal(self.n_features)
            )
            drift = lfilter([0.8], [1, -0.6], rng.standard_normal(self.n_rows)) + rows / self.n_rows
            y = drift / 2 if is_number else (drift > 0.5).astype(int)
        elif self.layout == "covariates":
            luck, usual = rng.random(self.n_rows), expit(1.5 * X[:, -1])
            y = 1.5 * (usual - luck) if is_number else (luck < usual).astype(int)
            X[:, :-1] += X[:, -1:] / 2

        task = Regression(("y",)) if is_number else task_of(y)
        shift = DISTANCES[self.n_features][self.signal] / math.sqrt(N_INFORMATIVE)
        X[:, :N_INFORMATIVE] += shift * strength[:, None] * _directions(task, y)
        if self.groups == "groups, one row mislabelled":
            y[0] = 1 - y[0]
        if self.target == "a skewed number":
            y = np.exp(2 * y)
        data = Dataset(X, y, task, groups=units if self.groups else None)
        if self.layout in ("sites held out", "batches"):
            data = replace(data, batches=sites, batch_names=tuple("abcdef"))
        times = rows.astype(float) if self.layout == "steps in time" else None
        covariates = (self.n_features - 1,) if self.layout == "covariates" else ()
        return replace(data, times=times, covariates=covariates, feature_names=("x",) * self.n_features)

    def _units(self, rng: np.random.Generator) -> Array:
        rows = np.arange(self.n_rows)
        if self.groups == "uneven mixed groups":
            return np.repeat(rows, rng.integers(1, 9, self.n_rows))[: self.n_rows]
        if self.groups == "sites as groups":
            return rows * N_SITES // self.n_rows
        return rows // GROUP_SIZE if self.groups else rows

    def _numbers(self, units: Array, rng: np.random.Generator) -> Array:
        """Return numeric targets with the variance of two balanced classes, four fifths of it shared by a group."""
        shared, own = rng.standard_normal(units[-1] + 1)[units], rng.standard_normal(self.n_rows)
        return (2 * shared + own) / math.sqrt(20)

    def _classes(self, units: Array, rng: np.random.Generator) -> Array:
        if self.groups == "uneven mixed groups":
            return (rng.random(self.n_rows) < rng.beta(0.5, 0.5, units[-1] + 1)[units]).astype(int)
        if self.target == "three labels":
            return (rng.standard_normal((self.n_rows, 3)) + rng.standard_normal((self.n_rows, 1)) > 0.7).astype(int)
        if self.target == "three classes":
            return units % 3
        return (units % {"balanced": 2, "1 to 8": 9, "2 in 150": 75}[self.target] == 0).astype(int)

    def _data(self, seed: int) -> Dataset:
        return self.draw(np.random.default_rng(seed_of(seed, str(self), self.signal)))

    @property
    def n_test(self) -> int:
        """The number of rows in a separate test file."""
        return self.n_rows // 3 if self.layout == "fixed test set" else 0

    def score_on_new_rows(self, seed: int, learner: str) -> float:
        """Return the true score of the model that is validated on a test file, from many new rows."""
        data, new = self._data(seed), replace(self, n_rows=_NEW_ROWS)._data(seed + 1)
        both = replace(data, X=np.vstack([data.X, new.X]), y=np.concatenate([data.y, new.y]))
        train, test = np.arange(self.n_rows - self.n_test), self.n_rows + np.arange(_NEW_ROWS)
        return data.task.metric(self.metric).of(_predictions(both, train, test, [learner])[learner])

    def run(self, seed: int) -> tuple[Run, HeldOut]:
        """Simulate one data set, and return the run of the learners on it and their held-out predictions."""
        data = self._data(seed)
        spec = DataSpec.model_validate({"name": "simulated", "file": "simulated", **_OPTIONS.get(self.layout, {})})
        data = replace(data, design=spec.design(design_of(bool(self.groups), self.n_test), data.batch_names))
        reps = data.design.default_reps
        first_rep = 1 if data.design.has_distinct_splits else reps * seed + 1
        n_train, numbers = data.train_size(self.train_fraction), data.design.splits(first_rep, reps)

        metrics = [data.task.metric(name) for name in {data.task.signal_metric, self.metric}]
        rows, splits = [], {}
        for rep in numbers:
            train, test, _ = data.split(n_train, rep)
            by_method = _predictions(data, train, test, self.learners)
            groups, batches = (None if codes is None else codes[test] for codes in (data.groups, data.batches))
            splits[rep] = HeldOutSplit(test, None, groups, by_method, batches)
            for id, predictions in by_method.items():
                values = {m.name: value for m in metrics if not math.isnan(value := m.of(predictions))}
                rows.append(Row(id, spec.name, n_train, rep, 0, "ok", values, ""))

        methods = tuple(MethodSpec(id=id, covariates_only=id == COVARIATES) for id in by_method)
        spec = spec.model_copy(update={"train_sizes": (n_train,)})
        suite = Suite(datasets=(spec,), methods=methods, optimise=self.metric, first_rep=first_rep, reps=reps)
        data = replace(data, task=replace(data.task, names=tuple(map(str, data.task.names))))
        info = data_info(data, numbers).model_copy(update={"signal_p": None if self.n_test else signal_p(data)})
        recorded = tuple(metric.name for metric in metrics)
        description = Description(
            command="", suite=suite, data={spec.name: info}, metrics=recorded, versions={}, processor=""
        )
        return Run(description, rows), HeldOut.of(data.task.names, splits, data.design)


def _directions(task: Task, y: Array) -> Array:
    """Return the direction in which each row's target shifts its informative features."""
    if task.n_scores == 1:
        return y[:, None] * np.ones(N_INFORMATIVE)
    return task.matrix(y) @ np.array([[1, 1, 1, 0, 0], [0, -1, 1, 1, 0], [-1, 0, 0, 1, 1]])
