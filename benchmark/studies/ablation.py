"""`make measure-ablation` scores `hetboost-auto` without each of its parts, on the data that it was developed on."""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss, root_mean_squared_error

from hetbench.analysis.scores.coverage import AUTO_DEVELOPMENT_DATA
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

Problem = tuple[Array, Array, Array, Array]  # These are X and y for training, and then for testing.

FIRST_REP = 51  # The design was chosen on splits 11 to 50, and the stored runs use 1 to 10.
MOST_REPS, ENOUGH_TEST_ROWS = 10, 600
WHOLE, ARENA = "The whole method", "tabarena"
# Not every data set gets every kind of candidate.
KINDS = (
    *BLIND,
    "random trees",
    "greedy trees",
    "weighted",
    "narrowed",
    "correlated",
    "pair trees",
    "network",
    "learnt metric",
)


def real(name: str, size: int | None, rep: int, most_test_rows: int = ENOUGH_TEST_ROWS) -> Problem:
    data = builtin.load(name)
    train, test, _ = data.split(size or data.train_size(), rep)
    X, test = Framer(data.categorical, ()).fit(data.X[train]).transform(data.X), test[:most_test_rows]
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
        names = [spec.name for spec in collection(suite) if spec.name in AUTO_DEVELOPMENT_DATA]
        return {name: partial(real, name, None) for name in names}

    columns = {suite: developed_on(suite) for suite in ("wide", "small")}
    columns["Mice, Musk"] = {f"{name} 200": partial(real, name, 200) for name in ("mice", "musk")}
    columns["Synthetic"] = {name: partial(synthetic, name) for name in ("few genes", "heavy tails", "thresholds")}
    columns["Multi-label"] = {spec.name: partial(real, spec.name, None) for spec in collection("table4")}
    columns["numeric"] = developed_on("numeric")
    # These splits are of the tasks' training rows alone.
    columns[ARENA] = {spec.name: partial(real, spec.name, None, most_test_rows=5000) for spec in collection(ARENA)}
    return columns


class Ablated(AutoBase):
    """This estimator keeps its candidates and their scores between fits, so that weighting them again costs little."""

    found: tuple[list[Candidate], Doubles] | None = None
    scored: dict[tuple[str, int], Doubles] = {}  # noqa: RUF012  (It is replaced, and never changed in place.)
    variant = WHOLE

    def _candidates(self, *arguments: Any) -> tuple[list[Candidate], Doubles]:
        self.found = self.found or super()._candidates(*arguments)
        return [candidate for candidate in self.found[0] if self.variant != f"No {candidate.kind}"], self.found[1]

    def _scores_of_candidates(self, coded: Doubles) -> list[Doubles]:
        keys = [(candidate.kind, hash(coded.tobytes())) for candidate in self._blend.candidates]
        if not self.scored.keys() >= set(keys):
            self.scored = self.scored | dict(zip(keys, super()._scores_of_candidates(coded), strict=True))
        return [self.scored[key] for key in keys]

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


def percent_wrong(model: Any, X: Array, y: Array) -> float:
    """Return 100 minus the accuracy, the label-averaged AUC or R², in percent."""
    return 100 * (1 - (model.score(X, y) if y.ndim == 1 else mean_auc(y == 1, model.predict_proba(X))))


def tabarena_loss(model: Any, X: Array, y: Array) -> float:
    if isinstance(model, AutoHetBoostRegressor):
        return float(root_mean_squared_error(y, model.predict(X)))
    if len(model.classes_) == 2:
        return 1 - mean_auc(y[:, None] == model.classes_, model.predict_proba(X))
    return float(log_loss(y, model.predict_proba(X), labels=model.classes_))


def mean_losses(problem: Callable[[int], Problem], loss: Callable[[Any, Array, Array], float]) -> dict[str, float]:
    """Return each variant's mean loss, over as many splits as give enough test rows."""
    by_variant, tested = defaultdict(list), 0
    for rep in range(FIRST_REP, FIRST_REP + MOST_REPS):
        if tested < ENOUGH_TEST_ROWS:
            X, y, X_test, y_test = problem(rep)
            model, tested = (AblatedRegressor if y.dtype.kind == "f" else AblatedClassifier)(rep), tested + len(y_test)
            for model.variant in (WHOLE, *(f"No {kind}" for kind in KINDS), "Equal weights", "The best learner alone"):
                by_variant[model.variant].append(loss(model.fit(X, y), X_test, y_test))
    return {variant: fmean(values) for variant, values in by_variant.items()}


def main() -> None:
    columns, found = problems(), {}
    for title, column in columns.items():
        for name, problem in column.items():
            print(name, file=sys.stderr)
            losses = mean_losses(problem, tabarena_loss if title == ARENA else percent_wrong)
            # TabArena's losses have many units, so they are given in percent of the whole method's.
            found[name] = (
                {key: 100 * loss / losses[WHOLE] for key, loss in losses.items()} if title == ARENA else losses
            )
    rows = []
    for variant in next(iter(found.values())):
        means = [f"{fmean(found[name][variant] for name in column):.2f}" for column in columns.values()]
        rise, name = max((loss[variant] - loss[WHOLE], name) for name, loss in found.items())
        rows.append([variant, *means, *(["", ""] if variant == WHOLE else [f"{rise:.1f}", name])])
    store("ablation", Table("", ["Variant", *columns, "Largest rise", "Data set with that rise"], [rows]))


if __name__ == "__main__":
    main()
