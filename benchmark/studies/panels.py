"""`make measure-panels` compares `panel-10` with two usual ways to select ten features, and measures noise and time."""

import time
import warnings
from collections import defaultdict
from statistics import fmean, stdev

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from hetbench.baselines.logistic_path import logistic_path
from hetbench.core.arrays import Array
from hetbench.core.tasks import Binary
from hetbench.data import builtin
from hetbench.data.dataset import Dataset
from hetbench.data.designs.splits import Split
from hetbench.experiment.model.outputs import output_of
from hetbench.experiment.model.trial import Trial, run_trial
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.fitting.classifiers import l2_logistic
from hetbench.views.formats import Table
from studies.evidence import record

HALVES = {
    "used to choose the method": ("allaml", "prostate", "glioma", "nci9", "arcene", "basehock", "micromass"),
    "not used": ("colon", "tox-171", "lymphoma", "lung", "madelon", "lsvt", "dbworld"),
}
SIZE, N_SPLITS, PENALTIES = 10, 10, (0.1, 1, 10)
TIMED, SIZES = (
    ("colon", "prostate", "lsvt", "micromass", "diabetes", "riboflavin", "gasoline", "concrete"),
    (1, 3, 5, 10, 20),
)
N_NOISE = 200


def by_f_test(X: Array, y: Array) -> list[int]:
    return np.argsort(-np.nan_to_num(f_classif(X, y)[0]), kind="stable")[:SIZE].tolist()


def by_lasso(X: Array, y: Array) -> list[int]:
    """Return the first features to enter the path of logistic regression with the lasso penalty."""
    Y = (y[:, None] == np.unique(y)).astype(float)
    Y = Y[:, 1:] if Y.shape[1] == 2 else Y
    largest, entered = np.abs(X.T @ (Y - Y.mean(axis=0))).max() / len(X), list[int]()
    for weights, _ in logistic_path(X, Y, largest * 0.95 ** np.arange(1, 150), 1):
        sizes = np.abs(weights).max(axis=1)
        entered += [at for at in np.argsort(-sizes)[: np.count_nonzero(sizes)].tolist() if at not in entered]
        if len(entered) >= SIZE:
            break
    return entered[:SIZE]


RIVALS = {"F-test": by_f_test, "Lasso path": by_lasso}


def logistic_auc(dataset: Dataset, X: Array, split: Split, C: float) -> float:
    model = l2_logistic(C, 1000).fit(X[split.train], dataset.y[split.train])
    output = output_of(model, X[split.test], dataset.task)
    return dataset.task.metric("auc").of(output.beside(dataset.targets[split.test], dataset.task.positive))


def trial_values(id: str, dataset: Dataset, split: Split) -> dict[str, float]:
    method = Method(catalogue.completed(MethodSpec(id=id))).for_task(dataset.task.name)
    outcome = run_trial(Trial(method, "", len(split.train), 1, 0, 0, split, None), dataset)
    if outcome.status != "ok":
        raise SystemExit(f"{id} failed: {outcome.cause}")
    return outcome.values


def mean_aucs(name: str) -> dict[tuple[str, float], float]:
    """Return the mean AUC of the panel, and of each rival with each value of C."""
    dataset, aucs = builtin.load(name), defaultdict(list)
    for rep in range(1, N_SPLITS + 1):
        split = dataset.split(dataset.train_size(), rep)
        aucs["panel", 1.0].append(trial_values(f"panel-{SIZE}", dataset, split)["auc"])
        X = StandardScaler().fit(dataset.X[split.train]).transform(dataset.X)
        for rival, select in RIVALS.items():
            own = X[:, select(X[split.train], dataset.y[split.train])]
            for C in PENALTIES:
                aucs[rival, C].append(logistic_auc(dataset, own, split, C))
    return {key: fmean(values) for key, values in aucs.items()}


def on_wide_data() -> Table:
    aucs = {name: mean_aucs(name) for names in HALVES.values() for name in names}
    best = [
        max(((rival, C) for C in PENALTIES), key=lambda key: sum(a[key] for a in aucs.values())) for rival in RIVALS
    ]

    def row(label: str, *names: str) -> list[str]:
        return [label, *(f"{fmean(aucs[name][key] for name in names):.3f}" for key in [("panel", 1), *best])]

    rows = []
    for half, names in HALVES.items():
        rows += [*(row(name, name) for name in names), row(f"Mean of the seven {half}", *names)]
    header = ["Data set", f"panel-{SIZE}", *(f"{rival}, C = {C:g}" for rival, C in best)]
    return Table("", header, [[*rows, row("Mean of all", *aucs)]])


def on_noise() -> Table:
    aucs = defaultdict(list)
    for seed in range(N_NOISE):
        dataset = Dataset(np.random.default_rng(seed).normal(size=(100, 2000)), np.arange(100) % 2, Binary((0, 1), 1))
        split = dataset.split(80, 1)
        aucs[f"panel-{SIZE}"].append(trial_values(f"panel-{SIZE}", dataset, split)["auc"])
        leaked = dataset.X[:, by_f_test(dataset.X, dataset.y)]
        aucs["F-test on all the rows, before the split"].append(logistic_auc(dataset, leaked, split, 1))
    rows = [[name, f"{fmean(own):.3f}", f"{stdev(own) / N_NOISE**0.5:.3f}"] for name, own in aucs.items()]
    return Table("", ["Selection", "Mean AUC", "Standard error"], [rows])


def seconds(id: str, dataset: Dataset) -> float:
    """Return the processor time of the faster of two trials, since the first may load code."""
    split, times = dataset.split(dataset.train_size(), 1), []
    for _ in range(2):
        started = time.process_time()
        trial_values(id, dataset, split)
        times.append(time.process_time() - started)
    return min(times)


def times() -> Table:
    rows = []
    for name in TIMED:
        dataset = builtin.load(name)
        panels, auto = sum(seconds(f"panel-{size}", dataset) for size in SIZES), seconds("hetboost-auto", dataset)
        shape = "{:,} × {:,}".format(*dataset.X.shape)
        rows.append([name, dataset.task.name, shape, f"{panels:.2f}", f"{auto:.2f}"])
    header = ["Data set", "Task", "Rows × features", "Five panels (s)", "hetboost-auto (s)"]
    return Table("", header, [rows], label_columns=2)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        record("panels-time", times())
        record("panels-noise", on_noise())
        record("panels-wide", on_wide_data())
