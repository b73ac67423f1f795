"""Small studies drawn from real tables, each with one of the usual leaks, and with or without a real signal.

A study with a signal keeps the table's own classes. In one without, the classes owe nothing to the measurements except
through the leak. Counts and time series are simulated, as no built-in table has them.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from hetbench.core.arrays import Array
from hetbench.data import builtin

TABLES = ("breast-cancer", "biodegradation", "ionosphere")
N_ROWS = 120

Study = dict[str, Any]  # the keywords of `hetbench.run`


class Draw(NamedTuple):
    """The source of one study's random choices, and whether it has a real signal."""

    rng: np.random.Generator
    has_signal: bool

    def rows(self, n_rows: int) -> tuple[Array, Array]:
        """Return standardised rows of a real table, and their classes, which are permuted if there is no signal."""
        X, y = _table(self.rng.choice(TABLES))
        rows = self.rng.choice(len(y), n_rows, replace=False)
        return X[rows], y[rows] if self.has_signal else self.rng.permutation(y[rows])

    def repeated(self, times: int, noise: float) -> tuple[Array, Array, Array]:
        """Return several noisy rows for each subject, with their classes and their subjects."""
        X, y = self.rows(N_ROWS // times)
        subjects = np.repeat(np.arange(len(y)), times)
        return X[subjects] + noise * self.rng.normal(size=(len(subjects), X.shape[1])), y[subjects], subjects

    def in_batches(self, n_batches: int) -> tuple[Array, Array, Array]:
        """Return rows whose batch shifts every feature and goes with the class, with their classes and batches."""
        X, y = self.rows(N_ROWS)
        half = np.where(self.rng.random(N_ROWS) < 0.8, y, 1 - y)
        batches = half * (n_batches // 2) + self.rng.integers(n_batches // 2, size=N_ROWS)
        return X + self.rng.normal(size=(n_batches, X.shape[1]))[batches], y, batches

    def series(self, correlation: float, n_rows: int = 200) -> tuple[Array, Array]:
        """Return ten autocorrelated features and a numeric target. With a signal, the target adds two of them."""
        values = lfilter([1], [1, -correlation], self.rng.normal(size=(n_rows, 11)), axis=0)
        X, own = values[:, :10], values[:, 10]
        return X, X[:, 0] + X[:, 1] + own / 2 if self.has_signal else own


@cache
def _table(name: str) -> tuple[Array, Array]:
    dataset = builtin.load(name)
    rows = np.unique(dataset.X, axis=0, return_index=True)[1]
    X = dataset.X[rows][:, np.ptp(dataset.X, axis=0) > 0]
    return (X - X.mean(axis=0)) / X.std(axis=0), dataset.y[rows]


def _frame(X: Array, y: Array | None, **columns: Any) -> pd.DataFrame:
    features = pd.DataFrame(X.round(4), columns=[f"m{column}" for column in range(X.shape[1])])
    target = {} if y is None else {"y": np.array(["control", "case"])[y] if y.dtype.kind == "i" else y}
    return features.assign(**columns, **target)


def _with_sheet(X: Array, y: Array, **columns: Any) -> Study:
    names = [f"S{row:03}" for row in range(len(y))]
    sheet = _frame(X[:, :0], y, sample=names, **columns)
    return {"data": _frame(X, None).set_axis(names), "samples": sheet}


def _shuffled(table: pd.DataFrame, draw: Draw) -> Study:
    return {"data": table.sample(frac=1, random_state=draw.rng, ignore_index=True)}


def _dates(n_rows: int) -> Any:
    return pd.date_range("2023-01-01", periods=n_rows).strftime("%Y-%m-%d")


def no_leak(draw: Draw) -> Study:
    return {"data": _frame(*draw.rows(N_ROWS))}


def subject_column(draw: Draw) -> Study:
    X, y, subjects = draw.repeated(3, 0.7)
    return _shuffled(_frame(X, y, patient_id=[f"P{subject:02}" for subject in subjects]), draw)


def subject_numbers_under_any_name(draw: Draw) -> Study:
    X, y, subjects = draw.repeated(3, 0.7)
    return _shuffled(_frame(X, y, Tier=subjects + 1), draw)


def identifier_that_repeats(draw: Draw) -> Study:
    X, y, subjects = draw.repeated(3, 0.7)
    return _shuffled(_frame(X, y, tag=[f"T-{subject}" for subject in subjects]), draw) | {"id": "tag"}


def subject_in_the_sample_sheet(draw: Draw) -> Study:
    X, y, subjects = draw.repeated(3, 0.7)
    return _with_sheet(X, y, origin=[f"D{subject}" for subject in subjects])


def copies_with_their_own_identifiers(draw: Draw) -> Study:
    X, y, _ = draw.repeated(2, 0)
    return _shuffled(_frame(X, y, sample_id=[f"S{row}" for row in range(len(y))]), draw)


def near_copies(draw: Draw) -> Study:
    return _shuffled(_frame(*draw.repeated(2, 0.01)[:2]), draw)


def technical_replicates(draw: Draw) -> Study:
    return _shuffled(_frame(*draw.repeated(3, 0.2)[:2]), draw)


def noisy_replicates_in_any_order(draw: Draw) -> Study:
    return _shuffled(_frame(*draw.repeated(3, 0.7)[:2]), draw)


def noisy_replicates_on_consecutive_rows(draw: Draw) -> Study:
    return {"data": _frame(*draw.repeated(3, 0.7)[:2])}


def training_rows_in_the_test_file(draw: Draw) -> Study:
    table = _frame(*draw.rows(N_ROWS + 50))
    return {"data": table[:N_ROWS], "test": table[N_ROWS - 40 :].reset_index(drop=True)}


def identifier_in_the_order_of_the_classes(draw: Draw) -> Study:
    X, y = draw.rows(N_ROWS)
    order = np.argsort(y, kind="stable")
    return _shuffled(_frame(X[order], y[order], entry=1000 + np.arange(N_ROWS)), draw)


def identifier_in_the_order_of_a_numeric_target(draw: Draw) -> Study:
    X, y = draw.rows(N_ROWS)
    target = 2.0 * y + draw.rng.normal(size=N_ROWS)
    order = np.argsort(target)
    return {"data": _frame(X[order], target[order], id=np.arange(N_ROWS))}


def batch_in_the_sample_sheet(draw: Draw) -> Study:
    X, y, batches = draw.in_batches(2)
    return _with_sheet(X, y, plate=np.array(["first", "second"])[batches])


def batch_in_numbers(draw: Draw) -> Study:
    X, y, batches = draw.in_batches(4)
    return {"data": _frame(X, y, run=batches + 1)}


def batch_under_any_name(draw: Draw) -> Study:
    X, y, batches = draw.in_batches(4)
    return _with_sheet(X, y, freezer=np.array(["Ash", "Elm", "Fir", "Oak"])[batches])


def depth_of_sequencing(draw: Draw) -> Study:
    rng, y = draw.rng, np.arange(80) % 2
    abundances = rng.lognormal(0, 2, 300) * rng.gamma(2, size=(len(y), 300))
    abundances[:, :30] *= 1 + 2 * draw.has_signal * y[:, None]
    depths = rng.lognormal(8 + y, 0.3).astype(int)
    return _with_sheet(rng.multinomial(depths, abundances / abundances.sum(axis=1, keepdims=True)), y)


def random_walks_with_a_date(draw: Draw) -> Study:
    X, y = draw.series(1)
    return {"data": _frame(X, y, date=_dates(len(y)))}


def classes_that_drift_with_a_date(draw: Draw) -> Study:
    X, y = draw.rows(200)
    order = np.argsort(y + 3 * draw.rng.random(len(y)))
    drift = np.linspace(-1, 1, len(y))[:, None] * draw.rng.normal(size=X.shape[1])
    return {"data": _frame(X[order] + drift, y[order], collected=_dates(len(y)))}


def autocorrelated_series_under_time(draw: Draw) -> Study:
    X, y = draw.series(0.9)
    return {"data": _frame(X, y, date=_dates(len(y))), "time": "date"}


def random_walks_under_time(draw: Draw) -> Study:
    return random_walks_with_a_date(draw) | {"time": "date"}


def autocorrelated_classes_under_time(draw: Draw) -> Study:
    X, y = draw.series(0.9)
    return {"data": _frame(X, (y > np.median(y)).astype(int), date=_dates(len(y))), "time": "date"}


def target_recoded(draw: Draw) -> Study:
    X, y = draw.rows(N_ROWS)
    return {"data": _frame(X, y, arm=np.array(["B", "A"])[y])}


def column_filled_for_one_class(draw: Draw) -> Study:
    X, y = draw.rows(N_ROWS)
    return {"data": _frame(X, y, size_mm=np.where(y == 1, draw.rng.integers(5, 60, N_ROWS), np.nan))}


def event_with_its_follow_up_time(draw: Draw) -> Study:
    X, y = draw.rows(N_ROWS)
    return {"data": _frame(X, y, followup_months=(draw.rng.random(N_ROWS) * (60 - 35 * y)).round(1))}


REFUSED = (target_recoded, column_filled_for_one_class, event_with_its_follow_up_time)
Kind = Callable[[Draw], Study]
KINDS: tuple[Kind, ...] = (
    no_leak,
    subject_column,
    subject_numbers_under_any_name,
    identifier_that_repeats,
    subject_in_the_sample_sheet,
    copies_with_their_own_identifiers,
    near_copies,
    technical_replicates,
    noisy_replicates_on_consecutive_rows,
    noisy_replicates_in_any_order,
    training_rows_in_the_test_file,
    identifier_in_the_order_of_the_classes,
    identifier_in_the_order_of_a_numeric_target,
    batch_in_the_sample_sheet,
    batch_in_numbers,
    batch_under_any_name,
    depth_of_sequencing,
    random_walks_with_a_date,
    classes_that_drift_with_a_date,
    autocorrelated_series_under_time,
    random_walks_under_time,
    autocorrelated_classes_under_time,
    *REFUSED,
)
