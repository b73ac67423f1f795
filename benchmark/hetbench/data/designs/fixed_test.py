"""Designs for data whose test rows come from a separate file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hetbench.core.findings import Finding
from hetbench.data.designs.observations import Observations
from hetbench.data.designs.permutations import codes
from hetbench.data.designs.repeated import DEFAULT_TRAIN_FRACTION, Design, check_size, uneven_sizes
from hetbench.data.designs.splits import Rows, Split, training_side

VALIDATION = 0  # the number of the split that tests on the test file


@dataclass(frozen=True, kw_only=True)
class FixedTest(Design):
    """A design in which every repetition is tested on the same rows. Only stored runs have it as it is."""

    n_test: int  # the number of rows, at the end of the data, that come from the test file

    has_new_test_rows = False

    def n_pool(self, n_rows: int) -> int:
        return n_rows - self.n_test

    def n_testable(self, n_rows: int) -> int:
        return self.n_test

    def train_size(self, data: Observations, fraction: float = DEFAULT_TRAIN_FRACTION) -> int:
        return self.n_pool(len(data.y))

    def train_fraction(self, n_train: int, n_rows: int) -> float:
        return DEFAULT_TRAIN_FRACTION

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        n_pool = self.n_pool(len(data.y))
        check_size(n_train, n_pool, most=n_pool)
        train, rng = np.arange(n_pool), np.random.default_rng(rep)
        if n_train < n_pool:
            groups = None if data.groups is None else data.groups[train]
            train = train[training_side(data.task, data.y[train], groups, n_train, rng)]
        return Split(rng.permutation(train), np.arange(n_pool, len(data.y)), f"split {rep}")

    def left_out_together(self, data: Observations) -> Rows:
        return (np.arange(len(data.y)) >= self.n_pool(len(data.y))).astype(int)

    def strata(self, data: Observations) -> Rows:
        return codes(super().strata(data), self.left_out_together(data))

    def of_rows(self, rows: Rows, n_rows: int) -> "Design":
        return replace(self, n_test=int(np.count_nonzero(rows >= self.n_pool(n_rows))))

    def findings(self, data: Observations, n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        return uneven_sizes(n_train, splits)

    @property
    def has_exact_size(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Validation(FixedTest):
    """A design that chooses a method on random splits of the training rows, and tests once on the test file."""

    is_validation = True

    @property
    def for_choosing(self) -> Design:
        return Design(has_groups=self.has_groups)

    def splits(self, first_rep: int, reps: int) -> Sequence[int]:
        return [VALIDATION, *super().splits(first_rep, reps)]

    def only_chooses(self, rep: int) -> bool:
        return rep != VALIDATION

    def validates(self, rep: int) -> bool:
        return rep == VALIDATION

    def split(self, data: Observations, n_train: int, rep: int) -> Split:
        train, test, _ = super().split(data, n_train, VALIDATION)
        if self.validates(rep):
            return Split(train, test, "the test file")
        rows, design = np.sort(train), self.for_choosing
        groups = None if data.groups is None else data.groups[rows]
        training = Observations(data.X[rows], data.y[rows], data.task, groups=groups)
        train, test, name = design.split(training, design.train_size(training), rep)
        return Split(rows[train], rows[test], f"{name} of the training rows")

    def findings(self, data: Observations, n_train: int, splits: Sequence[Split]) -> Iterator[Finding]:
        return uneven_sizes(n_train, splits[:1])


def design_of(has_groups: bool, n_fixed_test: int = 0) -> Design:
    """Return the default design for a user's own data: random splits, or a validation if there is a test file."""
    return Validation(has_groups=has_groups, n_test=n_fixed_test) if n_fixed_test else Design(has_groups=has_groups)
