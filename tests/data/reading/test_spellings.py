"""Which spellings are one value, and which rows are left out."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hetbench.data.formats import files


def classes(table, spellings):
    cells = spellings.split("|") * 2
    return table(x=range(len(cells)), y=cells)


@pytest.mark.parametrize(
    "spellings", ["Control|control|CONTROL |case", "1|1.0|+1|2", "No|no|NO|maybe", "Y|y|N|n", "McDonald|MCDONALD|Lee"]
)
def test_spellings_of_one_class(read, table, spellings):
    assert len(read(classes(table, spellings), "y").dataset.task.names) == 2


@pytest.mark.parametrize("spellings", ["hid|hId|hod", "AA|Aa|bb", "1.1|1.10|2", "a|A|b", "AABB|aabb|ab", "01|1|2"])
def test_spellings_that_may_be_different_classes(read, table, refusal, spellings):
    path = classes(table, spellings)
    assert "--spellings keep" in refusal("ambiguous-spellings", path, "y")
    assert set(read(path, "y", spellings="keep").dataset.task.names) == set(spellings.split("|"))
    assert len(read(path, "y", spellings="merge").dataset.task.names) == 2


def test_genotypes_stay_apart_as_features(read, table):
    reading = read(table(snp="AA Aa aa AA " * 3, x=range(0, 120, 10), y="a b " * 6), "y")
    assert reading.dataset.X[:4, 0].tolist() == [0, 1, 2, 0]
    assert "'AA' and 'Aa' and 'aa' in 'snp'" in reading.warnings[0]


def test_groups_that_may_be_one_are_kept_together(read, table):
    path = table(x=range(6), mouse="a1 A1 b1 b1 c1 c1", y="u v " * 3)
    reading = read(path, "y", group="mouse")
    assert reading.dataset.groups.tolist() == [0, 0, 1, 1, 2, 2]
    assert "Took 'A1' and 'a1' in 'mouse' for one group" in reading.warnings[0]
    assert read(path, "y", group="mouse", spellings="keep").dataset.groups.max() == 3


def test_near_twins(read, table):
    path = classes(table, "ill|ill.|A+|A-")
    assert "The classes 'ill' and 'ill.' are nearly alike" in read(path, "y").warnings[0]
    assert read(path, "y", spellings="merge").dataset.task.names == ("A+", "A-", "ill")


def test_a_test_file_whose_classes_end_in_a_full_stop(read, table):
    reading = read(table(x=range(4), y="<=50K >50K " * 2), "y", test=table("adult.test", x="7 8", y=">50K. <=50K."))
    assert reading.dataset.y.tolist() == [0, 1, 0, 1, 1, 0]
    assert reading.warnings[0] == "adult.test: Took the class '>50K.' for '>50K' of data.csv."


def test_the_test_file_changes_nothing_in_training(read, table):
    train = table(doors="2 more 4 more more 2", x="1.027 2.5 3 4 5 6", blank=[""] * 6, y="a b " * 3)
    alone = read(train, "y").dataset
    both = read(train, "y", test=table("test.csv", doors="4 3", x=['"1,5"', '"2,5"'], blank="1 2", y="a a")).dataset
    assert_array_equal(both.X, [*alone.X, [1, 1.5], [np.nan, 2.5]])
    assert both.categorical == alone.categorical == (0,)


def test_numbers_as_categories(read, table):
    dataset = read(table(site="30 10 20 10", x=range(4), y="a b a b"), "y", categorical="site").dataset
    assert (dataset.categorical, dataset.X[:, 0].tolist()) == ((0,), [2, 0, 1, 0])


def test_rows_keep_their_numbers_and_names(read, table):
    path = table(name="01 02 03 04 05 06 Total", x="1 2 3 4 5 6 all", y=["a", "?", "b", "odd", "a", "b", ""])
    dataset = read(path, "y", id="name").dataset
    assert (dataset.ids, dataset.row_numbers.tolist()) == (("01", "03", "05", "06"), [1, 3, 5, 6])
    assert (dataset.feature_names, dataset.X.ravel().tolist()) == (("x",), [1, 3, 5, 6])


def test_na_as_a_missing_value_in_the_target(read, table):
    assert read(table(x="1 2 NA 4 5", y="a NA b a b"), "y", missing="NA").dataset.y.tolist() == [0, 1, 0, 1]


def test_some_labels_missing_is_not_a_missing_target(table, refusal):
    assert "the label is missing" in refusal(
        "incomplete-column", table(x=range(3), a="1 0 1", b=[1, "", 0]), ["a", "b"]
    )


def test_indicator_columns_count_towards_the_limit(table, refusal, monkeypatch):
    monkeypatch.setattr(files, "MAX_CELLS", 300)
    assert "its 40 rows have 10 columns" in refusal("too-large", table(c=list("abcdefghij") * 4, y="a b " * 20), "y")
