"""A part of a run is a run."""

from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from hetbench import api, load_run
from hetbench.experiment.plan.suite import Swept
from hetbench.experiment.store.selection import selected, selected_in_each
from support import hetbench, patients, refused, trials


def ids(run):
    return [method.id for method in run.suite.methods]


def test_a_selection_is_the_run_of_those_methods_and_leaves_the_whole_its_files(in_tmp):
    for seed, name in enumerate("ab"):
        patients(seed=seed).to_csv(f"{name}.csv", index=False)
    options = {"target": "status", "id": "name", "reps": 2, "set": {"logistic-regression.C": 1}}
    api.run(["a.csv", "b.csv"], methods="dummy,logistic-regression", **options).save("whole")
    alone = api.run("a.csv", methods="logistic-regression", **options)
    alone.save("alone")
    load_run("whole").select(methods="logistic-regression", datasets=["a"]).save("part")
    assert trials("part") == trials("alone")
    assert_frame_equal(load_run("part").verdict(), alone.verdict())
    assert set(load_run("whole")._origin.files) == {"a", "b"}


def test_a_part_of_a_merged_run_is_saved_and_merged_again(in_tmp):
    both = load_run("wide").merge("small")
    assert set(both.select(datasets="wide").trials.dataset) == set(load_run("wide").trials.dataset)
    part = both.select(methods=["xgboost", "svm"], datasets=["sonar", "colon"])
    assert list(part.summary().status) == ["ok", "not run", "ok", "ok"]
    load_run(part.save("part")).merge("wide").save("again")
    assert len(trials("again")) == len(load_run("wide").trials) + 20
    assert "logistic-regression on" not in str(part)
    assert list(part.select("xgboost").summary().dataset) == ["sonar"]


def test_a_swept_method_stands_for_its_rows_whose_names_may_have_commas(make_run):
    run = make_run({("d", 80): {"net:sizes=[1,2]": [1], "net:sizes=[3]": [2], "svm": [3]}})
    for method in run.suite.methods[:2]:
        method.__dict__["swept"] = Swept(method="net", parameter="sizes")
    assert ids(selected(run, ["net"])) == ["net:sizes=[1,2]", "net:sizes=[3]"]
    assert ids(selected(run, ["svm, net:sizes=[1,2]"])) == ["svm", "net:sizes=[1,2]"]


def test_each_of_several_runs_keeps_what_it_has(make_run):
    runs = {name: make_run({("d", 80): {id: [1] for id in name}}) for name in ("ab", "bc", "de")}
    assert {name: ids(run) for name, run in selected_in_each(runs, ["a,b"], []).items()} == {
        "ab": ["a", "b"],
        "bc": ["b"],
    }


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("show table3 --methods log-z", "Did you mean 'log-"),
        ("show table3 --datasets wine", "Choose from: table3, mice, musk"),
        ("report table3 --focus svm", "Unknown method of this run 'svm'"),
        ("report table3 table4 --methods ecc --datasets mice", "None of these runs"),
    ],
)
def test_what_a_run_lacks_is_refused(in_tmp, command, said):
    assert said in hetbench(command, code=2).stderr
    assert not Path("report.html").exists()


@pytest.mark.parametrize("methods", [[], 3, [None]])
def test_select_needs_names(methods):
    with refused("invalid-value", "`methods`"):
        load_run("table3").select(methods=methods)
