import numpy as np
import pytest

from hetbench.auto import descent, greedy, learners, metric, trees
from hetbench.auto.feature_views import ViewMaker
from hetbench.auto.rows import TrainingRows


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def few_rounds(monkeypatch):
    monkeypatch.setattr(learners, "RANDOM_ROUNDS", 6)
    monkeypatch.setattr(greedy, "ROUNDS", 4)
    monkeypatch.setattr(greedy, "_MOST_LENGTHENING", 1)
    monkeypatch.setattr(trees, "_FOREST_TREES", 3)
    monkeypatch.setattr(descent, "EPOCHS", 1)
    monkeypatch.setattr(metric, "STEPS", 2)


@pytest.fixture
def all_rounds(few_rounds, monkeypatch):
    monkeypatch.undo()


@pytest.fixture
def rows_of(rng):
    """Return a function that makes the training rows of a numeric table."""

    def made(X, truth):
        views = *ViewMaker.of(X, np.ones(X.shape[1]), rng).apply(X), X.T
        return TrainingRows.of(views, truth, np.ones(len(X)), None, np.arange(X.shape[1]), ())

    return made
