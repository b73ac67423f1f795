"""What every safeguard is given: the data as it was read, and the facts about it that several of them need."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from hetbench.core.arrays import Array, Indices
from hetbench.core.errors import InputError
from hetbench.core.messages import Words
from hetbench.data import row_sets, summary
from hetbench.data.columns.calendar import has_short_year, is_date
from hetbench.data.columns.times import read_times
from hetbench.data.formats.cells import number_text
from hetbench.data.loading import Reading
from hetbench.data.options import NO_ROWS, DataOptions
from hetbench.data.safeguards import naming
from hetbench.data.safeguards.associations import likeness
from hetbench.data.safeguards.similarity import standardised
from hetbench.data.table import DataTable

# With more discrete columns than this, they are measurements, such as genes. Only the outermost, and those with a
# telling name, are then looked at one by one.
_MOST_DISCRETE, _OUTERMOST = 200, 3
_FEW_DISCRETE = 8  # columns
_FEW_TIMES = 8  # so few numbers are stages of a design, and not an order in time
_MOST_ROWS, _MOST_MEASUREMENTS = 3000, 2000
_MANY_VALUES = 10  # in a column that counts as continuous
_ALIKE, _FEWEST_MEASUREMENTS = 0.3, 5  # an intraclass correlation, and the columns needed to estimate it
_DATE_AS_A_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")  # 20240131
_YEAR = re.compile(r"(19|20)\d\d(\.\d+)?")


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of words or whole numbers, on the training rows. It may be a feature, or describe the samples."""

    name: str
    codes: Indices  # each row's position in `values`; a missing value has the position after the last
    values: list[str]
    is_feature: bool
    is_numeric: bool  # then `values` are in the order of their numbers
    is_date: bool = False
    is_id: bool = False  # the user named it as the identifier

    @property
    def is_given(self) -> Array:
        return self.codes < len(self.values)

    @property
    def numbers(self) -> Array:
        return np.array([*self.values, "nan"], float)[self.codes]


class Times(NamedTuple):
    """A column that may put the training rows in an order in time."""

    name: str
    values: Array  # NaN where a row has none
    is_feature: bool
    test_rows_come_later: bool


class Inspection:
    """The data under the options so far. Arrays are of the training rows, unless they say otherwise.

    A column that the user gave a role, dropped or kept is in none of the lists here, so no safeguard acts on it.
    """

    def __init__(
        self, reading: Reading, options: DataOptions, given: DataOptions, split_options: Collection[str]
    ) -> None:
        self.given = given  # the user's own options, before any decision
        self.dataset, self.options, self.split_options = reading.dataset, options, split_options
        self.reading, self._roles, self._table = reading, reading.schema.roles, reading.tables[0]
        self.n_rows, self.target_name = self.dataset.n_pool, self._roles.targets[0]
        task, y = self.dataset.task, self.dataset.y[: self.n_rows]
        self.X, self.units = self.dataset.X[: self.n_rows], self.dataset.units[: self.n_rows]
        self.targets, self.outcomes, self.strata = task.ranked(y).astype(float), task.outcomes(y), task.strata(y)
        self.batches = (
            np.zeros(self.n_rows, int) if self.dataset.batches is None else self.dataset.batches[: self.n_rows]
        )
        self.is_ordered = task.needs_regressor
        self.sample = np.arange(0, self.n_rows, self.n_rows // _MOST_ROWS + 1)
        self._protected = {*self._roles.kept, *self._roles.covariates}

    def may_act_on(self, feature: int) -> bool:
        return self.dataset.feature_names[feature] not in self._protected

    @property
    def all_prepared(self) -> Array:
        """The features of the training and the test rows, as the methods get them."""
        return self.dataset.prepared.X

    @property
    def prepared(self) -> Array:
        return self.all_prepared[: self.n_rows]

    @cached_property
    def _is_discrete(self) -> Array:
        """Whether each feature holds only whole numbers or categories."""
        is_discrete = np.ones(self.X.shape[1], bool)
        for rows in self.X[:20], self.X:  # a few rows rule out most columns of measurements
            own = rows[:, is_discrete]
            is_discrete[is_discrete] = ((own == np.round(own)) | np.isnan(own)).all(axis=0)
        return is_discrete

    @property
    def has_few_discrete_columns(self) -> bool:
        return bool(self._is_discrete.sum() <= _FEW_DISCRETE)

    @cached_property
    def measurements(self) -> Array:
        """The standardised continuous features, on the rows of `sample`. Of very many, some stand for all."""
        columns = np.array(self.dataset.measured_columns, int)
        values = self.X[np.ix_(self.sample, columns[:: len(columns) // _MOST_MEASUREMENTS + 1])]
        n_values = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) + 1
        return standardised(values[:, n_values > _MANY_VALUES]).astype(float)

    def are_alike(self, codes: Indices) -> bool:
        """Return whether rows with the same code have similar measurements, as the rows of one subject do."""
        has_enough = self.measurements.shape[1] >= _FEWEST_MEASUREMENTS
        return has_enough and likeness(self.measurements, codes[self.sample]) > _ALIKE

    @property
    def is_mostly_continuous(self) -> bool:
        return 2 * self.measurements.shape[1] >= min(self.X.shape[1], _MOST_MEASUREMENTS / 2)

    @cached_property
    def named_features(self) -> list[int]:
        """The features that are worth looking at by name: all of a narrow table, and the outermost of a wide one."""
        n_features = self.X.shape[1]
        is_outermost = np.minimum(np.arange(n_features), np.arange(n_features)[::-1]) < _MOST_DISCRETE / 2
        return [at for at in np.flatnonzero(is_outermost).tolist() if self.may_act_on(at)]

    @cached_property
    def labelled(self) -> list[Labels]:
        """Every column of words or whole numbers that has no role yet, and the identifier."""
        names, discrete = self.dataset.feature_names, np.flatnonzero(self._is_discrete).tolist()
        if len(discrete) > _MOST_DISCRETE:
            named = [at for at in self.named_features if self._is_discrete[at] and naming.suggests_a_role(names[at])]
            words = self.dataset.categorical if len(self.dataset.categorical) <= _MOST_DISCRETE else ()
            discrete = sorted({*discrete[:_OUTERMOST], *discrete[-_OUTERMOST:], *named, *words})
        features = [self._feature_labels(at) for at in discrete if self.may_act_on(at)]
        return [*features, *map(self._text_labels, [*self._descriptions, *filter(None, [self._roles.id])])]

    @cached_property
    def _descriptions(self) -> list[str]:
        """The columns that are in every file and are no features: those of a sample sheet, and dates."""
        dates = [
            name for finding in self.reading.findings if finding.code == "date-columns" for name in finding.columns
        ]
        names = dict.fromkeys([*summary.unused_descriptions(self._table, self._roles), *dates])
        return [
            name
            for name in names
            if name not in self._roles.dropped and all(name in table.columns for table in self.reading.tables)
        ]

    def _feature_labels(self, at: int) -> Labels:
        name = self.dataset.feature_names[at]
        if at in self.dataset.categorical:
            return self._text_labels(name, is_feature=True)
        numbers, codes = np.unique(self.X[:, at], return_inverse=True)
        values = list(map(number_text, numbers[~np.isnan(numbers)].tolist()))
        return Labels(name, codes, values, is_feature=True, is_numeric=True, is_date=_are_dates(values, True))

    def _text_labels(self, name: str, is_feature: bool = False) -> Labels:
        codes, cells = pd.factorize(np.array(self._table.texts(name), object))
        given = [cell for cell in cells if not self._table.is_missing(name, cell)]
        numbers = pd.to_numeric(pd.Series(given), errors="coerce")
        is_numeric = bool(given) and not numbers.isna().any() and not is_feature
        values = [given[at] for at in np.argsort(numbers.to_numpy())] if is_numeric else given
        positions = pd.Index(values).get_indexer(cells)
        codes = np.where(positions < 0, len(values), positions)[codes]
        return Labels(
            name, codes, values, is_feature, is_numeric, _are_dates(values, is_numeric), name == self._roles.id
        )

    @property
    def times(self) -> Iterator[Times]:
        """The columns that may be an order in time. Unlike other labels, they may have fractions."""
        names = self.dataset.feature_names
        fractions = [at for at in self.named_features if not self._is_discrete[at] and naming.names_times(names[at])]
        return map(self._as_times, filter(_is_a_time, [*self.labelled, *map(self._feature_labels, fractions)]))

    def _as_times(self, column: Labels) -> Times:
        values, *test = (_times_in(table, column.name) for table in self.reading.tables)
        come_later = bool(test) and not np.nanmin(test[0], initial=np.inf) < np.nanmax(values, initial=-np.inf)
        return Times(column.name, values, column.is_feature, come_later)

    def error(self, code: str, problem: Words, *remedies: Words) -> InputError:
        return self._table.error(code, problem, *remedies)

    def undo_for(self, names: Sequence[str]) -> tuple[str, tuple[str, ...]]:
        """Return the option that keeps the safeguards away from these columns, and leaves them as they were."""
        return "keep" if set(names) <= set(self.dataset.feature_names) else "drop", tuple(names)

    def grouping_by(self, column: Labels) -> dict[str, object]:
        """Return the options that keep the rows of each of the column's values together, and out of the test set."""
        is_seen = np.zeros(0, bool)
        for test in self.reading.tables[1:]:
            is_seen = np.isin(test.texts(column.name), column.values) if column.name in test.columns else is_seen
        changes = self.without_test_rows(is_seen) if is_seen.any() else {}
        if column.is_given.all() and all(column.name in table.columns for table in self.reading.tables):
            return changes | {"group": column.name}
        # A row with no subject stands alone, which the option `group` does not allow.
        labels = np.where(column.is_given, column.codes, len(column.values) + np.arange(self.n_rows))
        changes["together"] = (*self.options.together, *row_sets.sets_of(labels, self._table.row_numbers, self.n_rows))
        return changes | ({"drop": (*self.options.drop, column.name)} if column.is_feature else {})

    def without_test_rows(self, is_dropped: Array) -> dict[str, object]:
        """Return the option that leaves these test rows out, with any that are left out already."""
        if self.given.drop_test_rows == NO_ROWS:
            return {}
        rows = row_sets.written(self.reading.tables[1].row_numbers[is_dropped])
        return {"drop_test_rows": ",".join(filter(None, [self.options.drop_test_rows, rows]))}


def _is_a_time(column: Labels) -> bool:
    """Return whether a column holds dates, or numbers that say when each row was collected."""
    name = column.name
    if column.is_date:
        return not naming.names_birth(name)
    if not (column.is_numeric and len(column.values) > _FEW_TIMES and naming.names_times(name)):
        return False
    if naming.names_time_of_collection(name) or (
        naming.is_plain_year(name) and all(map(_YEAR.fullmatch, column.values))
    ):
        return True
    # A name such as "day" may also be that of a duration, so the rows must be sorted by it.
    steps = np.diff(column.codes[column.is_given])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _are_dates(values: list[str], are_numbers: bool) -> bool:
    if are_numbers:
        return bool(values) and all(map(_DATE_AS_A_NUMBER.fullmatch, values))
    return bool(values) and all(is_date(value) or has_short_year(value) for value in values[:20])


def _times_in(table: DataTable, name: str) -> Array:
    """Return the column as times. Where they cannot be read, the order in which they first appear stands in."""
    cells = np.array(table.texts(name), object)
    is_given = np.array([not table.is_missing(name, cell) for cell in cells])
    times = np.full(len(table), np.nan)
    if is_given.any():
        try:
            times[is_given] = read_times(replace(table.take(is_given), findings=[]), name)
        except InputError:
            times[is_given] = pd.factorize(cells[is_given])[0]
    return times
