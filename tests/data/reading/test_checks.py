"""Warnings of results that are too good to be true, and silence where nothing is wrong."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def labelled(X, rng):
    return pd.DataFrame(X).assign(y=rng.permutation(np.arange(len(X)) % 2))


@pytest.mark.parametrize(("n_columns", "n_levels"), [(3, 1000), (12, 3), (3000, 1000)])
def test_repeated_rows(read, rng, n_columns, n_levels):
    clean = labelled(rng.integers(n_levels, size=(100, n_columns)) + 0.5, rng)
    repeated = pd.concat([clean, clean[:20]])
    assert read(clean, "y").warnings == []
    assert read(repeated, "y").warnings[0].startswith("20 of the 120 rows are repeated")
    reading = read(repeated, "y", drop_duplicates=True)
    assert (reading.dataset.checksum, reading.warnings) == (read(clean, "y").dataset.checksum, [])


@pytest.mark.parametrize(("n_rows", "n_columns"), [(2000, 3), (300, 6), (400, 16)])
def test_rows_of_a_few_categories_repeat_by_nature(read, rng, n_rows, n_columns):
    party = rng.random((n_rows, 1)) < 0.5
    votes = pd.DataFrame(party ^ (rng.random((n_rows, n_columns)) < 0.12)).assign(y=party)
    assert votes.duplicated().mean() > 0.2
    assert read(votes, "y").warnings == []
    assert read(votes[:200], "y", test=votes[200:]).warnings == []


def test_repeats_within_a_group_are_harmless(read, rng):
    clean = labelled(rng.normal(size=(40, 4)), rng).assign(subject=range(40))
    assert read(pd.concat([clean, clean]), "y", group="subject").warnings == []


def test_test_rows_that_are_training_rows(read, rng):
    rows = labelled(rng.normal(size=(60, 4)), rng)
    assert read(rows[:40], "y", test=rows[30:]).warnings[0].startswith("10 of the 30 test rows are also training rows")
    dataset = read(rows[:40], "y", test=rows[30:], drop_duplicates=True).dataset
    assert (dataset.design.n_test, dataset.row_numbers[40]) == (20, 11)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("n_columns", [3, 2000])
def test_an_identifier_that_follows_the_class_in_any_order(read, rng, n_classes, n_columns):
    frame = pd.DataFrame(rng.normal(size=(100, n_columns))).assign(y=np.arange(100) * n_classes // 100)
    frame.insert(1, "barcode", np.sort(rng.choice(10**6, 100, replace=False)))
    (warning,) = read(frame.sample(frac=1, random_state=0), "y").warnings
    assert warning.startswith("'barcode' looks like an identifier, and the order of its values gives the target away")


def test_a_subject_measured_three_times(read, rng):
    subjects = labelled(rng.choice(10**4, (30, 1), replace=False), rng).rename(columns={0: "tag"})
    frame = pd.concat([subjects] * 3).assign(x=rng.normal(size=90))
    assert read(frame, "y").warnings[0].startswith("The target can be read off 'tag'")


def test_read_counts_that_separate_the_classes_are_not_identifiers(read, rng):
    y = np.arange(40) % 2
    counts = rng.poisson(
        rng.lognormal(8, 3, 2000)
        * rng.lognormal(0, 0.2, (40, 2000))
        * (1 + 4 * y[:, None] * (np.arange(2000) % 7 == 3))
    )
    assert read(pd.DataFrame(counts).assign(y=y), "y").warnings == []
