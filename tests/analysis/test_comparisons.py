import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hetbench.analysis.gating import gate, paper
from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.experiment.plan.suite import DataSpec
from hetbench.experiment.store.folder import write_run
from hetbench.experiment.store.run import Scenario
from hetbench.views.paper import agreement
from studies.findings import stored
from support import ROOT, hetbench, made_up_run

pytestmark = pytest.mark.usefixtures("in_tmp")

NOISE = {"log-s": 0.4, "log-g": 0.5, "log-hd": 0.6, "rase-lda": 0.8, "adaboost": 2.0}
LUCK_OF_SPLIT = np.random.default_rng(0).normal(10, 3, 10)


def noisy(seed, reps=10, **shifts):
    rng = np.random.default_rng(seed)
    return {id: LUCK_OF_SPLIT[:reps] + rng.normal(shifts.get(id[4:], 0), sd, reps) for id, sd in NOISE.items()}


def compare(run, baseline, code, *options):
    for name, one in ("new", run), ("old", baseline):
        if one:
            write_run(Path(name), one)
    return hetbench("compare new", "old" if baseline else "--paper", *options, code=code)


def verdicts(result):
    return {row["method"]: row["verdict"] for row in json.loads(result.stdout)}


@pytest.mark.parametrize("reps", [3, 10])
def test_noise_that_differs_fivefold_seldom_alarms(reps):
    pairs = ((made_up_run(noisy(2 * i, reps)), made_up_run(noisy(2 * i + 1, reps))) for i in range(200))
    assert sum(any(change.verdict == "worse" for change in gate.changes(*pair)) for pair in pairs) <= 6


def test_a_change_smaller_than_the_luck_of_the_split_is_found():
    result = compare(made_up_run(noisy(1, s=2.5, g=-2.5)), made_up_run(noisy(2)), 1, "--format", "json")
    assert verdicts(result) == dict.fromkeys(NOISE, "same") | {"log-s": "worse", "log-g": "better"}


def test_a_clear_change_within_the_tolerance_passes():
    compare(made_up_run({"log-s": LUCK_OF_SPLIT + 0.4}), made_up_run({"log-s": LUCK_OF_SPLIT}), 0)
    compare(made_up_run({"log-s": LUCK_OF_SPLIT + 0.6}), made_up_run({"log-s": LUCK_OF_SPLIT}), 1)


def test_erratic_damage_neither_passes_nor_hides_its_neighbour():
    new, old = noisy(1, reps=3, s=12), noisy(2, reps=3)
    new["adaboost"] += [10, 25, 40]
    found = verdicts(compare(made_up_run(new), made_up_run(old), 1, "--format", "json"))
    assert (found["log-s"], found["adaboost"]) == ("worse", "too noisy")
    compare(made_up_run({"adaboost": new["adaboost"]}), made_up_run(old), 2, "--partial")


def test_a_lower_auc_is_worse():
    new, old = (made_up_run({"ecc": [auc] * 3}, "flags", 155, "multi-label", "auc") for auc in (0.7, 0.8))
    assert "**worse**" in compare(new, old, 1, "--format", "markdown").stdout


def test_a_new_failure_fails_and_an_old_one_does_not():
    broken, whole = made_up_run({"log-s": [1, 2, 3, None]}), made_up_run({"log-s": [1, 2, 3, 4]})
    assert "newly failed" in compare(broken, whole, 1).stdout
    compare(broken, broken, 0)


def test_a_part_is_paired_by_split_and_its_size_is_said():
    whole = noisy(1)
    part = made_up_run({"log-s": whole["log-s"][6:]}, first_rep=7)
    said = compare(part, made_up_run(whole), 0, "--partial").stdout
    assert "covers 1 of the baseline's 5 cells and 4 of its 50 trials" in said


@pytest.mark.parametrize("options", [[], ["--exact"], ["--metric", "error"]])
def test_a_cell_that_the_run_lacks_fails_unless_the_comparison_is_partial(options):
    whole, part = made_up_run({"log-s": [1, 2, 3], "svm": [1, 2, 3]}), made_up_run({"svm": [1, 2, 3]})
    assert verdicts(compare(part, whole, 1, *options, "--format", "json")) == {"svm": "same", "log-s": "missing"}
    compare(part, whole, 0, *options, "--partial")
    compare(whole, part, 0, *options)


def deterministic(errors, is_deterministic=True, processor="any"):
    run = made_up_run({"svm": errors})
    found = {} if is_deterministic is None else {"svm": is_deterministic}
    return replace(run, description=run.description.model_copy(update={"deterministic": found, "processor": processor}))


@pytest.mark.parametrize(
    ("errors", "run", "baseline", "verdict"),
    [
        ([5, 5, 5, 5, 9], {}, {}, "worse"),
        ([5, 5, 5, 5, 7], {}, {}, "same"),
        ([5, 5, 5, 5, 1], {}, {}, "better"),
        ([6], {}, {}, "worse"),
        ([5, 5, 5, 5, 9], {}, {"is_deterministic": None}, "worse"),
        ([5, 5, 5, 5, 9], {}, {"is_deterministic": False}, "same"),
        ([5, 5, 5, 5, 9], {"is_deterministic": False}, {}, "same"),
        ([5, 5, 5, 5, 9], {"processor": "other"}, {}, "same"),
        ([5, 5, 5, 5, 19], {"processor": "other"}, {}, "worse"),
    ],
)
def test_a_deterministic_method_is_allowed_only_the_rounding_of_another_processor(errors, run, baseline, verdict):
    (change,) = gate.changes(deterministic(errors, **run), deterministic([5] * 5, **baseline))
    assert change.verdict == verdict


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (made_up_run(noisy(1), checksum="other"), "not comparable"),
        (made_up_run(noisy(1), split="other"), "not comparable"),
        (made_up_run(noisy(1, reps=2)), "too few pairs"),
        (made_up_run(noisy(1), first_rep=11), "too few pairs"),
        (made_up_run(noisy(1), n_train=800), "no cell in common"),
    ],
)
def test_what_cannot_be_judged_never_passes(run, message):
    assert message in compare(run, made_up_run(noisy(1)), 2).output


def test_changed_settings_are_named_and_still_compared():
    run = made_up_run(noisy(1))
    run.suite.methods[0].params["n_estimators"] = 30
    assert "of log-s: n_estimators is 30, was default" in compare(run, made_up_run(noisy(1)), 0).stdout


def test_the_papers_tolerance_is_the_larger_of_its_sd_and_a_floor(monkeypatch):
    # Printed: 3.85 ± 0.47, 4.41 ± 0.47 and 11.39 ± 1.83.
    run = made_up_run({"log-s": [4.55] * 2, "log-g": [5.2] * 2, "adaboost": [9.6] * 2})
    monkeypatch.setattr(paper, "explained_misses", dict)
    result = compare(run, None, 1, "--format", "json")
    assert verdicts(result) == {"log-s": "reproduced", "log-g": "miss", "adaboost": "reproduced"}
    assert "2 of 3 reproduced. The run has 3 of the 52" in result.stderr

    monkeypatch.setattr(paper, "explained_misses", lambda: {("log-g", Scenario("mice", 200)): "A reason."})
    output = compare(run, None, 0).stdout
    assert "miss, explained" in output
    assert "A reason." in output
    assert "2 of 3 reproduced" in output


def test_the_described_table_4_shows_differences_and_does_not_pass():
    run = made_up_run({"pal-s-1": [0.1] * 2, "ecc": [0.1] * 2}, "scene", 1925, "multi-label", "ndcg@3")
    rows = json.loads(compare(run, None, 2, "--format", "json").stdout)
    assert [(row["published_mean"], row["verdict"]) for row in rows] == [(0.86, "not judged"), (0.84, "not judged")]


def test_a_run_with_no_published_cell_is_refused():
    assert "prints none" in compare(made_up_run({"svm": [1, 2]}), None, 2).stderr


@pytest.mark.parametrize("swings", [[-20, 0, 20], [-25, -5, 15]])
def test_a_threshold_of_many_tolerances_cannot_be_judged_whichever_way_the_cell_moved(swings):
    new, old = made_up_run({"log-s": np.add(50, swings)}), made_up_run({"log-s": [50] * 3})
    assert verdicts(compare(new, old, 2, "--format", "json")) == {"log-s": "too noisy"}
    compare(new, old, 0, "--tolerance", "10")


def test_a_given_tolerance_replaces_the_metrics():
    new, old = made_up_run({"log-s": LUCK_OF_SPLIT + 0.6}), made_up_run({"log-s": LUCK_OF_SPLIT})
    assert json.loads(compare(new, old, 0, "--tolerance", "0.7", "--format", "json").stdout)[0]["threshold"] == 0.7
    compare(new, old, 1, "--tolerance", "0.55")
    for bad in "0", "-1", "nan", "inf":
        assert "positive number" in compare(new, old, 2, f"--tolerance={bad}").stderr
    assert "leave out --tolerance" in compare(new, None, 2, "--tolerance", "1").stderr


def test_one_tolerance_is_refused_for_two_units():
    single, multi = (
        made_up_run({"dummy": [1, 2, 3]}),
        made_up_run({"dummy": [0.5] * 3}, "flags", 155, "multi-label", "auc"),
    )
    suite = single.suite.model_copy(update={"datasets": single.suite.datasets + multi.suite.datasets})
    both = single.description.model_copy(
        update={"suite": suite, "data": single.description.data | multi.description.data}
    )
    run = replace(single, description=both, rows=single.rows + multi.rows)
    assert "both error and auc" in compare(run, run, 2, "--tolerance", "1").stderr


def test_a_metric_that_either_run_did_not_record_is_not_judged():
    has, lacks = (made_up_run({"log-s": [1, 2, 3]}, metric=metric) for metric in ("balanced-error", "error"))
    lacks = replace(lacks, description=lacks.description.model_copy(update={"metrics": ("error",)}))
    for pair in (has, lacks), (lacks, has), (lacks, lacks):
        result = compare(*pair, 2, "--metric", "balanced-error", "--format", "json")
        assert verdicts(result) == {"log-s": "not recorded"}


def save_in_turn(**commands):
    for second, (folder, command) in enumerate(commands.items(), 10**9):
        run, path = made_up_run({"log-s": [3, 4, 5]}), Path("runs", folder.replace("_", "-"))
        write_run(path, replace(run, description=run.description.model_copy(update={"command": command})))
        os.utime(path / "trials.csv", (second, second))


def test_a_run_that_the_same_command_has_since_repeated_is_refused():
    save_in_turn(baseline="run", made_up="run", made_up_2="run")
    for against in "runs/baseline", "--paper":
        assert "made-up-2. Compare that one" in hetbench(f"compare runs/made-up {against}", code=2).stderr
    assert "may be stale" in hetbench("compare runs/made-up runs/baseline --allow-stale").stderr
    for pair in "made-up-2 runs/made-up", "made-up runs/made-up-2", "made-up-2 runs/baseline", "baseline runs/made-up":
        assert "stale" not in hetbench(f"compare runs/{pair}").stderr


def test_later_is_by_time_and_another_command_does_not_count():
    save_in_turn(baseline="run", made_up_2="run", made_up="run", made_up_3="run --seed 1")
    hetbench("compare runs/made-up-2 runs/baseline", code=2)
    assert "stale" not in hetbench("compare runs/made-up runs/baseline").stderr


def test_the_docs_recipe_gates_another_projects_estimator(in_tmp):
    page = (ROOT / "docs/gate.md").read_text(encoding="utf-8").partition("## Gate your own estimator")[2]
    suite, store, gated = (block.partition("\n")[2] for block in page.split("```")[1:6:2])
    Path("gate.yaml").write_text(suite, encoding="utf-8")
    source = Path(shutil.copy(ROOT / "docs/example/centroids.py", in_tmp))
    (store_baseline,), (rerun, judge) = (
        [line.removeprefix("hetbench ") for line in script.splitlines() if line.startswith("hetbench ")]
        for script in (store, gated)
    )
    hetbench(store_baseline)
    hetbench(rerun)
    assert "Passed" in hetbench(judge).stdout

    whole = source.read_text(encoding="utf-8")
    source.write_text(whole.replace("X.std(axis=0) + 1e-12", "np.ones(X.shape[1])"), encoding="utf-8")
    hetbench(rerun)
    assert "**worse**" in hetbench(judge, "--format", "markdown", code=1).stdout


def test_a_run_of_a_table_says_how_many_cells_match():
    run = made_up_run({"log-s": [4.0] * 10, "log-g": [40.0] * 10})
    assert agreement(run) == "1 of 2 cells match the paper."
    assert "splits 1 to 10, and these are not" in agreement(made_up_run({"log-s": [4.0] * 3}))
    assert agreement(made_up_run({"svm": [4.0] * 10})) == ""


def test_table_4_shows_the_heading_that_a_number_was_printed_under():
    cells = json.loads(hetbench("compare table4-published --paper --format json").stdout)
    assert any(cell["printed_under"] != cell["dataset"] for cell in cells)
    assert "under Emotions, Flags" in hetbench("compare table4-published --paper").stdout
    assert "under Emotions" not in hetbench("compare table3 --paper").stdout


def test_the_paper_is_compared_in_a_grid_that_marks_misses():
    lines = compare(made_up_run({"log-s": [4.0] * 2, "log-g": [6.0] * 2}), None, 1).stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[4:6]] == [
        "Log s reg 4.00 ± 0.00 (3.85 ± 0.47)",
        "Log g reg 6.00 ± 0.00 (4.41 ± 0.47) MISS",
    ]
    assert "log-g, Mice n = 200: a miss (+1.59; the tolerance is 0.75)." in lines
    assert re.search(r"Log s reg( +\S+ ± \S+ \(.*?\)){4}\n", hetbench("compare table3 --paper").stdout)


def test_a_changed_method_is_marked_and_not_judged():
    run = made_up_run({"log-s": [4.0] * 10, "log-g": [40.0] * 10})
    run.suite.methods[1].params["projection"] = "subspace"
    assert agreement(run) == (
        "1 of 1 cells match the paper. Not judged against the paper: the settings of log-g are not the paper's."
    )
    assert verdicts(compare(run, None, 0, "--format", "json")) == {"log-s": "reproduced", "log-g": "not judged"}
    shown = hetbench("show new").stdout
    assert "(log-g, changed)" in shown and "(log-s)" in shown
    assert "log-g: changed from the built-in method, with projection = subspace." in shown
    assert list(paper.published_cells(scoreboards(run)[0])) == [("log-s", Scenario("mice", 200))]


@pytest.mark.parametrize(("rounds", "code"), [(1000, 0), (999, 2)])
def test_spelling_out_a_default_is_no_change(rounds, code):
    run = made_up_run({"log-s": [4.0] * 10})
    run.suite.methods[0].params["n_estimators"] = rounds
    compare(run, None, code)


@pytest.mark.parametrize(
    "change", [{"optimise": "mcc"}, {"datasets": [DataSpec(name="mice", train_sizes=200, folds=5)]}]
)
def test_another_protocol_is_not_judged(change):
    run = made_up_run({"log-s": [4.0] * 10})
    run = replace(run, description=run.description.model_copy(update={"suite": run.suite.model_copy(update=change)}))
    assert agreement(run).startswith("Not judged against the paper")


def test_a_run_of_table_4_and_its_comparison_say_the_same():
    said = agreement(stored("table4"))
    assert said.startswith("Not judged") and "table4-published" in said and "match" not in said
    assert said in " ".join(hetbench("compare table4 --paper", code=2).stdout.split())


def with_log_loss(run, *losses):
    rows = [replace(row, values=row.values | {"log-loss": loss}) for row, loss in zip(run.rows, losses, strict=False)]
    description = run.description.model_copy(update={"metrics": ("error", "log-loss")})
    return replace(run, description=description, rows=rows + run.rows[len(rows) :])


def test_a_loss_that_passes_for_noise_fails_the_exact_comparison():
    new, old = made_up_run({"svm": [6, 6, 6, 14, 15, 7]}), made_up_run({"svm": [6] * 6})
    lenient = compare(new, old, 0).stdout
    assert "no clear change" in lenient and "--exact" in lenient and "same" not in lenient
    assert verdicts(compare(new, old, 0, "--format", "json")) == {"svm": "same"}
    assert "3 of 6" in compare(new, old, 1, "--exact").stdout


@pytest.mark.parametrize(
    ("scores", "code"), [([1, 2 + 1e-10], 0), ([1, 2 + 1e-8], 1), ([0, 1], 1), ([2, 1], 1), ([1], 0)]
)
def test_exact_sees_each_split_whichever_way_it_moves(scores, code):
    compare(made_up_run({"svm": scores}), made_up_run({"svm": [1, 2]}), code, "--exact")


def test_several_metrics_are_gated_and_one_that_a_method_never_has_is_left_out():
    errors = made_up_run({"log-s": [1, 2, 3], "svm": [1, 2, 3]})
    old, new = with_log_loss(errors, 0.1, 0.1, 0.1), with_log_loss(errors, 1, 1, 1)
    compare(new, old, 1)
    compare(new, old, 1, "--tolerance", "5")  # which is in the units of the error
    compare(new, old, 0, "--metric", "error")
    said = compare(old, old, 0, "--metric", "log-loss", "--metric", "error").stdout
    assert said.count("Not compared") == 1
    assert "Not compared, as neither run has it: log-loss of svm." in said
    for options, verdict in (["--metric", "log-loss", "--metric", "error"], "worse"), (["--exact"], "changed"):
        rows = json.loads(compare(new, old, 1, *options, "--format", "json").stdout)
        assert {(row["method"], row["metric"]): row["verdict"] for row in rows} == {
            ("log-s", "log-loss"): verdict,
            ("log-s", "error"): "same",
            ("svm", "error"): "same",
        }
    compare(with_log_loss(errors), old, 1, "--exact")  # it has lost its probabilities
    compare(with_log_loss(errors), old, 1)
    compare(old, with_log_loss(errors), 0)


def test_exact_goes_with_neither_a_tolerance_nor_the_paper():
    run = made_up_run({"log-s": [4.0]})
    assert "leave out --tolerance" in compare(run, run, 2, "--exact", "--tolerance", "1").stderr
    assert "leave out --exact" in compare(run, None, 2, "--exact").stderr


@pytest.mark.parametrize(("error", "verdict"), [(6.5, "same"), (7.5, "worse")])
def test_one_split_of_a_deterministic_method_is_judged_on_another_processor(error, verdict):
    (change,) = gate.changes(deterministic([error], processor="other"), deterministic([5]))
    assert change.verdict == verdict
