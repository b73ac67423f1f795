"""Interrupts, crashes and full disks, with real processes."""

import contextlib
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from hetbench import api
from hetbench.core.paths import cached_trials
from hetbench.experiment.execute import tracking
from hetbench.experiment.execute.worker import Worker
from support import hetbench, patients, start, trials, wait_until

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or limits")

RUN = "run --suite study/s.yaml --jobs 2"


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@needs_posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_no_worker_and_resumes_to_the_same_numbers(faulty_suite, name):
    how = getattr(signal, name)
    signals = faulty_suite("none", "wait", reps=3)
    (signals / "hold-the-lock").touch()
    # A shell's background job would inherit an ignored SIGINT.
    process = start(RUN, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        wait_until(lambda: len(list(signals.glob("*.pid"))) == 2)
        children = psutil.Process(process.pid).children(recursive=True)
    finally:
        os.killpg(process.pid, how)
    _, errors = process.communicate(timeout=15)
    assert len(children) >= 2
    wait_until(lambda: not any(map(is_running, children)), 10)
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    assert "Traceback" not in errors

    (signals / "go").touch()
    assert ", 0 cached" not in hetbench(RUN).stderr
    hetbench(f"{RUN} --no-cache --jobs 1 --out undisturbed")
    assert trials("runs/s") == trials("undisturbed")


@pytest.mark.workers
@pytest.mark.slow
def test_a_fault_costs_only_its_own_trial(faulty_suite, in_tmp):
    faulty_suite("raise", "crash", "hang", "none", reps=1)
    result = hetbench(f"{RUN} --timeout 3", code=3)
    assert result.stdout.count("failed 1 of 1") == 3
    raised, crashed, hung, fine = trials("runs/s")
    assert raised["cause"].startswith("RuntimeError: no good: secret.txt (faulty_methods.py, line")
    assert (crashed["cause"], hung["cause"]) == ("its process died (exit code 7)", "passed the time limit of 3 s")
    assert (fine["status"], fine["cause"]) == ("ok", "")
    assert "3 trials to run, 1 cached" in hetbench(f"{RUN} --reuse --dry-run").stderr


def test_damaged_cache_entries_are_recomputed_and_the_cache_can_be_cleared(faulty_suite):
    faulty_suite("none", reps=4)
    hetbench(f"{RUN} --jobs 1")
    before = trials("runs/s")
    entries = sorted(cached_trials().iterdir(), key=lambda path: path.stat().st_mtime_ns)
    cut, altered, _, foreign, whole, *_ = entries  # the others are refits of the determinism check
    cut.write_bytes(b"\xff" + cut.read_bytes()[:40])
    altered.write_text(altered.read_text().replace('"error": ', '"error": 1'))
    foreign.write_text(whole.read_text())
    assert "3 trials to run, 1 cached" in hetbench(f"{RUN} --reuse").stderr
    assert trials("runs/s") == before

    assert hetbench("cache info").stdout.split()[:3] == ["trials", str(len(entries)), "files"]
    (cached_trials() / "patients.csv").touch()
    hetbench("cache clear")
    assert [path.name for path in cached_trials().iterdir()] == ["patients.csv"]
    assert "4 trials to run" in hetbench(f"{RUN} --dry-run").stderr


@needs_posix
@pytest.mark.slow
def test_a_full_disk_or_an_unwritable_folder_damages_no_earlier_run(faulty_suite):
    import resource

    faulty_suite("none", reps=40)
    hetbench(RUN)
    before = {path: path.read_bytes() for path in Path("runs/s").iterdir()}
    # Room for run.json but not for trials.csv, even as root.
    process = start(RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2500, 2500)))
    _, errors = process.communicate()
    assert process.returncode == 2
    assert f"Cannot write to {Path('runs/s/trials.csv')}" in errors
    assert {path: path.read_bytes() for path in Path("runs/s").iterdir()} == before
    assert "Cannot write to" in hetbench(f"{RUN} --out study/s.yaml/inside", code=2).stderr


@pytest.mark.slow
def test_two_runs_share_one_cache(faulty_suite):
    faulty_suite("none", reps=30)
    processes = [start(f"{RUN} --jobs 1 --out {name}") for name in "ab"]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert trials("a") == trials("b")
    assert "0 trials to run, 30 cached" in hetbench(f"{RUN} --reuse --dry-run").stderr


ENDLESS = "run --suite held-out --datasets wine --reps 1 --set extra-trees.n_estimators=100000 --jobs 2"
forks = pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")


@forks
@pytest.mark.slow
def test_a_forked_worker_is_stopped_at_the_time_limit_and_the_other_gives_the_usual_numbers(in_tmp):
    process = start(f"{ENDLESS} --methods extra-trees,dummy --timeout 1 --out forked")
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 3, errors
    hetbench("run --suite held-out --datasets wine --reps 1 --methods dummy --no-cache --out plain")
    stopped, finished = trials("forked")
    assert stopped["cause"] == "passed the time limit of 1 s"
    assert [finished] == trials("plain")


@forks
@pytest.mark.slow
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_forked_workers_end_with_their_command(in_tmp, how):
    command = f"{ENDLESS} --methods extra-trees --reps 2"
    process = start(command, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    parent = psutil.Process(process.pid)
    try:
        wait_until(lambda: len(parent.children(recursive=True)) == 4)  # each has a watchdog
        children = parent.children(recursive=True)
        assert [child.cmdline() for child in children] == [parent.cmdline()] * 4
    finally:
        os.killpg(process.pid, getattr(signal, how))
    assert "Traceback" not in process.communicate(timeout=15)[1]
    wait_until(lambda: not any(map(is_running, children)), 10)


@needs_posix
@pytest.mark.slow
def test_a_command_runs_when_its_launcher_ignores_the_ends_of_children(in_tmp):
    command = "run --suite demo --datasets wine --methods dummy --reps 2"
    process = start(command, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert "Saved" in process.communicate(timeout=60)[1]


@pytest.mark.workers
@pytest.mark.slow
@pytest.mark.parametrize("command", ["predict runs/s table.csv", "features runs/s"])
def test_a_crash_after_the_run_gives_a_message(faulty_suite, monkeypatch, command):
    signals = faulty_suite("crash-on-signal", reps=1, data={"file": "../table.csv", "target": "status", "id": "name"})
    patients().to_csv("table.csv", index=False)
    with monkeypatch.context() as patch:
        patch.setattr(Worker, "run", lambda _, work, trial, dataset, timeout: work(trial, dataset))
        hetbench(RUN)
    (signals / "crash").touch()
    assert "its process died (exit code 7)" in hetbench(f"{command} --method crash-on-signal", code=2).stderr


def test_the_progress_names_a_trial_that_takes_long(faulty_suite, monkeypatch):
    signals, news = faulty_suite("wait", reps=1), []
    monkeypatch.setattr(tracking, "LONG_TRIAL", 0)

    def release(progress):
        news.append(progress.message)
        if "has run for" in progress.message:
            (signals / "go").touch()

    api.run(suite="study/s.yaml", progress=release)
    assert any("wait on wine" in message and "`timeout`" in message for message in news)


@pytest.mark.workers
@pytest.mark.slow
def test_a_worker_tells_apart_data_sets_that_have_the_same_values(in_tmp):
    patients().drop(columns="name").to_csv("d.csv", index=False)
    entries = ", ".join(f"{{name: {name}, file: d.csv, target: status, positive: {name}}}" for name in ("ill", "well"))
    Path("s.yaml").write_text(f"reps: 1\nmethods: [dummy]\ndatasets: [{entries}]")
    assert api.run(suite="s.yaml", jobs=1).trials.sensitivity.tolist() == [0, 1]
