"""Checks for leaks, which make a result too good to be true. To add one, write a function and enter it in `CHECKS`."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.arrays import Array
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import count, listed, quoted
from hetbench.data.checks.batches import BATCH_NAME, looks_like_a_batch
from hetbench.data.dataset import Dataset
from hetbench.data.targets import SortedColumns, Target
from hetbench.fitting.encoding import MAX_CATEGORIES

Hashes = NDArray[np.uint64]

_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id([\W_]|(num(ber)?|no|nr|code)$)|^(index|subject|patient|accession|unnamed: 0)$"
    r"|^(sample|patient|subject|record|row|case|serial)[\W_]?(id|no\.?|nr|num(ber)?)$)|[a-z]I[Dd]$"
)
_ENOUGH_ROWS = 10  # With fewer rows, a pattern may well be chance.
_ROWS_SCREENED = 200
_FEW_COLUMNS = 5  # If more columns than this share a pattern, they are measurements, such as read counts.
_SHARE_REPEATED = 0.02  # Fewer repeated rows change an error less than a new split does.
_MOST_BLOCKS = 32


class Inspection:
    """The data that each check is given, with what several checks need. Features are referred to by position."""

    def __init__(self, dataset: Dataset, target: Target, descriptions: Mapping[str, list[str]]) -> None:
        self.dataset, self.target = dataset, target
        self.descriptions = descriptions  # the cells of the sample sheet's columns that have no role
        self.X, self.y = dataset.X[: dataset.n_pool], dataset.y[: dataset.n_pool]  # the rows that may train
        # Only whole numbers and categories are suspects. A sample of the rows finds the few that need a closer look.
        rows = np.unique(np.linspace(0, len(self.X) - 1, _ROWS_SCREENED).astype(int))
        sample = self.X[rows]
        self.suspects = np.flatnonzero(((sample == np.round(sample)) | np.isnan(sample)).all(axis=0))
        sample = sample[:, self.suspects].T.copy()
        order = sample.argsort(axis=1)
        values = np.take_along_axis(sample, order, axis=1)
        self.sorted_suspects = SortedColumns(values, rows[order], is_tie=np.diff(values, axis=1) == 0)

    @cached_property
    def seldom_repeating(self) -> list[int]:
        """The columns of whole numbers that may be row numbers. If there are many, only the first and last count."""
        seldom_repeats = self.sorted_suspects.is_tie.mean(axis=1) < 0.1
        columns = np.setdiff1d(self.suspects[seldom_repeats], self.dataset.categorical).tolist()
        if len(columns) <= _FEW_COLUMNS:
            return columns
        return [at for at in columns if at in (0, self.X.shape[1] - 1)]

    @cached_property
    def identifiers(self) -> set[int]:
        X, names = self.X, self.dataset.feature_names
        named_so = [at for at in self.suspects.tolist() if _IDENTIFIER.search(names[at])]
        return {
            *(at for at in named_so if np.nanmax(X[:, at]) > 1),  # not a 0/1 flag
            *(at for at in self.dataset.categorical if _mostly_differ(X[:, at])),
            *(at for at in self.seldom_repeating if _numbers_the_rows(X[:, at])),
        }

    def names(self, columns: list[int]) -> list[str]:
        return [self.dataset.feature_names[at] for at in columns]


def repeated_rows(inspection: Inspection) -> Iterator[Finding]:
    """Warn if copies of a row can fall on both sides of a split."""
    dataset = inspection.dataset
    hashes = _row_hashes(dataset)
    is_repeat = _recurs(hashes)
    n_rows, n_test = len(hashes), len(hashes) - dataset.n_pool
    if n_test:
        leaked = dataset.n_pool + np.flatnonzero(np.isin(hashes[-n_test:], hashes[:-n_test]))
        share = len(leaked) / n_test
        problem = f"{len(leaked):,} of the {count(n_test, 'test row')} are also training rows, with the same target"
        remedies = [Text("Add ", Option("drop_duplicates", True), ".")]
    else:
        leaked = np.flatnonzero(is_repeat)
        if dataset.groups is not None:  # repeats within a group stay on one side
            leaked = np.flatnonzero(is_repeat & ~_recurs(hashes + pd.util.hash_array(dataset.groups)))
        share = len(leaked) / n_rows
        problem = f"{len(leaked):,} of the {n_rows:,} rows are repeated. Their copies fall on both sides of a split"
        remedies = [
            Text("Add ", Option("drop_duplicates", True), "."),
            Text("If they are from one subject, use ", Option("group"), "."),
        ]
    are_enough = len(leaked) >= 2 and share >= _SHARE_REPEATED
    if are_enough and not _repeats_by_nature(dataset, np.flatnonzero(~is_repeat), share):
        rows = leaked + 1 if dataset.row_numbers is None else dataset.row_numbers[leaked]
        yield Finding.of("repeated-rows", f"{problem}, so errors will look too small.", *remedies, rows=rows.tolist())


def identifiers(inspection: Inspection) -> Iterator[Finding]:
    """Warn about features that look like identifiers, above all if their order reveals the target."""
    outcomes = inspection.dataset.task.kinds(inspection.y)
    revealing = [at for at in inspection.seldom_repeating if _follows_outcome(inspection.X[:, at], outcomes)]
    if names := inspection.names(sorted(inspection.identifiers - set(revealing))):
        verb = "looks like an identifier" if len(names) == 1 else "look like identifiers"
        yield Finding.of(
            "identifier",
            f"{listed(map(quoted, names))} {verb}.",
            Text("Name it with ", Option("id"), " or leave it out with ", Option("drop"), "."),
            Text("If it names a subject measured more than once, use ", Option("group"), "."),
            columns=names,
        )
    if names := inspection.names(revealing):
        problem = "looks like an identifier, and the order of its values gives the target away"
        yield Finding.of(
            "identifier-gives-target",
            f"{listed(map(quoted, names))} {problem}, so errors will look too small.",
            Text("If it is one, name it with ", Option("id"), " or use ", Option("drop"), "."),
            columns=names,
        )


def copies_of_target(inspection: Inspection) -> Iterator[Finding]:
    """Warn about features that are the target in another coding or in other units."""
    is_candidate = inspection.target.may_be_copied_by(inspection.sorted_suspects, inspection.y)
    candidates = inspection.suspects[is_candidate].tolist()
    rows_a_value = 2 if len(candidates) <= _FEW_COLUMNS else 5
    copies = [
        at for at in candidates if at not in inspection.identifiers and _gives_target(inspection, at, rows_a_value)
    ]
    copies += inspection.target.in_other_units(inspection.X, inspection.y)
    if names := inspection.names(copies):
        yield Finding.of(
            "copy-of-target",
            f"The target can be read off {listed(map(quoted, names))}.",
            Text("If that is a leak, use ", Option("drop"), "."),
            Text("If it names a subject, use ", Option("group"), "."),
            columns=names,
        )


def unnamed_batches(inspection: Inspection) -> Iterator[Finding]:
    """Warn about columns that look like batches, unless the user has named a batch."""
    dataset = inspection.dataset
    if dataset.batches is not None:
        return
    candidates = {name: np.unique(cells, return_inverse=True)[1] for name, cells in inspection.descriptions.items()}
    for at in set(dataset.categorical) - set(dataset.covariates):
        if BATCH_NAME.search(dataset.feature_names[at]):
            candidates[dataset.feature_names[at]] = np.nan_to_num(dataset.X[:, at], nan=-1)
    for name in (name for name, values in candidates.items() if looks_like_a_batch(dataset, name, values)):
        problem = f"{quoted(name)} looks like a batch, and goes with both the target and the features."
        yield Finding.of(
            "unnamed-batch",
            f"{problem} A method may then only learn which batch a row is from.",
            Text(
                "Give ",
                Option("batch", name),
                " to judge the signal within its values, or ",
                Option("hold_out"),
                " to test on each.",
            ),
            columns=[name],
        )


CHECKS: list[Callable[[Inspection], Iterator[Finding]]] = [
    repeated_rows,
    identifiers,
    copies_of_target,
    unnamed_batches,
]


def check(dataset: Dataset, target: Target, descriptions: Mapping[str, list[str]]) -> list[Finding]:
    inspection = Inspection(dataset, target, descriptions)
    return [finding for one_check in CHECKS for finding in one_check(inspection)]


def repeats(dataset: Dataset) -> NDArray[np.bool_]:
    """Return which rows have the same features and target as an earlier row."""
    return _recurs(_row_hashes(dataset))


def _recurs(hashes: Hashes) -> NDArray[np.bool_]:
    return pd.Index(hashes).duplicated()


def _row_hashes(dataset: Dataset) -> Hashes:
    return _block_hashes(dataset.X, 1)[:, 0] + dataset.task.outcomes(dataset.y).astype(np.uint64)


def _block_hashes(X: Array, n_blocks: int) -> Hashes:
    """Return a hash for each row and each block of columns.

    A row's hashes add up to the hash of the whole row, so a block can be left out by subtraction.
    """
    weights = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    starts = np.arange(n_blocks) * X.shape[1] // n_blocks
    hashes = []
    for part in np.array_split(X, min(X.size // 10**6 + 1, len(X))):  # Working in parts saves memory.
        of_cells = pd.util.hash_array(part.ravel()).reshape(part.shape)
        hashes.append(np.add.reduceat(of_cells * weights, starts, axis=1))
    return np.vstack(hashes)


def _repeats_by_nature(dataset: Dataset, different_rows: NDArray[np.intp], share_repeated: float) -> bool:
    """Return whether the repeated rows look like coincidences, and not like copies.

    Where rows coincide by chance, as those of a few categorical columns do, even more rows differ in just one column.
    Copies have no such neighbours. This test does not assume that the columns are independent.
    """
    hashes = _block_hashes(dataset.X[different_rows], min(dataset.X.shape[1], _MOST_BLOCKS))
    whole = hashes.sum(axis=1) + dataset.task.outcomes(dataset.y)[different_rows].astype(np.uint64)
    has_neighbour = np.zeros(len(different_rows), bool)
    for block in hashes.T:
        has_neighbour |= pd.Index(whole - block).duplicated(keep=False)
    return bool(has_neighbour.mean() > min(0.9, 2 * share_repeated))


def _mostly_differ(codes: Array) -> bool:
    n_categories = np.nanmax(codes) + 1
    return bool(n_categories >= _ENOUGH_ROWS and n_categories > min(np.isfinite(codes).sum() / 2, MAX_CATEGORIES))


def _numbers_the_rows(values: Array) -> bool:
    """Return whether the values never repeat, and are in order or close together, as row numbers are."""
    values = values[~np.isnan(values)]
    if len(values) < _ENOUGH_ROWS or len(np.unique(values)) < len(values):
        return False
    return bool(np.ptp(values) < 1.2 * len(values) or (np.diff(values) > 0).all())


def _follows_outcome(values: Array, outcomes: Array) -> bool:
    """Return whether nearly all values differ, and sorting by them puts the classes in a few long runs."""
    known = ~np.isnan(values)
    values, outcomes = values[known], outcomes[known]
    if len(values) < 2 * _ENOUGH_ROWS or len(np.unique(values)) < 0.9 * len(values):
        return False
    n_changes = np.count_nonzero(np.diff(outcomes[values.argsort()]))
    by_chance = len(values) * (1 - np.square(np.bincount(outcomes) / len(values)).sum())
    return bool(by_chance >= 6 and n_changes <= 0.3 * by_chance)


def _gives_target(inspection: Inspection, at: int, rows_a_value: int) -> bool:
    """Return whether a feature's values recur and determine the class, or equal a label or its opposite."""
    known = ~np.isnan(inspection.X[:, at])
    y = inspection.y[known]
    _, first_rows, levels = np.unique(inspection.X[known, at], return_index=True, return_inverse=True)
    fewest_rows = max(_ENOUGH_ROWS, rows_a_value * len(first_rows), len(known) / 2)
    if len(first_rows) < 2 or len(y) < fewest_rows:
        return False
    if not inspection.target.agreement_is_telling(levels, y, n_tried=len(inspection.suspects)):
        return False
    y_of_level = y[first_rows]
    is_determined = (y == y_of_level[levels]).all(axis=0)
    varies = np.ptp(y_of_level, axis=0) > 0
    return bool((is_determined & varies).any())
