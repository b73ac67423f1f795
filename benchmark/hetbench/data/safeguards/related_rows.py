"""Copies and replicates that no column names: a method could then score well by recognising a row it has seen."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from hetbench.core.arrays import Array, Indices
from hetbench.core.messages import Option, Text
from hetbench.core.text import count
from hetbench.data import row_sets
from hetbench.data.decisions import Decision
from hetbench.data.duplicates import equal_rows, repeat_by_nature
from hetbench.data.safeguards.associations import squares_within
from hetbench.data.safeguards.inspection import Inspection
from hetbench.data.safeguards.similarity import LARGEST_CLUSTER, closed_clusters, nearest, standardised

_FEWEST_ROWS = 16
_SHARE_OF_COPIES = 0.02  # fewer move a score by less than a new split does
_SOME, _MOST = 0.25, 0.5  # shares of the rows that lie in clusters
_NEAR_COPY, _NEAR_COPY_IF_WIDE = 10, 2  # times closer than any other row
_FEWEST_CLUSTERS = 6


class Relation(NamedTuple):
    labels: Indices  # a code for each row, equal for related ones
    evidence: str


def related_rows(inspection: Inspection) -> Decision | None:
    if inspection.options.together:
        return None
    dataset, relations = inspection.dataset, []
    groups = dataset.units
    for find in _FINDERS:
        relation = find(inspection)
        if relation and _matters(inspection, groups, row_sets.joined(groups, relation.labels)):
            relations.append(relation)
            groups = row_sets.joined(groups, relation.labels)
    if not relations:
        return None
    labels = row_sets.joined(*(relation.labels for relation in relations))
    assert dataset.row_numbers is not None
    return Decision(
        code="related-rows",
        evidence=" ".join(relation.evidence for relation in relations),
        action="Such rows were kept on one side of every split, inner folds included.",
        changes={"together": row_sets.sets_of(labels, dataset.row_numbers, dataset.n_pool)},
    )


def training_rows_in_test_set(inspection: Inspection) -> Decision | None:
    dataset, n_training = inspection.dataset, inspection.n_rows
    if n_training == len(dataset.y):
        return None
    found = [relation.labels for find in (_copies, _replicates) if (relation := find(inspection))]
    labels = row_sets.joined(dataset.units, *found)
    is_seen = np.isin(labels[n_training:], labels[:n_training])
    if not is_seen.any():
        return None
    evidence = f"{is_seen.sum():,} of the {count(len(is_seen), 'test row')} are copies or near copies of training rows."
    if is_seen.all():
        raise inspection.error(
            "test-rows-in-training", evidence, Text("Give a ", Option("test"), " file of other samples.")
        )
    return Decision(
        code="test-overlap",
        evidence=evidence,
        action="They were left out of the test set.",
        changes=inspection.without_test_rows(is_seen),
    )


def _matters(inspection: Inspection, before: Indices, after: Indices) -> bool:
    """Return whether so many rows were joined that it could move a result. With many features, a single pair can."""
    n_joined, (n_rows, n_features) = before.max() - after.max(), inspection.dataset.X.shape
    return bool(n_joined and n_joined >= n_rows * min(_SHARE_OF_COPIES, 0.2 / np.sqrt(n_features)))


def _copies(inspection: Inspection) -> Relation | None:
    X = inspection.dataset.X
    labels = equal_rows(X)
    n_copies = len(labels) - len(np.unique(labels))
    if not n_copies or repeat_by_nature(X, labels):
        return None
    return Relation(labels, f"{n_copies:,} of the {len(labels):,} rows are copies of other rows.")


def _replicates(inspection: Inspection) -> Relation | None:
    """Find small clusters of rows that are far closer to each other than to the rest."""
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
    if (has_replicates and is_isolated.mean() >= _MOST) or (
        is_small.mean() >= _MOST and _only_they_share_the_target(targets, neighbours.rows, clusters.sizes, is_small)
    ):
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
    return Relation(labels[of_row], evidence)


def _have_one_target(targets: Array, labels: Indices) -> bool:
    spread = ((targets - targets.mean(axis=0)) ** 2).sum() if len(targets) else 0
    return not spread or squares_within(targets, labels).sum() <= 0.05 * spread


def _only_they_share_the_target(targets: Array, neighbours: Indices, sizes: Indices, is_clustered: Array) -> bool:
    """Return whether a row's nearest row tells its target, while the nearest outside its cluster tells little.

    A real signal would make both tell about as much.
    """
    rows = np.flatnonzero(is_clustered)
    inside = ((targets[rows] - targets[neighbours[rows, 0]]) ** 2).sum(axis=1)
    outside = ((targets[rows] - targets[neighbours[rows, sizes[rows] - 1]]) ** 2).sum(axis=1)
    by_chance = 2 * targets.var(axis=0).sum()
    n_better, n_worse = np.count_nonzero(inside < outside), np.count_nonzero(inside > outside)
    is_significant = special.bdtr(n_worse, n_better + n_worse, 0.5) < 1e-5
    return bool(is_significant and 3 * inside.mean() < outside.mean() and outside.mean() > by_chance / 2)


def _consecutive_replicates(inspection: Inspection) -> Relation | None:
    """Find a file that has each sample on k consecutive rows. Noise may then hide them from the distances alone."""
    from scipy.stats import mannwhitneyu

    dataset, n_rows = inspection.dataset, inspection.n_rows
    changes = np.flatnonzero(np.diff(inspection.outcomes)) + 1
    size = int(np.gcd.reduce([*changes, n_rows]))
    if size < 2 or n_rows < _FEWEST_ROWS:
        return None
    Z, steps = standardised(inspection.prepared), np.arange(1, n_rows)
    distances, keeps_target = np.linalg.norm(np.diff(Z, axis=0), axis=1), np.diff(inspection.outcomes) == 0
    tests = {}
    for k in (k for k in range(2, min(size, 2 * LARGEST_CLUSTER, n_rows // _FEWEST_CLUSTERS) + 1) if size % k == 0):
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
    labels = np.concatenate([np.arange(n_rows) // k, n_rows + np.arange(len(dataset.y) - n_rows)])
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
    return Relation(np.concatenate([labels, n_rows + np.arange(len(ids) - n_rows)]), evidence)


_FINDERS: tuple[Callable[[Inspection], Relation | None], ...] = (
    _repeated_names,
    _copies,
    _replicates,
    _consecutive_replicates,
)
