"""Users' DataFrames, and the schema on new rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from hetbench.core.findings import messages
from support import new_rows, refused


@pytest.fixture
def frame():
    columns = {
        "float": [0.1, np.nan, 1e-7, 1.234],
        "single": np.float32([0.1, 0.2, 0.3, np.nan]),
        "nullable": pd.array([1, None, 3, 4], "Int64"),
        "Float32": pd.array([0.1, None, 3, 4], "Float32"),
        "flag": [True, False, False, True],
        "maybe": pd.array([True, None, False, True], "boolean"),
        "level": pd.Categorical(["low", "high", None, "low"], ["low", "unused", "high"]),
        "dose": pd.Categorical([10, 20, 10, 30]),
        "text": pd.array(["Bern ", None, "bern", "Zürich"], "string"),
        "typed": np.array(["1.5", 2, None, "NA"], object),
        "day": pd.date_range("2024-01-01", periods=4, tz="UTC"),
        "sparse": pd.arrays.SparseArray([0, 0, 2.5, 0]),
        7: np.uint8([1, 2, 3, 4]),
        "animal": [2**60, 2**60, 2**60 + 1, 2**60 + 1],
        "y": [True, False, True, False],
    }
    return pd.DataFrame(columns, index=[5, 5, 2, 0])


def test_a_dataframe_is_read_like_its_csv_file_and_left_as_it_was(read, frame, tmp_path):
    before = frame.copy()
    frame.attrs["targets"] = "mine"
    frame.to_csv(tmp_path / "data.csv", index=False)
    saved, given = (read(source, "y", group="animal").dataset for source in (tmp_path / "data.csv", frame))
    assert_array_equal(given.X, saved.X)
    assert (given.checksum, given.feature_names) == (saved.checksum, saved.feature_names)
    pd.testing.assert_frame_equal(frame, before)
    assert frame.attrs == {"targets": "mine"}


def test_a_pickled_schema_codes_any_row_as_in_training(read, frame):
    reading = read(frame, "y", group="animal")
    schema = pickle.loads(pickle.dumps(reading.schema))
    unlabelled = frame.drop(columns=["y", "animal"]).iloc[:, ::-1]
    for row in range(4):
        assert_array_equal(new_rows(unlabelled.iloc[[row]], schema).X, reading.dataset.X[[row]])


@pytest.mark.parametrize("values", [[False, True], [2, 10], [0.5, 1.0], ["01", "b"]])
def test_classes_are_the_users_own_values(read, values):
    classes = read(pd.DataFrame({"x": range(4), "y": values[::-1] * 2}), "y").schema.classes
    assert [(type(value), value) for value in classes] == [(type(value), value) for value in values]


def test_the_index_names_the_rows_or_takes_a_role(read):
    frame = pd.DataFrame({"x": range(4), "y": [0, 1, 0, 1]}, index=pd.Index(list("ppqq"), name="mouse"))
    dataset = read(frame, "y", group="mouse").dataset
    assert (dataset.ids, dataset.groups.tolist(), list(frame)) == (tuple("ppqq"), [0, 0, 1, 1], ["x", "y"])


def test_new_rows(read, table):
    schema = read(
        table(name="m1 m2 m3 m4", x="1 2 3 4", site="01 02 far far", y="a b a b"), "y", id="name", categorical="site"
    ).schema
    new = new_rows(table(SITE="02 7", name="n1 n2", x="5 NA"), schema)
    assert_array_equal(new.X, [[5, 1], [np.nan, np.nan]])
    assert new.ids == ("n1", "n2")
    assert messages(new.findings, "warning") == [
        "Categories that data.csv lacks count as missing: 'site' (1 row, such as '7').",
        "Mostly missing values: 1 row, n2 (2 of 2 values missing). "
        "Their predictions rest on imputed values, and say little about these rows.",
    ]
    with refused("absent-columns", "'x'"):
        new_rows(table(site="far far"), schema)


def test_new_rows_without_a_header_or_a_target(read, save):
    schema = read(save("a,1,2\nb,3,4\n" * 2), 1, no_header=True).schema
    assert new_rows(save("7,8\n"), schema).X.tolist() == [[7, 8]]


def test_new_rows_keep_the_decimal_mark_of_training(read, save):
    schema = read(save("x;z;y\n" + "1,5;1;a\n2,25;2;b\n" * 2), "y").schema
    assert new_rows(save("x;z\n1,234;1\n"), schema).X.tolist() == [[1.234, 1]]
