"""Folds, sites and steps in time, and the permutations of every design."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hetbench.core.tasks import task_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs import Design, HoldOut, KFolds, TimeSteps
from hetbench.data.designs.partitions import periods
from hetbench.data.designs.permutations import PermutationScheme
from support import refused

ROWS = np.arange(60)


def dataset(y, design, **more):
    return Dataset(np.zeros((len(y), 1)), y, task_of(y), design=design, **more)


def splits(data, reps=1, first_rep=1):
    return [data.split(data.train_size(), rep) for rep in data.design.splits(first_rep, reps)]


def codes_of_findings(data, reps=1):
    return {finding.code for finding in data.design.findings(data, data.train_size(), splits(data, reps))}


@given(st.lists(st.integers(4, 40), min_size=2, max_size=4), st.integers(2, 7), st.integers(1, 9))
def test_a_round_of_folds_tests_each_row_once_and_shares_out_each_class(sizes, n_folds, round_):
    y = np.repeat(range(len(sizes)), sizes)
    folds = splits(dataset(y, KFolds(n_folds=n_folds)), first_rep=round_)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(y)))
    assert all(sorted([*fold.train, *fold.test]) == list(range(len(y))) for fold in folds)
    assert np.ptp([np.bincount(y[fold.test], minlength=len(sizes)) for fold in folds], axis=0).max() <= 1


def test_folds_keep_groups_whole_and_differ_by_round_even_if_no_two_groups_are_alike():
    groups = np.repeat(range(12), 13)
    y = (np.tile(range(13), 12) <= groups).astype(int)
    folds = splits(dataset(y, KFolds(n_folds=3, has_groups=True), groups=groups), reps=2)
    tested = [frozenset(groups[fold.test]) for fold in folds]
    assert all(some.isdisjoint(groups[fold.train]) for some, fold in zip(tested, folds, strict=True))
    assert sorted(group for some in tested[:3] for group in some) == list(range(12))
    assert set(tested[:3]) != set(tested[3:])


def test_the_splits_of_the_new_designs_are_pinned():
    y = ROWS % 2
    assert splits(dataset(y, KFolds(n_folds=5)))[0].checksum == "88b02c2f8c63"
    assert splits(dataset(y, KFolds(n_folds=3, has_groups=True), groups=ROWS % 12), 2)[4].checksum == "ff135fd64dc2"
    assert splits(dataset(y, TimeSteps(column="t", n_steps=3), times=ROWS % 7 * 1.0))[1].checksum == "297ff7d8a2c3"


def test_each_site_is_tested_once_and_a_group_that_it_shares_does_not_train():
    design = HoldOut(column="site", sites=("a", "b", "c"), has_groups=True)
    groups = np.where(ROWS == 59, 0, ROWS // 2)
    first, second, third = splits(dataset(ROWS % 2, design, batches=ROWS // 20, groups=groups))
    assert (list(first.test), sorted(first.train)) == (list(range(20)), list(range(20, 59)))
    assert (len(second.train), len(third.train), design.held_out(3)) == (40, 38, "c")


def test_inner_folds_hold_out_sites_unless_one_has_all_of_a_class():
    design, sites, rows = HoldOut(column="site", sites=("a", "b", "c")), ROWS // 20, ROWS[:40]
    assert list(design.inner_groups(dataset(ROWS % 2, design, batches=sites), rows)) == list(sites[rows])
    assert design.inner_groups(dataset(ROWS % 2 * (sites != 1), design, batches=sites), rows) is None


def test_a_site_with_one_class_is_named_and_one_that_takes_a_class_away_is_refused():
    design, sites = HoldOut(column="site", sites=("a", "b", "c")), ROWS // 20
    data = dataset(ROWS % 2 * (sites != 1), design, batches=sites)
    (finding,) = design.findings(data, 40, splits(data))
    assert "'b'" in str(finding)
    with refused("no-valid-split", "holds out 'a' leaves only one class"):
        splits(dataset(ROWS % 2 * (sites == 0), design, batches=sites))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=80), st.integers(2, 8))
def test_periods_follow_time_and_never_part_equal_times(times, n_periods):
    times = np.array(times, float)
    period = periods(times, n_periods)
    assert set(period) == set(range(min(n_periods, len(set(times)))))
    assert ((period[:, None] < period) <= (times[:, None] < times)).all()


def test_a_step_trains_on_all_the_earlier_rows_and_tests_on_the_next():
    times = np.random.default_rng(0).permutation(60) * 1.0
    steps = splits(dataset((times % 2).astype(int), TimeSteps(column="day", n_steps=5), times=times))
    assert [sorted(times[step.test]) for step in steps] == [list(range(10 * k, 10 * k + 10)) for k in range(1, 6)]
    assert [sorted(times[step.train]) for step in steps] == [list(range(10 * k)) for k in range(1, 6)]


def test_random_splits_say_when_they_repeat_or_pass_over_groups():
    groups = ROWS // 10
    one_mislabelled = np.where(ROWS == 0, 1, groups % 2)
    assert "untested-groups" in codes_of_findings(dataset(one_mislabelled, Design(has_groups=True), groups=groups), 50)
    many = np.arange(400) // 2
    assert codes_of_findings(dataset(many % 2, Design(has_groups=True), groups=many), 10) == {"some-untested-groups"}
    assert codes_of_findings(dataset(groups % 2, KFolds(n_folds=3, has_groups=True), groups=groups)) == set()


def shuffles(units, strata=ROWS * 0, order=None):
    return PermutationScheme(units, strata, order).sources(200, np.random.default_rng(0))


def test_rows_are_shuffled_within_their_batches():
    sources = shuffles(ROWS, ROWS % 3)
    assert (sources % 3 == ROWS % 3).all() and (np.sort(sources) == ROWS).all()
    assert set(sources[:, 0]) == set(range(0, 60, 3))


def test_one_mislabelled_row_does_not_stop_groups_from_changing_places():
    groups = ROWS // 5
    y = np.where(ROWS == 0, 1, groups % 2)
    shuffled = y[shuffles(groups)]
    assert abs(np.mean(shuffled == y) - 0.5) < 0.1
    assert (np.sort(shuffled.reshape(200, 12, 5).sum(axis=2)) == np.sort(np.bincount(groups, y))).all()


def test_pairs_are_shuffled_within_themselves():
    shuffled = (ROWS % 2)[shuffles(ROWS // 2)]
    assert (shuffled.reshape(200, 30, 2).sum(axis=2) == 1).all()
    assert abs(np.mean(shuffled == ROWS % 2) - 0.5) < 0.1


def test_a_group_that_keeps_its_targets_still_has_them_shuffled():
    assert abs(np.mean((ROWS % 2)[shuffles(ROWS // 30)] == ROWS % 2) - 0.5) < 0.05


def test_a_group_takes_all_its_targets_from_one_group_whatever_their_sizes():
    groups = np.repeat(range(5), [1, 4, 10, 15, 30])
    givers = groups[shuffles(groups)]
    first_rows = np.unique(groups, return_index=True)[1]
    assert (givers == givers[:, first_rows][:, groups]).all()
    assert (np.sort(givers[:, first_rows]) == range(5)).all()


def test_a_stretch_of_time_keeps_its_order():
    sources = shuffles(ROWS // 10, order=ROWS)
    assert (np.diff(sources.reshape(200, 6, 10)) == 1).all() and len(set(sources[:, 0])) == 6
