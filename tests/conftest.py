import os
import pickle
import threading
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from hetbench.core.paths import downloads
from hetbench.data import builtin
from hetbench.experiment.execute.worker import Worker

pytest.register_assert_rewrite("support")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# Found before any test points HETBENCH_HOME elsewhere.
DATA_FOLDERS = [Path(os.environ.get("HETBENCH_MIRROR", downloads())).resolve(), downloads()]


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HETBENCH_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("HETBENCH_MIRROR", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # one worker unless a test asks for more: each takes seconds to start


@pytest.fixture(autouse=True)
def trials_in_this_process(request, monkeypatch):
    """A worker takes seconds to start, so only the tests marked `workers` get real ones."""
    one_at_a_time = threading.Lock()

    def run(_, work, trial, dataset, timeout):
        with one_at_a_time:
            return work(pickle.loads(pickle.dumps(trial)), dataset)

    if not request.node.get_closest_marker("workers"):
        monkeypatch.setattr(Worker, "run", run)


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def paper_data():
    """Loads one of the paper's data sets by name, without the network."""

    def find(file):
        for folder in DATA_FOLDERS:
            if (folder / file.name).is_file():
                return folder / file.name
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{file.name} is absent: run `hetbench fetch` or set HETBENCH_MIRROR")

    return cache(lambda name: builtin.load(name, find))
