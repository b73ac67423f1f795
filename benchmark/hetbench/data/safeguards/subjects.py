"""A column that names subjects with several rows each: a method could then score well by recognising the subject."""

import re

import numpy as np

from hetbench.core.text import count, quoted
from hetbench.data.decisions import Decision
from hetbench.data.safeguards import naming
from hetbench.data.safeguards.associations import change_gradually, differs_p, least_p, likeness
from hetbench.data.safeguards.inspection import Inspection, Labels

_MANY_VALUES = 8  # fewer are a category, unless the name says otherwise
_SMALL = 25  # rows of one subject
_CODED = re.compile(r"(\D*)(\d+)")


def subjects(inspection: Inspection) -> Decision | None:
    """Keep the rows of each subject together, if a column names subjects."""
    if inspection.options.group:
        return None
    reasons = {column.name: reason for column in inspection.labelled if (reason := _why(inspection, column))}
    if not reasons:
        return None
    # Of a patient and its samples, the patient keeps more rows together. A name is better evidence than a pattern.
    column = min(
        (own for own in inspection.labelled if own.name in reasons),
        key=lambda own: (not (naming.names_subjects(own.name) or own.is_id), own.is_numeric, len(own.values)),
    )
    facts = f"{count(len(column.values), 'value')} in {inspection.n_rows:,} rows"
    return Decision(
        code="subjects",
        evidence=f"{quoted(column.name)} appears to name subjects: it has {facts}, and {reasons[column.name]}.",
        action="Each subject's rows were kept on one side of every split, inner folds included.",
        changes=inspection.grouping_by(column),
        undo=("no_safeguards", True) if column.is_id else inspection.undo_for((column.name,)),
    )


def _why(inspection: Inspection, column: Labels) -> str:
    """Return the reason to take the column for subjects, or nothing."""
    n_values, sizes = len(column.values), np.bincount(column.codes[column.is_given])
    if n_values < 3 or sizes.max() < 2 or column.is_date or column.is_given.mean() < 0.5:
        return ""
    if column.is_id:
        return "it is the identifier"
    is_a_count = column.is_numeric and "0" in column.values and sizes.max() > 5 * np.median(sizes)
    if (
        naming.names_subjects(column.name)
        and not is_a_count
        and (n_values >= _MANY_VALUES or np.ptp(sizes) <= sizes.min())
    ):
        return "its name suggests subjects"
    if n_values < _MANY_VALUES or naming.is_clinical(column.name) or naming.names_a_quantity(column.name):
        return ""
    are_small = np.median(sizes) <= _SMALL and sizes.max() <= inspection.n_rows / 5
    if naming.names_rows(column.name) and are_small:
        return "its name suggests an identifier"
    if column.is_numeric and not _is_a_running_number(column):
        return ""
    if has_one_target_each(inspection, column):
        return "the rows of each value share their target"
    if not are_small:
        return ""
    if _has_alike_rows(inspection, column):
        return "the rows of each value are alike"
    if not column.is_numeric and (_are_numbered(column.values) or not column.is_feature) and np.median(sizes) >= 2:
        return "its values look like identifiers" if _have_digits(column.values) else ""
    return ""


def _has_alike_rows(inspection: Inspection, column: Labels) -> bool:
    """Return whether the rows of each value are alike, and not merely because the value is a quantity such as age."""
    if not inspection.are_alike(column.codes):
        return False
    return not (column.is_numeric and change_gradually(inspection.measurements, column.codes[inspection.sample]))


def has_one_target_each(inspection: Inspection, column: Labels) -> bool:
    """Return whether the target hardly varies within values that are too many to be the target itself."""
    n_outcomes = len(np.unique(inspection.outcomes))
    has_classes = n_outcomes < inspection.n_rows / 10 or n_outcomes <= len(column.values) / 2
    is_finer = len(column.values) >= 2 * n_outcomes or (not has_classes and not column.is_numeric)
    if not is_finer or likeness(inspection.targets, column.codes) < 0.95:
        return False
    if column.is_numeric and not _are_consecutive(column):  # a feature that orders the classes is just strong
        target_of_value = inspection.outcomes[np.unique(column.codes, return_index=True)[1]]
        if np.count_nonzero(np.diff(target_of_value)) < len(column.values) / 4:
            return False
    return least_p(differs_p(inspection.targets, column.codes)) < 1e-4 and inspection.n_rows >= 1.2 * len(column.values)


def _is_a_running_number(column: Labels) -> bool:
    """Return whether the numbers have few gaps and no value is much commoner, or come in one stretch each."""
    numbers, sizes = np.array(column.values, float), np.bincount(column.codes[column.is_given])
    is_dense = np.ptp(numbers) < 1.1 * len(numbers) and sizes.var() < 1.5 * sizes.mean()
    return bool(is_dense or _are_consecutive(column))


def _are_consecutive(column: Labels) -> bool:
    return bool(np.count_nonzero(np.diff(column.codes)) < len(column.values))


def _are_numbered(values: list[str]) -> bool:
    """Return whether they run as P01, P02, P03 do."""
    parts = [match for value in values if (match := _CODED.fullmatch(value))]
    if len(parts) < len(values) or len({match[1] for match in parts}) > 3:
        return False
    return bool(np.ptp([float(match[2]) for match in parts]) < 2 * len(values))


def _have_digits(values: list[str]) -> bool:
    return 2 * sum(any(map(str.isdigit, value)) for value in values) > len(values)
