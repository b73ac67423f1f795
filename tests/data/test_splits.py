import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetbench.core.tasks import Binary, task_of
from hetbench.data import builtin
from hetbench.data.dataset import Dataset
from hetbench.data.designs import FixedTest
from support import refused


def with_classes(counts, **more):
    y = np.repeat(np.arange(len(counts)), counts)
    return Dataset(np.zeros((len(y), 1)), y, task_of(y), **more)


@given(st.lists(st.integers(2, 60), min_size=2, max_size=5), st.floats(0.3, 0.8), st.integers(1, 50))
def test_a_split_is_a_stratified_partition_with_every_class_on_both_sides(counts, fraction, rep):
    dataset = with_classes([40, *counts])
    n = dataset.train_size(fraction)
    train, test, _ = dataset.split(n, rep)
    assert len(train) == n
    assert sorted([*train, *test]) == list(range(len(dataset.y)))
    assert set(dataset.y[train]) == set(dataset.y[test]) == set(dataset.y)
    assert np.abs(np.bincount(dataset.y[train]) - np.bincount(dataset.y) * n / len(dataset.y)).max() < 3


def test_splits_repeat_and_differ_by_repetition():
    dataset = with_classes([30, 30])
    assert dataset.split(40, 1).checksum == dataset.split(40, 1).checksum
    assert set(dataset.split(40, 1).test) != set(dataset.split(40, 2).test)


@given(st.integers(1, 50))
def test_groups_stay_on_one_side(rep):
    groups = np.arange(90) // 5
    train, test, _ = with_classes([60, 30], groups=groups).split(60, rep)
    assert len(train) == 60
    assert not set(groups[train]) & set(groups[test])


@given(st.integers(1, 50))
def test_a_class_that_is_a_minority_in_its_groups_is_on_both_sides(rep):
    y = np.isin(np.arange(100), [0, 50]).astype(int)
    train, test, _ = Dataset(np.zeros((100, 1)), y, task_of(y), groups=np.arange(100) // 5).split(80, rep)
    assert y[train].sum() == y[test].sum() == 1


@pytest.mark.parametrize(
    "counts", [[[7, 2], [0, 9], [11, 0], [3, 0]], [[5, 5, 0], [5, 0, 1], [0, 5, 5], [5, 1, 0], [9, 0, 0]]]
)
@pytest.mark.parametrize("fraction", [0.3, 0.7, 0.9])
def test_a_few_uneven_groups_have_every_class_on_both_sides(counts, fraction):
    groups, y = (np.repeat(index.ravel(), np.ravel(counts)) for index in np.indices(np.shape(counts)))
    dataset = Dataset(np.zeros((len(y), 1)), y, task_of(y), groups=groups)
    for rep in range(1, 6):
        train, test, _ = dataset.split(dataset.train_size(fraction), rep)
        assert set(y[train]) == set(y[test]) == set(y)
        assert not set(groups[train]) & set(groups[test])


def test_a_fixed_test_set_is_the_same_in_every_repetition():
    dataset = Dataset(np.zeros((30, 1)), np.arange(30) % 2, Binary(("a", "b"), 1), design=FixedTest(n_test=10))
    for n, rep in (20, 1), (20, 2), (8, 3):
        train, test, _ = dataset.split(n, rep)
        assert (len(train), list(test)) == (n, list(range(20, 30)))
        assert train.max() < 20


@pytest.mark.parametrize(("n", "message"), [(60, "from 4 to 59"), (59, "test set is too small")])
def test_impossible_sizes_are_refused(n, message):
    with refused("train-size", message):
        with_classes([30, 30]).split(n, 1)


@pytest.mark.parametrize(
    ("name", "ones"),
    {"mice": 569, "musk": 1017, "birds": 654, "emotions": 1108, "flags": 658, "scene": 2585, "yeast": 10241}.items(),
)
def test_the_papers_data_has_its_known_labels_and_published_splits(paper_data, name, ones):
    dataset = paper_data(name)
    assert dataset.y.sum() == ones
    assert np.isfinite(dataset.X).all()
    assert (np.sort(dataset.design.orders) == np.arange(len(dataset.y))).all()
    np.testing.assert_array_equal(dataset.split(100, 3).train, dataset.design.orders[2, :100])
    with refused("too-many-splits", "100 published splits"):
        dataset.split(100, 101)


def test_mice_by_animal_has_one_label_an_animal_and_trains_on_53(paper_data):
    mice = paper_data("mice-by-animal")
    assert len(set(mice.groups)) == len(set(zip(mice.groups, mice.y, strict=True))) == 72
    train, test, _ = mice.split(*builtin.usual_train_sizes("mice-by-animal"), 1)
    assert (len(set(mice.groups[train])), len(set(mice.groups[test]))) == (53, 19)


def test_no_molecule_is_on_both_sides_or_gives_more_than_20_rows(paper_data):
    musk = paper_data("musk-by-molecule")
    assert len(set(musk.groups)) == len(set(zip(musk.groups, musk.y, strict=True))) == 102
    first, second = (musk.split(musk.train_size(), rep) for rep in (1, 2))
    assert not set(musk.groups[first.train]) & set(musk.groups[first.test])
    drawn = np.concatenate(first[:2])
    np.testing.assert_array_equal(np.bincount(musk.groups[drawn]), np.bincount(musk.groups).clip(max=20))
    assert len(set(drawn)) == len(drawn)
    assert set(drawn) != set(np.concatenate(second[:2]))
