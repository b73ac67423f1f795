"""An identifier among the features: it says nothing of new rows, and its order may give the target away."""

import numpy as np

from hetbench.core.arrays import Array, Indices
from hetbench.core.text import listed, quoted
from hetbench.data.decisions import Decision
from hetbench.data.safeguards import naming
from hetbench.data.safeguards.inspection import Inspection, Labels

_MOST_UNNAMED = 3
_FEWEST_ROWS = 10  # with fewer, a pattern is as likely chance


def identifiers(inspection: Inspection) -> Decision | None:
    """Leave identifiers out of the features."""
    found = [column for column in inspection.labelled if column.is_feature and _is_an_identifier(inspection, column)]
    if len(found) > _MOST_UNNAMED:  # a table of ranks looks like a table of identifiers
        found = [column for column in found if naming.names_rows(column.name) or not column.is_numeric]
    names = tuple(column.name for column in found)
    if not names or len(names) == len(inspection.dataset.feature_names):
        return None
    what = "looks like an identifier" if len(names) == 1 else "look like identifiers"
    n_values = " and ".join(dict.fromkeys(f"{len(column.values):,}" for column in found))
    facts = f"{n_values} different values in {inspection.n_rows:,} rows"
    changes: dict[str, object] = {"drop": (*inspection.options.drop, *names)}
    if inspection.options.id is None and inspection.dataset.ids is None:  # it can then name the predictions
        changes = {"id": names[0], "drop": (*inspection.options.drop, *names[1:])}
    return Decision(
        code="identifier",
        evidence=f"{listed(map(quoted, names))} {what}, with {facts}.",
        action=f"{'It was' if len(names) == 1 else 'They were'} left out of the features.",
        changes=changes,
        undo=inspection.undo_for(names),
    )


def _is_an_identifier(inspection: Inspection, column: Labels) -> bool:
    n_given, n_values = int(column.is_given.sum()), len(column.values)
    if n_values < _FEWEST_ROWS or (column.is_date and not naming.names_rows(column.name)):
        return False
    is_named = naming.names_rows(column.name) or naming.names_subjects(column.name)
    if is_named and n_values > n_given / 2:
        return True
    # It may repeat within the groups, as a sample of a patient does.
    if is_named and inspection.dataset.groups is not None:
        return len(np.unique(np.column_stack([column.codes, inspection.units]), axis=0)) == n_values
    if not column.is_numeric:
        return n_values > 0.9 * n_given
    if n_values < n_given or naming.names_times(column.name) or naming.names_a_quantity(column.name):
        return False
    numbers = column.numbers[column.is_given]
    return _numbers_the_rows(numbers) or (
        inspection.has_few_discrete_columns and _given_out_by_class(numbers, inspection.outcomes[column.is_given])
    )


def _numbers_the_rows(values: Array) -> bool:
    """Return whether distinct whole numbers follow the rows, or lie as close together as running numbers do."""
    n_restarts = np.count_nonzero(np.diff(values) < 0)
    is_in_order = min(n_restarts, len(values) - 1 - n_restarts) <= len(values) // 20
    return bool(is_in_order or np.mean(np.diff(np.sort(values)) == 1) > 0.7)


def _given_out_by_class(values: Array, outcomes: Indices) -> bool:
    """Return whether evenly spread numbers put the classes in separate blocks.

    A marker that separates the classes so well has a peak for each of them, or a long tail.
    """
    from scipy.stats import kstest

    n_outcomes, in_order = len(np.unique(outcomes)), outcomes[np.argsort(values)]
    is_in_blocks = np.count_nonzero(np.diff(in_order)) < n_outcomes <= len(values) / _FEWEST_ROWS
    return bool(is_in_blocks and kstest(values, "uniform", (values.min(), np.ptp(values))).pvalue > 0.05)
