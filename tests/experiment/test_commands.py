"""A method may be a program."""

import ast
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from hetbench import api
from support import ROOT, hetbench, patients, refused, start, trials, wait_until

COMMAND = [sys.executable, "-S", "nearest_mean.py", "{train}", "{test}", "{out}", "{seed}"]


@pytest.fixture(autouse=True)
def study(in_tmp):
    (in_tmp / "study/seen").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("nearest_mean.py"), "study")
    patients().drop(columns="name").to_csv("study/d.csv", index=False)


def suite(*more, data=None, **keys):
    entry = {"file": "d.csv", "target": "status", "no_safeguards": True} | (data or {})
    method = {"id": "mine", "command": [*COMMAND, *more]} | keys
    Path("study/s.yaml").write_text(json.dumps({"reps": 1, "datasets": [entry], "methods": [method]}))
    return "study/s.yaml"


def calls():
    return list(map(ast.literal_eval, Path("study/seen/calls").read_text().splitlines()))


def test_it_runs_once_beside_its_suite_on_numbers_and_named_classes(capfd):
    table = patients().drop(columns="name").rename(columns={"noise": "target"})
    table.assign(ward=np.arange(90) // 3, status=np.where(np.arange(90) % 6, "well", "ill")).to_csv(
        "study/d.csv", index=False
    )
    (row,) = api.run(suite=suite("{groups}", data={"group": "ward"})).trials.to_dict("records")
    train, test, groups = (pd.read_csv(f"study/seen/{name}.csv") for name in ("train", "test", "groups"))
    assert list(train) == [*test, "target"] and list(test) == ["marker", "feature_target", "site_north", "site_south"]
    assert set(train.target) == {"ill", "well"} and not train.isna().any(axis=None)
    assert groups.group.value_counts().tolist() == [3] * (len(train) // 3)
    # The second call, with another seed, finds out whether it is deterministic.
    first, second = calls()
    assert first[0] == str(row["seed"]) != second[0] and first[2] == "1"
    assert row["auc"] > 0.6 and row["seconds"] > 0.005 and pd.isna(row["predict_seconds"])
    assert capfd.readouterr() == ("", "") and not Path(first[1]).parent.exists()


def test_raw_columns_keep_their_categories_and_missing_values():
    api.run(suite=suite(raw_columns=True))
    seen = pd.concat(
        pd.read_csv(f"study/seen/{name}.csv", keep_default_na=False, dtype=str) for name in ("train", "test")
    )
    assert set(seen.site) == {"north", "south"} and (seen.noise == "").sum() == 1


@pytest.mark.parametrize(("target", "metric"), [("three", "auc"), (["high", "low"], "auc"), ("number", "r2")])
def test_every_task_works_from_python(monkeypatch, target, metric):
    monkeypatch.chdir("study")
    x = np.random.default_rng(0).uniform(0, 3, 90)
    targets = pd.DataFrame({"three": np.array(["b", "NA's", "a, b"])[x.astype(int)], "number": x**2})
    targets = targets.assign(high=(x > 2).astype(int), low=(x < 1).astype(int))
    table = pd.DataFrame({"marker": x}).join(targets[target])
    result = api.run(table, target=target, methods=[{"id": "mine", "command": COMMAND}], reps=1, no_safeguards=True)
    assert result.trials[metric][0] > 0.9


def test_parameters_fill_their_placeholders_and_other_braces_stay():
    api.run(suite=suite("--k={k}", "f(x){x}", '{"a": 1}', "{{out}}", "$HOME;", params={"k": 1}), set={"mine.k": 0.5})
    assert calls()[0][1:-2] == ["--k=0.5", "f(x){x}", '{"a": 1}', "{out}", "$HOME;"]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"command": ["no-such-program", "{out}"]}, "missing-program"),
        ({"command": ["nearest_mean.py", "{out}"]}, "missing-program"),
        ({"command": [sys.executable, "absent.py", "{out}"]}, "missing-file"),
        ({"command": "python nearest_mean.py {out}"}, "invalid-command"),
        ({"command": COMMAND[:-2]}, "invalid-command"),
        ({"command": [sys.executable, "{tran}", "{out}"]}, "invalid-command"),
        ({"params": {"unused": 1}}, "invalid-command"),
        ({"base": "svm"}, "conflicting-options"),
    ],
)
def test_a_command_that_cannot_work_is_refused_before_any_trial(keys, code):
    with refused(code):
        api.run(suite=suite(**keys))


@pytest.mark.parametrize(
    ("fault", "start", "end"),
    [
        ("fail", "the command ended with exit code 1", "no package called glmnet"),
        ("nothing", "the command wrote no", ""),
    ],
)
def test_a_failure_has_its_cause(fault, start, end):
    hetbench("run --suite", suite(fault), code=3)
    (row,) = trials("runs/s")
    assert row["cause"].startswith(start) and row["cause"].endswith(end)


def test_reuse_never_outlasts_a_change_of_the_script_its_helper_or_the_names():
    script, helper = Path("study/nearest_mean.py"), Path("study/helper.py")
    script.write_text(f"{script.read_text()}\nimport helper\n")
    helper.touch()
    hetbench("run --suite", suite())

    def is_cached():
        return ", 1 cached" in hetbench("run --suite study/s.yaml --reuse --dry-run").stderr

    assert is_cached() and ", 0 cached" in hetbench("run --suite study/s.yaml --dry-run").stderr
    for path in script, helper, Path("study/d.csv"):
        before = path.read_text()
        path.write_text(before.replace("noise", "other") if path.suffix == ".csv" else f"{before}#")
        assert not is_cached()
        path.write_text(before)
    assert is_cached()


def test_a_script_that_changes_during_the_run_fails_its_trials():
    def change(_):
        with Path("study/nearest_mean.py").open("a") as script:
            script.write("#")

    assert "has changed since" in api.run(suite=suite(), progress=change).trials.cause[0]


@pytest.mark.slow
def test_its_run_predicts_here_and_runs_nothing_elsewhere_unless_asked(monkeypatch, tmp_path):
    hetbench("run --reps 2 --out theirs --suite", suite())
    assert str(Path(sys.executable).parent) not in Path("theirs/run.json").read_text()
    new = patients(30, seed=1)
    assert (api.load_run("theirs").predict(new).predicted == new.status).mean() > 0.7

    monkeypatch.setenv("HETBENCH_HOME", str(tmp_path / "another"))
    monkeypatch.chdir("study")
    Path("seen/calls").unlink()
    hetbench("merge ../theirs ../theirs --out merged")
    with refused("untrusted-code", "nearest_mean.py"):
        api.load_run("merged").features()
    with refused("untrusted-code"):
        api.run(suite="merged")
    assert not Path("seen/calls").exists()


def test_a_run_that_comes_back_edited_does_not_run_the_edited_command():
    api.run(suite=suite()).save("mine")
    file = Path("mine/run.json")
    file.write_text(file.read_text().replace('"{seed}"', '"{seed}", "edited"'))
    api.load_run("mine").predict(patients(9, seed=1), "mine")
    assert "edited" not in calls()[-1] and len(calls()) == 3


@pytest.mark.slow
def test_it_is_tuned_validated_and_used_to_rank_features():
    patients(30, seed=1).drop(columns="name").to_csv("study/later.csv", index=False)
    file = suite("{k}", grid={"k": [1, 2]}, data={"test": "later.csv"})
    result = api.run(suite=file, optimise="mcc")
    assert set(result.trials.status) == {"ok"} and all(
        "decision_threshold" in chosen for chosen in result.trials.chosen
    )
    features = api.run(suite=suite()).features("mine")
    assert features.feature[0] == "marker" and features.in_model[0] > 0.3


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can find a process that has left its group")
@pytest.mark.parametrize("ending", ["timeout", "SIGINT", "SIGKILL"])
def test_no_process_or_file_outlives_a_stopped_trial(monkeypatch, ending):
    # Another method's own code keeps the worker from being a fork, and so gives it a PYTHONPATH of its own.
    file = Path(suite("hang"))
    shutil.copy(ROOT / "docs/example/centroids.py", "study")
    contents = json.loads(file.read_text())
    contents["methods"].append({"id": "other", "estimator": "centroids.ShrunkenCentroids"})
    file.write_text(json.dumps(contents))
    monkeypatch.setenv("PYTHONPATH", "own")
    timeout = " --timeout 5" if ending == "timeout" else ""
    process = start(f"run --suite {file} --jobs 1{timeout}", preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    wait_until(lambda: Path("study/started").exists() or process.poll() is not None)
    if not timeout:
        os.kill(process.pid, getattr(signal, ending))
    _, errors = process.communicate(timeout=60)
    *pids, folder = Path("study/started").read_text().splitlines()
    assert not any(psutil.pid_exists(int(pid)) for pid in pids) and not Path(folder).exists()
    assert "Traceback" not in errors and calls()[0][-1] == "own"
    assert not timeout or trials("runs/s")[0]["cause"] == "passed the time limit of 5 s"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_example_in_r_does_classes_and_regression():
    if subprocess.run(["Rscript", "-e", "library(glmnet)"], capture_output=True, check=False).returncode:
        pytest.skip("needs glmnet")
    shutil.copytree(ROOT / "docs/example", "example")
    file = Path("example/glmnet.yaml")
    own = "- {file: ../study/d.csv, target: marker}"
    file.write_text(file.read_text().replace("# - {file: proteins.csv, target: genotype, group: mouse}", own))
    two, three, number = api.run(suite=file, methods="glmnet", reps=1).trials.to_dict("records")
    assert two["auc"] > 0.95 and three["auc"] > 0.95 and number["r2"] > 0.3
