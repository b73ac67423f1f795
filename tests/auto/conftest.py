import numpy as np
import pytest

from hetbench.auto import greedy, learners, trees


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def few_rounds(monkeypatch):
    monkeypatch.setattr(learners, "RANDOM_ROUNDS", 6)
    monkeypatch.setattr(greedy, "ROUNDS", 4)
    monkeypatch.setattr(trees, "_FOREST_TREES", 3)


@pytest.fixture
def all_rounds(few_rounds, monkeypatch):
    monkeypatch.undo()
