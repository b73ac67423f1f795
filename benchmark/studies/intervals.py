"""`make measure-intervals` measures how often the final model's 90% prediction interval covers a new row's value."""

from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from hetbench.core.arrays import Array
from hetbench.data import builtin
from hetbench.data.dataset import Dataset
from hetbench.experiment.model.pipeline import fit_on_rows, new_model
from hetbench.experiment.plan.data_entries import collection
from hetbench.views.formats import Table
from studies.calibration import built_in
from studies.evidence import store

METHODS = ("hetboost-auto", "sq-s", "ridge", "pls", "hist-gradient-boosting")
SPLITS = range(11, 14)  # The stored run uses other splits.


def held(id: str, dataset: Dataset) -> tuple[Array, Array]:
    """Return whether each test row is covered by its interval, and whether its prediction is above the median."""
    is_held, is_high = [], []
    for rep in SPLITS:
        train, test, _ = dataset.split(dataset.train_size(), rep)
        model = fit_on_rows(new_model(built_in(id), dataset, rep, None, final=dataset.task), dataset, train, rep)
        answers = model[-1].answers(model[:-1].transform(dataset.X[test]), dataset.task)
        is_held.append((answers["low"] <= dataset.y[test]) & (dataset.y[test] <= answers["high"]))
        is_high.append(answers["predicted"] > np.median(answers["predicted"]))
    return np.concatenate(is_held), np.concatenate(is_high)


def table() -> Table:
    datasets = {spec.name: builtin.load(spec.name) for spec in collection("numeric")}
    found = {name: [held(id, dataset) for id in METHODS] for name, dataset in datasets.items()}
    rows = [
        [name, str(len(by_method[0][0])), *(f"{100 * is_held.mean():.0f}" for is_held, _ in by_method)]
        for name, by_method in found.items()
    ]
    means = []
    for title, halves in ("Mean", [0, 1]), ("Of low predictions", [0]), ("Of high predictions", [1]):
        shares = (
            fmean(is_held[np.isin(is_high, halves)].mean() for is_held, is_high in of_method)
            for of_method in zip(*found.values(), strict=True)
        )
        means.append([title, "", *(f"{100 * share:.1f}" for share in shares)])
    return Table("Test rows within their interval, %", ["Data set", "Rows tested", *METHODS], [rows, means])


if __name__ == "__main__":
    with threadpool_limits(1):
        store("intervals", table())
