"""The ways to find related rows: by their values, their names or their order in the file."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hetbench.core.arrays import Array, Indices
from hetbench.core.text import count, quoted
from hetbench.data import row_sets
from hetbench.data.duplicates import equal_rows, repeat_by_nature
from hetbench.data.safeguards.associations import likeness, squares_within
from hetbench.data.safeguards.inspection import Inspection
from hetbench.data.safeguards.noisy_replicates import links_by_target
from hetbench.data.safeguards.similarity import LARGEST_CLUSTER, closed_clusters, nearest, standardised
from hetbench.data.safeguards.subjects import has_one_target_each

_FEWEST_ROWS = 16
_SOME, _MOST = 0.25, 0.5  # shares of the rows that lie in clusters
_NEAR_COPY, _NEAR_COPY_IF_WIDE = 10, 2  # times closer than any other row
_FEWEST_CLUSTERS = 6
_LARGEST_SET = 2 * LARGEST_CLUSTER  # rows, if more than their distances shows that they are related
_SUFFIX = re.compile(r"[\W_]+[^\W_]+$|(?<=\d)[A-Za-z]+\d{0,2}$")  # as in P07_rep2, P07-2 and P07b


class Relation(NamedTuple):
    labels: Indices  # a code for each row, equal for related ones
    evidence: str
    is_loose: bool = False  # rows of other sets are nearly as close, so some sets may be wrong


def copies(inspection: Inspection) -> Relation | None:
    X = inspection.dataset.X
    labels = equal_rows(X)
    n_copies = len(labels) - len(np.unique(labels))
    if not n_copies or repeat_by_nature(X, labels):
        return None
    return Relation(labels, f"{n_copies:,} of the {len(labels):,} rows are copies of other rows.")


def replicates(inspection: Inspection, known: Indices, may_link_by_target: bool = True) -> Relation | None:
    """Find small sets of rows that are far closer to each other than to the rest, or that alone share a target."""
    dataset = inspection.dataset
    _, distinct, of_row = np.unique(equal_rows(dataset.X), return_index=True, return_inverse=True)
    Z, is_wide = standardised(inspection.all_prepared[distinct]), dataset.X.shape[1] > len(dataset.X)
    # Rows of a few categories fall into clusters by nature.
    if len(distinct) < _FEWEST_ROWS or not Z.shape[1] or not (is_wide or inspection.is_mostly_continuous):
        return None
    neighbours = nearest(Z)
    clusters, outcomes = closed_clusters(neighbours), dataset.task.outcomes(dataset.y)[distinct]
    # A cluster that holds most of its class is that class.
    is_small = (clusters.sizes > 1) & (inspection.is_ordered | (2 * clusters.sizes <= np.bincount(outcomes)[outcomes]))
    is_small = np.bincount(clusters.labels, ~is_small)[clusters.labels] == 0
    is_isolated, targets = is_small & clusters.is_isolated, dataset.task.ranked(dataset.y)[distinct].astype(float)
    has_replicates = len(np.unique(clusters.labels[is_isolated])) >= _FEWEST_CLUSTERS and is_isolated.mean() >= _SOME
    are_clear = has_replicates and is_isolated.mean() >= _MOST
    class_size = len(Z) // 3 if inspection.is_ordered else int(np.median(np.bincount(outcomes)[outcomes]))
    is_test = distinct >= inspection.n_rows
    links = None if are_clear else links_by_target(neighbours, targets, known[distinct], is_test, class_size)
    if links is not None and may_link_by_target:
        labels = row_sets.joined(links, np.where(is_isolated, clusters.labels, np.arange(len(Z))))
        evidence = (
            "Rows share their target with their nearest rows far more than with the next nearest, as replicates do. "
            f"Linking near rows with the same target gives {count(labels.max() + 1, 'set')}. "
            "Some links may be false, so the scores may be too low."
        )
        return Relation(labels[of_row], evidence)
    if are_clear or (links is not None and is_small.mean() >= _MOST):
        # The whole study has replicates. One that strayed from its cluster goes with its nearest row, if that is near.
        is_related, rows = is_small, np.arange(len(Z))
        has_strayed = ~is_small & (neighbours.distances[:, 0] <= np.quantile(neighbours.distances[is_small, 0], 0.95))
        strays = row_sets.linked(len(Z), rows[has_strayed], neighbours.rows[has_strayed, 0])
        labels = row_sets.joined(np.where(is_small, clusters.labels, rows), strays)
    else:
        least_ratio = _NEAR_COPY_IF_WIDE if is_wide else _NEAR_COPY
        is_related = is_isolated & (has_replicates | (clusters.ratios >= least_ratio))
        labels = np.where(is_related, clusters.labels, np.arange(len(Z)))
        # In a long table, a few rows are close by nature. Near copies also have the same target.
        if not (has_replicates or is_wide or _have_one_target(targets[is_related], labels[is_related])):
            return None
    if not is_related.any():
        return None
    sizes = np.bincount(labels)
    evidence = (
        f"{sizes[sizes > 1].sum():,} of the {len(dataset.y):,} rows lie in "
        f"{count((sizes > 1).sum(), 'small cluster')}, whose rows are typically "
        f"{np.median(clusters.ratios[is_related]):,.1f} times closer to each other than to any other row, "
        "as replicates are."
    )
    return Relation(
        labels[of_row], evidence, is_loose=bool(np.median(clusters.ratios[is_related]) < _NEAR_COPY_IF_WIDE)
    )


def _have_one_target(targets: Array, labels: Indices) -> bool:
    spread = ((targets - targets.mean(axis=0)) ** 2).sum() if len(targets) else 0
    return not spread or squares_within(targets, labels).sum() <= 0.05 * spread


def _consecutive_replicates(inspection: Inspection) -> Relation | None:
    """Find a file that has each sample on k consecutive rows. Noise may then hide them from the distances alone."""
    from scipy.stats import mannwhitneyu

    n_rows = inspection.n_rows
    changes = np.flatnonzero(np.diff(inspection.outcomes)) + 1
    size = int(np.gcd.reduce([*changes, n_rows]))
    if size < 2 or n_rows < _FEWEST_ROWS:
        return None
    Z, steps = standardised(inspection.prepared), np.arange(1, n_rows)
    distances, keeps_target = np.linalg.norm(np.diff(Z, axis=0), axis=1), np.diff(inspection.outcomes) == 0
    tests = {}
    for k in (k for k in range(2, min(size, _LARGEST_SET, n_rows // _FEWEST_CLUSTERS) + 1) if size % k == 0):
        # Between samples of one target, so that a real signal is not taken for the gap between two samples.
        between = (steps % k == 0) & (keeps_target | inspection.is_ordered)
        if between.sum() >= 3:
            p = mannwhitneyu(
                distances[steps % k != 0], distances[between], alternative="less", method="asymptotic"
            ).pvalue
            tests[k] = p / (0.5 if _targets_come_in_sets(inspection, changes, k) else 1e-4)
    if not tests or min(tests.values()) >= 1:
        return None
    k = min(tests, key=lambda own: (tests[own], -own))
    labels = _with_test_rows(inspection, np.arange(n_rows) // k)
    return Relation(labels, f"The rows come in sets of {k} that are alike and share their target, as replicates do.")


def _targets_come_in_sets(inspection: Inspection, changes: Indices, k: int) -> bool:
    """Return whether it is itself evidence that the target changes only after multiples of k rows.

    It is not if the file was sorted by class, or lists a design with round numbers, such as ten of each class a batch.
    """
    runs = np.diff([0, *changes, inspection.n_rows])
    classes, n_classes = inspection.strata[[0, *changes]], len(np.unique(inspection.strata))
    runs_vary = len(set(zip(classes, runs, strict=True))) > n_classes
    is_irregular = runs_vary and np.mean(runs == k) >= 0.3 and len(runs) > 3 * n_classes
    return bool((is_irregular or inspection.is_ordered) and (len(changes) - 1) * np.log(k) > np.log(1e6))


def _repeated_names(inspection: Inspection) -> Relation | None:
    """Find rows with one name, where the names are not a column, as in the index of a DataFrame."""
    ids, n_rows = inspection.dataset.ids, inspection.n_rows
    if ids is None or inspection.options.id or inspection.options.group:
        return None
    labels = np.unique(ids[:n_rows], return_inverse=True)[1]
    if labels.max() < 2 or "" in ids or all(name.isdigit() for name in ids):  # joined tables repeat their numbers
        return None
    evidence = f"The {n_rows:,} rows have only {labels.max() + 1:,} different names."
    return Relation(_with_test_rows(inspection, labels), evidence)


def _names_with_one_stem(inspection: Inspection) -> Relation | None:
    """Find rows that are alike or share their target, and whose names differ only in a suffix, as P7_a and P7_b do."""
    ids, n_rows = inspection.dataset.ids, inspection.n_rows
    if ids is None or inspection.options.group:
        return None
    stems = [_SUFFIX.sub("", name) or name for name in ids[:n_rows]]
    _, labels, sizes = np.unique(stems, return_inverse=True, return_counts=True)
    n_classes = 1 if inspection.is_ordered else len(np.unique(inspection.outcomes))
    # With about as many stems as classes, a stem is the name of a class.
    are_many = np.count_nonzero(sizes > 1) >= _FEWEST_CLUSTERS and len(sizes) >= 2 * n_classes
    if not are_many or sizes.max() > _LARGEST_SET or len(sizes) == len(set(ids[:n_rows])):
        return None
    if likeness(inspection.targets, labels) < 0.9 and not inspection.are_alike(labels):
        return None
    first, second = (quoted(ids[row]) for row in np.flatnonzero(labels == sizes.argmax())[:2])
    evidence = f"The names of the {n_rows:,} rows, such as {first} and {second}, suggest {len(sizes):,} related sets."
    return Relation(_with_test_rows(inspection, labels), evidence)


def _shared_numbers(inspection: Inspection) -> Relation | None:
    """Find a number that small sets of rows share along with their target.

    It may be a subject's code, or a fact about the subject such as an income, so it stays a feature.
    """
    if inspection.options.group:
        return None
    for column in inspection.labelled:
        sizes = np.bincount(column.codes)
        has_small_sets = len(sizes) >= 2 * _FEWEST_CLUSTERS and np.median(sizes) >= 2 and sizes.max() <= _LARGEST_SET
        if column.is_numeric and has_small_sets and column.is_given.all() and has_one_target_each(inspection, column):
            evidence = f"The rows with each of the {len(sizes):,} values of {quoted(column.name)} share their target."
            return Relation(_with_test_rows(inspection, column.codes), evidence)
    return None


def _with_test_rows(inspection: Inspection, labels: Indices) -> Indices:
    """Extend the labels of the training rows with one for each test row."""
    return np.concatenate([labels, np.arange(inspection.n_rows, len(inspection.dataset.y))])


FINDERS: tuple[Callable[[Inspection], Relation | None], ...] = (
    _repeated_names,
    copies,
    _names_with_one_stem,
    _consecutive_replicates,
    _shared_numbers,
)
