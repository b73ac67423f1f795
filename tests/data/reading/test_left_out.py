"""Columns and rows that are no features, and what the user is told of them."""

import numpy as np
import pandas as pd
import pytest

from hetbench.data.layout.frames import as_table
from hetbench.data.options import DataOptions
from support import ROOT, new_rows

FAULTS = ROOT / "tests" / "faults"


def columns_of(reading, code):
    return [name for finding in reading.findings if finding.code == code for name in finding.columns]


def test_decoys_and_contaminants_are_no_features(read):
    options = {"transpose": True, "samples": FAULTS / "decoys-samples.csv"}
    reading = read(FAULTS / "decoys.txt", "arm", **options)
    assert reading.dataset.X.shape == (12, 20) and reading.warnings == []
    assert columns_of(reading, "decoys-and-contaminants") == [
        "REV__P00003",
        "REV__P00007",
        "CON__P90001",
        "CON__P90002",
    ]
    assert np.array_equal(new_rows(FAULTS / "decoys.txt", reading.schema).X, reading.dataset.X)
    assert read(FAULTS / "decoys.txt", "arm", drop="REV__*", **options).dataset.checksum == reading.dataset.checksum


@pytest.mark.parametrize(
    ("heading", "mark", "blank"),
    [
        ("Only identified by site", "+", ""),
        ("Contaminant", "+", ""),
        ("C: Reverse", "+", ""),
        ("Potential.contaminant", "TRUE", "FALSE"),
        ("Protein IDs", "CON__P02768;P02768", "P1"),
        ("Protein", "rev_sp|P02768|ALBU_HUMAN", "sp|P1|A"),
    ],
)
def test_any_of_the_marks_leaves_a_protein_out(read, save, heading, mark, blank):
    rows = [f"gene,s1,s2,s3,s4,{heading}", f"y,a,b,a,b,{blank}", f"ALB,1,2,3,4,{mark}", f"ALB,5,6,7,8,{blank}"]
    assert read(save("\n".join(rows)), "y", transpose=True).dataset.X.tolist() == [[5], [6], [7], [8]]


def test_a_prefix_counts_in_a_table_that_is_not_transposed(read, table):
    path = table(REV__P1="1 2 3 4", CON_1="4 3 1 2", REV1="1 3 2 5", y="a b a b")
    assert read(path, "y").dataset.feature_names == ("CON_1", "REV1")


def test_a_column_that_is_filled_only_in_rows_with_no_target(read, table):
    reading = read(FAULTS / "repeating-form.csv", "score", group="record_id")
    assert (columns_of(reading, "filled-without-target"), columns_of(reading, "empty-columns")) == (["sex"], [])
    reading = read(table(age="50 ? ? ? ?", unused="? ? ? ? ?", x="1 2 3 4 5", y="? a b a b"), "y")
    assert (columns_of(reading, "filled-without-target"), columns_of(reading, "empty-columns")) == (["age"], ["unused"])


def test_the_classes_may_be_the_first_row_of_a_transposed_table(read, save, refusal):
    path = FAULTS / "class-in-first-row.tsv"
    reading = read(path, "status", transpose=True)
    assert [reading.dataset.task.names[code] for code in reading.dataset.y[:2]] == ["ill", "well"]
    assert reading.dataset.checksum == read(path, "status", transpose=True, no_header=True).dataset.checksum
    without_classes = path.read_text("utf-8").partition("\n")[2]
    for new in path, save(without_classes, "new.tsv"):
        assert np.array_equal(new_rows(new, reading.schema).X, reading.dataset.X)
    assert "--no-header" in refusal(
        "unknown-name", save(path.read_text("utf-8").removeprefix("status")), "status", transpose=True
    )


def test_lists_and_records_of_polars_and_pandas_are_left_out(read):
    import polars

    nested = {"record": [{"a": 1, "b": 2}] * 4, "list": [None, [1], [2, 3], []], "array": [[1, 2]] * 4}
    columns = {"x": [1, 2, 3, 4], **nested, "y": list("abab")}
    of_polars = polars.DataFrame(columns, schema_overrides={"array": polars.Array(polars.Int64, 2)})
    for frame in as_table(of_polars, DataOptions())[0], pd.DataFrame(columns):
        reading = read(frame, "y")
        assert (reading.dataset.feature_names, columns_of(reading, "nested-columns")) == (("x",), list(nested))


def test_a_tuple_names_one_column_under_a_header_of_two_levels(read):
    frame = pd.DataFrame(
        {("lab", 1): range(4), ("lab", 2): 0, ("about", "who"): list("ppqq"), ("about", "y"): [0, 1] * 2}
    )
    for target, drop in (("about", "y"), ("lab", 2)), ([("about", "y")], [("lab", 2)]):
        dataset = read(frame, target, drop, ("about", "who")).dataset
        assert (dataset.feature_names, dataset.y.tolist(), dataset.groups.max()) == (("('lab', 1)",), [0, 1, 0, 1], 1)
    frame["outcome", ""] = [1, 1, 0, 0]
    assert read(frame, "outcome").dataset.y.tolist() == [1, 1, 0, 0]
    table, options = as_table((frame[["lab"]], frame["about", "y"]), DataOptions())
    assert read(table, options.target).dataset.y.tolist() == [0, 1, 0, 1]
