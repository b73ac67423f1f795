"""How a fit's time and memory grow with the data, wide data included."""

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
from speed.timing import peak_megabytes, seconds, shown

ROUNDS = 100

# Rows, features, labels, and the position of the case that it is a multiple of.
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
_SLOW_WHEN_WIDE = "hist-gradient-boosting"


def _arithmetic(n: int, d: int, Q: int, k: float, projection: str) -> float:
    """A round's operations: 21 products with the compressed data, 13 evaluations of about 50 each, and Rx."""
    return n * (Q * (21 * 2 * k + 13 * 50) + (2 * k * d if projection == "gaussian" else 0))


def _multiple(ratio: float) -> str:
    return f"{float(f'{ratio:.3g}'):,g}×"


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
            growths = (_multiple(values[-1] / values[base]) for values in (times, work))
            memory = f"{peak:.1f}", f"{X.nbytes / 1e6:.1f}"
            rows.append([projection, f"{n:,} × {d} × {Q}", shown(times[-1]), *growths, *memory])
        sections.append(rows)
    header = ["Projection", "Rows × features × labels", "Fit", "Time", "Arithmetic", "Peak MB", "Data MB"]
    return Table(f"Growth, {ROUNDS} rounds", header, sections, label_columns=2)


def _wide_table(n_features: int) -> tuple[Array, Array]:
    """Two classes that differ a little in a fiftieth of the features."""
    y = np.arange(_WIDE_ROWS + _NEW_ROWS) % 2
    X = np.random.default_rng(0).standard_normal((len(y), n_features))
    X[:, ::50] += 0.5 * y[:, None]
    return X, y


def _wide_problem(n_features: int) -> tuple[Array, Array, Array]:
    """The training rows, their classes, and new rows."""
    X, y = _wide_table(n_features)
    return X[:_WIDE_ROWS], y[:_WIDE_ROWS], X[_WIDE_ROWS:]


def wide() -> Table:
    problems, times, memory = [_wide_problem(width) for width in _WIDTHS], [], []
    for name in *_WIDE_METHODS, _SLOW_WHEN_WIDE:
        model = TunedClassifier(Method(catalogue.methods()[name]), task_of(problems[0][1]))
        works = [partial(_fit_and_predict, model, *problem) for problem in problems]
        if name == _SLOW_WHEN_WIDE:
            times.append([name, *(shown(seconds(work, 0)) for work in works[:-1]), "not run"])
        else:
            times.append([name, *(shown(seconds(work, 0.5)) for work in works)])
        if name in ("log-g", "log-hd"):
            memory.append([f"{name}, peak memory", *(f"{peak_megabytes(work):.0f} MB" for work in works)])
    memory.append(["The training data", *(f"{X.nbytes / 1e6:.0f} MB" for X, _, _ in problems)])
    title = f"Wide data: a fit with its tuning, and a prediction of {_NEW_ROWS} rows"
    return Table(title, ["Method", *(f"{_WIDE_ROWS} × {width:,}" for width in _WIDTHS)], [times, memory])


def features() -> Table:
    rows = []
    for width in 2000, 10_000, 50_000:
        X, y = _wide_table(width)
        run = hetbench.run((X, y), methods="hetboost-auto", reps=1, jobs=1)
        fit = seconds(partial(AutoHetBoostClassifier(0).fit, X[:_WIDE_ROWS], y[:_WIDE_ROWS]), 3, time.perf_counter)
        whole = seconds(partial(run.features, "hetboost-auto", jobs=1), 0, time.perf_counter)
        rows.append([f"{len(y)} × {width:,}", shown(fit), shown(whole), f"{whole / fit:.0f}"])
    header = ["Data", "One fit", "Ranking the features", "In fits"]
    return Table("Ranking the features with hetboost-auto, on one core", header, [rows])
