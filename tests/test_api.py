import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import hetbench
from hetbench.cli.run import run as run_command
from hetbench.core import metrics
from hetbench.core.messages import Caller, called_by
from hetbench.experiment.plan.request import Request
from hetbench.experiment.plan.suite import DataSpec, Suite
from support import hetbench as command
from support import patients, refused

pytestmark = pytest.mark.usefixtures("in_tmp")

QUICK = {"methods": [("bayes", GaussianNB())], "reps": 2}


def numbers(result):
    return result.trials.drop(columns=["seconds", "predict_seconds", "peak_mb", "dataset"])


def test_a_frame_a_path_and_the_command_line_give_the_same_numbers(in_tmp):
    options = {"target": "status", "id": "name", "reps": 2, "methods": ["extra-trees", "dummy"], "no_cache": True}
    options["set"] = {"extra-trees.n_estimators": 3}
    from_frame = hetbench.run(patients(), **options)
    assert not list(in_tmp.iterdir())
    patients().to_csv("d.csv", index=False)
    from_path = hetbench.run(Path("d.csv"), **options)
    printed = command(from_path._run.description.command.removeprefix("hetbench"), "--format", "csv").stdout
    for other in from_path, hetbench.load_run("runs/d"):
        assert_frame_equal(numbers(other), numbers(from_frame))
    assert_frame_equal(from_path.summary(), pd.read_csv(io.StringIO(printed)))

    from_frame.save("runs/mine")
    with called_by(Caller("command")):  # the notes under the table name options
        assert command("show runs/mine").stdout == f"{from_frame!r}\n"
    assert list(from_frame.trials) == list(pd.read_csv("runs/mine/trials.csv"))


def test_arrays_are_a_table_too():
    table = patients().assign(ill=lambda table: table["status"] == "ill", ward=np.arange(90) // 3)
    X = table[["marker", "noise"]]
    expected = numbers(hetbench.run(table[["marker", "noise", "ill", "ward"]], target="ill", group="ward", **QUICK))
    backwards = table["ill"].set_axis(table.index[::-1] + 100)  # other labels than those of X, so position decides
    for data in (X.to_numpy(), table["ill"].tolist(), table["ward"].to_numpy()), (X, backwards, table["ward"]):
        assert_frame_equal(numbers(result := hetbench.run(data, **QUICK)), expected)
        assert result.fit().predict(data[0]).dtype == bool


def test_an_object_gets_the_seeds_and_numbers_of_the_same_method_in_a_suite():
    Path("s.yaml").write_text(
        "datasets: wine\n"
        "methods: {id: trees, estimator: sklearn.ensemble.ExtraTreesClassifier, params: {n_estimators: 2}}"
    )
    given, news = ExtraTreesClassifier(2), []
    for _ in range(2):
        as_object = hetbench.run(suite="s.yaml", methods=[("trees", given)], reps=2, reuse=True, progress=news.append)
    assert_frame_equal(numbers(as_object), numbers(hetbench.run(suite="s.yaml", reps=2)))
    assert (given.random_state, hasattr(given, "estimators_")) == (None, False)
    assert [(one.done, one.total) for one in news if one.kind == "trials"] == [(0, 2), (1, 2), (2, 2)]
    assert "0 trials to run, 2 cached" in str(news[-1])


SCRIPT = """
import hetbench, beside
from sklearn.datasets import load_wine

class Constant:
    def fit(self, X, y): pass
    def predict(self, X): return [ANSWER] * len(X)

for ANSWER in 0, 1:
    methods = [Constant(), *([] if ANSWER else [beside.Bayes()])]
    result = hetbench.run(load_wine(return_X_y=True), methods=methods, reps=2, jobs=2 - ANSWER)
    print(*result.summary()["mean"].round())
"""


@pytest.mark.slow
def test_a_class_in_a_script_runs_on_several_workers_and_is_fitted_again_when_it_changes():
    Path("lab").mkdir()
    Path("lab/beside.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Bayes(GaussianNB): pass")
    Path("lab/script.py").write_text(SCRIPT)
    first, second = (
        line.split() for line in subprocess.check_output([sys.executable, "lab/script.py"], text=True).splitlines()
    )
    assert (first[0], second[0]) == ("67.0", "61.0")
    assert float(first[1]) < 10


@pytest.mark.parametrize(
    ("data", "options", "code", "words"),
    [
        (None, {}, "no-data", 'suite="demo"'),
        (patients(), {"taget": None}, "unknown-name", "Did you mean 'target'?"),
        (patients(), {"target": "status", "reps": 0}, "invalid-value", "`reps`: "),
        (patients(), {"target": "status", "positive": "il"}, "unknown-name", "Did you mean 'ill'?"),
        (patients(), {"target": "status", "optimise": "hamming"}, "unsuitable-metric", "binary"),
        (patients(), {"methods": [GaussianNB]}, "invalid-estimator", "is a class"),
        (patients(), {"target": "status", "methods": [Ridge()]}, "unsuitable-method", 'task="regression"'),
        (patients(), {"methods": [GaussianNB(), GaussianNB()]}, "given-twice", "GaussianNB"),
        (patients(), {"methods": [("m", (x for x in ()))]}, "invalid-estimator", "picklable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_raises(data, options, code, words):
    with refused(code, words):
        hetbench.run(data, **options)


@pytest.mark.parametrize(
    ("data", "words"), [(np.ones((9, 2)), "Give a path, a DataFrame"), ((np.ones((9, 2)), [0, 1]), "X has 9 rows")]
)
def test_arrays_that_are_no_table_raise(data, words):
    with pytest.raises(hetbench.InputError, match=words):
        hetbench.run(data)


def test_a_failed_trial_warns_and_is_recorded():
    with pytest.warns(UserWarning, match="m on wine.*failed"):
        result = hetbench.run(suite="demo", datasets="wine", methods=[("m", GaussianNB(priors=[1]))], reps=1)
    assert result.trials["status"].tolist() == ["failed"]


def test_the_positive_class_is_the_rarer_unless_named():
    usual, named = (hetbench.run(patients(), target="status", id="name", positive=p, **QUICK) for p in (None, "Well"))
    assert usual._run.description.data["data"].positive == "ill"
    assert usual.trials["sensitivity"].tolist() == named.trials["specificity"].tolist()


def test_shuffled_targets_give_chance_scores_and_leave_the_trials_alone():
    plain, tested = (hetbench.run(patients(), target="status", id="name", permutations=n, **QUICK) for n in (0, 9))
    assert_frame_equal(numbers(plain), numbers(tested))
    aucs = tested._run.description.data["data"].shuffled_aucs[72]
    assert (len(aucs), len(set(aucs)) > 5) == (9, True)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.1)


def test_a_fitted_model_takes_raw_columns_and_can_be_cloned():
    model = hetbench.run(patients(), target="status", id="name", **QUICK).fit("bayes")
    new = patients(seed=1)
    assert model.score(new[["site", "noise", "marker"]], new["status"]) > 0.85
    assert model.classes_.tolist() == ["ill", "well"]
    assert clone(model).fit(patients(), patients()["status"]).predict_proba(new) == pytest.approx(
        model.predict_proba(new)
    )


def test_a_new_metric_is_one_entry_and_older_runs_have_not_recorded_it(monkeypatch):
    hetbench.run(suite="demo", datasets="wine", **QUICK).save("older")
    rows = metrics.Metric(
        "rows", "test rows", metrics.CLASSIFICATION, False, 1, 0, lambda _, weights: weights.sum(axis=1)
    )
    monkeypatch.setattr(metrics, "METRICS", (*metrics.METRICS, rows))
    hetbench.run(suite="demo", datasets="wine", no_cache=True, **QUICK).save("newer")
    assert hetbench.load_run("newer").summary("rows")["mean"].tolist() == [36]
    assert hetbench.load_run("older").summary("rows")["status"].tolist() == ["not recorded"]


def test_every_option_is_a_keyword_and_those_of_data_and_protocol_are_keys_of_a_suite():
    assert {option.name for option in run_command.params} - {"out", "format", "dry_run"} == set(Request.model_fields)
    assert set(Request.model_fields) - {*Suite.model_fields, *DataSpec.model_fields} == {
        *("table", "suite", "data", "rounds", "set"),
        *("jobs", "scheduler", "timeout", "no_cache", "save_predictions", "mirror"),
    }
