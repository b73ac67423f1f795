"""A run folder serves as a suite, so that a colleague can add a method with the folder and the data alone."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from hetbench import api
from hetbench.data import safeguards
from support import ROOT, hetbench, patients, refused, trials


@pytest.fixture
def received(in_tmp, monkeypatch):
    """A run with a safeguard's decision and a method of its author's, on a machine that has its data elsewhere."""
    Path("author").mkdir()
    pd.concat([patients(30)] * 2).drop(columns="name").to_csv("author/d.csv", index=False)
    methods = ["dummy", {"id": "bayes", "estimator": "sklearn.naive_bayes.GaussianNB"}]
    entry = {"file": "d.csv", "target": "status", "folds": 2}
    Path("author/s.yaml").write_text(json.dumps({"seed": 5, "reps": 1, "datasets": [entry], "methods": methods}))
    hetbench("run --suite author/s.yaml --out theirs")
    Path("author/d.csv").rename("mine.csv")
    monkeypatch.setenv("HETBENCH_HOME", str(in_tmp / "another"))
    monkeypatch.setattr(safeguards, "guarded", None)


def test_it_repeats_the_built_in_methods_and_the_others_only_by_name(received):
    assert "bayes" in hetbench("run --suite theirs --data mine.csv --out again").stderr
    assert trials("again") == trials("theirs")[:2]
    hetbench("run --suite theirs --data mine.csv --methods bayes --out named")
    assert trials("named") == trials("theirs")[2:]
    ours, theirs = (api.load_run(name)._run.description.data["d"] for name in ("named", "theirs"))
    assert ours.safeguards == theirs.safeguards != ()


def test_a_method_added_from_a_file_or_from_python_merges(received):
    Path("add.yaml").write_text("from_run: theirs\nmethods: [{id: a, estimator: sklearn.naive_bayes.BernoulliNB}]")
    assert "hetbench merge theirs runs/add" in hetbench("run --suite add.yaml --data mine.csv").stderr
    added = api.run("mine.csv", suite="theirs", methods=[("b", GaussianNB())], progress=lambda _: None)
    merged = added.merge("theirs", "runs/add")
    assert merged.trials.method.tolist() == ["b", "b", "dummy", "dummy", "bayes", "bayes", "a", "a"]
    assert merged.verdict().method[0] in ("b", "bayes", "a")


def test_other_data_and_other_options_are_refused(received):
    Path("other.csv").write_text(Path("mine.csv").read_text().replace("north", "south", 1))
    for options, code in [
        ({}, "missing-file"),
        ({"data": "absent.csv"}, "missing-file"),
        ({"data": "other.csv"}, "changed-data"),
        ({"data": "mine.csv", "drop": "noise"}, "unsuitable-option"),
        ({"data": "mine.csv", "optimise": "mcc"}, "unsuitable-option"),
        ({"data": "mine.csv", "reps": 2}, "unsuitable-option"),
    ]:
        with refused(code):
            api.run(suite="theirs", methods="dummy", **options)


def test_splits_that_cannot_be_made_again_are_refused(received):
    file = Path("theirs/trials.csv")
    file.write_text(file.read_text().replace(trials("theirs")[0]["split"], "other"))
    with refused("different-splits"):
        api.run("mine.csv", suite="theirs", methods="dummy")


def test_the_id_of_a_built_in_method_never_asks_for_the_authors_code(received):
    for file in Path("theirs/run.json"), Path("theirs/trials.csv"):
        file.write_text(file.read_text().replace('"bayes"', '"svm"').replace("\nbayes,", "\nsvm,"))
    prepared = api.running.PreparedRun({"suite": "theirs", "data": "mine.csv", "methods": "svm"}, lambda _: None)
    assert prepared._study.plan.methods["svm"].spec.is_built_in


@pytest.mark.parametrize("format", [1, 2, pytest.param(3, marks=pytest.mark.slow), 4])
def test_a_method_can_be_added_to_a_run_of_every_released_format(in_tmp, format):
    shutil.copytree(ROOT / f"tests/format-{format}", "old")
    added = api.run(suite="old", methods=[("new", GaussianNB())], progress=lambda _: None)
    merged = api.load_run("old").merge(added, progress=lambda _: None).trials
    keys = ["dataset", "n_train", "rep", "split"]
    old, new = (set(merged.loc[(merged.method == "new") == is_new, keys].itertuples(index=False)) for is_new in (0, 1))
    assert old == new
