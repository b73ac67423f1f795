"""Summarising the training rows, and warning about new rows and columns that are unlike them.

Among thousands of skewed features, every row has some extreme value, so fixed limits would warn about most rows. Each
limit is therefore taken from the training rows, with each of them judged as if it had been left out.
docs/evidence/new-rows.md measures the false alarms and the faults that are caught.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom

from hetbench.core.findings import Finding
from hetbench.core.messages import Words
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import Numbers

Mask = NDArray[np.bool_]

_FEWEST_FOR_A_SHARE = 10  # A row needs this many values before the share that is out of range counts.
_FEWEST_FOR_A_SIZE = 3  # A row needs this many non-zero values before its overall magnitude counts.
_CHANCE = 0.01  # the accepted probability of a false alarm about any of a table's columns
_TAIL = 0.1  # the share of a column's training values that counts as extreme, at each end
_OTHER_UNITS = 2  # the smallest factor that suggests other units; pounds and kilograms differ by 2.2


@dataclass(frozen=True)
class RowWarning:
    """One kind of warning about some of the new rows, which are identified by their positions."""

    code: str  # the code of the finding that lists the rows
    reasons: Mapping[int, str]  # each row's text for the output column `warning`
    to_report: Mapping[int, str] = field(default_factory=dict)  # the rows that the finding lists, each with a detail
    heading: str = ""  # the start of the finding, before the list of rows
    remedies: tuple[Words, ...] = ()


class RangeWarnings(NamedTuple):
    """The result of comparing new rows with the training rows."""

    about_rows: list[RowWarning]
    about_columns: list[Finding]


class _Sizes(NamedTuple):
    """The magnitude of each column's values, ignoring zeros and missing values. A change of units multiplies it."""

    n: NDArray[np.int64]  # the number of values
    small: Numbers  # the 10th percentile of the absolute values
    median: Numbers
    large: Numbers  # the 90th percentile

    @classmethod
    def of(cls, X: Numbers) -> Self:
        ordered = np.sort(np.where(X == 0, np.nan, np.abs(X)), axis=0)
        n = np.isfinite(ordered).sum(axis=0)
        last, in_tail = np.maximum(n - 1, 0), (_TAIL * n).astype(int)
        small, median, large = np.take_along_axis(ordered, np.array([in_tail, last // 2, last - in_tail]), axis=0)
        return cls(n, small, median, large)


@dataclass(frozen=True)
class TrainingRange:
    """A summary of the training rows, with a few numbers for each feature. It holds none of the rows themselves."""

    names: Sequence[str]
    n_rows: int
    missing_share: Numbers  # the share of missing values in each feature
    most_missing: float  # the share of missing values above which a row gets a warning
    numeric: NDArray[np.intp]  # the numeric features that vary; the fields below cover only these
    low: Numbers  # each feature's minimum
    high: Numbers  # each feature's maximum
    sizes: _Sizes
    most_excess: float  # how far beyond the range one value may lie, as measured by `_excess`
    most_outside: float  # the share of a row's values that may lie outside the range
    row_sizes: tuple[float, float]  # the lower and upper limits on a row's magnitude, as measured by `_row_sizes`

    @classmethod
    def of(cls, X: Numbers, names: Sequence[str], categorical: Sequence[int]) -> Self:
        """Summarise the training matrix X, whose columns `categorical` hold category codes."""
        is_missing = np.isnan(X)
        row_shares = is_missing.mean(axis=1)
        most_missing = _share_limit(row_shares[row_shares < 1])
        numeric = np.setdiff1d(np.flatnonzero(np.fmax.reduce(X) > np.fmin.reduce(X)), categorical).astype(np.intp)
        values = X[:, numeric]
        last = np.isfinite(values).sum(axis=0) - 1
        ends = np.array([np.zeros_like(last), np.ones_like(last), last - 1, last])
        low, second, next_to_last, high = np.take_along_axis(np.sort(values, axis=0), ends, axis=0)
        # Judge each training row against the range of the others, as a new row would be judged.
        left_out = _excess(values, np.where(values == low, second, low), np.where(values == high, next_to_last, high))
        sizes = _Sizes.of(values)
        row_sizes = _row_sizes(values, sizes)
        least, most = (_quantile(row_sizes[np.isfinite(row_sizes)], share) for share in (0.01, 0.99))
        margin = max(np.log(_OTHER_UNITS), (most - least) / 2)
        return cls(
            names,
            len(X),
            is_missing.mean(axis=0),
            most_missing,
            numeric,
            low,
            high,
            sizes,
            most_excess=max(1, 6 * _quantile(left_out.max(axis=1, initial=0), 0.95)),
            most_outside=_share_limit(_share(left_out > 0, values)),
            row_sizes=(least - margin, most + margin),
        )

    @classmethod
    def of_nothing(cls, names: Sequence[str]) -> Self:
        """Return the summary of no training rows, from which no value is far."""
        return cls.of(np.full((1, len(names)), np.nan), names, ())

    def is_of(self, X: Numbers) -> bool:
        """Return whether X seems to be the training rows again: it is as long, and has each minimum and maximum."""
        values = X[:, self.numeric]
        return len(X) >= self.n_rows and all((values == end).any(axis=0).all() for end in (self.low, self.high))

    def are_far(self, X: Numbers) -> Mask:
        """Return which rows are far from the training rows."""
        values = X[:, self.numeric]
        return self._are_far(values, _excess(values, self.low, self.high))

    def compare(self, X: Numbers, is_absent: Any = False, differs_in_percent: Any = False) -> RangeWarnings:
        """Return the warnings about the new rows X.

        Both masks have an entry for each feature. `is_absent` marks those that were filled in, and so have been
        reported already. `differs_in_percent` marks those with a percent sign in only one of the two files.
        """
        is_absent, differs_in_percent = np.broadcast_arrays(is_absent, differs_in_percent, X[0])[:2]
        values = np.where(is_absent[self.numeric], np.nan, X[:, self.numeric])
        excess = _excess(values, self.low, self.high)
        in_other_units = self._in_other_units(values, excess, differs_in_percent[self.numeric])
        findings = [*self._empty_columns(X, is_absent), *self._units_finding(values, in_other_units)]
        return RangeWarnings([self._mostly_missing(X), self._far(values, excess, in_other_units)], findings)

    def _mostly_missing(self, X: Numbers) -> RowWarning:
        n_missing, width = np.isnan(X).sum(axis=1), X.shape[1]
        rows = np.flatnonzero((n_missing > self.most_missing * width) | (n_missing == width)).tolist()
        details = {row: f"{n_missing[row]:,} of {width:,} values missing" for row in rows}
        reasons = {row: f"mostly missing: {text}" for row, text in details.items()}
        consequence = "Their predictions rest on imputed values, and say little about these rows."
        return RowWarning("rows-with-gaps", reasons, details, "Mostly missing values", (consequence,))

    def _are_far(self, values: Numbers, excess: Numbers) -> Mask:
        """Return which rows have one value far out of range, most values out of range, or an unusual magnitude."""
        is_far = excess.max(axis=1, initial=0) > self.most_excess
        has_many = np.isfinite(values).sum(axis=1) >= _FEWEST_FOR_A_SHARE
        row_sizes, (least, most) = _row_sizes(values, self.sizes), self.row_sizes
        is_mostly_outside = _share(excess > 0, values) > self.most_outside
        return is_far | (has_many & is_mostly_outside) | (row_sizes < least) | (row_sizes > most)

    def _far(self, values: Numbers, excess: Numbers, in_other_units: Mask) -> RowWarning:
        """Return the warning about far rows. Its finding omits those that a column in other units explains."""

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
        to_report = {row: detail(row) for row in np.flatnonzero(is_unexplained).tolist()}
        return RowWarning("far-rows", reasons, to_report, "Far outside the range of the training rows", (remedy,))

    def _empty_columns(self, X: Numbers, is_absent: Mask) -> list[Finding]:
        """Return a warning about columns that are empty in every new row, unless chance explains it."""
        is_missing = np.isnan(X)
        n_filled_rows = (~is_missing).any(axis=1).sum()
        is_unlikely = self.missing_share**n_filled_rows * max(1, np.count_nonzero(self.missing_share)) < _CHANCE
        empty = [self.names[at] for at in np.flatnonzero(is_missing.all(axis=0) & is_unlikely & ~is_absent).tolist()]
        message = f"Empty in every new row: {listed(map(quoted, empty))}. Every prediction is made without them."
        return [Finding.of("empty-new-columns", message, columns=empty)] if empty else []

    def _in_other_units(self, values: Numbers, excess: Numbers, differs_in_percent: Mask) -> Mask:
        """Return which columns are mostly far out of range, or too large or small in more rows than chance allows."""
        known, new, magnitudes = self.sizes, _Sizes.of(values), np.where(values == 0, np.nan, np.abs(values))
        n_far = (excess > self.most_excess).sum(axis=0)
        is_mostly_far = (n_far >= 3) & (2 * n_far > np.isfinite(values).sum(axis=0))

        ratio = np.maximum(new.median / known.median, known.median / new.median)
        n_beyond = np.maximum((magnitudes < known.small).sum(axis=0), (magnitudes > known.large).sum(axis=0))
        is_rescaled = (ratio >= _OTHER_UNITS) & (2 * n_beyond > new.n)
        # If the training and new values have one distribution, the most extreme of them all are a random draw from
        # both, so the number of new ones among them is hypergeometric.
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
        remedy = "If so, convert the values, since no prediction can be trusted until then."
        return [Finding.of("other-units", problem, remedy, columns=names)]


def _excess(values: Numbers, low: Numbers, high: Numbers) -> Numbers:
    """Return how far each value lies beyond its range, in multiples of the range's length, and 0 if it is missing.

    A positive value can never be far below a range that begins near 0, so such a value is measured on a log scale.
    """
    excess = np.fmax(np.fmax(values - high, low - values), 0) / np.where(high > low, high - low, np.inf)
    is_small = (values > 0) & (values < low) & (high > low)
    least, most = (np.broadcast_to(end, values.shape)[is_small] for end in (low, high))
    excess[is_small] = np.log(least / values[is_small]) / np.log(most / least)
    return excess


def _share(is_counted: Mask, values: Numbers) -> Numbers:
    """Return the share of each row's non-missing values that `is_counted` marks."""
    return is_counted.sum(axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)


def _row_sizes(values: Numbers, sizes: _Sizes) -> Numbers:
    """Return each row's magnitude: the mean log ratio of its absolute values to their columns' medians.

    Zeros are ignored, and a row with too few other values gets NaN.
    """
    logarithms = np.log(np.where(values == 0, np.nan, np.abs(values)) / sizes.median)
    n_values = np.isfinite(logarithms).sum(axis=1)
    return np.nansum(logarithms, axis=1) / np.where(n_values >= _FEWEST_FOR_A_SIZE, n_values, np.nan)


def _share_limit(shares: Numbers) -> float:
    """Return the share of a row's values above which the row gets a warning, given the training rows' shares.

    It is a half, unless the training rows often have more. A margin is added because new rows reach a little further.
    """
    high = _quantile(shares, 0.99)
    return max(0.5, high + (high - _quantile(shares, 0.5)) / 4)


def _quantile(values: Numbers, share: float) -> float:
    """Return a quantile, or NaN if there are no values. Every comparison with NaN is false, so nothing is flagged."""
    return float(np.quantile(values, share)) if len(values) else np.nan
