"""Codes for missing values, values beyond a limit and dates, in training rows, test files and new rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import new_rows, refused

Y = "a b a b a b"
NAN = np.nan


def first_feature(found):
    return getattr(found, "dataset", found).X[:, 0]


@pytest.mark.parametrize("code", [-999, 999, -9999, 99999, 99, -999.9])
def test_a_recurring_code_is_missing_everywhere(read, table, code):
    path = table(x=[1, code, 3, code, 5, 2], y=Y)
    later = table("later.csv", x=[code, 4], y="a b")
    found = read(path, "y", test=later)
    assert_array_equal(first_feature(found), [1, NAN, 3, NAN, 5, 2, NAN, 4])
    assert f"Read {code} as missing" in " ".join(found.summary)
    assert_array_equal(first_feature(new_rows(later, found.schema)), [NAN, 4])

    as_written = read(path, "y", missing="NA")
    assert first_feature(as_written)[1] == first_feature(new_rows(later, as_written.schema))[0] == code


@pytest.mark.parametrize(
    "x",
    [[-999, -300, 0, 50, 7000, 20], [0, 999, 2000, 999, 40, 1500], [1, 2, 3, 999, 2, 1], [60, 99, 18, 99, 45, 80]],
    ids=str,
)
def test_a_true_value_is_left_alone(read, table, x):
    path = table(x=x, y=Y)
    found = read(path, "y")
    assert first_feature(found).tolist() == first_feature(new_rows(path, found.schema)).tolist() == x


def test_one_code_is_missing_if_another_column_shows_it_to_be_a_code(read, table):
    found = read(table(x="1 2 999 4 5 6", z="999 999 1 2 3 4", income="-999 9000 -999 52000 700 0", y=Y), "y")
    assert np.isnan(found.dataset.X).sum(axis=0).tolist() == [1, 2, 2]


def test_a_code_in_the_target(read, table):
    found = read(table(x=range(6), y="1.5 -999 2.25 -999 4.5 0.1"), "y")
    assert found.dataset.y.tolist() == [1.5, 2.25, 4.5, 0.1]
    path = table(x=range(6), y="0 1 999 0 1 999")
    with refused("ambiguous-missing-class", "--missing 999"):
        read(path, "y")
    assert read(path, "y", missing="999").dataset.task.names == ("0", "1")


@pytest.mark.parametrize("marker", ["<LOD", "< 2", "BLQ", "ND", "Not detected"])
@pytest.mark.parametrize("is_given", [False, True])
def test_a_value_beyond_a_limit_lies_just_outside_the_measured_ones(read, table, marker, is_given):
    found = read(table(x=[marker, 2, 42, ">42", "", 7], y=Y), "y", missing=[marker] if is_given else None)
    assert_array_equal(first_feature(found), [1, 2, 42, 46, NAN, 7])
    assert "censored-values" in [finding.code for finding in found.findings]
    new = table("new.csv", x=[marker, 3, ">100"], y="a b a")
    assert first_feature(new_rows(new, found.schema)).tolist() == [1, 3, 46]


def test_a_substitute_ignores_codes_and_is_no_outlier(read, table):
    found = read(table(x="<LOD 100 110 -999 -999 105", y=Y), "y")
    assert_array_equal(first_feature(found), [99, 100, 110, NAN, NAN, 105])


def test_limits_among_other_words_are_categories(read, table):
    found = read(table(band="<5 5-10 >10 <5 5-10 >10", state="ND SD MN ND SD MN", age="<50 >=50 " * 3, y=Y), "y")
    assert found.dataset.categorical == (0, 1, 2)


def test_a_sample_of_mostly_censored_values_is_not_taken_for_a_description(read, table):
    path = table(gene="y g h k", s1="a <LOD <LOD <LOD", s2="b 1 2 3", s3="a 2 3 4", s4="b 3 4 5")
    assert len(read(path, "y", transpose=True).dataset.y) == 4


BORN = ["31/01/1980", "02/03/1970", "", "01/01/1960", "15/06/2000", "01/01/1970"]


@pytest.mark.parametrize(("name", "keep"), [("birth_date", ()), ("DOB", ()), ("dateOfBirth", ()), ("seen", "seen")])
def test_a_date_of_birth_or_a_kept_date_is_a_number(read, table, name, keep):
    found = read(table(**{name: BORN}, y=Y), "y", keep=keep)
    assert_allclose(first_feature(found), [10.08, 0.16, NAN, -10, 30.45, 0], atol=0.01)
    new = pd.DataFrame({name: ["02/03/1970", "1970-03-02", None]})
    assert_array_equal(first_feature(new_rows(new, found.schema)), first_feature(found)[[1, 1, 2]])
    with refused("bad-date", "unlike the training dates"):
        new_rows(pd.DataFrame({name: ["01/31/1980"]}), found.schema)


def test_other_dates_are_left_out(read, table):
    found = read(table(newborn_screening=BORN, x=range(6), y=Y), "y")
    assert found.dataset.feature_names == ("x",)
    assert "--keep newborn_screening" in found.warnings[0]


@pytest.mark.parametrize("dates", ["01/02/1980 03/04/1990", "31/01/80 15/06/20"])
def test_an_ambiguous_date_is_refused(read, table, dates):
    with refused("ambiguous-date", "--drop dob"):
        read(table(dob=dates.split() * 3, x=range(6), y=Y), "y")
