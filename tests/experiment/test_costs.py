"""No surprise waits."""

import math
import time
from pathlib import Path

import numpy as np
import pytest

from hetbench.cli import common
from hetbench.core.progress import Progress
from hetbench.core.tasks import Binary, task_of
from hetbench.data.dataset import Dataset
from hetbench.experiment.execute.study import Study
from hetbench.experiment.plan import catalogue, lineup
from hetbench.experiment.plan.costs import Size, trial_seconds
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.request import Request
from hetbench.experiment.store.folder import read_run, stored_runs
from support import hetbench


def test_every_built_in_method_has_an_estimate_that_grows_with_the_data():
    for spec in catalogue.methods().values():
        assert trial_seconds(Method(spec), Size(10_000, 100, 1)) > trial_seconds(Method(spec), Size(100, 10, 1)) > 0


@pytest.mark.parametrize("name", stored_runs())
def test_estimates_are_within_a_factor_of_three_of_the_stored_times(name):
    run = read_run(stored_runs()[name])
    # The estimates are for the kind of processor that ran the first part.
    alike = {id for part in run.parts if part.processor == run.parts[0].processor for id in part.methods}
    # The dummy's estimate is all for the encoding of the rows, which a stored time leaves out.
    for spec in (spec for spec in run.suite.methods if spec.id in alike and not spec.is_dummy):
        took = estimated = 0
        for column in run.scenarios:
            info = run.info(column)
            took += run.cell(spec.id, column, "seconds").mean
            size = Size(column.n_train, info.features, 1 if info.task == "binary" else info.outputs)
            estimated += trial_seconds(Method(spec), size) or math.nan
        if math.isnan(estimated):
            assert spec.id.startswith(("largest-k", "chosen-k"))  # the formulas are for the paper's sizes
            continue
        factor = 10 if spec.id == "elastic-net" else 3  # its passes over the features depend on the data
        assert 1 / factor < (estimated + 0.3) / (took + 0.3) < factor, spec.id  # nobody waits for under a second


def test_tuning_a_threshold_costs_the_inner_folds():
    forest, size = Method(catalogue.methods()["random-forest"]), Size(5000, 20, 1)
    assert trial_seconds(forest, size, "mcc") == pytest.approx(6 * trial_seconds(forest, size, "auc"), rel=0.01)


def test_encoded_categories_count_as_features():
    X = np.column_stack([np.arange(300) % 3, np.arange(300), np.ones(300)])
    assert Size.of(Dataset(X, np.arange(300) % 2, Binary(("a", "b"), 1), (0, 1)), 240) == (240, 104, 1)


def test_a_dry_run_gives_a_time_and_names_the_slowest_method(in_tmp):
    said = hetbench("run --suite demo --datasets digits --methods dummy,adaboost-stumps,pal-s-1 --dry-run").stderr
    assert "Rough time: " in said
    assert "adaboost-stumps takes the most" in said


def test_a_default_method_that_would_take_hours_is_left_out_unless_asked_for():
    X = np.random.default_rng(0).normal(size=(50_000, 2))

    def methods(**options):
        news = []
        study = Study(Request(**{"data": (X, X[:, 0] > 0), "reps": 1, "no_safeguards": True} | options), news.append)
        return list(study.plan.methods), " ".join(map(str, news)), study.plan.suite.note

    kept, said, stored = methods()
    assert "svm" in stored and "methods=" not in stored
    assert set(Binary.default_methods) - set(kept) == {"svm"}
    assert "svm" in methods(methods=said.partition('methods="')[2].partition('"')[0])[0]
    assert "svm" in methods(train_sizes=500)[0]


def test_a_log_is_never_silent_for_long(monkeypatch, capsys):
    monkeypatch.setattr(common, "LONGEST_SILENCE", 0.02)
    with common.Narrator() as narrate:
        narrate(Progress("trials", "0 of 9 trials", 0, 9))
        heard, deadline = "", time.monotonic() + 30
        while heard.count("0 of 9 trials\n") < 2 and time.monotonic() < deadline:
            heard += capsys.readouterr().err
            time.sleep(0.01)
    assert heard.count("0 of 9 trials\n") >= 2


@pytest.mark.parametrize(("features", "is_run"), [(20, True), (20_000, False)])
def test_gradient_boosting_is_a_default_only_where_it_does_not_outlast_the_rest(features, is_run):
    request, task = Request(data="table.csv"), task_of(np.array([0, 1]))
    defaults = lineup.lineup(lineup.asked_for(lineup.default_methods([task]), request, Path()), {}, request, ["binary"])
    kept, note = lineup.affordable(defaults, Size(120, features, 1), "binary", request)
    assert len(kept) == len(defaults) - (not is_run)
    assert ("hist-gradient-boosting (about" in str(note)) != is_run
