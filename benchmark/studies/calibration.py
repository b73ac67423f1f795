"""`make measure-calibration` scores the final model's probabilities on new rows, before and after calibration."""

from statistics import fmean
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hetbench.core.arrays import Array
from hetbench.core.tasks import task_of
from hetbench.experiment.model.outputs import output_of
from hetbench.experiment.model.pipeline import FinalClassifier
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from hetbench.views.formats import Table
from studies.evidence import store

METHODS = ("hetboost-auto", "pal-s-0.1", "svm", "extra-trees", "hist-gradient-boosting", "logistic-regression", "ecc")
SEEDS = range(101, 103)  # The calibration was designed on lower seeds.
N_NEW = 1000


class Case(NamedTuple):
    """A case has standard normal features, of which each class or label shifts two, by `distance` in all."""

    name: str
    n_rows: int
    n_features: int
    shares: tuple[float, ...]  # Each class or label has this share of the rows.
    distance: float = 0
    has_labels: bool = False
    group_size: int = 1  # The rows of a group have one class, and nearly the same features.

    def draw(self, n_rows: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Return the features, targets and groups of a simulated data set."""
        groups = np.arange(n_rows) // self.group_size
        n_groups = groups[-1] + 1
        places = (np.arange(n_groups) + 0.5) / n_groups
        if self.has_labels:
            y = np.column_stack([rng.permutation(places) < share for share in self.shares]).astype(int)
            shifts = y / 2**0.5
        else:
            y = np.searchsorted(np.cumsum(self.shares), rng.permutation(places))
            shifts = np.eye(len(self.shares))[y] / 2
        X = rng.normal(size=(n_groups, self.n_features))
        X[:, : 2 * len(self.shares)] += self.distance * shifts.repeat(2, axis=1)
        within_groups = 0.2 * rng.normal(size=(n_rows, self.n_features)) if self.group_size > 1 else 0
        return X[groups] + within_groups, y[groups], groups


CASES = (
    Case("Noise, 120 × 50", 120, 50, (0.5, 0.5)),
    Case("Noise, 40 × 500, classes 1 to 9", 40, 500, (0.9, 0.1)),
    Case("Noise, 20 groups of 6", 120, 20, (0.5, 0.5), group_size=6),
    Case("Noise, 3 classes", 60, 30, (0.5, 0.3, 0.2)),
    Case("Noise, 3 labels", 80, 30, (0.5, 0.25, 0.1), has_labels=True),
    Case("1.5 sd apart, 120 × 20", 120, 20, (0.5, 0.5), 1.5),
    Case("3 sd apart, classes 1 to 3", 120, 10, (0.75, 0.25), 3),
    Case("3 sd apart, 3 labels", 120, 10, (0.25, 0.25, 0.1), 3, has_labels=True),
    Case("12 sd apart, 40 rows", 40, 4, (0.5, 0.5), 12),
    Case("12 sd apart, 3 classes, one of 3 rows", 60, 6, (0.5, 0.45, 0.05), 12),
)


class Result(NamedTuple):
    own: dict[str, float]  # These are the metrics of the method before calibration.
    final: dict[str, float]
    sure_and_wrong: float  # This share of the rows got a probability above 0.9 for a wrong class.


def built_in(id: str) -> Method:
    return Method(catalogue.completed(catalogue.methods()[id]))


def measured(method: Method, case: Case, seed: int) -> Result:
    rng = np.random.default_rng(seed)
    (X, y, groups), (new, new_y, _) = case.draw(case.n_rows, rng), case.draw(N_NEW, rng)
    task = task_of(y)
    model = FinalClassifier(method, task, seed).fit(X, y, groups if case.group_size > 1 else None)
    truth, outputs = task.matrix(new_y), (output_of(model.estimator_, new, task), model.output(new))
    own, final = (task.measure(output.beside(truth, task.positive)) for output in outputs)
    is_news = truth.mean(axis=0) < 0.8  # A class that 9 rows in 10 have is rightly given 0.9 on noise.
    wrong = (outputs[1].scores > 0.9) & ~truth & is_news
    return Result(own, final, wrong.any(axis=1).mean())


def row(case: Case) -> list[str]:
    task = task_of(case.draw(case.n_rows, np.random.default_rng(0))[1])
    methods = {id: built_in(id) for id, spec in catalogue.methods().items() if task.name in spec.tasks}
    results = {id: [measured(methods[id], case, seed) for seed in SEEDS] for id in ("dummy", *METHODS) if id in methods}

    def log_losses(id: str) -> list[str]:
        if id not in results:
            return ["", ""]
        own = fmean(result.own["log-loss"] for result in results[id])
        final = fmean(result.final["log-loss"] for result in results[id])
        return ["" if np.isnan(own) else f"{own:.2f}", f"{final:.2f}"]

    every = [result for of_method in results.values() for result in of_method]
    auc_lost = max(result.own["auc"] - result.final["auc"] for result in every)
    sure_and_wrong = max(fmean(result.sure_and_wrong for result in of_method) for of_method in results.values())
    losses = [loss for id in METHODS for loss in log_losses(id)]
    return [case.name, log_losses("dummy")[1], *losses, f"{100 * sure_and_wrong:.1f}", f"{auc_lost:.3f}"]


def auto_on_noise(n_rows: int) -> list[str]:
    """Return how far hetboost-auto's own log loss on noise is above that of the class frequencies."""

    def excess(case: Case, seed: int) -> float:
        rng = np.random.default_rng(seed)
        (X, y, _), (new, new_y, _) = case.draw(n_rows, rng), case.draw(N_NEW, rng)
        task, models = task_of(y), (built_in(id).build(seed).fit(X, y) for id in ("hetboost-auto", "dummy"))
        said = (output_of(model, new, task).beside(task.matrix(new_y), task.positive) for model in models)
        auto, dummy = map(task.metric("log-loss").of, said)
        return auto - dummy

    excesses = [excess(case, seed) for case in (CASES[0], *CASES[3:5]) for seed in SEEDS]
    return [str(n_rows), f"{fmean(excesses):.3f}", f"{max(excesses):.3f}"]


def main() -> None:
    losses = [f"{id}, {when}" for id in METHODS for when in ("before", "after")]
    header = ["Data", "dummy", *losses, "Confident and wrong with the worst method, %", "Largest loss of AUC"]
    store("calibration", Table("", header, [list(map(row, CASES))]))
    header = ["Rows", "Mean excess log loss", "Largest excess log loss"]
    store("calibration-auto-on-noise", Table("", header, [list(map(auto_on_noise, (60, 200, 500)))]))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
