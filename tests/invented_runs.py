"""Fixtures for the analyses and the views: runs whose scores are made up."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, softmax

from hetbench.core.metrics import metric_names
from hetbench.core.tasks import task_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs import FixedTest, design_of
from hetbench.experiment.model.outputs import Output
from hetbench.experiment.model.trial import Trial
from hetbench.experiment.plan.catalogue import completed, methods
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, Suite
from hetbench.experiment.store.predictions import predictions_text
from hetbench.experiment.store.run import DataInfo, Description, Row, Run


def _own_run(skills, y=(0,) * 102 + (1,) * 14, *, names=None, sizes=(92,), failed=(), **changes):
    """A run on a user's file, with predictions that are made up and not fitted.

    `skills` says for each method by how many sds a row's own class scores higher. A method errs alike on the rows of a
    group, and alike in every split. `failed` has (method, split) pairs. `changes` are fields of the Dataset, of its
    DataInfo or of the Suite.
    """

    def those_of(fields):
        return {key: value for key, value in changes.items() if key in fields}

    y = np.array(y)
    names = names or tuple("abcdefgh"[: y.shape[1] if y.ndim == 2 else y.max() + 1])
    n_fixed_test = changes.get("n_fixed_test", 0)
    design = design_of("groups" in changes, n_fixed_test)
    if n_fixed_test and not changes.get("is_validation", True):  # as in a run of an earlier release
        design = FixedTest(n_test=n_fixed_test)
    dataset = Dataset(
        np.zeros((len(y), 5)), y, task_of(y, names), design=design, **those_of(Dataset.__dataclass_fields__)
    )
    truth, has_labels = dataset.targets, y.ndim == 2
    positive = None if has_labels else int(truth.sum(axis=0).argmin())
    spec = DataSpec(name="cells", file="cells.csv", train_sizes=sizes, test="t.csv" if n_fixed_test else None)
    specs = [completed(MethodSpec(id=id)) if id in methods() else MethodSpec(id=id, label=id) for id in skills]
    specs = [method.model_copy(update={"tasks": (dataset.task.name,)}) for method in specs]
    suite = Suite(name="cells", datasets=[spec], methods=specs, **those_of(Suite.model_fields))

    rng, rows, outputs = np.random.default_rng(0), [], {}
    for method in specs:
        noise = rng.normal(size=truth.shape)[slice(None) if dataset.groups is None else dataset.groups]
        scores = np.log(truth.mean(axis=0)) + (skills[method.id] * truth + noise) * (not method.is_dummy)
        chances = expit(scores) if has_labels else softmax(scores, axis=1)
        said = chances > 0.5 if has_labels else np.eye(len(names), dtype=bool)[chances.argmax(axis=1)]
        for n_train in sizes:
            for rep in design.splits(suite.first_rep, suite.reps):
                if (method.id, rep) in failed:
                    rows.append(Row(method.id, "cells", n_train, rep, 0, "failed", {}, "split", cause="ValueError"))
                    continue
                halves = dataset.split(n_train, rep)
                output = Output(chances[halves.test], said[halves.test], chances[halves.test], "probability")
                values = dataset.task.measure(output.beside(truth[halves.test], positive)) | {"seconds": 0.25}
                values = {name: value for name, value in values.items() if not np.isnan(value)}
                rows.append(Row(method.id, "cells", n_train, rep, 0, "ok", values, "split"))
                outputs[Trial(SimpleNamespace(spec=method), "cells", n_train, rep, 0, 0, halves, None)] = output

    info = DataInfo(
        **{"checksum": "data", "task": dataset.task.name, "rows": len(y), "features": 5, "outputs": len(names)},
        groups=0 if dataset.groups is None else len(set(dataset.groups)),
        fixed_test_rows=n_fixed_test,
        is_validation=design.is_validation,
        target_names=names,
        target_sizes=dict(zip(names, truth.sum(axis=0).tolist(), strict=True)),
        positive=None if has_labels else names[positive],
        **those_of({"warnings", "shuffled_aucs", "signal_p"}),
    )
    facts = {"metrics": metric_names(), "versions": {"hetbench": "9.9", "scikit-learn": "1.8"}, "processor": "any"}
    description = Description(command="hetbench run --data cells.csv", suite=suite, data={"cells": info}, **facts)
    return Run(description, rows, {"cells": predictions_text(dataset, outputs)} if outputs else {})


@pytest.fixture
def own_run():
    return _own_run


def _make_run(scenarios, metric="error", name="study", data=None, specs=None, extra=None):
    """From {(data set, training size): {method: a score for each split}}.

    A score may be "failed", or None where the metric is undefined. A method absent from a scenario is n/a there.
    `data` and `specs` change a data set's details, and `extra` adds values to every trial that finished.
    """
    ids = list(dict.fromkeys(id for cells in scenarios.values() for id in cells))
    reps = len(next(iter(next(iter(scenarios.values())).values())))
    every_task = ("binary", "multi-class", "multi-label")
    rows = []
    for (dataset, n_train), cells in scenarios.items():
        for id in ids:
            for rep, score in enumerate(cells.get(id, ["n/a"] * reps), 1):
                status = score if isinstance(score, str) else "ok"
                values = {} if status != "ok" else (extra or {}) | ({} if score is None else {metric: float(score)})
                cause = "ValueError: <b>no</b>" if status == "failed" else ""
                rows.append(Row(id, dataset, n_train, rep, 0, status, values, "split", cause=cause))
    sizes = {dataset: [n for other, n in scenarios if other == dataset] for dataset, _ in scenarios}
    suite = Suite(
        name=name,
        reps=reps,
        metric=metric,
        datasets=[DataSpec(name=d, train_sizes=n, **(specs or {}).get(d, {})) for d, n in sizes.items()],
        methods=[
            completed(MethodSpec(id=id)) if id in methods() else MethodSpec(id=id, label=id, tasks=every_task)
            for id in ids
        ],
    )
    usual = {"task": "binary", "rows": 1000, "features": 9, "outputs": 2}
    infos = {d: DataInfo(**usual | {"checksum": f"sum of {d}"} | (data or {}).get(d, {})) for d in sizes}
    command = "hetbench run --suite study.yaml"
    return Run(Description(command=command, suite=suite, data=infos, versions={"numpy": "2"}, processor="any"), rows)


@pytest.fixture
def make_run():
    return _make_run
