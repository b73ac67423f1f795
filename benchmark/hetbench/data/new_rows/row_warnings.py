"""What the training rows are like, and which new rows and columns are unlike them.

Among thousands of skewed features, every row has some far value. So each limit comes from the training rows, with each
judged as if it had been left out. docs/evidence/new-rows.md measures the false alarms and the faults that are caught.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom

from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import Numbers

Mask = NDArray[np.bool_]

_FEWEST_FOR_A_SHARE = 10  # features
_FEWEST_FOR_A_SIZE = 3
_CHANCE = 0.01  # of a false alarm about any of a table's columns
_TAIL = 0.1  # of a column's training values, at each end
_OTHER_UNITS = 2  # times as large or as small; a pound is 1/2.2 kg


@dataclass(frozen=True)
class RowWarning:
    """One kind of doubt about some rows, which go by their positions."""

    code: str  # of its finding
    reasons: Mapping[int, str]  # for the column `warning`
    message: str = ""  # with {} for the rows
    to_report: Mapping[int, str] = field(default_factory=dict)  # those that no other finding covers, with any detail


class Comparison(NamedTuple):
    doubts: list[RowWarning]  # about rows
    findings: list[Finding]  # about columns


class _Sizes(NamedTuple):
    """Of each column's values, without signs, zeros and gaps: what a change of units multiplies."""

    n: NDArray[np.int64]
    small: Numbers
    median: Numbers
    large: Numbers

    @classmethod
    def of(cls, X: Numbers) -> Self:
        ordered = np.sort(np.where(X == 0, np.nan, np.abs(X)), axis=0)
        n = np.isfinite(ordered).sum(axis=0)
        last, in_tail = np.maximum(n - 1, 0), (_TAIL * n).astype(int)
        small, median, large = np.take_along_axis(ordered, np.array([in_tail, last // 2, last - in_tail]), axis=0)
        return cls(n, small, median, large)


@dataclass(frozen=True)
class TrainingRange:
    """A few numbers for each feature, and none of the rows."""

    names: Sequence[str]
    n_rows: int
    gap_share: Numbers  # of each feature
    most_gaps: float  # the share of a row
    numeric: NDArray[np.intp]  # the features that are numbers and vary; what follows is of these alone
    low: Numbers
    high: Numbers
    sizes: _Sizes
    most_excess: float
    most_outside: float  # the share of a row's values
    row_sizes: tuple[float, float]  # the least and the most

    @classmethod
    def of(cls, X: Numbers, names: Sequence[str], categorical: Sequence[int]) -> Self:
        is_gap = np.isnan(X)
        row_gaps = is_gap.mean(axis=1)
        most_gaps = _most_of_a_row(row_gaps[row_gaps < 1])
        numeric = np.setdiff1d(np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X)), categorical).astype(np.intp)
        values = X[:, numeric]
        last = np.isfinite(values).sum(axis=0) - 1
        ends = np.array([np.zeros_like(last), np.ones_like(last), last - 1, last])
        low, second, next_to_last, high = np.take_along_axis(np.sort(values, axis=0), ends, axis=0)
        left_out = _excess(values, np.where(values == low, second, low), np.where(values == high, next_to_last, high))
        sizes = _Sizes.of(values)
        row_sizes = _row_sizes(values, sizes)
        least, most = (_quantile(row_sizes[np.isfinite(row_sizes)], share) for share in (0.01, 0.99))
        margin = max(np.log(_OTHER_UNITS), (most - least) / 2)
        return cls(
            names,
            len(X),
            is_gap.mean(axis=0),
            most_gaps,
            numeric,
            low,
            high,
            sizes,
            most_excess=max(1, 6 * _quantile(left_out.max(axis=1, initial=0), 0.95)),
            most_outside=_most_of_a_row(_share(left_out > 0, values)),
            row_sizes=(least - margin, most + margin),
        )

    @classmethod
    def of_nothing(cls, names: Sequence[str]) -> Self:
        """Before there are training rows. No value is far from it."""
        return cls.of(np.full((1, len(names)), np.nan), names, ())

    def is_of(self, X: Numbers) -> bool:
        """Whether these seem to be the training rows again: as many, with the extremes of every number among them."""
        values = X[:, self.numeric]
        return len(X) >= self.n_rows and all((values == end).any(axis=0).all() for end in (self.low, self.high))

    def are_far(self, X: Numbers) -> Mask:
        values = X[:, self.numeric]
        return self._are_far(values, _excess(values, self.low, self.high))

    def compare(self, X: Numbers, is_absent: Any = False, differs_in_percent: Any = False) -> Comparison:
        """Absent columns were reported when they were filled in. Both masks are of the features."""
        is_absent, differs_in_percent = np.broadcast_arrays(is_absent, differs_in_percent, X[0])[:2]
        values = np.where(is_absent[self.numeric], np.nan, X[:, self.numeric])
        excess = _excess(values, self.low, self.high)
        in_other_units = self._in_other_units(values, excess, differs_in_percent[self.numeric])
        findings = [*self._empty_columns(X, is_absent), *self._units_finding(values, in_other_units)]
        return Comparison([self._gaps(X), self._far(values, excess, in_other_units)], findings)

    def _gaps(self, X: Numbers) -> RowWarning:
        n_gaps, width = np.isnan(X).sum(axis=1), X.shape[1]
        rows = np.flatnonzero((n_gaps > self.most_gaps * width) | (n_gaps == width)).tolist()
        details = {row: f"{n_gaps[row]:,} of {width:,} values missing" for row in rows}
        message = "Mostly gaps: {}. Their predictions rest on typical values, and say little of them."
        return RowWarning(
            "rows-with-gaps", {row: f"mostly gaps: {text}" for row, text in details.items()}, message, details
        )

    def _are_far(self, values: Numbers, excess: Numbers) -> Mask:
        """With one value far beyond the training range, with most values beyond it, or of another size throughout."""
        is_far = excess.max(axis=1, initial=0) > self.most_excess
        has_many = np.isfinite(values).sum(axis=1) >= _FEWEST_FOR_A_SHARE
        row_sizes, (least, most) = _row_sizes(values, self.sizes), self.row_sizes
        is_mostly_outside = _share(excess > 0, values) > self.most_outside
        return is_far | (has_many & is_mostly_outside) | (row_sizes < least) | (row_sizes > most)

    def _far(self, values: Numbers, excess: Numbers, in_other_units: Mask) -> RowWarning:
        def detail(row: int) -> str:
            if not excess[row].any():
                return "of another size throughout"
            return f"furthest in {quoted(self.names[int(self.numeric[excess[row].argmax()])])}"

        is_far = is_unexplained = self._are_far(values, excess)
        if in_other_units.any():
            others = np.where(in_other_units, np.nan, values), np.where(in_other_units, 0, excess)
            is_unexplained = is_far & self._are_far(*others)
        reasons = {row: f"far from the training rows, {detail(row)}" for row in np.flatnonzero(is_far).tolist()}
        remedy = "Check their units and scale; their predictions may mean little."
        message = f"Far outside the range of the training rows: {{}}. {remedy}"
        return RowWarning(
            "far-rows", reasons, message, {row: detail(row) for row in np.flatnonzero(is_unexplained).tolist()}
        )

    def _empty_columns(self, X: Numbers, is_absent: Mask) -> list[Finding]:
        """Unless gaps are so common in a column that these few rows may all have one."""
        is_gap = np.isnan(X)
        n_filled_rows = (~is_gap).any(axis=1).sum()
        is_unlikely = self.gap_share**n_filled_rows * max(1, np.count_nonzero(self.gap_share)) < _CHANCE
        empty = [self.names[at] for at in np.flatnonzero(is_gap.all(axis=0) & is_unlikely & ~is_absent).tolist()]
        message = f"Empty in every new row: {listed(map(quoted, empty))}. Every prediction has to do without."
        return [Finding.of("empty-new-columns", message, columns=empty)] if empty else []

    def _in_other_units(self, values: Numbers, excess: Numbers, differs_in_percent: Mask) -> Mask:
        """Columns that are mostly far out, or too large or too small in more rows than chance allows."""
        known, new, magnitudes = self.sizes, _Sizes.of(values), np.where(values == 0, np.nan, np.abs(values))
        n_far = (excess > self.most_excess).sum(axis=0)
        is_mostly_far = (n_far >= 3) & (2 * n_far > np.isfinite(values).sum(axis=0))

        ratio = np.maximum(new.median / known.median, known.median / new.median)
        n_beyond = np.maximum((magnitudes < known.small).sum(axis=0), (magnitudes > known.large).sum(axis=0))
        is_rescaled = (ratio >= _OTHER_UNITS) & (2 * n_beyond > new.n)
        # If old and new values are alike, the most extreme of them all are a random draw from both.
        n_new, n_known, n_seen = new.n[is_rescaled], known.n[is_rescaled], n_beyond[is_rescaled]
        n_drawn = n_seen + (_TAIL * n_known).astype(int)
        chance = hypergeom.sf(n_seen - 1, n_new + n_known, n_new, n_drawn)
        is_rescaled[is_rescaled] = 2 * chance * len(self.numeric) < _CHANCE
        # 45% is read as 0.45. That is right if training wrote 0.45, and a hundred times off if it wrote 45.
        return is_mostly_far | is_rescaled | (differs_in_percent & (ratio > 10))

    def _units_finding(self, values: Numbers, in_other_units: Mask) -> list[Finding]:
        columns = np.flatnonzero(in_other_units)
        if not len(columns):
            return []
        names = [self.names[self.numeric[at]] for at in columns]
        examples = [
            f"{quoted(name)} (about {median:.3g}, for {self.low[at]:.3g} to {self.high[at]:.3g} in training)"
            for name, at, median in zip(names, columns, np.nanmedian(values[:, columns], axis=0), strict=True)
        ]
        problem = f"Unlike the training rows, and perhaps in other units: {listed(examples, 3)}."
        return [
            Finding.of("other-units", f"{problem} If so, convert the values, or no prediction is sound.", columns=names)
        ]


def _excess(values: Numbers, low: Numbers, high: Numbers) -> Numbers:
    """How far each value lies beyond its range, in lengths of that range. A gap lies within it.

    A positive value cannot be far below a range that begins near 0, except on the scale of logarithms.
    """
    excess = np.fmax(np.fmax(values - high, low - values), 0) / np.where(high > low, high - low, np.inf)
    is_small = (values > 0) & (values < low) & (high > low)
    least, most = (np.broadcast_to(end, values.shape)[is_small] for end in (low, high))
    excess[is_small] = np.log(least / values[is_small]) / np.log(most / least)
    return excess


def _share(is_counted: Mask, values: Numbers) -> Numbers:
    return is_counted.sum(axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)


def _row_sizes(values: Numbers, sizes: _Sizes) -> Numbers:
    """The mean logarithm of a row's values, each over its column's median. Zeros have no say, and few values none."""
    logarithms = np.log(np.where(values == 0, np.nan, np.abs(values)) / sizes.median)
    n_values = np.isfinite(logarithms).sum(axis=1)
    return np.nansum(logarithms, axis=1) / np.where(n_values >= _FEWEST_FOR_A_SIZE, n_values, np.nan)


def _most_of_a_row(shares: Numbers) -> float:
    """Half, unless more is usual. The margin is for the next rows, which reach a little further than these."""
    high = _quantile(shares, 0.99)
    return max(0.5, high + (high - _quantile(shares, 0.5)) / 4)


def _quantile(values: Numbers, share: float) -> float:
    """NaN, which no comparison passes, if there are no values."""
    return float(np.quantile(values, share)) if len(values) else np.nan
