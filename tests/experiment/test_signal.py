from dataclasses import replace

import numpy as np
import pytest

from hetbench.core.tasks import task_of
from hetbench.data.dataset import Dataset
from hetbench.data.designs import FixedTest
from hetbench.experiment.model import signal
from hetbench.experiment.model.signal import held_out_hat, signal_p

ROWS = np.arange(60)


@pytest.fixture
def rng(monkeypatch):
    monkeypatch.setattr(signal, "N_SHUFFLES", 99)
    return np.random.default_rng(0)


def p_of(X, y, **more):
    return signal_p(Dataset(X, y, task_of(y), **more))


def claims(draw, n_sets=20):
    """At the 5% level, so that more than 6 of 20 has a chance of 3 in 100,000."""
    return sum(draw() <= 0.05 for _ in range(n_sets))


@pytest.mark.parametrize("units", [ROWS, ROWS % 7], ids=["rows", "groups"])
def test_the_hat_gives_the_scores_of_refits(rng, units):
    X, y = rng.normal(size=(60, 4)), rng.normal(size=60)
    kernel, expected = X @ X.T, np.empty(60)
    for unit in set(units):
        out, seen = units == unit, units != unit
        expected[out] = kernel[out][:, seen] @ np.linalg.solve(kernel[seen][:, seen] + np.eye(seen.sum()), y[seen])
    assert held_out_hat(kernel, 1, units) @ y == pytest.approx(expected)


@pytest.mark.parametrize("y", [ROWS % 2, ROWS % 3, np.c_[ROWS % 2, ROWS % 3 == 0]], ids=["two", "three", "labels"])
def test_signal_is_found_and_noise_is_not(rng, y):
    moved = task_of(y).matrix(y)[:, [1]]
    assert p_of(rng.normal(size=(60, 8)) + 1.5 * moved, y) == 0.01
    assert claims(lambda: p_of(rng.normal(size=(60, 8)), y)) <= 6


def test_a_ring_and_one_feature_among_thousands_are_found(rng):
    X = rng.normal(size=(120, 2))
    assert p_of(X, (np.linalg.norm(X, axis=1) > 1.2).astype(int)) <= 0.02
    X = rng.normal(size=(60, 3000))
    X[:, 7] += 4 * (ROWS % 2)
    assert p_of(X, ROWS % 2) <= 0.02


def test_what_groups_share_is_no_signal(rng):
    groups = ROWS // 5
    assert claims(lambda: p_of(rng.normal(size=(12, 30))[groups], groups % 2)) == 20
    assert claims(lambda: p_of(rng.normal(size=(12, 30))[groups], groups % 2, groups=groups)) <= 6


def test_a_batch_is_no_signal_and_hides_none(rng):
    batches = ROWS // 30
    y = (ROWS % 6 == 0) ^ batches

    def draw(effect=0):
        return rng.normal(size=(60, 20)) + 3 * batches[:, None] + effect * y[:, None] * (np.arange(20) % 2 - 0.5)

    assert claims(lambda: p_of(draw(), y)) == 20
    assert claims(lambda: p_of(draw(), y, batches=batches)) <= 6
    assert p_of(draw(effect=3), y, batches=batches) == 0.01
    assert p_of(draw(), batches, batches=batches) == 1


def test_a_signal_within_a_few_unlike_groups_is_found(rng):
    groups, y = ROWS // 20, ROWS % 2
    assert (
        p_of(rng.normal(size=(60, 5)) + 9 * rng.normal(size=(3, 5))[groups] + 1.5 * y[:, None], y, groups=groups)
        == 0.01
    )


def test_a_signal_that_the_fixed_test_set_lacks_does_not_count(rng):
    y, design = ROWS % 2, FixedTest(n_test=30)
    assert claims(lambda: p_of(rng.normal(size=(60, 5)) + 3 * (y * (ROWS < 30))[:, None], y, design=design)) <= 6


def test_a_sample_of_long_data_keeps_the_rare_class_and_whole_units(rng, monkeypatch):
    monkeypatch.setattr(signal, "MOST_ROWS", 80)
    y = (np.arange(4000) < 40).astype(int)
    data = Dataset(rng.normal(size=(4000, 3)) + 2 * y[:, None], y, task_of(y))
    for long in data, replace(data, groups=np.arange(4000) // 4), replace(data, design=FixedTest(n_test=3990)):
        rows = signal._sample(long, rng)
        assert len(rows) == 80 and y[rows].sum() >= 12
    assert signal_p(data) == 0.01


def test_gaps_categories_and_constant_or_huge_columns_do_no_harm(rng):
    y = ROWS % 2
    X = np.c_[np.where(ROWS % 5, 2 * y + ROWS % 4 // 2, np.nan), np.ones(60), 1e38 * rng.random(60), ROWS * np.nan]
    assert p_of(X, y, categorical=(0,)) == 0.01
    assert p_of(X[:, 1:2], y) == 1
