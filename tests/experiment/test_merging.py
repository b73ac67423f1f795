"""Joining runs, with nothing fitted again."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from sklearn.naive_bayes import GaussianNB

from hetbench import api, load_run
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.experiment.execute.worker import Worker
from hetbench.experiment.store.folder import read_run, stored_runs
from hetbench.experiment.store.merging import NamedRun, merged
from hetbench.experiment.store.origin import Origin
from hetbench.experiment.store.selection import selected
from hetbench.views.leaderboard import leaderboard_table
from hetbench.views.tables import main_metrics_table
from hetbench.views.words import marked_ids
from studies.findings import stored
from support import hetbench, made_up_run, patients, refused, trials

SVM, FOREST = {"svm": [1, 2, 3]}, {"random-forest": [4, 5, 6]}


def joined(*runs, said=None):
    return merged(
        [NamedRun(name, run) for name, run in zip("ABC", runs, strict=False)], ([] if said is None else said).append
    )


def on_processor(run, name):
    rows = [replace(row, values=row.values | {"seconds": 1.0}) for row in run.rows]
    return replace(run, rows=rows, description=run.description.model_copy(update={"processor": name}))


def test_a_merged_run_is_the_run_of_all_its_methods(in_tmp, monkeypatch):
    patients().to_csv("p.csv", index=False)
    for out, methods in {"a": "dummy", "b": "logistic-regression", "whole": "dummy,logistic-regression"}.items():
        hetbench(f"run --data p.csv --target status --id name --reps 3 --methods {methods} --out {out}")
    monkeypatch.delattr(Worker, "run")
    hetbench("merge a b --out both")
    assert trials("both") == trials("whole")
    assert read_run(Path("both")).predictions == read_run(Path("whole")).predictions
    assert hetbench("verdict both").stdout == hetbench("verdict whole").stdout


def test_a_new_method_is_ranked_against_a_stored_run(in_tmp):
    Path("mine.yaml").write_text(
        "datasets: [wine]\nmethods: [{id: bayes, estimator: sklearn.naive_bayes.GaussianNB}]", encoding="utf-8"
    )
    hetbench("run --suite mine.yaml")
    hetbench("merge runs/mine held-out --out ranked")
    run, stored = load_run("ranked"), load_run("held-out")
    assert len(run.trials) == len(stored.trials) + 10
    assert set(run.focus("bayes").against) == set(stored.trials.method)
    assert set(run.focus("bayes").datasets) == {1}
    parts = read_run(Path("ranked")).parts
    assert parts[0].command == "hetbench run --suite mine.yaml"
    assert parts[1].command == "hetbench run --suite held-out"
    assert parts[1:] == stored._run.parts
    assert parts[0].methods == ("bayes",)
    assert "not run" in hetbench("show ranked").stdout
    hetbench("report ranked")


@pytest.mark.parametrize(
    ("other", "code", "said"),
    [
        (made_up_run(FOREST, checksum="other"), "different-data", "'mice' is not the same data in A and B"),
        (made_up_run(FOREST, split="other"), "different-splits", "Split 1 of 'mice' has other rows in B than in A"),
        (made_up_run(FOREST, first_rep=4), "different-splits", "no split that every method was run on"),
    ],
)
def test_runs_that_disagree_are_refused_by_name(other, code, said):
    with refused(code, said):
        joined(made_up_run(SVM), other)


def test_a_built_in_method_keeps_the_first_runs_trials_and_a_users_own_is_refused(make_run):
    said = []
    run = joined(made_up_run(SVM), made_up_run({"svm": [1, 2, 9]} | FOREST), said=said)
    assert [row.values["error"] for row in run.rows] == [1, 2, 3, 4, 5, 6]
    assert "differ in 1 trial of svm" in said[0] and "Kept those of A" in said[0]
    with refused("different-methods", "Both A and B have a method 'mine', with different results"):
        joined(*(make_run({("d", 80): {"mine": [error]}}) for error in (1, 2)))


def test_a_trial_takes_the_place_of_one_that_did_not_apply(make_run):
    lacks, has = make_run({("d", 80): {"a": [1], "b": ["n/a"]}}), make_run({("d", 80): {"b": [2]}})
    assert (
        [row.status for row in joined(lacks, has).rows] == [row.status for row in joined(has, lacks).rows] == ["ok"] * 2
    )


def test_stored_runs_merge_unless_they_give_one_id_to_two_methods():
    for one, other in combinations(stored_runs(), 2):
        runs = stored(one), stored(other)
        own, theirs = ({method.id for method in run.suite.methods if method.id.startswith("pal-")} for run in runs)
        if "table4-published" in (one, other) and own & theirs:
            with refused("different-methods", "different settings"):
                joined(*runs)
        else:
            # TabArena's tasks have one split, which does not limit the splits of other data sets.
            reps = min(run.suite.reps for run in runs if run.suite.name != "tabarena")
            trials = {(row.method, row.scenario, row.rep) for run in runs for row in run.rows if row.rep <= reps}
            assert len(joined(*runs).rows) == len(trials)


def test_a_clash_of_settings_is_refused_and_nothing_is_written(in_tmp):
    hetbench("run --suite held-out --datasets wine --methods svm --set svm.C=3 --reps 1 --out mine")
    assert "a method 'svm', with different settings" in hetbench("merge mine held-out --out both", code=2).stderr
    assert not Path("both").exists()


def test_a_trial_that_both_have_counts_once():
    run = joined(made_up_run(SVM), made_up_run(SVM | FOREST))
    assert len(run.rows) == 6
    assert [part.methods for part in run.parts] == [("svm",), ("random-forest",)]


def test_only_shared_splits_are_kept_and_that_is_said():
    said = []
    run = joined(made_up_run(SVM), made_up_run(FOREST, first_rep=2), said=said)
    assert {row.rep for row in run.rows} == set(run.suite.repetitions) == {2, 3}
    assert "Kept only splits 2 to 3" in said[0]


def test_provenance_survives_a_second_merge():
    first = joined(on_processor(made_up_run(SVM), "old"), on_processor(made_up_run(FOREST), "new"))
    run = joined(first, on_processor(made_up_run({"dummy": [9, 9, 9]}), "third"))
    assert [(part.methods, part.processor) for part in run.parts] == [
        (("svm",), "old"),
        (("random-forest",), "new"),
        (("dummy",), "third"),
    ]


def test_times_from_different_processors_are_not_compared():
    def timed(values, processor):
        run = on_processor(made_up_run(values), processor)
        return replace(run, rows=[replace(row, values=row.values | {"seconds": 7.0}) for row in run.rows])

    same, mixed = (joined(timed(SVM, "Alpha"), timed(FOREST, name)) for name in ("Alpha", "Beta"))
    for run, ids in (
        (same, ["svm", "random-forest"]),
        (mixed, ["svm"]),
        (selected(mixed, ["random-forest"]), ["random-forest"]),
    ):
        assert list(scoreboards(run)[0].mean_seconds()[run.scenarios[0]]) == ids
    (board,) = scoreboards(mixed)
    for table in main_metrics_table(board), leaderboard_table(board, marked_ids(board)):
        assert str(table.written(str)).count("7.0") == 1
        assert "none is shown for random-forest" in " ".join(table.notes)


def test_own_code_from_two_runs_is_warned_of(in_tmp):
    said = []
    wine, cancer = (
        api.run(suite="held-out", datasets=name, methods=["dummy", ("mine", GaussianNB())], reps=1)
        for name in ("wine", "breast-cancer")
    )
    both = wine.merge(cancer, progress=lambda news: said.append(news.message))
    assert len(said) == 1
    assert "The trials of mine come from several runs" in said[0]
    assert both.fit("mine", dataset="wine").classes_.size == 3


@pytest.mark.parametrize("order", ["mine other", "other mine"])
def test_a_merged_run_finds_a_method_beside_its_own_suite(in_tmp, order):
    patients().to_csv("p.csv", index=False)
    Path("code").mkdir()
    Path("code/merged_own.py").write_text("from sklearn.naive_bayes import GaussianNB as Mine", encoding="utf-8")
    suite = "datasets: [{file: ../p.csv, target: status, id: name}]\nmethods: [{id: own, estimator: merged_own.Mine}]"
    Path("code/s.yaml").write_text(suite, encoding="utf-8")
    hetbench("run --suite code/s.yaml --reps 1 --out mine")
    hetbench("run --data p.csv --target status --id name --methods dummy --reps 1 --out other")
    hetbench(f"merge {order} --out both")
    assert Origin.recalled(read_run(Path("both"))).folders == {"own": in_tmp / "code", "dummy": in_tmp}
    assert "probability:ill" in hetbench("predict both p.csv --method own").stdout
