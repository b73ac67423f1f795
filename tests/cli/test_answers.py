"""`predict` and `features`, on a run that was saved."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support import hetbench, patients

RUN = "run --target status --id name --reps 2 --methods svm,dummy --set svm.C=1 --set svm.gamma=0.3 --out mine --data"


@pytest.fixture
def data(in_tmp, tmp_path_factory):
    """The run `mine`, on a file outside the working folder, and new rows in new.csv."""
    path = tmp_path_factory.mktemp("elsewhere") / "patients.csv"
    patients().to_csv(path, index=False)
    patients(30, seed=1)[["site", "noise", "name", "marker"]].to_csv("new.csv", index=False)
    hetbench(RUN, path)
    return path


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_new_rows_get_classes_and_probabilities_in_their_order(data):
    result, truth = hetbench("predict mine new.csv"), patients(30, seed=1)
    said = table(result)
    assert list(said) == ["name", "predicted", "probability:ill", "probability:well", "warning"]
    assert said["name"].tolist() == truth["name"].tolist()
    assert (said["predicted"] == truth["status"]).mean() > 0.85
    assert ((said["probability:ill"] > 0.5) == (truth["status"] == "ill")).mean() > 0.85
    assert "Fitting svm on all 90 rows" in result.stderr
    assert "Warning" not in result.stderr
    assert str(data.parent) not in Path("mine/run.json").read_text(encoding="utf-8")

    for _ in range(2):
        hetbench("predict mine new.csv --out said.csv")
    assert Path("said.csv").read_text() == result.stdout
    assert "left alone" in hetbench("predict mine new.csv --out new.csv", code=2).stderr


def test_the_data_must_be_the_runs(data):
    moved = data.rename(data.with_name("moved.csv"))
    assert "Give it with --data" in hetbench("predict mine new.csv", code=2).stderr
    hetbench("predict mine new.csv --data", moved)
    patients(seed=2).to_csv(data, index=False)
    for command in "predict mine new.csv", "features mine":
        assert "not what this run had" in hetbench(command, code=2).stderr


def test_doubtful_rows_are_named_and_a_missing_column_is_refused(data):
    new = pd.read_csv("new.csv")
    new.loc[2, "marker"], new.loc[5, "site"] = 500, "east"
    new.to_csv("odd.csv", index=False)
    warnings = hetbench("predict mine odd.csv").stderr
    assert "1 row, p1-2 (furthest in 'marker')" in warnings
    assert "east" in warnings
    new.drop(columns="noise").to_csv("odd.csv", index=False)
    assert "'noise'" in hetbench("predict mine odd.csv", code=2).stderr
    assert "Did you mean 'svm'?" in hetbench("predict mine new.csv --method smv", code=2).stderr


def test_skewed_wide_rows_are_not_far_unless_their_scale_is_another(in_tmp):
    X = pd.DataFrame(np.random.default_rng(0).lognormal(5, 1, (80, 500)).round(2)).add_prefix("g")
    X[:60].assign(y=["a", "b"] * 30).to_csv("train.csv", index=False)
    pd.concat([X[60:], np.log(X[60:61])]).to_csv("new.csv", index=False)
    hetbench("run --data train.csv --target y --methods dummy --reps 1")
    assert "1 row, row 21" in hetbench("predict runs/train new.csv --method dummy").stderr


def test_code_named_by_a_strangers_run_is_not_run_unasked(data):
    description = json.loads(Path("mine/run.json").read_bytes())
    description["suite"]["methods"][0] |= {"estimator": "os.mkdir", "params": {"path": "ran"}}
    Path("mine/run.json").write_text(json.dumps(description))
    assert "would run the code os.mkdir" in hetbench("predict mine new.csv --data", data, code=2).stderr
    assert not Path("ran").exists()


def test_labels_and_a_transposed_file(in_tmp):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(110, 2)), [f"s{n}" for n in range(110)], ["g1", "g2"])
    X[:60].T.to_csv("train.csv", index_label="gene")
    X[60:].T[::-1].to_csv("new.csv", index_label="gene")
    (X[:60] > 0).astype(int).set_axis(["up", "=left"], axis=1).to_csv("sheet.csv", index_label="sample")
    hetbench("run --data train.csv --transpose --samples sheet.csv --target up,=left --methods ecc --reps 1")
    said = table(hetbench("predict runs/train new.csv"))
    assert said.iloc[:, 0].tolist() == list(X.index[60:])
    assert ((said[["probability:up", "probability:=left"]].to_numpy() > 0.5) == (X[60:] > 0)).to_numpy().mean() > 0.8
    assert "'=left" in said["predicted"].tolist()


def test_features_are_the_users_own_columns(data):
    ranked = table(hetbench("features mine --format csv"))
    assert list(ranked)[:4] == ["feature", "importance", "stability", "reliable"]
    assert dict(zip(ranked["feature"], ranked["reliable"], strict=True)) == {
        "marker": True,
        "noise": False,
        "site": False,
    }
    text = hetbench("features mine --top 1").stdout
    assert ("marker" in text, "noise" in text, "association, not cause" in text) == (True, False, True)
