"""A batch that goes with the target: a method could then score well by learning only which batch a row is from."""

import numpy as np

from hetbench.core.text import listed, quoted
from hetbench.data.columns.groups import MOST_BATCHES
from hetbench.data.columns.spellings import CategoryCoding
from hetbench.data.decisions import Decision
from hetbench.data.safeguards import naming
from hetbench.data.safeguards.associations import change_gradually, differs_p, in_words, least_p
from hetbench.data.safeguards.inspection import Inspection, Labels

# Judging within a batch costs little, whereas a batch that is missed passes as signal. So weak evidence is enough.
_LEVEL = 0.1
# A column with any other name must shift this share of many features. Biology, such as sex, seldom shifts so many.
_SHARE_SHIFTED, _MANY_FEATURES, _SHIFT_LEVEL = 0.35, 20, 0.01
_FEW_VALUES = 12  # of a date, or of a column that is not named like a batch
_SCALE = 7  # so many numbers are a scale, such as a score of pain, if the features change gradually along them


def batches(inspection: Inspection) -> Decision | None:
    """Judge within batches if the target differs between them."""
    options = inspection.options
    if options.batch or options.hold_out:
        return None
    found: list[Labels] = []
    within = np.zeros(inspection.n_rows, int)
    columns = [column for column in inspection.labelled if _is_a_batch(inspection, column)]
    # The strongest first. Another is added only if it still goes with the target within the earlier ones.
    for column in sorted(columns, key=lambda own: least_p(differs_p(inspection.targets, own.codes))):
        p = least_p(differs_p(inspection.targets, column.codes, within))
        crossed = np.unique(within * (len(column.values) + 1) + column.codes, return_inverse=True)[1]
        if p < _LEVEL and crossed.max() < min(inspection.n_rows / 2, MOST_BATCHES):
            found, within = [*found, column], crossed
    if not found:
        return None
    names = tuple(column.name for column in found)
    n_batches = within.max() + 1
    what, between = "looks like a batch", f"its {n_batches:,} values"
    if len(names) > 1:
        what, between = "look like batches", f"their {n_batches:,} combinations"
    return Decision(
        code="batch",
        evidence=f"{listed(map(quoted, names))} {what}, and the target differs between {between} "
        f"({in_words(least_p(differs_p(inspection.targets, within)))}).",
        action="Signal and features were judged within batches, and the batch was not used as a feature.",
        changes={"batch": ",".join(names)},
        undo=inspection.undo_for(names),
    )


def _is_a_batch(inspection: Inspection, column: Labels) -> bool:
    if column.is_id or not 2 <= len(column.values) <= min(inspection.n_rows / 3, MOST_BATCHES):
        return False
    if _restates_target(inspection, column) or _is_one_value(inspection, column):
        return False
    if column.is_date:  # Many dates are an order in time.
        return len(column.values) <= _FEW_VALUES and not (inspection.options.time or naming.names_birth(column.name))
    if naming.names_batches(column.name, column.values):
        return True
    return not _has_another_meaning(column) and _shifts_many_features(inspection, column)


def _is_one_value(inspection: Inspection, column: Labels) -> bool:
    """Return whether the values are spellings of one word, as "Main" and "MAIN" are."""
    if column.is_numeric:
        return False
    return len(CategoryCoding.fit(column.values, lambda _: False, inspection.options.spellings).names) == 1


def _has_another_meaning(column: Labels) -> bool:
    by_name = naming.is_clinical, naming.names_a_quantity, naming.names_subjects
    return any(test(column.name) for test in by_name) or naming.are_clinical(column.values)


def _shifts_many_features(inspection: Inspection, column: Labels) -> bool:
    """Return whether many measurements differ between the column's few values, within the classes."""
    if len(column.values) > min(inspection.n_rows / 6, _FEW_VALUES):
        return False
    measurements, codes, classes = inspection.measurements, column.codes[inspection.sample], inspection.strata
    if measurements.shape[1] < _MANY_FEATURES or (column.is_feature and not inspection.has_few_discrete_columns):
        return False
    if column.is_numeric and len(column.values) >= _SCALE and change_gradually(measurements, codes):
        return False
    cuts_across_classes = len(np.unique(np.column_stack([classes, column.codes]), axis=0)) > len(column.values)
    is_shifted = differs_p(measurements, codes, classes[inspection.sample]) < _SHIFT_LEVEL
    return bool(cuts_across_classes and is_shifted.mean() > _SHARE_SHIFTED)  # A subtype does not cut across them.


def _restates_target(inspection: Inspection, column: Labels) -> bool:
    """Return whether its values are the names of the classes, as in a column "cohort" of cases and controls."""
    classes = {str(name).casefold() for name in inspection.dataset.task.names}
    return not all(value.isdigit() for value in column.values) and {v.casefold() for v in column.values} <= classes
