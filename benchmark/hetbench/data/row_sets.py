"""Sets of rows as options give them: "4,9,12-15" for rows of the data file, and "test:4,9" for the test file."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hetbench.core.arrays import Indices

IN_TEST_FILE = "test:"


def written(numbers: Iterable[int]) -> str:
    """Write row numbers in order, with each stretch of three or more as a range."""
    ordered = np.unique(list(numbers))
    stretches = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return ",".join(f"{own[0]}-{own[-1]}" if len(own) > 2 else ",".join(map(str, own)) for own in stretches)


def positions(text: str, row_numbers: Indices) -> Indices:
    """Return where the rows of such a set are among these increasing row numbers. Absent rows are passed over."""
    ranges = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", text)]
    starts, stops = np.searchsorted(row_numbers, np.array(ranges).T + np.array([[0], [1]]))
    return np.concatenate([np.arange(start, stop) for start, stop in zip(starts, stops, strict=True)])


def linked(n_rows: int, first: Indices, second: Indices) -> Indices:
    """Return a code for each row, equal for rows that a chain of the pairs (first, second) connects."""
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(n_rows, n_rows))
    return connected_components(links, directed=False)[1].astype(np.int64)


def joined(*labellings: Indices) -> Indices:
    """Return a code for each row, equal for rows that share a label in any labelling, directly or through others."""
    n_rows, firsts = len(labellings[0]), []
    for labels in labellings:
        _, first_rows, codes = np.unique(labels, return_index=True, return_inverse=True)
        firsts.append(first_rows[codes])
    return linked(n_rows, np.tile(np.arange(n_rows), len(labellings)), np.concatenate(firsts))


def labels_of(sets: Sequence[str], row_numbers: Indices, n_training: int) -> Indices:
    """Return a code for each row, equal within each set. The rows after the first `n_training` are the test file's."""
    members = [
        n_training + positions(text, row_numbers[n_training:])
        if text.startswith(IN_TEST_FILE)
        else positions(text, row_numbers[:n_training])
        for text in sets
    ]
    firsts = [np.repeat(rows[:1], len(rows)) for rows in members]
    return linked(len(row_numbers), np.concatenate(firsts), np.concatenate(members))


def sets_of(labels: Indices, row_numbers: Indices, n_training: int) -> tuple[str, ...]:
    """Write each label that two rows of one file share as a set of rows."""
    sets = []
    for prefix, rows in ("", slice(n_training)), (IN_TEST_FILE, slice(n_training, None)):
        own, numbers = labels[rows], row_numbers[rows]
        shared = np.flatnonzero(np.bincount(own)[own] > 1)
        ordered = shared[np.argsort(own[shared], kind="stable")]
        members = np.split(numbers[ordered], np.flatnonzero(np.diff(own[ordered])) + 1) if len(shared) else []
        sets += [prefix + written(one) for one in sorted(members, key=min)]
    return tuple(sets)
