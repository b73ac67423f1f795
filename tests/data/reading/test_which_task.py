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


@pytest.mark.parametrize("n_rows", [150, 1200, 5000])
@pytest.mark.parametrize("draw", [("normal", 125, 15), ("negative_binomial", 3, 0.2), ("lognormal", 3, 1)], ids=str)
def test_whole_measurements_and_counts_are_regression_at_any_size(read, table, draw, n_rows):
    y = getattr(np.random.default_rng(0), draw[0])(*draw[1:], n_rows).round().astype(int)
    loaded = read(with_target(table, y), ["y"])
    assert (loaded.dataset.task.name, loaded.dataset.y.tolist()) == ("regression", y.tolist())
    assert "--task classification" in " ".join(loaded.summary)


@pytest.mark.parametrize(
    "y",
    [
        np.repeat(range(6), [60, 50, 25, 10, 4, 2]),
        [0, 1, 2] * 20 + [3],
        np.arange(300) % 30 + 18,
        [0.5, 1, 2, 4, 8] * 9,
    ],
    ids=["small count", "lone value", "evenly spread", "doses"],
)
def test_numbers_that_may_be_classes_or_a_quantity_are_refused(read, table, y):
    path = with_target(table, y)
    with refused("ambiguous-task", "--task regression", "--task classification"):
        read(path, ["y"])
    assert len(read(path, ["y"], task="regression").dataset.y) == len(y)


def test_a_score_is_classes_only_on_request(read, table):
    path = with_target(table, SCORES)
    assert read(path, ["y"]).dataset.task.name == "regression"
    assert read(path, ["y"], task="classification").dataset.task.name == "multi-class"


@pytest.mark.parametrize(
    "sizes",
    [[40, 5], [200, 30, 4], [30] * 10, [28, 35] * 13, [9, 12, 15, 10] * 25, [384, 579, 53, 81, 72, 332, 252, 107, 69]],
    ids=lambda sizes: str(len(sizes)),
)
@pytest.mark.parametrize("first", [0, 1])
def test_numbered_classes_stay_classes(read, table, sizes, first):
    y = np.repeat(np.arange(len(sizes)) + first, sizes)
    assert np.bincount(read(with_target(table, y), ["y"]).dataset.y).tolist() == sizes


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
