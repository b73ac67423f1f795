"""Helpers that tests in several folders use."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from hetbench.cli.main import main
from hetbench.core.errors import InputError
from hetbench.core.metrics import COSTS
from hetbench.data.new_rows import read_new_rows
from hetbench.data.new_rows.row_warnings import TrainingRange
from hetbench.experiment.plan.catalogue import completed
from hetbench.experiment.plan.suite import DataSpec, MethodSpec, Suite
from hetbench.experiment.store.run import DataInfo, Description, Row, Run

ROOT = Path(__file__).parent.parent


def hetbench(command, *more, code=0):
    """Runs a command in this process."""
    result = CliRunner().invoke(main, [*command.split(), *map(str, more)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def start(command, **options):
    words = [sys.executable, "-m", "hetbench", *command.split()]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def trials(folder):
    """The rows of a run, without the columns that may differ between equal runs."""
    with Path(folder, "trials.csv").open(encoding="utf-8") as file:
        return [row | dict.fromkeys(COSTS) for row in csv.DictReader(file)]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def made_up_run(values, dataset="mice", n_train=200, task="binary", metric="error", first_rep=1, **changes):
    """A run of one column from {method: a value for each split}. None is a failed trial."""
    methods = [completed(MethodSpec(id=id)) for id in values]
    rows = [
        Row(
            *(method.id, dataset, n_train, rep, 0, "failed" if value is None else "ok"),
            {} if value is None else {metric: float(value)},
            split=f"{changes.get('split', 'split')}-{rep}",
        )
        for method, cell in zip(methods, values.values(), strict=True)
        for rep, value in enumerate(cell, first_rep)
    ]
    datasets, reps = [DataSpec(name=dataset, train_sizes=n_train)], len(rows) // len(methods)
    suite = Suite(name="made-up", reps=reps, first_rep=first_rep, metric=metric, datasets=datasets, methods=methods)
    data = {dataset: DataInfo(checksum=changes.get("checksum", "data"), task=task, rows=1000, features=9, outputs=2)}
    return Run(Description(command="hetbench run", suite=suite, data=data, versions={}, processor="any"), rows)


def patients(n_rows=90, seed=0):
    """A table with an identifier, a gap, a category, and a third of its rows ill."""
    rng, ill = np.random.default_rng(seed), np.arange(n_rows) % 3 == 0
    table = pd.DataFrame({"name": [f"p{seed}-{row}" for row in range(n_rows)], "marker": rng.normal(3 * ill).round(4)})
    table["noise"] = np.where(np.arange(n_rows) == 4, np.nan, rng.normal(size=n_rows).round(4))
    table["site"] = rng.choice(["north", "south"], n_rows)
    return table.assign(status=np.where(ill, "ill", "well"))


def new_rows(new, schema):
    """Read with the schema alone, so no row is far from the training rows."""
    return read_new_rows(new, schema, TrainingRange.of_nothing(schema.feature_names))


@contextmanager
def refused(code, *words):
    """Expects an InputError with this code, whose text has each of these words."""
    with pytest.raises(InputError) as raised:
        yield raised
    assert raised.value.code == code, raised.value
    assert [word for word in words if word not in str(raised.value)] == [], raised.value
