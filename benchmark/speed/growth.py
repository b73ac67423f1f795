"""Measures how a fit's time and memory grow with the rows, features and labels."""

import time
from functools import partial
from typing import Any

import numpy as np

import hetbench
from hetbench import AutoHetBoostClassifier, HetBoostClassifier
from hetbench.boosting.recipe import PROJECTIONS
from hetbench.core.tasks import task_of
from hetbench.experiment.model.pipeline import TunedClassifier
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from hetbench.views.formats import Table
from speed.reference import Array
from speed.timing import peak_megabytes, rounded, seconds

ROUNDS = 100

# A case gives the rows, features and labels, and the position of the case that it is measured against.
_CASES = (
    (1000, 100, 1, 0),
    (10_000, 100, 1, 0),
    (100_000, 100, 1, 0),
    (1000, 1000, 1, 0),
    (1000, 100, 6, 4),
    (1000, 100, 60, 4),
)

_WIDE_ROWS, _NEW_ROWS, _WIDTHS = 100, 25, (2000, 20_000, 200_000)
_WIDE_METHODS = ("log-s", "log-g", "log-hd", "hetboost-auto", "svm", "logistic-regression", "extra-trees")


def _arithmetic(n: int, d: int, Q: int, k: float, projection: str) -> float:
    """Count a round's operations: 21 matrix products, 13 evaluations at about 50 a row, and the projection."""
    return n * (Q * (21 * 2 * k + 13 * 50) + (2 * k * d if projection == "gaussian" else 0))


def _fit_and_predict(model: Any, X: Array, y: Array, X_new: Array) -> None:
    model.fit(X, y).predict(X_new)


def growth() -> Table:
    sections, rng = [], np.random.default_rng(0)
    for projection in PROJECTIONS:
        rows, times, work = [], [], []
        for n, d, Q, base in _CASES:
            X = rng.standard_normal((n, d), np.float32)
            y = (np.sin(X[:, :Q]) + X[:, 1 : Q + 1] * X[:, 2 : Q + 2] + rng.normal(size=(n, Q)) > 0).squeeze()
            model = HetBoostClassifier(projection, n_estimators=ROUNDS, random_state=0)
            peak = peak_megabytes(partial(_fit_and_predict, model, X, y, X))
            times.append(seconds(partial(model.fit, X, y), 0.3))
            work.append(_arithmetic(n, d, Q, model._ensemble.sizes.mean(), projection))
            growths = (rounded(values[-1] / values[base]) for values in (times, work))
            memory = f"{peak:.1f}", f"{X.nbytes / 1e6:.1f}"
            rows.append([projection, str(n), str(d), str(Q), rounded(times[-1]), *growths, *memory])
        sections.append(rows)
    header = ["Projection", "Rows", "Features", "Labels", "Fit, s", "Relative time", "Relative arithmetic"]
    header += ["Peak memory, MB", "Data, MB"]
    return Table(f"Growth, {ROUNDS} rounds", header, sections)


def _wide_table(n_features: int) -> tuple[Array, Array]:
    """Simulate two classes that differ a little in one feature of every fifty."""
    y = np.arange(_WIDE_ROWS + _NEW_ROWS) % 2
    X = np.random.default_rng(0).standard_normal((len(y), n_features))
    X[:, ::50] += 0.5 * y[:, None]
    return X, y


def _wide_problem(n_features: int) -> tuple[Array, Array, Array]:
    """Return the training rows, their classes, and new rows to predict."""
    X, y = _wide_table(n_features)
    return X[:_WIDE_ROWS], y[:_WIDE_ROWS], X[_WIDE_ROWS:]


def wide() -> Table:
    problems, rows = [_wide_problem(width) for width in _WIDTHS], []
    for name in _WIDE_METHODS:
        for X, y, X_new in problems:
            model = TunedClassifier(Method(catalogue.methods()[name]), task_of(y))
            work = partial(_fit_and_predict, model, X, y, X_new)
            time_taken = rounded(seconds(work, 0.5))
            peak = f"{peak_megabytes(work):.0f}" if name in ("log-g", "log-hd") else ""
            rows.append([name, *map(str, X.shape), time_taken, peak, f"{X.nbytes / 1e6:.0f}"])
    header = ["Method", "Rows", "Features", "Fit and prediction, s", "Peak memory, MB", "Data, MB"]
    return Table(f"Wide data: a fit with its tuning, and a prediction of {_NEW_ROWS} rows", header, [rows])


def features() -> Table:
    rows = []
    for width in 2000, 10_000, 50_000:
        X, y = _wide_table(width)
        run = hetbench.run((X, y), methods="hetboost-auto", reps=1, jobs=1)
        fit = seconds(partial(AutoHetBoostClassifier(0).fit, X[:_WIDE_ROWS], y[:_WIDE_ROWS]), 3, time.perf_counter)
        whole = seconds(partial(run.features, "hetboost-auto", jobs=1), 0, time.perf_counter)
        rows.append([str(len(y)), str(width), rounded(fit), rounded(whole), f"{whole / fit:.0f}"])
    header = ["Rows", "Features", "One fit, s", "Ranking the features, s", "Ratio"]
    return Table("Ranking the features with hetboost-auto, on one core", header, [rows])
