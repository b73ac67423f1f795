"""Times hetboost-auto beside LightGBM on data with many rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import make_classification

from hetbench import AutoHetBoostClassifier
from hetbench.views.formats import Table
from speed.reference import Array
from speed.timing import rounded, seconds

_FEATURES, _TEST_ROWS = 20, 10_000


def _clusters(n: int) -> tuple[Array, Array]:
    return make_classification(
        n, _FEATURES, n_informative=10, n_redundant=5, n_clusters_per_class=4, flip_y=0.1, random_state=1
    )


def _additive(n: int) -> tuple[Array, Array]:
    """Simulate classes that follow a noisy sum of steps, a wave, products and linear terms."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, _FEATURES))
    a, b, c, d, e, f = X.T[:6]
    score = np.sin(2 * a) + b * c + 2 * (d > 1) - (e < -0.5) * np.abs(f) + 0.3 * X[:, 6:12].sum(axis=1)
    return X, score + rng.normal(size=n) / 2 > 0


def _rules(n: int) -> tuple[Array, Array]:
    """Simulate classes that follow a noisy vote of 30 rules, each of which has thresholds on three features."""
    rng = np.random.default_rng(0)
    features, thresholds = rng.integers(_FEATURES, size=(30, 3)), rng.normal(size=(30, 3)) / 2
    sides, votes = rng.choice([-1, 1], (30, 3)), rng.normal(size=30)
    X = rng.normal(size=(n, _FEATURES))
    score = (sides * (X[:, features] - thresholds) > 0).all(axis=2) @ votes
    return X, score + rng.normal(size=n) / 4 > np.median(score)


_CASES: tuple[tuple[str, Callable[[int], tuple[Array, Array]], int], ...] = (
    *(("Clusters", _clusters, n) for n in (12_500, 50_000, 200_000)),
    ("Additive", _additive, 50_000),
    *(("Rules", _rules, n) for n in (3000, 50_000)),
)


def long() -> Table:
    from lightgbm import LGBMClassifier

    rows = []
    for name, problem, n in _CASES:
        (X, y), row = problem(n + _TEST_ROWS), [name, str(n)]
        for model in AutoHetBoostClassifier(0), LGBMClassifier(n_estimators=500, n_jobs=1, verbose=-1):
            row.append(rounded(seconds(partial(model.fit, X[:n], y[:n]), 0)))
            row.append(f"{100 * np.mean(model.predict(X[n:]) != y[n:]):.1f}")
        rows.append(row)
    header = ["Data", "Rows", "hetboost-auto, s", "hetboost-auto error, %", "LightGBM, s", "LightGBM error, %"]
    return Table(f"Long data with {_FEATURES} features: one fit", header, [rows], label_columns=2)
