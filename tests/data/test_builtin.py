"""`datasets.yaml` alone decides what the built-in data sets are."""

import hashlib

import numpy as np
import pytest
import yaml
from scipy.io import savemat

from hetbench.core.errors import InputError
from hetbench.data import builtin
from hetbench.data.builtin import declarations
from hetbench.experiment.store.folder import read_run, stored_runs
from support import ROOT, hetbench, trials

IRIS = {"credit": "Fisher", "task": "multi-class", "rows": 150, "features": 4}
FROM_LOADER = {"reader": "scikit-learn", "loader": "load_iris"}


@pytest.fixture
def declare(in_tmp, monkeypatch):
    """Adds entries to a copy of datasets.yaml."""

    def add(**entries):
        text = (ROOT / "datasets.yaml").read_text(encoding="utf-8") + yaml.safe_dump(entries)
        (in_tmp / "datasets.yaml").write_text(text, encoding="utf-8")
        monkeypatch.setattr(declarations, "shipped", in_tmp.joinpath)
        declarations.registry.cache_clear()

    yield add
    declarations.registry.cache_clear()


def test_a_new_set_needs_only_its_entry(declare, in_tmp):
    X = np.random.default_rng(0).normal(size=(30, 2))
    savemat("new.mat", {"A": X, "B": np.tile([7, 3, 5], 10)[:, None]})
    file = {"url": "unused/new.mat", "sha256": hashlib.sha256((in_tmp / "new.mat").read_bytes()).hexdigest()}
    shape = {"credit": "Made up", "task": "multi-class", "rows": 30, "features": 2}
    declare(
        new=shape | {"reader": "mat", "matrix": "A", "target": "B", "data": [file]},
        grouped=shape | {"rows_of": "new", "group_sizes": [3, 6, 3, 6, 3, 6, 3], "train_sizes": [18]},
        iris=IRIS | FROM_LOADER,
    )
    assert "Made up" in hetbench("list datasets").stdout
    assert "1 file" in hetbench("fetch grouped --mirror", in_tmp).stdout
    grouped = builtin.load("grouped")
    assert np.array_equal(grouped.X, X)
    assert (grouped.task.names, list(grouped.y[:3])) == (("3", "5", "7"), [2, 0, 1])
    assert list(grouped.groups[:10]) == [0, 0, 0, 1, 1, 1, 1, 1, 1, 2]
    assert builtin.origin("grouped") == "new"
    assert builtin.fetched_by_default() == ["mice", "musk", "birds", "emotions", "flags", "scene", "yeast"]

    hetbench("run --suite demo --datasets new,grouped,iris --methods dummy --reps 1 --out run")
    assert {row["dataset"]: row["n_train"] for row in trials("run")} == {"new": "24", "grouped": "18", "iris": "120"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "either reader or rows_of"),
        ({"reader": "scikit-learn"}, "needs loader"),
        ({"rows_of": "whine"}, "Did you mean 'wine'"),
        (FROM_LOADER | {"loader": "load_digits"}, "1797, 64.*datasets.yaml says"),
        (FROM_LOADER | {"task": "binary"}, "multi-class.*datasets.yaml says"),
        (FROM_LOADER | {"group_sizes": [50, 50]}, "add up to 100"),
        (FROM_LOADER | {"classes": ["a", "b"]}, "gives the names"),
        (FROM_LOADER | {"labels_from_classes": {"small": ["setoza"]}}, "Did you mean 'setosa'"),
    ],
)
def test_a_wrong_entry_is_refused(declare, entry, message):
    declare(iris=IRIS | entry)
    with pytest.raises(InputError, match=message):
        builtin.load("iris")


def test_no_two_files_share_a_name_in_the_flat_cache():
    files = {file for name in builtin.names() for file in builtin.remote_files(name)}
    assert len({file.name.casefold() for file in files}) == len(files)


def test_every_set_is_as_the_stored_runs_saw_it(paper_data):
    for folder in stored_runs().values():
        for name, info in read_run(folder).description.data.items():
            assert paper_data(name).checksum == info.checksum
