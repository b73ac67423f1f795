"""Saving over an earlier run loses nothing, and advice about a damaged one works."""

import json
import shutil
from pathlib import Path

import pytest

from hetbench import load_run
from hetbench.core import files
from hetbench.experiment.model import trial
from hetbench.experiment.store.folder import read_run, write_run
from support import ROOT, hetbench, refused, trials

pytestmark = pytest.mark.usefixtures("in_tmp")

RUN = "run --suite demo --datasets wine --methods dummy --reps 2 --out mine"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("again", ["", "--no-cache"])
def test_a_rerun_keeps_saved_predictions(again):
    hetbench(f"{RUN} --save-predictions")
    before = Path("mine/predictions/wine.csv").read_text()
    hetbench(f"{RUN} {again}")
    assert Path("mine/predictions/wine.csv").read_text() == before
    assert "probability" in before.splitlines()[1].split(",")


def test_predictions_never_outlive_the_code_that_made_them():
    hetbench(RUN)
    bare = load_run("mine")
    hetbench(f"{RUN} --save-predictions")
    bare.save("mine")
    assert Path("mine/predictions/wine.csv").exists()
    Path("mine/run.json").write_text(json.dumps(json.loads(Path("mine/run.json").read_bytes()) | {"code": "other"}))
    with refused("would-overwrite", "has saved predictions"):
        bare.save("mine")


@pytest.mark.parametrize("locked", ["trials.csv", "run.json", "wine.csv"])
def test_a_locked_file_leaves_the_whole_earlier_run(monkeypatch, locked):
    hetbench(f"{RUN} --save-predictions")
    for path in contents("mine"):
        path.write_bytes(path.read_bytes() + b"\n")
    before, replace = contents("mine"), Path.replace

    def as_on_windows(source, target):
        if target.name == locked:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert "Close any program that has it open" in hetbench(RUN, code=2).stderr
    assert contents("mine") == before


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda text: text.replace('"reps"', '"rep"')])
def test_running_again_mends_a_damaged_run_and_keeps_what_was_there(damage):
    hetbench(RUN)
    Path("mine/run.json").write_text(damaged := damage(Path("mine/run.json").read_text(encoding="utf-8")), "utf-8")
    assert "Run the suite again" in hetbench("show mine", code=2).stderr
    hetbench(RUN)
    hetbench("show mine")
    assert Path("mine/run-damaged.json").read_text(encoding="utf-8") == damaged


@pytest.mark.parametrize("is_killed", [False, True], ids=["interrupted", "killed"])
@pytest.mark.parametrize("step", ["write_text", "replace"])
@pytest.mark.parametrize("after", ["wine.csv", "trials.csv", "run.json"])
def test_a_folder_whose_writing_was_stopped_takes_the_same_run(monkeypatch, is_killed, step, after):
    hetbench(f"{RUN}-whole --save-predictions")
    run, original = load_run("mine-whole"), getattr(Path, step)

    def stopping(path, *args, **kwargs):
        original(path, *args, **kwargs)
        if after in path.name:
            if is_killed:  # which leaves no chance to tidy up
                shutil.copytree("mine", "left")
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, step, stopping)
        run.save("mine")
    folder = run.save("left" if is_killed else "mine")
    assert {path.name: text for path, text in contents(folder).items()} == {
        path.name: text for path, text in contents("mine-whole").items()
    }


def test_tables_with_no_run_json_are_kept_and_a_users_own_files_left_alone():
    hetbench(f"{RUN} --save-predictions")
    Path("mine/run.json").unlink()
    earlier = Path("mine/trials.csv").read_bytes()
    hetbench(f"{RUN} --first-rep 3")
    assert Path("mine/trials-damaged.csv").read_bytes() == earlier
    Path("mine/run.json").unlink()
    Path("mine/predictions/notes.csv").write_text("my,own")
    assert "left alone" in hetbench(RUN, code=2).stderr


def test_another_programs_run_json_is_left_alone():
    Path("mine").mkdir()
    Path("mine/run.json").write_text("{}")
    hetbench(RUN, code=2)
    assert contents("mine") == {Path("mine/run.json"): b"{}"}


def test_cached_trials_keep_the_processor_that_computed_them(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(trial, "processor", lambda: "Abacus")
        hetbench(RUN)
    hetbench(RUN)
    assert read_run(Path("mine")).description.processor == "Abacus"
    hetbench(f"{RUN}-more --reps 3".replace("--reps 2", ""))
    assert read_run(Path("mine-more")).description.processor == f"Abacus, 2 trials; {trial.processor()}, 1 trial"


def test_a_run_of_format_1_is_saved_whole_and_lacks_only_the_later_metrics():
    old = shutil.copytree(ROOT / "tests/format-1", "old")
    write_run(Path("new"), read_run(Path(old)))
    assert trials("new") == trials(old)
    assert set(load_run("new").summary("mcc")["status"]) == {"not recorded", "n/a"}
    assert "in place of an earlier run" in hetbench("run --suite old/suite.yaml --out old").stderr
    assert set(load_run(old).summary("mcc")["status"]) == {"ok", "n/a"}


def test_a_folder_that_refuses_every_file_is_tried_once(monkeypatch):
    tries = []

    def refuse(path, **_):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "touch", refuse)
    with refused("cannot-write"):
        files.check_writable(Path("new/folder"))
    assert len(tries) == 1
