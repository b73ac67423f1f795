"""A real `dask scheduler` and `dask worker` processes on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from hetbench.experiment.execute import cluster
from support import hetbench, start, trials, wait_until

distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")

RUN = "run --suite study/s.yaml"


@pytest.fixture
def dask(tmp_path_factory):
    """The address of a scheduler, and a function that starts workers, which see neither the suite nor the cache."""
    elsewhere, processes = tmp_path_factory.mktemp("cluster"), []

    def launch(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"HETBENCH_HOME": str(elsewhere / "home")}
        processes.append(subprocess.Popen(command, cwd=elsewhere, env=environment, stderr=subprocess.DEVNULL))

    def add_workers(count, *options):
        for _ in range(count):
            launch("worker", address, "--nthreads", "1", "--no-nanny", *options)
        with distributed.Client(address) as client:
            client.wait_for_workers(count, timeout=60)

    file = elsewhere / "scheduler.json"
    launch("scheduler", "--port", "0", "--scheduler-file", str(file))
    try:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield address, add_workers
        assert not (elsewhere / "home").exists()
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.workers
@pytest.mark.slow
def test_same_numbers_as_a_local_run_though_a_worker_is_killed(faulty_suite, dask):
    signals, (address, add_workers) = faulty_suite("none", "wait", "crash", reps=2), dask
    methods = "--methods none,wait,crash,pal-s-0.1 --rounds 9"
    add_workers(2)
    process = start(f"{RUN} {methods} --scheduler {address} --out remote")
    try:
        wait_until(lambda: list(signals.glob("*.pid")) or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        dask_worker = psutil.Process(int(next(signals.glob("*.pid")).stem)).parent()
        assert dask_worker.ppid() == os.getpid()  # an orphan's parent would be none of ours
        dask_worker.kill()
        (signals / "go").touch()
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == 3, errors
    assert "2 trials to run, 6 cached" in hetbench(f"{RUN} {methods} --reuse --dry-run").stderr
    hetbench(f"{RUN} {methods} --no-cache --out local", code=3)
    assert trials("remote") == trials("local")


def test_no_worker_or_one_with_another_version_is_refused(faulty_suite, dask, monkeypatch):
    faulty_suite("none")
    address, add_workers = dask
    monkeypatch.setattr(cluster, "WAIT_FOR_WORKERS_SECONDS", 0.2)
    assert "has no workers" in hetbench(f"{RUN} --scheduler {address}", code=2).stderr
    add_workers(1, "--preload", "import hetbench; hetbench.__version__ = '0.0.0'")
    assert "has hetbench 0.0.0" in hetbench(f"{RUN} --scheduler {address}", code=2).stderr
    assert not Path("runs").exists()


def test_an_unreachable_scheduler_is_a_clear_error(faulty_suite, monkeypatch):
    faulty_suite("none")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        assert f"Cannot reach a Dask scheduler at {address}" in hetbench(f"{RUN} --scheduler {address}", code=2).stderr


@pytest.mark.slow
def test_a_lost_scheduler_is_a_clear_error(faulty_suite, dask):
    signals, (address, add_workers) = faulty_suite("wait"), dask
    add_workers(1)
    process = start(f"{RUN} --scheduler {address}")
    try:
        wait_until(lambda: list(signals.glob("*.pid")))
        next(child for child in psutil.Process().children() if "scheduler" in child.cmdline()).kill()
        _, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, "Lost the cluster" in errors, "Traceback" in errors) == (2, True, False), errors
