"""`make measure-ablation` scores `hetboost-auto` without each of its parts, on the data that it was developed on."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.datasets import make_classification

from hetbench.auto.base import AutoBase
from hetbench.auto.classifier import AutoHetBoostClassifier
from hetbench.auto.learners import BLIND, Candidate
from hetbench.auto.regressor import AutoHetBoostRegressor
from hetbench.core.arrays import Array, Doubles, Floats
from hetbench.core.metrics import mean_auc
from hetbench.data import builtin
from hetbench.experiment.model.framing import Framer
from hetbench.experiment.plan.data_entries import collection
from hetbench.views.formats import Table
from studies.evidence import store
from studies.findings import SET_ASIDE

Problem = tuple[Array, Array, Array, Array]  # These are X and y for training, and then for testing.

FIRST_REP = 51  # The design was chosen on splits 11 to 50, and the stored runs use 1 to 10.
MOST_REPS, ENOUGH_TEST_ROWS = 10, 600
WHOLE = "The whole method"
# Not every data set gets every kind of candidate.
KINDS = *BLIND, "random trees", "greedy trees", "weighted", "narrowed", "correlated"


def real(name: str, size: int | None, rep: int) -> Problem:
    data = builtin.load(name)
    train, test, _ = data.split(size or data.train_size(), rep)
    X, test = Framer(data.categorical, ()).fit(data.X[train]).transform(data.X), test[:ENOUGH_TEST_ROWS]
    return X.iloc[train], data.y[train], X.iloc[test], data.y[test]


def synthetic(name: str, rep: int) -> Problem:
    rng, size = np.random.default_rng(rep), 80 if name == "few genes" else 400
    n = size + ENOUGH_TEST_ROWS // 3
    if name == "few genes":  # Eight of 2,000 features are shifted.
        X, y = rng.standard_normal((n, 2000)), rng.integers(2, size=n)
        X[:, :8] += y[:, None]
    elif name == "heavy tails":  # The features are log-normal, and one class has 15% of the rows.
        X, y = make_classification(n, 30, n_informative=10, weights=[0.85], random_state=rep)
        X = np.exp(2 * X / X.std(axis=0))
    else:  # Thresholds on three of 25 features decide the class.
        X = rng.lognormal(size=(n, 25))
        y = ((X[:, 0] > 4) | ((X[:, 1] < 0.5) & (X[:, 2] > 1))).astype(int)
    return X[:size], y[:size], X[size:], y[size:]


def problems() -> dict[str, dict[str, Callable[[int], Problem]]]:
    """Return the problems by name, grouped under the column of the table that averages them."""

    def developed_on(suite: str) -> dict[str, Callable[[int], Problem]]:
        names = [spec.name for spec in collection(suite) if spec.name not in SET_ASIDE[suite]]
        return {name: partial(real, name, None) for name in names}

    columns = {suite: developed_on(suite) for suite in ("wide", "small")}
    columns["Mice, Musk"] = {f"{name} 200": partial(real, name, 200) for name in ("mice", "musk")}
    columns["Synthetic"] = {name: partial(synthetic, name) for name in ("few genes", "heavy tails", "thresholds")}
    columns["Multi-label"] = {spec.name: partial(real, spec.name, None) for spec in collection("table4")}
    columns["numeric"] = developed_on("numeric")
    return columns


class Ablated(AutoBase):
    """This estimator keeps its candidates between fits, so that weighting them in another way costs little."""

    found: tuple[list[Candidate], Doubles] | None = None
    variant = WHOLE

    def _candidates(self, *arguments: Any) -> tuple[list[Candidate], Doubles]:
        self.found = self.found or super()._candidates(*arguments)
        return [candidate for candidate in self.found[0] if self.variant != f"No {candidate.kind}"], self.found[1]

    def _weigh(self, held_out: Doubles, targets: Floats, row_weights: Doubles) -> Doubles:
        if self.variant == "Equal weights":
            return np.full(len(held_out), 1 / len(held_out))
        if self.variant == "The best learner alone":
            return np.eye(len(held_out))[((held_out - targets) ** 2).sum(axis=(1, 2)).argmin()]
        return super()._weigh(held_out, targets, row_weights)


class AblatedClassifier(Ablated, AutoHetBoostClassifier):
    pass


class AblatedRegressor(Ablated, AutoHetBoostRegressor):
    pass


def losses(estimator: type[Ablated], problem: Problem, seed: int) -> Iterator[tuple[str, float]]:
    """Yield each variant's loss, which is 100 minus its accuracy, label-averaged AUC or R² in percent."""
    X, y, X_test, y_test = problem
    model = estimator(seed)
    for model.variant in (WHOLE, *(f"No {kind}" for kind in KINDS), "Equal weights", "The best learner alone"):
        model.fit(X, y)
        right = model.score(X_test, y_test) if y.ndim == 1 else mean_auc(y_test == 1, model.predict_proba(X_test))
        yield model.variant, 100 * (1 - right)


def mean_losses(estimator: type[Ablated], problem: Callable[[int], Problem]) -> dict[str, float]:
    by_variant, tested = defaultdict(list), 0
    for rep in range(FIRST_REP, FIRST_REP + MOST_REPS):
        if tested < ENOUGH_TEST_ROWS:
            tested += len((drawn := problem(rep))[3])
            for variant, loss in losses(estimator, drawn, rep):
                by_variant[variant].append(loss)
    return {variant: fmean(values) for variant, values in by_variant.items()}


def main() -> None:
    columns, found = problems(), {}
    for title, column in columns.items():
        for name, problem in column.items():
            print(name, file=sys.stderr)
            found[name] = mean_losses(AblatedRegressor if title == "numeric" else AblatedClassifier, problem)
    rows = []
    for variant in next(iter(found.values())):
        means = [f"{fmean(found[name][variant] for name in column):.2f}" for column in columns.values()]
        rise, name = max((loss[variant] - loss[WHOLE], name) for name, loss in found.items())
        rows.append([variant, *means, *(["", ""] if variant == WHOLE else [f"{rise:.1f}", name])])
    store("ablation", Table("", ["Variant", *columns, "Largest rise", "Data set with that rise"], [rows]))


if __name__ == "__main__":
    main()
