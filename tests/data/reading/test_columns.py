"""Targets, groups, test files and warnings, which are the same for every format."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_numeric_classes_are_in_numeric_order(read, table):
    dataset = read(table(x=range(6), y="10 2 -1 10.0 2 -1"), ["y"]).dataset
    assert (dataset.task.name, dataset.task.names) == ("multi-class", ("-1", "2", "10"))
    assert dataset.y.tolist() == [2, 1, 0, 2, 1, 0]


@pytest.mark.parametrize("typed", [["l_*"], ["l_b, l_a,l_c"], ["l_c", "l_[ab]"]])
def test_several_targets_are_labels(read, table, typed):
    dataset = read(table(l_a="1 0 1.0", x="5 6 7", l_b="no YES No", l_c="-1 -1 1"), typed).dataset
    assert dataset.task.names == ("l_a", "l_b", "l_c")
    assert dataset.y.tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
    assert dataset.X.tolist() == [[5], [6], [7]]


def test_an_exact_name_beats_a_list_or_a_glob(read, save):
    path = save('a,b,"a,b",*\n' + "1,2,u,3\n4,5,v,6\n" * 2)
    assert read(path, ["a,b"], ["*"]).dataset.X[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("y", "options", "code", "expected"),
    [
        ("a b a b", {"target": []}, "no-target", "Likely columns: 'kind', 'animal'."),
        ("a b a b", {"target": ["knid"]}, "unknown-name", "Did you mean 'kind'?"),
        ("a b a b", {"target": ["label_*"]}, "unknown-name", "matches no target column"),
        ("a b a b", {"drop": ["kind"]}, "no-target", "--drop leaves out the target"),
        ("a b a b", {"drop": ["x,animal"]}, "no-features", "no column is left"),
        ("a b a b", {"group": "kind"}, "not-one-column", "other than the target"),
        ("? ? ? ?", {}, "empty-target", "the target is missing in every row"),
        (
            "a b NA b",
            {},
            "ambiguous-missing-class",
            "line 4, column 'kind': 'NA' (1 row) may be a class or a missing value",
        ),
        ("0.1 0.2 0.3 0.4", {"task": "classification"}, "too-many-lone-classes", "--task"),
        ("1 2 high 4", {"task": "regression"}, "word-among-numbers", "line 4, column 'kind': 'high' is not a number"),
        ("2 2 2 2", {"task": "regression"}, "constant-target", "every row has the value 2"),
        ("ill ILL ill ill", {}, "constant-target", "every row has the class 'ill'"),
        ("a a b a", {}, "too-many-lone-classes", "line 4, column 'kind': the class 'b' has 1 row"),
        ("a a b b", {"group": "animal"}, "class-in-one-group", "the class 'a' is in 1 group"),
        ("0 1 2 0", {"target": ["kind", "animal"]}, "bad-label", "line 4, column 'kind': '2' is not 0/1"),
        ("0 1 -1 0", {"target": ["kind", "animal"]}, "bad-label", "'-1' is not 0/1"),
    ],
)
def test_refusals(table, refusal, y, options, code, expected):
    assert expected in refusal(code, table(x=range(4), animal="0 0 1 1", kind=y), **{"target": ["kind"], **options})


def test_groups_are_codes_and_not_features(read, table):
    path = table(x=range(4), animal=[2**60 + 1, 2**60, 2**60, 2**60 + 1], y="a a b b")
    dataset = read(path, ["y"], group="animal").dataset
    assert dataset.groups.tolist() == [1, 0, 0, 1]
    assert dataset.X.shape == (4, 1)


def test_a_test_file_is_matched_by_name_and_coded_with_training(read, table, save):
    train = table(x="1 2 3 4", site="b c b c", y="u v u v")
    reading = read(train, ["y"], test=save("y;Site;x;extra\nV;a;0,5;1\nu;C;6;1\n", "test.csv"))
    assert reading.dataset.design.n_test == 2
    assert_array_equal(reading.dataset.X, [[1, 0], [2, 1], [3, 0], [4, 1], [0.5, np.nan], [6, 1]])
    assert reading.dataset.y.tolist() == [0, 1, 0, 1, 1, 0]
    assert "test.csv: Left out, as absent from data.csv: 'extra'." in reading.summary


@pytest.mark.parametrize(
    ("content", "code", "expected"),
    [
        ("x,g,y\n1,3,w", "unseen-class", "test.csv, line 2, column 'y': the class 'w' is not in data.csv"),
        (
            "x,g,y\n1,3,u\n1,2,u",
            "group-in-both-files",
            "test.csv, line 3, column 'g': the group '2' is also in data.csv",
        ),
        ("x,g,y\nlow,3,u", "word-among-numbers", "test.csv, line 2, column 'x': 'low' is not a number"),
        ("g,y\n3,u", "absent-columns", "test.csv: it lacks the column 'x'"),
    ],
)
def test_faulty_test_files(table, save, refusal, content, code, expected):
    train = table(x="1 2 3 4", g="1 1 2 2", y="u v u v")
    assert expected in refusal(code, train, ["y"], group="g", test=save(content, "test.csv"))


def test_warnings(read, table):
    path = table(
        doors="2 3 4 more more " * 4,
        day=["2024-01-05"] * 20,
        blank=[""] * 20,
        y="a b " * 10,
    )
    reading = read(path, ["y"])
    mixed, dates = reading.warnings
    assert mixed.startswith("'doors' mixes numbers with words")
    assert dates.startswith("Left out, as dates or times, which may show the order of collection: 'day'.")
    assert "Left out, as empty: 'blank'." in reading.summary
    assert reading.dataset.categorical == (0,)
