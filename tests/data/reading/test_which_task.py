"""Whether a target is for regression or for classification."""

import numpy as np
import pytest

from support import refused

SCORES = np.repeat(range(12), [3, 5, 9, 14, 18, 20, 17, 12, 8, 5, 3, 2])


def codes(loaded):
    return [finding.code for finding in loaded.findings]


def with_target(table, y):
    return table(x=np.random.default_rng(0).normal(size=len(y)).round(3), y=y)


@pytest.mark.parametrize("y", [np.linspace(0.5, 9, 40).round(2), np.arange(100, 140)], ids=["fractions", "whole"])
def test_a_continuous_target_is_a_number_and_the_summary_says_so(read, table, y):
    loaded = read(with_target(table, y), ["y"])
    assert loaded.dataset.task.name == "regression"
    assert loaded.dataset.y.tolist() == y.tolist()
    assert "numbers" in codes(loaded)


def test_a_score_stays_classes_with_a_warning_until_the_task_is_given(read, table):
    path = with_target(table, SCORES)
    as_it_comes = read(path, ["y"])
    assert (as_it_comes.dataset.task.name, "numbers-as-classes" in codes(as_it_comes)) == ("multi-class", True)
    for task, name in (("classification", "multi-class"), ("regression", "regression")):
        told = read(path, ["y"], task=task)
        assert (told.dataset.task.name, "numbers-as-classes" in codes(told)) == (name, False)


@pytest.mark.parametrize("n_classes", [2, 3, 10])
def test_codes_of_classes_are_not_taken_for_a_score(read, table, n_classes):
    assert "numbers-as-classes" not in codes(read(with_target(table, np.arange(120) % n_classes), ["y"]))


def test_several_numeric_targets_are_refused_by_name(read, table):
    path = table(x=range(30), fat=np.linspace(1, 9, 30).round(2), water=np.linspace(70, 40, 30).round(2))
    with refused("several-regression-targets", "'fat', 'water'", "--target"):
        read(path, ["fat", "water"])


def test_a_row_without_a_number_is_left_out(read, table):
    loaded = read(table(x=range(6), y="1.5 NA 2.25 ? 4.5 0.1"), ["y"], task="regression")
    assert loaded.dataset.y.tolist() == [1.5, 2.25, 4.5, 0.1]


def test_a_code_for_a_missing_value_is_warned_of(read, table):
    y = np.linspace(1, 9, 50).round(2)
    assert "extreme-targets" not in codes(read(with_target(table, y), ["y"]))
    y[7] = -999
    assert "extreme-targets" in codes(read(with_target(table, y), ["y"]))
    assert read(with_target(table, y), ["y"], missing=["-999"]).dataset.y.min() == 1


@pytest.mark.parametrize("at", [0, 50])
def test_a_row_of_totals_is_refused(read, table, at):
    y = np.linspace(1, 9, 50).round(2)
    with refused("row-of-totals", "250"):
        read(with_target(table, np.insert(y, at, y.sum())), ["y"])
    assert len(read(with_target(table, np.insert(y, at, 240)), ["y"]).dataset.y) == 51


def test_each_side_of_a_split_gets_its_share_of_every_quantile(read, table):
    y = np.random.default_rng(0).lognormal(size=200).round(5)
    dataset = read(with_target(table, y), ["y"]).dataset
    for rep in (1, 2):
        deciles = y.argsort().argsort()[dataset.split(160, rep).test] // 20
        assert np.bincount(deciles).tolist() == [4] * 10
