"""Copies and replicates that no column names: a method could then score well by recognising a row it has seen."""

import numpy as np

from hetbench.core.arrays import Indices
from hetbench.core.messages import Option, Text
from hetbench.core.text import count
from hetbench.data import row_sets
from hetbench.data.decisions import Decision
from hetbench.data.options import NO_ROWS
from hetbench.data.safeguards.inspection import Inspection
from hetbench.data.safeguards.relations import FINDERS, Relation, copies, replicates

_SHARE_OF_COPIES = 0.02  # fewer move a score by less than a new split does


def related_rows(inspection: Inspection) -> Decision | None:
    """Keep copies and replicates together."""
    if inspection.given.together:
        return None
    dataset = inspection.dataset
    relations, groups = [], dataset.units
    for find in FINDERS:
        if (relation := find(inspection)) and _matters(inspection, groups, relation):
            relations.append(relation)
            groups = row_sets.joined(groups, relation.labels)
    # These come last, as they are the least exact.
    relation = replicates(inspection, groups)
    if relation and _matters(inspection, groups, relation) and not _restates_groups(groups, relation):
        relations.append(relation)
    if not relations:
        return None
    labels = row_sets.joined(*(relation.labels for relation in relations))
    assert dataset.row_numbers is not None
    sets = row_sets.sets_of(labels, dataset.row_numbers, dataset.n_pool)
    return Decision(
        code="related-rows",
        evidence=" ".join(relation.evidence for relation in relations),
        action="Such rows were kept on one side of every split, inner folds included.",
        changes={"together": (*inspection.options.together, *sets)},
        undo=("together", NO_ROWS),
    )


def training_rows_in_test_set(inspection: Inspection) -> Decision | None:
    """Leave out the test rows that are copies or near copies of training rows."""
    dataset, n_training = inspection.dataset, inspection.n_rows
    if n_training == len(dataset.y) or inspection.given.drop_test_rows == NO_ROWS:
        return None
    # To choose the test rows by their targets would bias the score.
    found = copies(inspection), replicates(inspection, np.arange(len(dataset.y)), may_link_by_target=False)
    labels = row_sets.joined(dataset.units, *(relation.labels for relation in found if relation))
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
        undo=("drop_test_rows", NO_ROWS),
    )


def _matters(inspection: Inspection, groups: Indices, relation: Relation) -> bool:
    """Return whether so many rows were joined that it could move a result. With many features, a single pair can."""
    n_joined = groups.max() - row_sets.joined(groups, relation.labels).max()
    n_rows, n_features = inspection.dataset.X.shape
    return bool(n_joined and n_joined >= n_rows * min(_SHARE_OF_COPIES, 0.2 / np.sqrt(n_features)))


def _restates_groups(groups: Indices, clusters: Relation) -> bool:
    """Return whether clusters are the known groups found again. A few such clusters join two groups by chance.

    To join those would do harm, as the permutation test is only approximate for uneven groups of mixed targets.
    """
    labels = clusters.labels
    n_links = len(labels) - len(np.unique(labels))
    n_known = len(labels) - len(np.unique(np.column_stack([labels, groups]), axis=0))
    n_new = groups.max() - row_sets.joined(groups, labels).max()
    return bool(n_new < n_links / 5 or (clusters.is_loose and n_known > n_links / 2))
