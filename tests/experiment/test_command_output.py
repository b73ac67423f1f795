"""Reading what a program wrote, as R, pandas and Windows write it."""

import numpy as np
import pytest

from hetbench.experiment.command.output import read_classes, read_labels, read_numbers
from hetbench.experiment.command.program import CommandError


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "out.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "out.csv"

    return write


@pytest.mark.parametrize(
    ("classes", "text"),
    [
        (["ill", "well"], "well,ill\n0.75,0.25\n0,1\n"),
        (["ill", "well"], "\ufeffill, well\r\n.25, 7.5e-01\r\n1,0\r\n\r\n"),
        (["ill", "well"], "ill,well\n0.25,0.75\n1,0".encode("utf-16")),
        (["ill", "well"], '"","ill","well"\n"1",0.25,0.75\n"2",1,0\n'),
        (["ill", "well"], '"ill","well"\n"1",0.25,0.75\n"2",1,0\n'),
        (["ill", "well"], ",.pred_ill,.pred_well\n0,0.25,0.75\n1,1,0\n"),
        (["ill", "well"], '"";"ill";"well"\n"1";0,25;0,75\n"2";1;0\n'),
        (["ill", "well"], "ill,well,\n0.25,0.75,\n1,0,\n  \n"),
        (["ill", "well"], "well\n0.75\n0\n"),
        (["ill", "well"], "ill,well\n0.2525,0.7575\n1,0\n"),
        (["0", "1"], "1.0,0.0\n0.75,0.25\n0,1\n"),
        (["-1", "1"], "X.1,X1\n0.25,0.75\n1,0\n"),
        (["F", "T"], "FALSE.,TRUE.\n0.25,0.75\n1,0\n"),
        (["stage I, early", "né-mort"], "stage.I..early,né.mort\n0.25,0.75\n1,0\n"),
        (["a", "A"], "A,a\n0.75,0.25\n0,1\n"),
    ],
)
def test_columns_are_matched_to_classes_by_their_headings(written, classes, text):
    np.testing.assert_allclose(read_classes(written(text), 2, classes, [0, 1]), [[0.25, 0.75], [1, 0]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        (b"\0\1\2\xff", "not CSV"),
        ("a b,a-b,c\n1,0,0\n", "1 row for 2 test rows"),
        ("1,0,0\n1,0,0\n", "header missing"),
        ("a b,a-b,c\n1,0,0\n1,0\n", "row 2 of the output has 2 cells"),
        ("a b,a-b,c\n1,0,0\n1,NA,0\n", "'NA' in row 2, column 'a-b', which is not a finite number"),
        ("a b,a-b,c\n1,0,0\n1,,0\n", "an empty cell"),
        ("a b,a-b,c\n1,0,0\n1.5,-0.5,0\n", "'1.5' in row 2, column 'a b', which is not a probability"),
        ("a b,a-b,c\n1,0,0\n0.5,0.3,0\n", "row 2 of the output sum to 0.8"),
        ("0,1,2\n1,0,0\n1,0,0\n", "'0' is not a class: 'a b', 'a-b', 'c'"),
        ("a.b,a.b.1,c\n1,0,0\n1,0,0\n", "'a.b' could be any of 'a b', 'a-b'"),
        ("a b,c,C\n1,0,0\n1,0,0\n", "two columns for the class 'c'"),
        ("a b,c\n1,0\n1,0\n", "no column for the class 'a-b'"),
        (",a b,a-b,c\n2,1,0,0\n1,1,0,0\n", "not in the order of the test file"),
    ],
)
def test_bad_output_is_refused_with_its_cause(written, text, words):
    with pytest.raises(CommandError, match=words):
        read_classes(written(text), 2, ["a b", "a-b", "c"], [0, 1, 2])


def test_a_class_that_the_training_rows_lack_needs_no_column(written):
    assert read_classes(written("c,a\n0.25,0.75\n"), 1, "abc", [0, 2]).tolist() == [[0.75, 0, 0.25]]


def test_labels_need_not_sum_to_one_but_each_needs_a_column(written):
    assert read_labels(written("target_c,a,b\n0.9,0.7,0.8\n"), 1, "abc").tolist() == [[0.7, 0.8, 0.9]]
    with pytest.raises(CommandError, match="no column for the label 'b'"):
        read_labels(written("a\n0.5\n"), 1, "ab")


def test_regression_takes_one_column_under_any_heading(written):
    assert read_numbers(written(",0\n0,-3\n1,1e4\n"), 2).tolist() == [-3, 10_000]
    for text in "a,b\n1,2\n3,4\n", "x\n3,5\n2,25\n", "x\ninf\n1\n":
        with pytest.raises(CommandError):
            read_numbers(written(text), 2)
